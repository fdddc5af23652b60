//! The colours that the game lays over grey textures.

use glam::Vec2;

use super::image::Image;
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

/// A biome's place in the colour maps.
#[derive(Clone, Copy)]
pub(super) struct Climate {
    temperature: f32,
    downfall: f32,
}

impl Climate {
    pub const PLAINS: Self = Self { temperature: 0.8, downfall: 0.4 };
}

impl Tints {
    /// Of the plains, with the game's own colour maps.
    pub const PLAINS: Self =
        Self { grass: rgb(0x91bd59), foliage: rgb(0x77ab2f), dry_foliage: rgb(0xa37546), water: rgb(0x3f76e4) };

    /// `colormap` gives a pack's map by its name. A colour without one is that of the plains.
    pub(super) fn of<M: AsRef<Image>>(climate: Climate, colormap: impl Fn(&str) -> Option<M>) -> Self {
        let temperature = climate.temperature.clamp(0.0, 1.0);
        let pixel = (255.0 * (1.0 - Vec2::new(temperature, temperature * climate.downfall.clamp(0.0, 1.0)))).floor();
        let color = |name, usual| {
            let texel = colormap(name).map(|map| map.as_ref().sample((pixel + 0.5) / 256.0));
            texel.map_or(usual, |[red, green, blue, _]| [red, green, blue])
        };
        Self {
            grass: color("grass", Self::PLAINS.grass),
            foliage: color("foliage", Self::PLAINS.foliage),
            dry_foliage: color("dry_foliage", Self::PLAINS.dry_foliage),
            ..Self::PLAINS
        }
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
