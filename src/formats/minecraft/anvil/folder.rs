//! Finding a world's dimensions and their regions.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use glam::IVec2;

use super::region::{self, Store};
use crate::disk::{self, File};
use crate::formats::error::{FormatError, Result, quoted, unsupported};
use crate::formats::limits;

pub(crate) const OVERWORLD: &str = "overworld";
pub(crate) const NETHER: &str = "the_nether";
pub(super) const END: &str = "the_end";

/// The place and the file of each region.
pub(super) type Regions = Vec<(IVec2, Store)>;

/// The name that a dimension goes by here, for any way of writing it.
pub(super) fn dimension_name(text: &str) -> String {
    match text.to_ascii_lowercase().trim_start_matches("minecraft:") {
        "nether" => NETHER.into(),
        "end" => END.into(),
        name => name.into(),
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    disk::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn has_regions(folder: &Path, extension: &str) -> bool {
    entries(folder).any(|path| region::position_in_name(&path, extension).is_some())
}

/// The folder of regions of each dimension that has any. The layout of 26.1 wins over what an upgrade left behind.
pub(super) fn dimensions(world: &Path) -> BTreeMap<String, PathBuf> {
    let old = [(OVERWORLD, "."), (OVERWORLD, "region"), (NETHER, "DIM-1/region"), (END, "DIM1/region")];
    let mut folders = old.map(|(name, folder)| (name.to_owned(), world.join(folder))).to_vec();
    for namespace in entries(&world.join("dimensions")) {
        let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let named =
            |path: PathBuf| (dimension_name(&format!("{}:{}", name(&namespace), name(&path))), path.join("region"));
        folders.extend(entries(&namespace).map(named));
    }
    // Mods up to 1.12 numbered theirs.
    let numbered =
        |path: PathBuf| Some((format!("dim{}", path.file_name()?.to_str()?.strip_prefix("DIM")?), path.join("region")));
    folders.extend(entries(world).filter_map(numbered).filter(|(name, _)| name != "dim-1" && name != "dim1"));
    folders.into_iter().filter(|(_, folder)| has_regions(folder, "mca")).collect()
}

/// Why a folder with a `level.dat` has no dimension.
pub(super) fn explain_no_regions(world: &Path) -> FormatError {
    let mut head = [0; 4];
    // Bedrock's starts with its version, and Java's with gzip's signature.
    let is_bare = |mut file: File| file.read_exact(&mut head).is_ok() && matches!(head, [1..=15, 0, 0, 0]);
    let level_dat = Some(world.join("level.dat")).filter(|path| disk::is_file(path));
    unsupported(
        if disk::is_dir(world.join("db")) || level_dat.and_then(|path| File::open(path).ok()).is_some_and(is_bare) {
            super::BEDROCK
        } else if has_regions(&world.join("region"), "mcr") {
            super::MC_REGION
        } else {
            "this Minecraft world has no region files, which hold its blocks; keep level.dat in the world's folder"
        },
    )
}

/// With no wish it is the overworld, or else the first that there is.
pub(super) fn choose<'a>(
    dimensions: &'a BTreeMap<String, PathBuf>,
    wish: Option<&str>,
) -> Result<(&'a String, &'a PathBuf)> {
    let found = match wish {
        Some(name) => dimensions.get_key_value(&dimension_name(name)),
        None => dimensions.get_key_value(OVERWORLD).or(dimensions.first_key_value()),
    };
    found.ok_or_else(|| {
        let known = Vec::from_iter(dimensions.keys().map(quoted)).join(", ");
        unsupported(format_args!("the world has no dimension {}; it has {known}", quoted(wish.unwrap_or_default())))
    })
}

pub(super) fn regions(folder: &Path) -> Result<Regions> {
    let mut regions = Regions::new();
    for path in disk::read_dir(folder)?.map(|entry| Ok::<_, io::Error>(entry?.path())) {
        let path = path?;
        // Opening a pipe would wait for ever.
        if let Some(position) = region::position_in_name(&path, "mca").filter(|_| disk::is_file(&path)) {
            regions.push((position, Store::File(path)));
            limits::REGIONS.check(regions.len() as u64)?;
        }
    }
    Ok(regions)
}
