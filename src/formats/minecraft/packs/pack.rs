//! One pack: where its assets are, with its overlays laid over them.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::folder::Folder;
use super::overlays::{GameVersion, Metadata};
use super::{Store, parse_json};
use crate::disk;
use crate::formats::error::{Result, unsupported};
use crate::formats::limits::{self, Budget, Limit};
use crate::warnings::Warnings;

const KINDS: [&str; 3] = ["blockstates", "models", "textures"];
/// Where block textures lie in what is only a part of a pack.
const LOOSE_FOLDERS: [&str; 4] = ["", "block/", "textures/block/", "minecraft/textures/block/"];

pub(super) struct Pack {
    pub path: PathBuf,
    store: Box<dyn Store>,
    /// The number of each file, by its path from `assets/` in lower case.
    assets: FxHashMap<String, usize>,
}

impl Pack {
    /// `game_format` is the pack format of the game's jar, which the first jar sets for the packs over it.
    pub fn open(path: &Path, game_format: &mut Option<u32>, warnings: &mut Warnings) -> Result<Self> {
        let store = match disk::metadata(path)?.is_dir() {
            true => Box::new(Folder::open(path, warnings)?),
            false => open_archive(path, warnings)?,
        };
        let paths: Vec<_> = store.paths().iter().map(|path| path.to_ascii_lowercase()).collect();
        let root = root_of(&paths);
        let read = |name: &str| {
            let file = paths.iter().position(|path| path.strip_prefix(root) == Some(name))?;
            Some(store.read(file, limits::PACK_JSON_BYTES).map_err(|error| error.to_string()))
        };
        let version = read("version.json").and_then(|bytes| parse_json::<GameVersion>(&bytes.ok()?).ok());
        *game_format = game_format.or(version.and_then(|version| version.pack_format()));
        let metadata = read("pack.mcmeta").map(|bytes| parse_json::<Metadata>(&bytes?)).transpose();
        let metadata = metadata.inspect_err(|cause| warnings.add(format_args!("pack.mcmeta was left out ({cause})")));
        let overlays = metadata.ok().flatten().map(|metadata| metadata.overlays(*game_format)).unwrap_or_default();
        limits::PACK_OVERLAYS.check(overlays.len() as u64)?;

        let mut assets = FxHashMap::default();
        for folder in [String::new()].into_iter().chain(overlays.iter().map(|overlay| format!("{overlay}/"))) {
            let prefix = format!("{root}{folder}assets/");
            let inside = paths.iter().enumerate().filter_map(|(file, path)| Some((path.strip_prefix(&prefix)?, file)));
            assets.extend(inside.filter(|(path, _)| is_asset(path)).map(|(path, file)| (path.to_owned(), file)));
        }
        if assets.is_empty() {
            assets = loose_textures(&paths);
        }
        if assets.is_empty() {
            const CAUSE: &str = "it has no blockstates, models or textures in assets/";
            if read("pack.mcmeta").is_none() {
                return Err(unsupported(format_args!("this is no resource pack: {CAUSE}")));
            }
            warnings.add(format_args!("the pack changes nothing: {CAUSE}"));
        }
        Ok(Self { path: path.to_owned(), store, assets })
    }

    pub fn has_asset(&self, path: &str) -> bool {
        self.assets.contains_key(path)
    }

    pub fn read_asset(&self, path: &str) -> Result<Vec<u8>> {
        self.store.read(self.assets[path], limit_for(path))
    }
}

#[cfg(feature = "archives")]
fn open_archive(path: &Path, warnings: &mut Warnings) -> Result<Box<dyn Store>> {
    Ok(Box::new(super::archive::Archive::open(path, warnings)?))
}

#[cfg(not(feature = "archives"))]
fn open_archive(_: &Path, _: &mut Warnings) -> Result<Box<dyn Store>> {
    Err(unsupported("this is a file, and voxcast was built without its `archives` feature; unzip the pack"))
}

/// People zip the folder of a pack in place of its contents, so the root may be one step down.
fn root_of(paths: &[String]) -> &str {
    let root = |path: &'_ str| {
        let is_root = |rest: &str| rest == "pack.mcmeta" || rest.starts_with("assets/");
        let starts = [Some(0), path.find('/').map(|slash| slash + 1)];
        starts.into_iter().flatten().find(|&start| is_root(&path[start..]))
    };
    paths.iter().filter_map(|path| Some(&path[..root(path)?])).min_by_key(|root| root.len()).unwrap_or("")
}

fn is_asset(path: &str) -> bool {
    path.split('/').nth(1).is_some_and(|kind| KINDS.contains(&kind))
}

fn loose_textures(paths: &[String]) -> FxHashMap<String, usize> {
    let texture = |(file, path): (usize, &String)| {
        let name = LOOSE_FOLDERS.iter().filter_map(|folder| path.strip_prefix(folder)).find(|it| !it.contains('/'))?;
        let is_texture = name.trim_end_matches(".mcmeta").ends_with(".png") && name != "pack.png";
        is_texture.then(|| (format!("minecraft/textures/block/{name}"), file))
    };
    paths.iter().enumerate().filter_map(texture).collect()
}

fn limit_for(path: &str) -> Limit {
    if has_extension(path, "png") { limits::PACK_PNG_BYTES } else { limits::PACK_JSON_BYTES }
}

fn has_extension(path: &str, extension: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, own)| own.eq_ignore_ascii_case(extension))
}

/// Keeps the files that a pack may need, and checks their sizes before any is read.
pub(super) struct Listing {
    pub paths: Vec<String>,
    json_bytes: Budget,
    png_bytes: Budget,
}

impl Listing {
    pub fn new() -> Self {
        let (json_bytes, png_bytes) = (Budget::new(limits::PACK_ALL_JSON), Budget::new(limits::PACK_ALL_PNG));
        Self { paths: Vec::new(), json_bytes, png_bytes }
    }

    /// Tells whether the file was kept.
    pub fn offer(&mut self, path: &str, bytes: u64) -> Result<bool> {
        // macOS leaves a hidden twin of each file in the archives that it makes.
        let is_hidden = path.split('/').any(|step| step.starts_with('.') || step == "__MACOSX");
        if is_hidden || !["json", "mcmeta", "png"].iter().any(|extension| has_extension(path, extension)) {
            return Ok(false);
        }
        let total = if has_extension(path, "png") { &self.png_bytes } else { &self.json_bytes };
        limit_for(path).check(bytes).and_then(|()| total.spend(bytes)).map_err(|error| error.about(path))?;
        self.paths.push(path.to_owned());
        Ok(true)
    }
}
