//! Packs on the disk.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::index::Index;
use super::{BakedAtlas, BlockPack, Sources};
use crate::blocks::{AtlasError, BlockCatalog, CatalogError, Palette};
use crate::disk::{self, File};
use crate::lookalike::Lookalike;
use crate::warnings::Warnings;

const MAX_PNG_BYTES: u64 = 128 << 20;
const MAX_KTX2_BYTES: u64 = 1 << 30;
const MAX_INDEX_BYTES: u64 = 32 << 20;

impl Palette {
    /// The built-in blocks with the catalogs at `paths` layered over them in order, and any warnings.
    pub fn from_catalogs(paths: &[PathBuf]) -> Result<(Self, Vec<String>), CatalogError> {
        let mut palette = Self::builtin();
        let warnings = if paths.is_empty() { Vec::new() } else { palette.reload_catalogs(paths)? };
        Ok((palette, warnings))
    }

    /// Reads the catalogs at `paths` and [applies](Self::apply_packs) them over the built-in one. Returns any warnings.
    ///
    /// On failure the palette is unchanged.
    pub fn reload_catalogs(&mut self, paths: &[PathBuf]) -> Result<Vec<String>, CatalogError> {
        let packs = std::iter::once(Ok(BlockPack::builtin())).chain(paths.iter().map(BlockPack::load));
        let packs = packs.collect::<Result<Vec<_>, _>>()?;
        self.apply_packs(&packs)?;
        Ok(packs.into_iter().flat_map(|pack| pack.warnings).collect())
    }
}

impl BlockCatalog {
    /// Reads and parses a catalog file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, CatalogError> {
        let path = path.as_ref();
        if let Some(folder) = Lookalike::of_folder(path) {
            return Err(Self::refuse(folder, path));
        }
        let bytes = File::open(path).and_then(|file| read_file(file, Self::MAX_BYTES as u64));
        let explain = |error| {
            // An archive is often too large to be read as a catalog.
            let mut head = Vec::new();
            open_regular(path).and_then(|file| file.take(Lookalike::HEAD_BYTES).read_to_end(&mut head)).ok();
            Lookalike::of_bytes(&head).map_or(CatalogError::new(path, None, error), |found| Self::refuse(found, path))
        };
        Self::parse(&bytes.map_err(explain)?, path)
    }

    /// The files that [`BlockPack::load`] may take this catalog's baked atlas from, best first.
    ///
    /// That is the one the catalog names, or else each `.ktx2` file in its folder that was baked from it or has all
    /// its textures.
    pub fn find_atlases(&self) -> Vec<PathBuf> {
        if let Some(named) = &self.atlas {
            return vec![self.resolve(named)];
        }
        let is_namesake = |path: &PathBuf| path.file_stem() == self.file.file_stem();
        let textures = self.texture_paths();
        let belongs = |path: &PathBuf| {
            let covers = |index: &Index| textures.iter().all(|&texture| index.textures.contains_key(texture));
            is_namesake(path) || read_index(path).is_ok_and(|index| index.catalog == self.file_name() || covers(&index))
        };
        let mut found = self.ktx2_files();
        found.retain(belongs);
        found.sort_by_key(|path| !is_namesake(path));
        found
    }

    /// The `.ktx2` files in its folder, sorted.
    fn ktx2_files(&self) -> Vec<PathBuf> {
        let is_ktx2 = |path: &PathBuf| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ktx2"));
        let entries = disk::read_dir(self.resolve(".")).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries.map(|entry| self.resolve(entry.file_name())).filter(is_ktx2).collect();
        files.sort();
        files
    }

    /// The atlases in its folder that may be its own, but cannot show it because their index is unreadable.
    fn atlases_in_doubt(&self) -> impl Iterator<Item = (PathBuf, io::Error)> {
        let files = if self.atlas.is_none() { self.ktx2_files() } else { Vec::new() };
        files.into_iter().filter_map(|path| read_index(&path).err().map(|error| (path, error)))
    }
}

