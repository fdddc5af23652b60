//! A block catalog from the textures of a resource pack.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::fs;
use std::io::Write as _;
use std::path::{Component, Path, PathBuf};

use super::blocks::stable_id;
use super::looks::{self, Kind, Look};
use super::names;
use super::states::State;
use crate::atomic_file::spare_name;
use crate::blocks::Visibility;
use crate::formats::error::{FormatError, Result, unsupported};
use crate::warnings::Warnings;
use crate::{is_stream, write_atomically};
use textures::{Coverage, Texture};

mod textures;

/// Where the block textures may lie below the folder that the user names.
const TEXTURE_FOLDERS: &[&str] = &[
    "assets/minecraft/textures/block",
    "assets/minecraft/textures/blocks",
    "minecraft/textures/block",
    "textures/block",
    "block",
];

const CASED_AS_FURNACES: &[&str] = &["dispenser", "dropper"];

const WOODEN_SHAPES: &[&str] = &[
    "slab",
    "stairs",
    "fence",
    "fence_gate",
    "button",
    "pressure_plate",
    "sign",
    "wall_sign",
    "hanging_sign",
    "wall_hanging_sign",
];

/// What [`catalog_from_pack`] wrote.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PackCatalog {
    /// The number of blocks in the catalog.
    pub blocks: usize,
    /// The number of textures that they use.
    pub textures: usize,
    /// Textures that were left out or are odd, and where a replaced catalog was kept.
    pub warnings: Vec<String>,
}

/// Writes a block catalog that gives Minecraft's blocks the textures of an unzipped resource pack.
///
/// `folder` is the pack or its folder of block textures. Textures are matched to blocks by their file names, and the
/// catalog refers to them where they are. A different file at `catalog` may have been edited by hand, so it is kept: for
/// `blocks.ron` as `blocks.old.ron`, or if that is taken as `blocks.old-2.ron` and so on.
pub fn catalog_from_pack(
    folder: impl AsRef<Path>,
    catalog: impl AsRef<Path>,
) -> std::result::Result<PackCatalog, FormatError> {
    let (folder, catalog) = (folder.as_ref(), catalog.as_ref());
    let nested = TEXTURE_FOLDERS.iter().map(|path| folder.join(path)).find(|path| path.is_dir());
    let folder = nested.as_deref().unwrap_or(folder);
    let mut warnings = Warnings::default();
    let pack = Pack::open(folder, &mut warnings).map_err(|error| error.in_file(folder))?;

    let write = || {
        // A stream has no folder of its own, so its paths count from the current one.
        let home = catalog.parent().filter(|_| !is_stream(catalog)).unwrap_or(Path::new(""));
        let (text, blocks, textures) = pack.to_ron(&relative_path(home, folder)?);
        write_atomically(catalog, |file| {
            file.write_all(text.as_bytes()).and_then(|()| file.flush())?;
            if let Some(backup) = back_up(catalog, &text)? {
                warnings.add(format_args!(
                    "{}: the catalog that was there is kept as {}",
                    catalog.display(),
                    backup.display()
                ));
            }
            Ok::<_, FormatError>(())
        })?;
        Ok(PackCatalog { blocks, textures, warnings: warnings.into() })
    };
    write().map_err(|error: FormatError| error.in_file(catalog))
}

/// Copies the file at `catalog` to a free name, unless it holds nothing that `new_text` would not bring back.
fn back_up(catalog: &Path, new_text: &str) -> Result<Option<PathBuf>> {
    if is_stream(catalog) || !catalog.exists() {
        return Ok(None);
    }
    let old = fs::read(catalog)?;
    if old.is_empty() || old == new_text.as_bytes() {
        return Ok(None);
    }
    let backup = spare_name(catalog, "old");
    write_atomically(&backup, |file| {
        // Whoever could not read the catalog cannot read its copy.
        file.get_ref().set_permissions(catalog.metadata()?.permissions()).ok();
        file.write_all(&old)
    })?;
    Ok(Some(backup))
}

struct Pack {
    /// By file name, in lower case and without the extension.
    textures: BTreeMap<String, Texture>,
}

/// The sides, the top, the bottom, and the front, which is to the north.
type Faces<'a> = [&'a Texture; 4];

