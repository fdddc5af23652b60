//! The shape that a catalog gives a block, and how that changes with its state.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};

use super::states::{States, orientation};
use super::syntax::{self, Axis, Shape};
use super::{clean_path, material_of};
use crate::blocks::{BlockShape, BlockTexture, Element, Face, Material, StableBlockId, Turn, Visibility};

/// One element as a catalog has it, before its textures have tiles.
#[derive(Clone, Debug, PartialEq)]
pub(in crate::blocks) struct Part {
    /// The colour of its material, if it has one, is still to be set.
    pub element: Element,
    pub color: Option<[u8; 3]>,
    pub textures: [Option<String>; 6],
    /// It is there in the states that have one of the values for each key.
    when: Vec<(String, Vec<String>)>,
}

impl Part {
    pub fn is_cutout(&self, block: Material) -> bool {
        self.element.material.unwrap_or(block).visibility == Visibility::Cutout
    }

    fn is_in(&self, state: &StableBlockId) -> bool {
        self.when.iter().all(|(key, values)| values.iter().any(|value| state.property(key) == Some(value)))
    }
}

impl<E> Shape<E> {
    /// The states that come with a short name.
    pub(super) fn states(&self) -> BTreeMap<String, Vec<String>> {
        let facing = ("facing", &["north", "east", "south", "west"][..]);
        let corners = ["straight", "inner_left", "inner_right", "outer_left", "outer_right"];
        let states = match self {
            Self::Cube | Self::Cross | Self::Carpet | Self::Elements(_) => vec![],
            Self::Pillar => vec![("axis", &["y", "x", "z"][..])],
            Self::Slab => vec![("type", &["bottom", "top", "double"][..])],
            Self::Panel => vec![facing],
            Self::Stairs => vec![facing, ("half", &["bottom", "top"]), ("shape", &corners)],
            Self::Pane | Self::Fence | Self::Wall => {
                Face::SIDES.map(|side| (side.name(), &["false", "true"][..])).into()
            }
        };
        states.into_iter().map(|(key, values)| (key.into(), values.iter().map(|&it| it.into()).collect())).collect()
    }
}

impl Shape<syntax::Element> {
    pub(super) fn checked(&self, block: Material, states: &States) -> Result<Shape<Part>, String> {
        Ok(match self {
            Self::Cube => Shape::Cube,
            Self::Pillar => Shape::Pillar,
            Self::Slab => Shape::Slab,
            Self::Carpet => Shape::Carpet,
            Self::Stairs => Shape::Stairs,
            Self::Panel => Shape::Panel,
            Self::Cross => Shape::Cross,
            Self::Pane => Shape::Pane,
            Self::Fence => Shape::Fence,
            Self::Wall => Shape::Wall,
            Self::Elements(written) => {
                let check =
                    |(it, number)| part(it, block, states).map_err(|cause| format!("element {number}: {cause}"));
                if written.len() > BlockShape::MAX_ELEMENTS {
                    return Err(format!(
                        "it has {} elements, and the limit is {}",
                        written.len(),
                        BlockShape::MAX_ELEMENTS
                    ));
                }
                let parts: Vec<_> = written.iter().zip(1..).map(check).collect::<Result<_, _>>()?;
                BlockShape::new(parts.iter().map(|part| part.element)).map_err(|error| error.to_string())?;
                Shape::Elements(parts)
            }
        })
    }
}

impl Shape<Part> {
    pub(in crate::blocks) fn parts(&self) -> &[Part] {
        if let Self::Elements(parts) = self { parts } else { &[] }
    }

