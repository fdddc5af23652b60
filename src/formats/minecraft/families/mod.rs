//! Our own shapes for the game's blocks, by family, from `shapes.txt`.

mod paint;
mod patterns;
mod syntax;

use std::f32::consts::{FRAC_PI_4, PI, SQRT_2};
use std::sync::{Arc, LazyLock};

use glam::{Quat, Vec3};

use super::states::State;
use crate::blocks::{BlockShape, Element, ElementFace, Face, Material, Turn};
pub(super) use paint::{Design, Paint, Surface};
pub(super) use patterns::Drawing;
use syntax::Number;

static FAMILIES: LazyLock<Vec<Family>> = LazyLock::new(|| syntax::families(include_str!("shapes.txt")));

/// Gives a face of some side its look, and may give the face's element a material.
pub(super) type Painter<'a> = &'a mut dyn FnMut(&Paint, Face, &mut ElementFace) -> Option<Material>;

pub(super) struct Family {
    names: Vec<&'static str>,
    pub is_solid: bool,
    lines: Vec<Line>,
}

struct Line {
    conditions: Vec<Condition>,
    /// What the property of each side must be for the part to be repeated there.
    repeat: Option<Condition>,
    step: Step,
}

struct Condition {
    key: &'static str,
    values: Vec<&'static str>,
    is_negated: bool,
}

enum Step {
    Part(Box<Part>),
    Turn { ways: Vec<&'static str>, locks_uv: bool },
}

struct Part {
    form: Form,
    paints: [Option<Arc<Paint>>; 6],
    /// An origin and a rotation.
    tilt: Option<(Vec3, Quat)>,
    emission: f32,
    shows_whole_tiles: bool,
    is_extra: bool,
}

enum Form {
    Box([Number; 6]),
    /// Its bottom, its top, and how far it reaches from the middle along x and z.
    Cross([Number; 3]),
}

impl Family {
    fn of(name: &str) -> &'static Self {
        let has_name = |family: &&Self| family.names.iter().any(|glob| fits(glob, name));
        FAMILIES.iter().find(has_name).expect("the last family takes every name")
    }

    /// The shape of a state, or with `only_extras` what it adds to a pack's model.
    pub fn elements(&self, state: &State, only_extras: bool, painter: Painter) -> Vec<Element> {
        let mut elements = Vec::new();
        for line in self.lines.iter().filter(|line| line.applies_to(state)) {
            match &line.step {
                Step::Part(part) if only_extras && !part.is_extra => {}
                Step::Part(part) => {
                    let turns = line.repeats(state);
                    let part = if turns.is_empty() { Vec::new() } else { part.elements(state, painter) };
                    elements.extend(turns.into_iter().flat_map(|turn| turned(&part, turn, true)));
                }
                Step::Turn { ways, .. } if ways[..] == ["rotation"] => {
                    // At 0 a sign faces south.
                    let rotation = Quat::from_rotation_y(PI - f32::from(state.number("rotation")) * PI / 8.0);
                    elements = normalized(elements.iter().map(|element| element.rotated([0.5; 3], rotation, false)));
                }
                Step::Turn { ways, locks_uv } => {
                    let turn = ways.iter().map(|way| turn_named(way, state)).fold(Turn::NONE, Turn::then);
                    elements = turned(&elements, turn, *locks_uv);
                }
            }
        }
        elements
    }

    /// Whether its blocks are made of another, as stairs are.
    fn shows_material(&self) -> bool {
        self.lines.iter().any(|line| match &line.step {
            Step::Part(part) => part.paints.iter().flatten().any(|paint| matches!(**paint, Paint::Material)),
            Step::Turn { .. } => false,
        })
    }
}

impl Line {
    fn applies_to(&self, state: &State) -> bool {
        self.conditions.iter().all(|it| it.accepts(if it.key == "name" { &state.name } else { state.get(it.key) }))
    }

    fn repeats(&self, state: &State) -> Vec<Turn> {
        let Some(repeat) = &self.repeat else { return vec![Turn::NONE] };
        let sides = Face::ALL.into_iter().filter(|side| repeat.key == "any" || side.axis() != 1);
        sides.filter(|side| repeat.accepts(state.get(side.name()))).map(Turn::from_north).collect()
    }
}

impl Condition {
    fn accepts(&self, value: &str) -> bool {
        self.values.iter().any(|glob| fits(glob, value)) != self.is_negated
    }
}

impl Part {
    fn elements(&self, state: &State, painter: Painter) -> Vec<Element> {
        let mut elements = match self.form {
            Form::Box(numbers) => {
                let [x0, y0, z0, x1, y1, z1] = numbers.map(|number| number.value(state));
                let element = Element::in_sixteenths([x0, y0, z0], [x1, y1, z1]);
                vec![self.tilt.map_or(element, |(origin, rotation)| element.rotated(origin, rotation, false))]
            }
            Form::Cross(numbers) => {
                let [bottom, top, radius] = numbers.map(|number| number.value(state));
                let plane =
                    Element::in_sixteenths([8.0 - radius * SQRT_2, bottom, 8.0], [8.0 + radius * SQRT_2, top, 8.0]);
                [FRAC_PI_4, -FRAC_PI_4].map(|angle| plane.rotated([0.5; 3], Quat::from_rotation_y(angle), false)).into()
            }
        };
        for element in &mut elements {
            element.material = (self.emission > 0.0).then(|| Material::emissive([255; 3], self.emission));
            for side in Face::ALL {
                let (slot, paint) = (&mut element.faces[side as usize], &self.paints[side as usize]);
                slot.take_if(|_| paint.is_none());
                let Some((face, paint)) = slot.as_mut().zip(paint.as_ref()) else { continue };
                if self.shows_whole_tiles || matches!(self.form, Form::Cross(_)) {
                    *face = ElementFace::default();
                }
                element.material = painter(paint, side, face).or(element.material);
            }
        }
        normalized(elements)
    }
}

fn normalized(elements: impl IntoIterator<Item = Element>) -> Vec<Element> {
    BlockShape::new(elements).expect("our shapes are within the limits").elements().to_vec()
}

fn turned(elements: &[Element], turn: Turn, locks_uv: bool) -> Vec<Element> {
    let shape = BlockShape::of_normalized(elements.iter().copied());
    match turn {
        Turn::NONE => shape.elements().to_vec(),
        _ if locks_uv => shape.turned_with_uv_lock(turn).elements().to_vec(),
        _ => shape.turned(turn).elements().to_vec(),
    }
}

fn turn_named(way: &str, state: &State) -> Turn {
    match way {
        "facing" => state.facing(),
        "axis" => state.axis(),
        "flip" => Turn::mirror(Face::PosY),
        "mirror" => Turn::mirror(Face::PosX),
        _ => {
            let (axis, degrees) = way.split_at(1);
            let side = Face::on_axis("xyz".find(axis).expect("a turn names its axis"), true);
            Turn::clockwise(side, degrees.parse::<i32>().expect("a turn has its angle") / 90)
        }
    }
}

/// Whether `text` is `glob`, with any text for each `*`.
fn fits(glob: &str, text: &str) -> bool {
    let Some((start, rest)) = glob.split_once('*') else { return glob == text };
    let Some(text) = text.strip_prefix(start) else { return false };
    match rest.contains('*') {
        true => (0..=text.len()).any(|skipped| text.get(skipped..).is_some_and(|text| fits(rest, text))),
        false => text.ends_with(rest),
    }
}
