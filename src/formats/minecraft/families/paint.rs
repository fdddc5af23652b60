//! What the faces of our own shapes show.

use std::sync::{Arc, OnceLock};

use super::patterns::{self, Drawing};
use super::syntax::Number;
use super::{Family, Step};
use crate::blocks::Face;
use crate::formats::minecraft::looks::{self, Look};
use crate::formats::minecraft::names;
use crate::formats::minecraft::states::{State, is_vanilla};

pub(in crate::formats::minecraft) enum Paint {
    /// What the block is made of.
    Material,
    /// Another block's surfaces, worked out when they are first needed.
    Block(&'static str, OnceLock<Box<[Surface; 6]>>),
    Pattern(Painting),
    Water,
}

#[derive(Default)]
pub(in crate::formats::minecraft) struct Painting {
    pattern: &'static str,
    color: Option<[u8; 3]>,
    accent: Option<[u8; 3]>,
    sunk: Number,
    /// The block whose texture a pack may give instead, which is the painted one if this is empty.
    texture: Option<&'static str>,
}

/// One face's drawing, and the block whose texture a pack may give instead.
#[derive(Clone)]
pub(in crate::formats::minecraft) struct Surface {
    pub drawing: Drawing,
    pub texture: Option<Arc<str>>,
}

impl Paint {
    pub(super) fn parse(text: &'static str) -> Option<Self> {
        const MARKS: [char; 5] = ['#', '@', '&', '~', '$'];
        let hex = |digits| u32::from_str_radix(digits, 16).ok().and_then(|hex| hex.to_be_bytes().last_chunk().copied());
        let mut parts = text.split(MARKS);
        let mut painting = match parts.next()? {
            "." => return Some(Self::Material),
            "water" => return Some(Self::Water),
            "" => return Some(Self::Block(text.strip_prefix('@')?, OnceLock::new())),
            pattern => patterns::exists(pattern).then(|| Painting { pattern, ..Painting::default() })?,
        };
        for (mark, part) in text.matches(MARKS).zip(parts) {
            match mark {
                "#" => painting.color = Some(hex(part)?),
                "@" => painting.color = Some(looks::of(part)?.color),
                "&" => painting.accent = Some(hex(part)?),
                "~" => painting.sunk = Number::parse(part)?,
                _ => painting.texture = Some(part),
            }
        }
        Some(Self::Pattern(painting))
    }
}

/// All that follows from a block's name.
pub(in crate::formats::minecraft) struct Design {
    pub family: &'static Family,
    /// Absent if no rule knows the name.
    pub look: Option<Look>,
    name: Arc<str>,
    /// The main colour and the accent.
    colors: [[u8; 3]; 2],
    material: Option<Box<[Surface; 6]>>,
}

impl Design {
    /// Mods name their blocks as the game does, so its rules fit any namespace.
    pub fn of(name: &str) -> Self {
        let (family, look) = (Family::of(name), looks::of(name));
        let colors = looks::two_colors(name).unwrap_or([look.unwrap_or(Look::UNKNOWN).color; 2]);
        let material = family.shows_material().then(|| made_of(name)).flatten().map(|block| surfaces_of(&block));
        Self { family, look, name: name.into(), colors, material }
    }

    pub fn surface(&self, paint: &Paint, state: &State, side: Face) -> Surface {
        let plain = Painting { pattern: "noise", texture: Some(""), ..Painting::default() };
        let painting = match (paint, &self.material) {
            (Paint::Material, Some(surfaces)) => return surfaces[side as usize].clone(),
            (Paint::Block(name, surfaces), _) => {
                return surfaces.get_or_init(|| surfaces_of(name))[side as usize].clone();
            }
            (Paint::Pattern(painting), _) => painting,
            (Paint::Material | Paint::Water, _) => &plain,
        };
        let drawing = Drawing {
            pattern: painting.pattern,
            color: painting.color.unwrap_or(self.colors[0]),
            accent: painting.accent.unwrap_or(self.colors[1]),
            sunk: painting.sunk.value(state) as u32,
        };
        let texture = painting.texture.map(|name| if name.is_empty() { self.name.clone() } else { name.into() });
        Surface { drawing, texture }
    }

    /// The surface of the first box that a state shows.
    pub fn main_surface(&self, state: &State, side: Face) -> Surface {
        let mut lines = self.family.lines.iter().filter(|line| line.applies_to(state));
        let paint = lines.find_map(|line| match &line.step {
            Step::Part(part) => part.paints[side as usize].as_deref(),
            Step::Turn { .. } => None,
        });
        self.surface(paint.unwrap_or(&Paint::Material), state, side)
    }
}

/// `oak_planks` for `oak_stairs`, and the plant for a pot.
fn made_of(name: &str) -> Option<String> {
    let is_whole = |block: &String| block != name && is_vanilla(block) && !Family::of(block).shows_material();
    names::stand_ins(name).find(is_whole)
}

fn surfaces_of(block: &str) -> Box<[Surface; 6]> {
    let (design, state) = (Design::of(block), State::parse(block).with_defaults());
    Box::new(Face::ALL.map(|side| design.main_surface(&state, side)))
}
