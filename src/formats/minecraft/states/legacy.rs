//! The states of 1.12, in which one name such as `wool` covered many blocks.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{State, facts};

/// The first release in the table of facts.
const RELEASE_1_14: i32 = 1976;

static FLATTENED: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    let rows = include_str!("legacy.txt").lines().filter(|line| !line.starts_with('#'));
    rows.filter_map(|row| row.split_once(' ')).collect()
});

/// Blocks of 1.12, the property that told their variants apart, and the new name with `*` for its value.
const VARIANTS: &[(&[&str], &str, &str)] = &[
    (&["wool"], "color", "*_wool"),
    (&["carpet"], "color", "*_carpet"),
    (&["concrete"], "color", "*_concrete"),
    (&["concrete_powder"], "color", "*_concrete_powder"),
    (&["stained_glass"], "color", "*_stained_glass"),
    (&["stained_glass_pane"], "color", "*_stained_glass_pane"),
    (&["stained_hardened_clay"], "color", "*_terracotta"),
    (&["planks"], "variant", "*_planks"),
    (&["log", "log2"], "variant", "*_log"),
    (&["leaves", "leaves2"], "variant", "*_leaves"),
    (&["sapling"], "type", "*_sapling"),
    (&["wooden_slab", "double_wooden_slab", "stone_slab", "double_stone_slab"], "variant", "*_slab"),
    (&["cobblestone_wall"], "variant", "*_wall"),
    (&["monster_egg"], "variant", "infested_*"),
    (&["stone", "dirt", "sand", "stonebrick", "prismarine", "double_plant"], "variant", "*"),
    (&["sandstone", "red_sandstone", "red_flower", "tallgrass"], "type", "*"),
    (&["quartz_block"], "variant", "quartz_*"),
    (&["flower_pot"], "contents", "potted_*"),
    (&["anvil"], "damage", "anvil_*"),
    (&["sponge"], "wet", "sponge_*"),
];

/// Where a name that [`VARIANTS`] gives is not the block's.
const CORRECTIONS: &[[&str; 2]] = &[
    ["smooth_granite", "polished_granite"],
    ["smooth_diorite", "polished_diorite"],
    ["smooth_andesite", "polished_andesite"],
    ["smooth_sandstone", "cut_sandstone"],
    ["smooth_red_sandstone", "cut_red_sandstone"],
    ["mossy_stonebrick", "mossy_stone_bricks"],
    ["cracked_stonebrick", "cracked_stone_bricks"],
    ["chiseled_stonebrick", "chiseled_stone_bricks"],
    ["infested_stone_brick", "infested_stone_bricks"],
    ["infested_mossy_brick", "infested_mossy_stone_bricks"],
    ["infested_cracked_brick", "infested_cracked_stone_bricks"],
    ["infested_chiseled_brick", "infested_chiseled_stone_bricks"],
    ["stone_slab", "smooth_stone_slab"],
    ["wood_old_slab", "petrified_oak_slab"],
    ["houstonia", "azure_bluet"],
    ["tall_grass", "grass"],
    ["double_grass", "tall_grass"],
    ["double_fern", "large_fern"],
    ["double_rose", "rose_bush"],
    ["syringa", "lilac"],
    ["paeonia", "peony"],
    ["quartz_chiseled", "chiseled_quartz_block"],
    ["quartz_lines_x", "quartz_pillar[axis=x]"],
    ["quartz_lines_y", "quartz_pillar[axis=y]"],
    ["quartz_lines_z", "quartz_pillar[axis=z]"],
    ["potted_rose", "potted_poppy"],
    ["potted_houstonia", "potted_azure_bluet"],
    ["potted_mushroom_red", "potted_red_mushroom"],
    ["potted_mushroom_brown", "potted_brown_mushroom"],
    ["anvil_1", "chipped_anvil"],
    ["anvil_2", "damaged_anvil"],
    ["sponge_true", "wet_sponge"],
    ["sign", "oak_sign"],
    ["wall_sign", "oak_wall_sign"],
];

/// Whether only a version after 1.12 can have written this.
pub(super) fn is_later(state: &State) -> bool {
    let is_new_name = !FLATTENED.contains_key(state.name.as_str()) && facts::is_vanilla(&state.name);
    let is_new_slab = state.name.ends_with("_slab") && state.properties.contains_key("type");
    state.is_vanilla() && (is_new_name || is_new_slab || state.properties.contains_key("waterlogged"))
}

pub(super) fn flatten(old: State) -> State {
    let usual = FLATTENED.get(old.name.replace("silver_", "light_gray_").as_str());
    let Some(usual) = usual.map(|text| State::parse(text)) else { return old };
    let mut new = variant(&old).unwrap_or_else(|| corrected(&usual.name));
    // These were told by the old name, as in `lit_furnace`. The table's other values are only those of data value 0.
    for key in ["lit", "inverted", "powered", "type"] {
        new.set(key, usual.get(key));
    }
    new.properties.extend(old.properties.clone());
    respell(&old, &mut new);
    if let Some(form) = facts::in_release(&new.name, RELEASE_1_14) {
        new.properties.retain(|key, value| form.allows(key, value));
    }
    new
}

fn corrected(name: &str) -> State {
    State::parse(CORRECTIONS.iter().find(|[wrong, _]| *wrong == name).map_or(name, |[_, right]| right))
}

fn variant(old: &State) -> Option<State> {
    let (_, key, pattern) = VARIANTS.iter().find(|(names, ..)| names.contains(&old.name.as_str()))?;
    let name = pattern.replace('*', &old.get(key).replace("silver", "light_gray"));
    Some(corrected(&name)).filter(|state| facts::is_vanilla(&state.name))
}

/// Properties that changed their names or values, or that became a part of the name.
fn respell(old: &State, new: &mut State) {
    let facing = old.get("facing");
    match old.name.as_str() {
        "torch" | "redstone_torch" | "unlit_redstone_torch" if matches!(facing, "up" | "") => {
            new.name = new.name.replace("wall_", "");
        }
        "skull" if !matches!(facing, "up" | "down" | "") => new.name = "skeleton_wall_skull".into(),
        "log" | "log2" if old.get("axis") == "none" => new.name = new.name.replace("_log", "_wood"),
        "leaves" | "leaves2" => new.set("persistent", if old.is("decayable") { "false" } else { "true" }),
        "double_stone_slab" | "double_stone_slab2" if old.is("seamless") => {
            let smooth = format!("smooth_{}", old.get("variant"));
            if facts::is_vanilla(&smooth) {
                new.name = smooth;
            }
        }
        "brown_mushroom_block" | "red_mushroom_block" if old.get("variant").ends_with("stem") => {
            new.name = "mushroom_stem".into();
        }
        "pumpkin_stem" | "melon_stem" if !matches!(facing, "up" | "") => new.name = format!("attached_{}", old.name),
        "lever" | "stone_button" | "wooden_button" => {
            let face = match facing.split('_').next() {
                Some("up") => "floor",
                Some("down") => "ceiling",
                _ => "wall",
            };
            new.set("face", face);
            if face != "wall" {
                new.set("facing", if facing.ends_with("_x") { "west" } else { "north" });
            }
        }
        "tnt" => new.set("unstable", old.get("explode")),
        name if name.contains("_slab") => new.set("type", old.get("half")),
        _ => {}
    }
}
