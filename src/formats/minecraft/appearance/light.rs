//! Which states give off light, and how much.

use crate::formats::minecraft::looks::{Kind, Look};
use crate::formats::minecraft::states::State;

const LAMP: f32 = 2.0;
/// A flame is small, so it has to be bright to light a room.
const FLAME: f32 = 60.0;
const EMBER: f32 = 3.0;
const GLIMMER: f32 = 1.0;

/// A state's light, as [`Material::emission`](crate::blocks::Material::emission).
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Glow {
    None,
    Whole(f32),
    /// Only from the bright texels, as the fire of a furnace.
    Highlights(f32),
}

impl Glow {
    pub fn of(state: &State, look: Look) -> Self {
        let name = state.name.as_str();
        match name {
            _ if state.get("lit") == "false" => Self::None,
            "redstone_lamp" | "end_rod" => Self::Whole(LAMP),
            // Any brighter, and these strong colours would wash out to pink.
            "lava" | "shroomlight" | "nether_portal" | "magma_block" => Self::Whole(0.7 * GLIMMER),
            "fire" | "soul_fire" | "conduit" => Self::Whole(GLIMMER),
            "redstone_torch" | "redstone_wall_torch" | "redstone_ore" | "deepslate_redstone_ore" | "lava_cauldron" => {
                Self::Highlights(GLIMMER)
            }
            "campfire" | "soul_campfire" | "jack_o_lantern" => Self::Highlights(1.5 * GLIMMER),
            "repeater" | "comparator" if state.is("powered") => Self::Highlights(GLIMMER),
            "glow_lichen" => Self::Whole(GLIMMER / 2.0),
            "crying_obsidian" | "end_portal" | "end_gateway" => Self::Highlights(GLIMMER),
            "respawn_anchor" if state.number("charges") > 0 => Self::Highlights(LAMP),
            "sea_pickle" if state.is("waterlogged") => Self::Whole(GLIMMER),
            _ if name.contains("candle") => Self::None,
            _ if state.is("lit") || state.is("berries") => Self::Highlights(EMBER),
            _ if look.kind == Kind::Lamp => Self::Whole(LAMP),
            _ if look.kind == Kind::Flame => {
                Self::Highlights(if name.ends_with("torch") { FLAME } else { FLAME / 4.0 })
            }
            _ => Self::None,
        }
    }
}

/// The emission of an element with one of the game's light levels, from 0 to 15.
pub(super) fn of_level(level: u8) -> f32 {
    LAMP * f32::from(level) / 15.0
}

/// Whether a texel of a lit block is a part of its flame: strongly coloured, or nearly white.
pub(super) fn is_highlight([red, green, blue, alpha]: [u8; 4]) -> bool {
    let (high, low) = (red.max(green).max(blue), red.min(green).min(blue));
    alpha >= 128 && high >= 200 && (high - low >= 70 || low >= 225)
}
