//! Reading `shapes.txt`, whose first lines describe its syntax.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::{Condition, Family, Form, Line, Paint, Part, Step};
use crate::blocks::Face;
use crate::formats::minecraft::states::State;

/// `constant + factor × property`, where `true` counts as 1.
#[derive(Clone, Copy, Default)]
pub(super) struct Number {
    constant: f32,
    factor: f32,
    property: &'static str,
}

impl Number {
    pub fn parse(text: &'static str) -> Option<Self> {
        let Some((sum, property)) = text.split_once('*') else {
            return Some(Self { constant: text.parse().ok()?, ..Self::default() });
        };
        let (constant, factor) = sum.split_at(sum.rfind(['+', '-'])?);
        Some(Self { constant: constant.parse().ok()?, factor: factor.parse().ok()?, property })
    }

    /// A file may give a property any value, so what depends on one is kept within the cell.
    pub fn value(self, state: &State) -> f32 {
        if self.property.is_empty() {
            return self.constant;
        }
        let count = state.number(self.property).max(state.is(self.property).into());
        (self.constant + self.factor * f32::from(count)).clamp(0.0, 16.0)
    }
}

pub(super) fn families(text: &'static str) -> Vec<Family> {
    let mut families: Vec<Family> = Vec::new();
    for text in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(names) = text.strip_prefix("= ") {
            families.push(Family { names: names.split(' ').collect(), is_solid: true, lines: Vec::new() });
            continue;
        }
        let family = families.last_mut().expect("the table starts with a family");
        match text {
            "passable" => family.is_solid = false,
            _ => family.lines.push(line(text).unwrap_or_else(|| panic!("shapes.txt has a bad line: {text}"))),
        }
    }
    families
}

fn line(text: &'static str) -> Option<Line> {
    let words: Vec<_> = text.split(' ').collect();
    let conditions: Vec<_> = words.iter().map_while(|word| condition(word)).collect();
    let step = match &words[conditions.len()..] {
        [verb @ ("turn" | "lock"), ways @ ..] => Step::Turn { ways: ways.to_vec(), locks_uv: *verb == "lock" },
        ["cross", rest @ ..] => Step::Part(part(Form::Cross(numbers(rest)?), &rest[3..])?),
        rest => Step::Part(part(Form::Box(numbers(rest)?), &rest[6..])?),
    };
    let (repeats, conditions): (Vec<_>, _) = conditions.into_iter().partition(|it| matches!(it.key, "side" | "any"));
    Some(Line { conditions, repeat: repeats.into_iter().next(), step })
}

fn condition(word: &'static str) -> Option<Condition> {
    let (key, values) = word.split_once('=')?;
    Some(Condition {
        key: key.trim_end_matches('!'),
        values: values.split('|').collect(),
        is_negated: key.ends_with('!'),
    })
}

fn numbers<const N: usize>(words: &[&'static str]) -> Option<[Number; N]> {
    words.iter().take(N).map(|word| Number::parse(word)).collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn part(form: Form, words: &[&'static str]) -> Option<Box<Part>> {
    let paints = Face::ALL.map(|_| Some(Arc::new(Paint::Material)));
    let mut part = Part { form, paints, tilt: None, emission: 0.0, shows_whole_tiles: false, is_extra: false };
    for &word in words {
        match word.split_once(':').unwrap_or(("", word)) {
            ("", "whole") => part.shows_whole_tiles = true,
            ("", "extra") => part.is_extra = true,
            ("glow", emission) => part.emission = emission.parse().ok()?,
            ("tilt", text) => part.tilt = Some(tilt(text)?),
            (faces, paint) => {
                let paint = if paint == "-" { None } else { Some(Arc::new(Paint::parse(paint)?)) };
                let is_meant =
                    |side: &Face| ["", side.name(), if side.axis() == 1 { "ends" } else { "sides" }].contains(&faces);
                Face::ALL.into_iter().filter(is_meant).for_each(|side| part.paints[side as usize].clone_from(&paint));
            }
        }
    }
    Some(Box::new(part))
}

fn tilt(text: &str) -> Option<(Vec3, Quat)> {
    let (axis, numbers) = text.split_once(',')?;
    let numbers: Vec<f32> = numbers.split(',').map(|number| number.parse().ok()).collect::<Option<_>>()?;
    let [degrees, x, y, z] = numbers.try_into().ok()?;
    Some((Vec3::new(x, y, z) / 16.0, Quat::from_axis_angle(Vec3::AXES["xyz".find(axis)?], degrees.to_radians())))
}
