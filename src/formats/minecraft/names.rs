//! What a block's name says about what it is made of, and about the names of its textures.

use super::states::{State, other_names};
use crate::blocks::Face;

/// Ends the label of a block state. It tells one from a namesake in the viewer, and from a plain cube in a save.
const STATE_MARK: &str = " (Minecraft)";

/// Words that vary a block without changing its look much.
const PREFIXES: &[&str] = &[
    "waxed_",
    "infested_",
    "potted_",
    "attached_",
    "chiseled_",
    "cracked_",
    "cut_",
    "smooth_",
    "polished_",
    "petrified_",
    "suspicious_",
    "chipped_",
    "damaged_",
    "trapped_",
    "calibrated_",
    "budding_",
];

/// Shapes that are made from another block. A longer one comes before any that ends it.
const SHAPES: &[&str] = &[
    "_slab",
    "_stairs",
    "_wall",
    "_fence_gate",
    "_fence",
    "_trapdoor",
    "_door",
    "_button",
    "_pressure_plate",
    "_wall_hanging_sign",
    "_hanging_sign",
    "_wall_sign",
    "_sign",
    "_carpet",
    "_bed",
    "_wall_banner",
    "_banner",
    "_candle_cake",
    "_candle",
    "_pane",
    "_pillar",
    "_bricks",
    "_brick",
    "_tiles",
    "_grate",
    "_bulb",
    "_shelf",
    "_chest",
    "_golem_statue",
    "_bars",
    "_chain",
    "_plant",
    "_crop",
    "_bush",
];

/// Other names for the same look. A pair that starts with `_` stands for the ends of names, and any other for whole ones.
const SYNONYMS: &[(&str, &str)] = &[
    ("_wood", "_log"),
    ("crimson_hyphae", "crimson_stem"),
    ("warped_hyphae", "warped_stem"),
    ("_crimson_hyphae", "_crimson_stem"),
    ("_warped_hyphae", "_warped_stem"),
    ("wall_torch", "torch"),
    ("_wall_torch", "_torch"),
    ("_wall_fan", "_fan"),
    ("_wall_head", "_head"),
    ("_wall_skull", "_skull"),
    ("_shulker_box", "_wool"),
    ("magma_block", "magma"),
    ("snow_block", "snow"),
    ("dried_kelp_block", "dried_kelp"),
    ("dirt_path", "grass_path"),
    ("short_grass", "grass"),
    ("golden_dandelion", "dandelion"),
    ("_lightning_rod", "_copper"),
    ("redstone_wire", "redstone_dust_dot"),
    ("sticky_piston", "piston"),
    ("moving_piston", "piston"),
    ("piston_head", "piston"),
    ("bubble_column", "water"),
    ("water_cauldron", "cauldron"),
    ("lava_cauldron", "cauldron"),
    ("powder_snow_cauldron", "cauldron"),
    ("light_weighted_pressure_plate", "gold_block"),
    ("heavy_weighted_pressure_plate", "iron_block"),
];

fn renamed(name: &str, from: &str, to: &str) -> Option<String> {
    name.strip_suffix(from).filter(|stem| stem.is_empty() != from.starts_with('_')).map(|stem| format!("{stem}{to}"))
}

/// The blocks that look like `name` under another name.
#[cfg(not(web))]
pub(super) fn synonyms_of(name: &str) -> impl Iterator<Item = String> {
    SYNONYMS.iter().filter_map(|(to, from)| renamed(name, from, to))
}

/// `name` itself, then the blocks that could stand in for it, best first: `oak_planks` for `oak_stairs`.
pub(super) fn stand_ins(name: &str) -> impl Iterator<Item = String> {
    let plainer = std::iter::successors(Some(name), |name| PREFIXES.iter().find_map(|word| name.strip_prefix(word)));
    plainer.take(4).flat_map(|name| {
        let synonym = SYNONYMS.iter().find_map(|(from, to)| renamed(name, from, to));
        let stems = std::iter::successors(Some(name), |name| SHAPES.iter().find_map(|shape| name.strip_suffix(shape)));
        let wholes =
            stems.take(3).flat_map(|stem| ["_planks", "", "s", "_block", "_wool"].map(|end| format!("{stem}{end}")));
        [name.to_owned()].into_iter().chain(synonym).chain(wholes)
    })
}

/// `oak_log` becomes `Oak log`.
pub(super) fn label(name: &str) -> String {
    let mut label = name.replace('_', " ");
    if let Some(initial) = label.get_mut(..1) {
        initial.make_ascii_uppercase();
    }
    label
}

pub(super) fn state_label(name: &str) -> String {
    label(name) + STATE_MARK
}

pub(super) fn is_state_label(label: &str) -> bool {
    label.ends_with(STATE_MARK)
}

/// The files, best first, that a pack may have for one side of `block`. `state` says whether it is lit, ripe and so on.
pub(super) fn textures(block: &str, state: &State, side: Face) -> Vec<String> {
    let plain = block.trim_start_matches("waxed_").trim_start_matches("infested_");
    let synonym = SYNONYMS.iter().find_map(|(from, to)| renamed(plain, from, to));
    let is_all_bark = plain.ends_with("_wood") || plain.ends_with("_hyphae");
    let sides: &[&str] = match (side, state.get("half")) {
        (_, "upper") => &["_top"],
        (_, "lower") => &["_bottom"],
        _ if is_all_bark => &[],
        (Face::PosY, _) => &["_top"],
        (Face::NegY, _) => &["_bottom", "_top"],
        (Face::NegZ, _) => &["_front"],
        (Face::PosZ, _) => &["_back"],
        _ => &[],
    };
    let age = state.number("age").min(7);
    let stage = if matches!(plain, "carrots" | "potatoes") { [0, 0, 1, 1, 2, 2, 2, 3][usize::from(age)] } else { age };
    let stages = (0..=stage).rev().filter(|_| !state.get("age").is_empty()).map(|stage| format!("_stage{stage}"));
    let ends: Vec<_> =
        sides.iter().chain(&["_side", "", "_still", "_0"]).map(|&end| end.to_owned()).chain(stages).collect();
    let lights: &[&str] = if state.is("lit") || state.is("powered") { &["_on", "_lit", ""] } else { &[""] };

    let mut files = Vec::new();
    for name in [plain].into_iter().chain(other_names(plain).map(|name| name as &str)).chain(synonym.as_deref()) {
        files.extend(ends.iter().flat_map(|end| lights.iter().map(move |light| format!("{name}{end}{light}"))));
    }
    files
}
