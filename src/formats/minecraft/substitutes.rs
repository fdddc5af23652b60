//! The game's blocks for voxels that are not its own: plain colours, materials and voxcast's built-in blocks.

use glam::IVec3;

use super::biomes;
use super::looks::{self, Kind};
use super::states::{State, is_vanilla};
use crate::blocks::{Material, Palette, Visibility};
use crate::warnings::Warnings;
use crate::world::Voxel;

/// The namespace of voxcast's built-in blocks, which no mod of the game supplies.
const BUILT_IN: &str = "core";

/// Built-in blocks that the game has under another name.
const COUNTERPARTS: &[[&str; 2]] = &[
    ["grass", "grass_block"],
    ["snow", "snow_block"],
    ["moss", "moss_block"],
    ["gold", "gold_block"],
    ["lamp", "glowstone"],
    ["planks", "oak_planks"],
    ["plank_slab", "oak_slab"],
    ["plank_stairs", "oak_stairs"],
    ["fence", "oak_fence"],
    ["log", "oak_log"],
    ["beam", "oak_log"],
    ["flower", "poppy"],
    ["tall_grass", "short_grass"],
    ["leaves", "oak_leaves[persistent=true]"],
    ["pine_leaves", "spruce_leaves[persistent=true]"],
];

/// Blocks that stay where they are put, and that every release since 1.14 has.
const PLAIN: &[&str] = &["stone", "smooth_stone", "terracotta", "sandstone", "quartz_block", "snow_block", "clay"];
const GLOWING: &[&str] = &["glowstone", "sea_lantern", "magma_block"];

/// A state for each voxel, which comes with the number of its cells.
pub(super) fn states_for(voxels: &[(Voxel, u64)], palette: &Palette, warnings: &mut Warnings) -> Vec<State> {
    let dyed = looks::DYES.iter().flat_map(|dye| {
        ["concrete", "wool", "terracotta", "stained_glass"].map(|material| format!("{dye}_{material}"))
    });
    let names = dyed.chain(PLAIN.iter().chain(GLOWING).chain(&["glass"]).map(|&name| name.to_owned()));
    let choices: Vec<_> = names.filter_map(|name| Some((looks::of(&name)?, name))).collect();

    let mut recoloured = 0;
    let state_for = |&(voxel, count): &(Voxel, u64)| {
        let id = voxel.as_block().and_then(|block| palette.stable_id(block));
        let named = id.map(|id| State::parse(id.as_str()));
        if let Some(mut state) = named.clone().filter(|state| state.namespace != BUILT_IN) {
            state.properties.remove(biomes::PROPERTY);
            return state;
        }
        if let Some((own, state)) = named.and_then(|own| Some((own.to_string(), counterpart(own)?))) {
            warnings.name("built-in blocks became their counterparts in the game", own);
            return state;
        }
        recoloured += count as usize;
        let material = voxel.material(palette).unwrap_or(Palette::PLACEHOLDER);
        let color = |color: [u8; 3]| IVec3::from(color.map(i32::from));
        let distance = |look: &looks::Look| {
            (!is_of_kind(material, look.kind), color(look.color).distance_squared(color(material.color)))
        };
        let nearest = choices.iter().min_by_key(|(look, _)| distance(look)).expect("there are choices");
        State::parse(&nearest.1)
    };
    let states = voxels.iter().map(state_for).collect();
    warnings.count("voxels that the game has no block for became the block nearest in colour", recoloured);
    states
}

fn counterpart(own: State) -> Option<State> {
    let listed = COUNTERPARTS.iter().find(|[name, _]| *name == own.name);
    let mut state = State::parse(listed.map_or(&own.name, |[_, other]| other));
    state.properties.extend(own.properties);
    is_vanilla(&state.name).then_some(state)
}

fn is_of_kind(material: Material, kind: Kind) -> bool {
    match kind {
        Kind::Lamp => material.emission > 0.0,
        Kind::Glass => material.emission == 0.0 && material.visibility == Visibility::Translucent,
        _ => material.emission == 0.0 && material.visibility != Visibility::Translucent,
    }
}
