//! The colours that the game lays over grey textures.

use glam::{U8Vec3, Vec2};

use super::image::Image;
use crate::formats::minecraft::biomes::{Biome, Climate};
use crate::formats::minecraft::looks;
use crate::formats::minecraft::states::State;

/// The colours of one biome.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::formats::minecraft) struct Tints {
    grass: [u8; 3],
    foliage: [u8; 3],
    dry_foliage: [u8; 3],
    pub water: [u8; 3],
}

/// The colours at the hot and wet, the hot and dry, and the cold corner of the game's maps.
const GRASS_CORNERS: [u32; 3] = [0x47cd33, 0xbfb755, 0x80b497];
const FOLIAGE_CORNERS: [u32; 3] = [0x1abf00, 0xaea42a, 0x60a17b];

/// Whether a block, or the water round it, changes with the biome.
pub(in crate::formats::minecraft) fn is_tinted(state: &State) -> bool {
    const OTHER: Tints = Tints { grass: [0; 3], foliage: [0; 3], dry_foliage: [0; 3], water: [0; 3] };
    is_wet(state) || OTHER.color(state, 1) != Tints::PLAINS.color(state, 1)
}

pub(super) fn is_wet(state: &State) -> bool {
    state.is("waterlogged") || matches!(state.name.as_str(), "kelp" | "kelp_plant" | "seagrass" | "tall_seagrass")
}

impl Tints {
    /// Of the plains, with the game's own colour maps.
    const PLAINS: Self =
        Self { grass: rgb(0x91bd59), foliage: rgb(0x77ab2f), dry_foliage: rgb(0xa37546), water: rgb(0x3f76e4) };

    /// `colormap` gives a pack's map by its name. Without one, colours are blended from the corners of the game's.
    pub(super) fn of<M: AsRef<Image>>(climate: Climate, colormap: impl Fn(&str) -> Option<M>) -> Self {
        let pixel = (255.0 * (1.0 - Vec2::new(climate.temperature, climate.humidity))).floor();
        let color = |fixed: Option<u32>, name, in_plains: [u8; 3], corners: [u32; 3]| {
            let blend = |Climate { temperature, humidity, .. }: Climate| {
                let [wet, dry, cold] = corners.map(|hex| U8Vec3::from(rgb(hex)).as_vec3());
                wet * humidity + dry * (temperature - humidity) + cold * (1.0 - temperature)
            };
            let blended = U8Vec3::from(in_plains).as_vec3() + blend(climate) - blend(Biome::PLAINS.climate());
            let texel = colormap(name).map(|map| map.as_ref().sample((pixel + 0.5) / 256.0));
            let mapped = texel.map_or(blended.round().as_u8vec3().into(), |[red, green, blue, _]| [red, green, blue]);
            fixed.map_or(mapped, rgb)
        };
        let grass = color(climate.grass, "grass", Self::PLAINS.grass, GRASS_CORNERS);
        let darkened = std::array::from_fn(|channel| grass[channel].midpoint(rgb(0x28340a)[channel]));
        Self {
            grass: if climate.has_dark_grass { darkened } else { grass },
            foliage: color(climate.foliage, "foliage", Self::PLAINS.foliage, FOLIAGE_CORNERS),
            dry_foliage: color(climate.dry_foliage, "dry_foliage", Self::PLAINS.dry_foliage, [0; 3]),
            water: climate.water.map_or(Self::PLAINS.water, rgb),
        }
    }

    /// One of our own colours for a block, which are those of the plains, moved as this biome moves the block's tint.
    pub fn shift(&self, state: &State, color: [u8; 3]) -> [u8; 3] {
        let Some((here, in_plains)) = self.color(state, 0).zip(Self::PLAINS.color(state, 0)) else { return color };
        let [color, here, in_plains] = [color, here, in_plains].map(|color| U8Vec3::from(color).as_vec3());
        (color * (here + 1.0) / (in_plains + 1.0)).round().as_u8vec3().into()
    }

    /// The colour of a block's faces that have this `tintindex`.
    pub fn color(&self, state: &State, index: u32) -> Option<[u8; 3]> {
        Some(match state.name.as_str() {
            "grass_block" | "short_grass" | "tall_grass" | "fern" | "large_fern" | "potted_fern" | "sugar_cane"
            | "bush" => self.grass,
            "pink_petals" | "wildflowers" if index > 0 => self.grass,
            "birch_leaves" => rgb(0x80a755),
            "spruce_leaves" => rgb(0x619961),
            "oak_leaves" | "jungle_leaves" | "acacia_leaves" | "dark_oak_leaves" | "mangrove_leaves" | "vine" => {
                self.foliage
            }
            "leaf_litter" => self.dry_foliage,
            "lily_pad" => rgb(0x208030),
            "water" | "bubble_column" | "water_cauldron" => self.water,
            "attached_melon_stem" | "attached_pumpkin_stem" => stem(7),
            "melon_stem" | "pumpkin_stem" => stem(state.number("age").min(7)),
            "redstone_wire" => redstone(state.number("power").min(15)),
            // The game draws banners with its code. Packs that give them models leave the cloth white.
            name if name.ends_with("_banner") => looks::of(name)?.color,
            // A mod's colours are in its code. These are the likeliest.
            name if !state.is_vanilla() && name.ends_with("leaves") => self.foliage,
            name if !state.is_vanilla() && name.contains("grass") => self.grass,
            _ => return None,
        })
    }
}

const fn rgb(hex: u32) -> [u8; 3] {
    let [_, red, green, blue] = hex.to_be_bytes();
    [red, green, blue]
}

/// From green to ochre as it ripens.
fn stem(age: u8) -> [u8; 3] {
    [32 * age, 255 - 8 * age, 4 * age]
}

/// Dark red with no power, then brighter, and a little orange at the most.
fn redstone(power: u8) -> [u8; 3] {
    let share = f32::from(power) / 15.0;
    let red = if power == 0 { 0.3 } else { 0.4 + 0.6 * share };
    [red, 0.7 * share * share - 0.5, 0.0].map(|channel| (255.0 * channel) as u8)
}