    /// The shape of one state, or `None` for a cube. `elements` are those of [`parts`](Self::parts), with their tiles.
    pub(in crate::blocks) fn in_state(
        &self,
        state: &StableBlockId,
        elements: &[Element],
        texture: Option<BlockTexture>,
    ) -> Option<BlockShape> {
        let turn = orientation(state);
        let is_joined =
            |side: &Face| state.property(side.name()).is_some_and(|value| !matches!(value, "false" | "none"));
        let sides: Vec<_> = Face::SIDES.into_iter().filter(is_joined).collect();
        let shape = match self {
            Self::Cube | Self::Pillar if turn == Turn::NONE || texture.is_none() => return None,
            Self::Slab if state.property("type") == Some("double") => return None,
            // As if cut from a whole block, so that their textures line up with their neighbours'.
            Self::Slab => return Some(BlockShape::slab().turned_with_uv_lock(turn)),
            Self::Stairs => return Some(stairs(state).turned_with_uv_lock(turn)),
            Self::Cube | Self::Pillar => BlockShape::cube(),
            Self::Carpet => BlockShape::layer(1.0 / 16.0),
            Self::Panel => BlockShape::panel(),
            Self::Cross => BlockShape::cross(),
            Self::Pane => BlockShape::pane(&sides),
            Self::Fence => BlockShape::fence(&sides),
            Self::Wall => BlockShape::wall(&sides),
            Self::Elements(parts) => {
                let shown = parts.iter().zip(elements).filter(|(part, _)| part.is_in(state));
                BlockShape::new(shown.map(|(_, element)| *element)).expect("all of the elements make a shape")
            }
        };
        Some(texture.map_or_else(|| shape.clone(), |texture| shape.textured(texture)).turned(turn))
    }
}

fn stairs(state: &StableBlockId) -> BlockShape {
    let (corner, hand) = state.property("shape").and_then(|shape| shape.split_once('_')).unwrap_or_default();
    let right_handed = match corner {
        "inner" => BlockShape::inner_stairs(),
        "outer" => BlockShape::outer_stairs(),
        _ => BlockShape::stairs(),
    };
    if hand == "left" { right_handed.turned_with_uv_lock(Turn::mirror(Face::PosX)) } else { right_handed }
}

fn part(written: &syntax::Element, block: Material, states: &States) -> Result<Part, String> {
    let (from, to) = (written.from, written.to);
    if let Some(value) = from.into_iter().chain(to).find(|value| !(-16.0..=32.0).contains(value)) {
        return Err(format!("a corner must be from -16 to 32 sixteenths, not {value}"));
    }
    let mut element = Element::in_sixteenths(from, to);
    let mut textures = <[Option<String>; 6]>::default();
    for side in Face::ALL {
        let face = &mut element.faces[side as usize];
        face.take_if(|_| written.without.iter().any(|hidden| hidden.face() == side));
        let (Some(face), Ok(given)) = (face, written.faces.get(side)) else { continue };
        textures[side as usize] = given.texture.as_deref().map(clean_path);
        face.color = given.color.map(|color| color.0);
        if let Some(value) = given.uv.into_iter().flatten().find(|value| !(0.0..=16.0).contains(value)) {
            return Err(format!("uv must be from 0 to 16, not {value}"));
        }
        face.uv = given.uv.map_or(face.uv, |uv| uv.map(|value| value / 16.0));
        face.quarter_turns = match given.rotation {
            degrees if degrees % 90 == 0 => (degrees / 90).rem_euclid(4) as u8,
            degrees => return Err(format!("the rotation of a face must be a multiple of 90, not {degrees}")),
        };
    }
    if let Some(rotation) = &written.rotation {
        if !rotation.angle.is_finite() {
            return Err(format!("the angle must be a finite number of degrees, not {}", rotation.angle));
        }
        let axis = match rotation.axis {
            Axis::X => Vec3::X,
            Axis::Y => Vec3::Y,
            Axis::Z => Vec3::Z,
        };
        let origin = rotation.origin.map_or(Vec3::splat(0.5), |origin| Vec3::from(origin) / 16.0);
        element = element.rotated(origin, Quat::from_axis_angle(axis, rotation.angle.to_radians()), rotation.rescale);
    }
    if let Some(own) = &written.material {
        let is_textured = textures.iter().any(Option::is_some);
        element.material = Some(material_of(own.visibility.unwrap_or(block.visibility), is_textured, own.numbers())?);
    }
    let condition = |(key, values): (&String, &String)| match values.split('|').find(|value| !states.allows(key, value))
    {
        Some(value) => Err(format!("`when` asks for {key}={value}, which is not among the block's states")),
        None => Ok((key.clone(), values.split('|').map(str::to_owned).collect())),
    };
    let when = written.when.iter().map(condition).collect::<Result<_, _>>()?;
    Ok(Part { element, color: written.material.as_ref().and_then(|own| Some(own.color?.0)), textures, when })
}
