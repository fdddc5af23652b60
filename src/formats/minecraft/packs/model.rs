//! Model files, and what one inherits from its parents.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{EulerRot, Quat, Vec3};
use serde::Deserialize;
use serde_json::Value;

use super::{Fault, Location, ResourcePacks};
use crate::blocks::{BlockShape, Element, Face};
use crate::formats::error::quoted;

/// The game's own chains have five links at most.
const MAX_CHAIN: usize = 64;
const MAX_VARIABLES: usize = 4096;

#[derive(Deserialize)]
pub(in crate::formats::minecraft) struct ModelFile {
    parent: Option<Location>,
    /// Each is a name, `#variable`, or from 26.1 `{sprite}`.
    #[serde(default)]
    textures: BTreeMap<String, Value>,
    elements: Option<Vec<ElementText>>,
}

#[derive(Deserialize)]
struct ElementText {
    from: [f32; 3],
    to: [f32; 3],
    rotation: Option<Rotation>,
    #[serde(default)]
    faces: BTreeMap<String, FaceText>,
    #[serde(default)]
    light_emission: u8,
}

/// One `axis` and `angle`, or from 1.21.11 an angle for each axis.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Rotation {
    origin: Option<[f32; 3]>,
    axis: Option<Axis>,
    angle: f32,
    x: f32,
    y: f32,
    z: f32,
    rescale: bool,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Axis {
    #[serde(alias = "X")]
    X,
    #[serde(alias = "Y")]
    Y,
    #[serde(alias = "Z")]
    Z,
}

#[derive(Deserialize)]
struct FaceText {
    #[serde(default)]
    texture: String,
    uv: Option<[f32; 4]>,
    #[serde(default)]
    rotation: f32,
    tintindex: Option<i32>,
}

/// A model with all that it inherits.
#[derive(Default)]
pub(in crate::formats::minecraft) struct Model {
    pub parts: Vec<Part>,
    /// The texture variables that lead to a texture.
    pub textures: BTreeMap<String, Location>,
    /// Whether it, or the parent that would give it elements, is in no pack.
    pub is_incomplete: bool,
}

/// An element whose faces have no tiles yet.
pub(in crate::formats::minecraft) struct Part {
    pub element: Element,
    pub textures: [Option<Location>; 6],
    pub tint_indices: [Option<u32>; 6],
    /// From 0 to 15.
    pub light: u8,
}

impl Model {
    /// `file` gives the model at a path that `packs` has.
    pub fn resolve(
        location: &Location,
        packs: &ResourcePacks,
        file: impl Fn(&str) -> Result<Arc<ModelFile>, Fault>,
    ) -> Result<Self, Fault> {
        let mut chain: Vec<(String, Arc<ModelFile>)> = Vec::new();
        let mut next = Some(location.clone());
        while let Some(path) = next.as_ref().and_then(|next| next.model_paths().into_iter().find(|it| packs.has(it))) {
            if chain.iter().any(|(earlier, _)| *earlier == path) {
                let through = chain.last().map(|(last, _)| last).filter(|&last| *last != path);
                let through = through.map(|last| format!(", through {last}")).unwrap_or_default();
                return Err(packs.fault(&path, format_args!("the model is its own parent{through}")));
            }
            if chain.len() == MAX_CHAIN {
                return Err(packs.fault(&chain[0].0, format_args!("the model has more than {MAX_CHAIN} parents")));
            }
            let model = file(&path)?;
            next.clone_from(&model.parent);
            chain.push((path, model));
        }

        let count: usize = chain.iter().map(|(_, model)| model.textures.len()).sum();
        if count > MAX_VARIABLES {
            let cause = format_args!("the model has {count} texture variables, and the limit is {MAX_VARIABLES}");
            return Err(packs.fault(&chain[0].0, cause));
        }
        let mut variables = BTreeMap::new();
        for (path, model) in chain.iter().rev() {
            for (name, value) in &model.textures {
                variables.extend(value.as_str().or(value["sprite"].as_str()).map(|text| (name.as_str(), (path, text))));
            }
        }
        let mut textures = BTreeMap::new();
        for (&name, &first) in &variables {
            let links = std::iter::successors(Some(first), |(_, text)| variables.get(text.strip_prefix('#')?).copied());
            if let Some((path, text)) = links.take(MAX_CHAIN).find(|(_, text)| !text.starts_with('#')) {
                let texture = Location::try_from(text.to_owned()).map_err(|cause| packs.fault(path, cause))?;
                textures.insert(name.to_owned(), texture);
            }
        }

        let nearest = chain.iter().find_map(|(path, model)| Some((path, model.elements.as_ref()?)));
        let Some((path, elements)) = nearest else {
            return Ok(Self { parts: Vec::new(), textures, is_incomplete: next.is_some_and(|it| !it.is_built_in()) });
        };
        let parts: Result<Vec<_>, _> = elements.iter().map(|element| element.to_part(&textures)).collect();
        let parts = parts.map_err(|cause| packs.fault(path, cause))?;
        BlockShape::new(parts.iter().map(|part| part.element)).map_err(|error| packs.fault(path, error))?;
        Ok(Self { parts, textures, is_incomplete: false })
    }
}

impl ElementText {
    fn to_part(&self, textures: &BTreeMap<String, Location>) -> Result<Part, String> {
        let whole = Element::in_sixteenths(self.from, self.to);
        let mut part = Part { element: whole, textures: Default::default(), tint_indices: [None; 6], light: 0 };
        part.element.faces = [None; 6];
        part.light = self.light_emission.min(15);
        for (name, text) in &self.faces {
            let side = Face::named(name).ok_or_else(|| format!("{} is not a side", quoted(name)))? as usize;
            let mut face = whole.faces[side].unwrap_or_default();
            face.uv = text.uv.map_or(face.uv, |uv| uv.map(|sixteenths| sixteenths / 16.0));
            face.quarter_turns = (text.rotation.rem_euclid(360.0) / 90.0) as u8;
            part.element.faces[side] = Some(face);
            part.textures[side] = textures.get(text.texture.trim_start_matches('#')).cloned();
            part.tint_indices[side] = text.tintindex.and_then(|index| index.try_into().ok());
        }
        if let Some(rotation) = &self.rotation {
            let origin = Vec3::from(rotation.origin.unwrap_or([8.0; 3])) / 16.0;
            part.element = part.element.rotated(origin, rotation.to_quat(), rotation.rescale);
        }
        Ok(part)
    }
}

impl Rotation {
    fn to_quat(&self) -> Quat {
        let [angle, x, y, z] =
            [self.angle, self.x, self.y, self.z].map(|degrees| degrees.clamp(-1e6, 1e6).to_radians());
        match self.axis {
            Some(axis) => Quat::from_axis_angle(Vec3::AXES[axis as usize], angle),
            None => Quat::from_euler(EulerRot::ZYX, z, y, x),
        }
    }
}