impl BlockPack {
    /// Reads a catalog, and its [baked atlas](BlockCatalog::find_atlases) or, if that is absent or stale, its PNGs.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, CatalogError> {
        let catalog = Arc::new(BlockCatalog::load(path)?);
        let sources = Sources::read(&catalog, |texture| read_regular(&catalog.resolve(texture), MAX_PNG_BYTES))?;
        let atlases = if sources.is_empty() { Vec::new() } else { catalog.find_atlases() };
        let is_fresh = |path: &&PathBuf| read_index(path).is_ok_and(|index| sources.change_since(&index).is_none());
        let name_doubts = |error: CatalogError| {
            let mut doubts = Warnings::default();
            for (path, cause) in catalog.atlases_in_doubt().filter(|_| sources.lacks_a_png()) {
                doubts.name("nor can an atlas beside it be used", format_args!("{} ({cause})", path.display()));
            }
            Vec::from(doubts).iter().fold(error, CatalogError::followed_by)
        };
        let Some(atlas) = atlases.iter().find(is_fresh).or(atlases.first()) else {
            return Self::assemble(&catalog, &sources, None, "").map_err(name_doubts);
        };
        match read_baked(atlas) {
            Ok(baked) => Self::assemble(&catalog, &sources, Some(&baked), atlas.display()).map_err(name_doubts),
            Err(unusable) => {
                let pack = Self::assemble(&catalog, &sources, None, "");
                let mut pack =
                    pack.map_err(|error| error.followed_by(format_args!("nor can the atlas be used: {unusable}")))?;
                pack.warnings.insert(0, format!("{unusable}; using the PNGs"));
                Ok(pack)
            }
        }
    }

    /// Reads a catalog and its PNGs, and ignores any baked atlas.
    pub fn load_from_pngs(path: impl AsRef<Path>) -> Result<Self, CatalogError> {
        let catalog = BlockCatalog::load(&path)?;
        let folder = catalog.resolve("");
        Self::new(catalog, None, |texture| read_regular(&folder.join(texture), MAX_PNG_BYTES))
    }

    /// The files to watch for a reload of the catalog at `path`: itself, its textures, its atlases and their indexes.
    ///
    /// Files that are missing are listed too. A catalog that cannot be parsed gives only itself.
    pub fn files_to_watch(path: impl AsRef<Path>) -> Vec<PathBuf> {
        let mut files = vec![path.as_ref().to_owned()];
        if let Ok(catalog) = BlockCatalog::load(path) {
            files.extend(catalog.texture_paths().into_iter().map(|texture| catalog.resolve(texture)));
            let mut atlases = catalog.find_atlases();
            atlases.extend(catalog.atlases_in_doubt().map(|(path, _)| path));
            atlases.sort();
            atlases.dedup();
            let indexes: Vec<_> = atlases.iter().map(|atlas| atlas.with_extension("json")).collect();
            files.extend(atlases.into_iter().chain(indexes));
        }
        files
    }
}

fn read_baked(path: &Path) -> Result<BakedAtlas, CatalogError> {
    let fault = |cause: &dyn std::fmt::Display| CatalogError::new(path, None, cause);
    let bytes = read_regular(path, MAX_KTX2_BYTES).map_err(|error| fault(&error))?;
    BakedAtlas::read_ktx2(&bytes, || index_of(&bytes, path).map_err(AtlasError::new)).map_err(|error| fault(&error))
}

/// Reads an atlas's index and none of its texels.
fn read_index(path: &Path) -> io::Result<Index> {
    let mut file = open_regular(path)?;
    let mut header = [0; ktx2::Header::LENGTH];
    file.read_exact(&mut header)?;
    let sections = ktx2::Header::from_bytes(&header).map_err(io::Error::other)?.index;
    let keys_end = u64::from(sections.kvd_byte_offset) + u64::from(sections.kvd_byte_length);
    let mut head = header.to_vec();
    file.take(keys_end.min(MAX_INDEX_BYTES)).read_to_end(&mut head)?;
    index_of(&head, path)
}

/// The index inside a KTX2 file, or else the JSON file beside it.
fn index_of(ktx2_head: &[u8], path: &Path) -> io::Result<Index> {
    if let Some(index) = Index::embedded_in(ktx2_head) {
        return index.map_err(io::Error::other);
    }
    let beside = path.with_extension("json");
    let index = read_regular(&beside, MAX_INDEX_BYTES).and_then(|json| Index::parse(&json).map_err(io::Error::other));
    index.map_err(|error| io::Error::other(format!("it has no index inside, and {}: {error}", beside.display())))
}

/// A catalog can name a pipe or a device, which would never open or never end.
fn open_regular(path: &Path) -> io::Result<File> {
    if disk::metadata(path)?.is_file() { File::open(path) } else { Err(io::Error::other("this is not a regular file")) }
}

fn read_regular(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    read_file(open_regular(path)?, limit)
}

fn read_file(file: File, limit: u64) -> io::Result<Vec<u8>> {
    let stated = file.metadata()?.len();
    let mut bytes = Vec::new();
    if stated > limit || file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(io::Error::other(format!("the file is larger than the limit of {limit} bytes")));
    }
    Ok(bytes)
}