impl Pack {
    fn open(folder: &Path, warnings: &mut Warnings) -> Result<Self> {
        if folder.is_file() {
            return Err(unsupported(
                "this is a file; unzip the resource pack and name its folder, or give it with --pack",
            ));
        }
        let textures = textures::read_folder(folder, warnings)?;
        if textures.is_empty() {
            return Err(unsupported(format_args!("there are no PNG textures here or in {}", TEXTURE_FOLDERS[0])));
        }
        Ok(Self { textures })
    }

    /// The textures that are named after exactly this block.
    fn faces(&self, block: &str) -> Option<Faces<'_>> {
        // A pane has a texture only for its edge. Its glass stands in.
        if block.ends_with("_pane") {
            return None;
        }
        let first_of = |ends: &[&str]| ends.iter().find_map(|end| self.textures.get(&format!("{block}{end}")));
        let ripest = || (0..8).rev().find_map(|stage| self.textures.get(&format!("{block}_stage{stage}")));
        let casing =
            |end: &str| self.textures.get(&format!("furnace{end}")).filter(|_| CASED_AS_FURNACES.contains(&block));
        let front = first_of(&["_front"]);
        let side = first_of(&["", "_side", "_still", "_outside"]).or(front.and(casing("_side"))).or(front);
        let side = side.or_else(|| first_of(&["_0", "_bottom", "_top"])).or_else(ripest)?;
        let top = first_of(&["_top"]).or(casing("_top")).unwrap_or(side);
        let turf = matches!(block, "grass_block" | "grass_path" | "dirt_path" | "podzol" | "mycelium");
        let bottom = first_of(&["_bottom"]).or(self.textures.get("dirt").filter(|_| turf)).unwrap_or(top);
        // The game lays green over the grey top of grass alone, and a block has one tint: the whole cube takes it.
        Some(if block == "grass_block" && top.is_grey { [top; 4] } else { [side, top, bottom, front.unwrap_or(side)] })
    }

    /// Every block that may have a texture: those that files are named after, and what is made of them.
    fn block_names(&self) -> BTreeSet<String> {
        let mut blocks: BTreeSet<String> = self.textures.keys().filter_map(|name| block_of(name)).collect();
        for block in blocks.clone() {
            let mut derive = |end: &str, shapes: &[&str]| {
                let stem = block.strip_suffix(end);
                blocks.extend(stem.iter().flat_map(|stem| shapes.iter().map(move |shape| format!("{stem}_{shape}"))));
            };
            derive("_planks", WOODEN_SHAPES);
            derive("_wool", &["carpet", "bed", "banner", "wall_banner"]);
            derive("_glass", &["glass_pane"]);
            derive("_copper", if block.contains("cut_") { &["copper_slab", "copper_stairs"] } else { &[] });
            blocks.extend(names::synonyms_of(&block));
        }
        // Not every stone comes in every shape, but a block that no schematic names does no harm.
        for block in looks::masonry() {
            let stem = block.strip_suffix("_block").or(block.strip_suffix('s')).unwrap_or(block);
            blocks.insert(block.to_owned());
            blocks.extend(["slab", "stairs", "wall"].map(|shape| format!("{stem}_{shape}")));
        }
        let waxed: Vec<_> =
            blocks.iter().filter(|block| block.contains("copper")).map(|b| format!("waxed_{b}")).collect();
        blocks.extend(waxed);
        blocks.extend(["glass_pane", "nether_brick_fence", "stone_button", "stone_pressure_plate"].map(String::from));
        blocks
    }

    /// The catalog's text, with the number of its blocks and of its textures.
    fn to_ron(&self, prefix: &str) -> (String, usize, usize) {
        let (mut entries, mut used) = (Vec::new(), BTreeSet::new());
        for name in self.block_names() {
            if let Some(faces) = names::stand_ins(&name).find_map(|block| self.faces(&block))
                && let Some(entry) = entry(&name, faces, prefix)
            {
                entries.push(entry);
                used.extend(faces.map(|texture| &texture.file_name));
            }
        }
        let mut sizes: Vec<_> = self.textures.values().map(|texture| texture.width).collect();
        sizes.sort_unstable();
        let tile_size = sizes[sizes.len() / 2].next_power_of_two().clamp(4, 512);
        let text = format!("(\n    tile_size: {tile_size},\n    blocks: [\n{}    ],\n)\n", entries.concat());
        (text, entries.len(), used.len())
    }
}

