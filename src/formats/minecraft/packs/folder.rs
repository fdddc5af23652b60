//! A pack that is a folder.

use std::io::Read;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::Store;
use super::pack::Listing;
use crate::disk::{self, File};
use crate::formats::error::{Result, quoted};
use crate::formats::limits::{self, Limit};
use crate::warnings::Warnings;

pub(super) struct Folder {
    root: PathBuf,
    paths: Vec<String>,
}

impl Folder {
    pub fn open(path: &Path, warnings: &mut Warnings) -> Result<Self> {
        let root = disk::canonicalize(path)?;
        let (mut listing, mut visited) = (Listing::new(), 0);
        let (mut folders, mut linked_folders) = (vec![String::new()], FxHashSet::default());
        while let Some(folder) = folders.pop() {
            let mut entries = disk::read_dir(root.join(&folder))?.collect::<std::io::Result<Vec<_>>>()?;
            visited += entries.len() as u64;
            limits::PACK_FILES.check(visited)?;
            entries.sort_by_cached_key(|entry| entry.file_name());
            for entry in entries {
                // No name in a pack's JSON can reach a file whose own name is not Unicode.
                let name = entry.file_name().into_string().ok().filter(|name| !name.starts_with('.'));
                let Some(path) = name.map(|name| format!("{folder}{name}")) else { continue };
                let mut metadata = entry.metadata()?;
                if metadata.is_symlink() {
                    let Some(target) = disk::canonicalize(entry.path()).ok().filter(|target| target.starts_with(&root))
                    else {
                        warnings.name("links that leave the pack were not followed", quoted(&path));
                        continue;
                    };
                    metadata = disk::metadata(&target)?;
                    // Following one link to each folder ends every loop.
                    if metadata.is_dir() && !linked_folders.insert(target) {
                        continue;
                    }
                }
                if metadata.is_dir() {
                    folders.push(format!("{path}/"));
                } else if metadata.is_file() {
                    listing.offer(&path, metadata.len())?;
                }
            }
        }
        Ok(Self { root, paths: listing.paths })
    }
}

impl Store for Folder {
    fn paths(&self) -> &[String] {
        &self.paths
    }

    fn read(&self, file: usize, limit: Limit) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        File::open(self.root.join(&self.paths[file]))?.take(limit.most + 1).read_to_end(&mut bytes)?;
        limit.check(bytes.len() as u64)?;
        Ok(bytes)
    }
}