/// The block that a texture belongs to. Textures for a state, such as `_on`, belong to none.
fn block_of(texture: &str) -> Option<String> {
    const FACES: &[&str] = &["top", "bottom", "side", "front", "still", "outside", "0"];
    const STATES: &[&str] = &[
        "on",
        "off",
        "back",
        "inner",
        "inside",
        "flow",
        "overlay",
        "conditional",
        "vertical",
        "moist",
        "sticky",
        "lit",
    ];
    let Some((stem, last)) = texture.rsplit_once('_') else { return Some(texture.to_owned()) };
    match last {
        _ if texture.starts_with("destroy_stage") || texture.ends_with("_pane_top") => None,
        _ if FACES.contains(&last) || last.starts_with("stage") => Some(stem.to_owned()),
        _ if STATES.contains(&last) || last.parse::<u8>().is_ok() => None,
        _ => Some(texture.to_owned()),
    }
}

/// The game stores these grey, and colours them by biome.
fn is_tinted(block: &str) -> bool {
    const TINTED: &[&str] =
        &["_leaves", "grass", "grass_block", "fern", "vine", "lily_pad", "melon_stem", "pumpkin_stem", "sugar_cane"];
    TINTED.iter().any(|end| block.ends_with(end)) || matches!(block, "water" | "bubble_column" | "redstone_wire")
}

fn entry(name: &str, faces: Faces, prefix: &str) -> Option<String> {
    let look = looks::of(name).unwrap_or(Look::UNKNOWN);
    let (material, coverage) = (look.material(), faces.iter().map(|texture| texture.coverage).max()?);
    let visibility = match (look.kind, coverage) {
        (Kind::Invisible, _) => return None,
        (Kind::Water, _) | (Kind::Glass, Coverage::Holes) => Visibility::Translucent,
        // A button with the texture of its planks would be a whole block of them.
        (Kind::Small, Coverage::Full) => return None,
        (_, Coverage::Full) => Visibility::Opaque,
        _ => Visibility::Cutout,
    };
    let [side, top, bottom, front] = faces.map(|texture| format!("{:?}", format!("{prefix}{}", texture.file_name)));
    let mut paths = match side == top && top == bottom {
        true => format!("all: {side}"),
        false => format!("side: {side}, top: {top}, bottom: {bottom}"),
    };
    if front != side {
        write!(paths, ", north: {front}").ok()?;
    }
    let (id, label) = (stable_id(&State::parse(name)).ok()?, names::label(name));
    let mut fields = format!("id: \"{id}\", name: {label:?}, visibility: {visibility:?}, faces: ({paths})");
    if is_tinted(name) && faces[0].is_grey {
        // Brightened, so that the tinted texture averages to the block's own colour.
        let tint =
            look.color.map(|channel| (u32::from(channel) * 255 / u32::from(faces[0].brightness.max(1))).min(255));
        write!(fields, ", tint: ({}, {}, {})", tint[0], tint[1], tint[2]).ok()?;
    }
    match look.kind {
        Kind::Lamp | Kind::Flame => write!(fields, ", emission: {:?}", material.emission).ok()?,
        Kind::Metal => write!(fields, ", metal: {:?}, roughness: {:?}", material.metal, material.roughness).ok()?,
        Kind::Water => {
            write!(fields, ", opacity: 0.5, absorption: {:?}, ior: {:?}", material.absorption, material.ior).ok()?
        }
        _ => {}
    }
    Some(format!("        ({fields}),\n"))
}

/// The way from one folder to another, with a slash after each step.
fn relative_path(from: &Path, to: &Path) -> Result<String> {
    let (from, to) = (Path::new(".").join(from).canonicalize()?, to.canonicalize()?);
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let path: PathBuf = if shared == 0 { to.clone() } else { up.chain(to.components().skip(shared)).collect() };
    let text = path.to_str().ok_or_else(|| unsupported("a catalog cannot name textures whose path is not Unicode"))?;
    Ok(if text.is_empty() { String::new() } else { format!("{}/", text.replace(std::path::MAIN_SEPARATOR, "/")) })
}
