//! The catalog as it is written in RON.

use std::collections::BTreeMap;
use std::fmt;

use ron::extensions::Extensions;
use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::blocks::{Face, Visibility};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Catalog<'a> {
    pub atlas: Option<String>,
    pub tile_size: Option<u32>,
    #[serde(borrow)]
    pub blocks: Vec<Block<'a>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Block<'a> {
    /// Borrowed from the text, where its address gives the block's line.
    #[serde(borrow)]
    pub id: std::borrow::Cow<'a, str>,
    pub name: Option<String>,
    #[serde(default)]
    pub visibility: Visibility,
    pub faces: Option<Faces<String>>,
    #[serde(alias = "colour")]
    pub color: Option<Color>,
    pub tint: Option<Color>,
    pub emission: Option<f32>,
    pub roughness: Option<f32>,
    pub metal: Option<f32>,
    pub opacity: Option<f32>,
    pub absorption: Option<f32>,
    pub ior: Option<f32>,
    pub scattering: Option<f32>,
    #[serde(default)]
    pub former_ids: Vec<String>,
    pub shape: Option<Shape<Element>>,
    #[serde(default)]
    pub states: BTreeMap<String, Vec<String>>,
    pub fluid: Option<String>,
    pub solid: Option<bool>,
    #[serde(default)]
    pub fields: BTreeMap<String, serde_json::Value>,
}

/// Emission, roughness, metal, opacity, absorption, index of refraction and scattering, where given.
pub type Numbers = [Option<f32>; 7];

impl Block<'_> {
    pub fn numbers(&self) -> Numbers {
        [self.emission, self.roughness, self.metal, self.opacity, self.absorption, self.ior, self.scattering]
    }
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub enum Shape<E> {
    Cube,
    Pillar,
    Slab,
    Carpet,
    Stairs,
    Panel,
    Cross,
    Pane,
    Fence,
    Wall,
    Elements(Vec<E>),
}

/// Lengths are in sixteenths of a cell.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Element {
    pub from: [f32; 3],
    pub to: [f32; 3],
    pub rotation: Option<Rotation>,
    #[serde(default)]
    pub faces: Faces<ElementFace>,
    #[serde(default)]
    pub without: Vec<Side>,
    pub material: Option<ElementMaterial>,
    #[serde(default)]
    pub when: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rotation {
    pub origin: Option<[f32; 3]>,
    pub axis: Axis,
    pub angle: f32,
    #[serde(default)]
    pub rescale: bool,
}

#[derive(Deserialize)]
pub enum Axis {
    X,
    Y,
    Z,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    West,
    Bottom,
    North,
    East,
    Top,
    South,
}

impl Side {
    pub fn face(self) -> Face {
        Face::ALL[self as usize]
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ElementMaterial {
    pub visibility: Option<Visibility>,
    #[serde(alias = "colour")]
    pub color: Option<Color>,
    emission: Option<f32>,
    roughness: Option<f32>,
    metal: Option<f32>,
    opacity: Option<f32>,
    absorption: Option<f32>,
    ior: Option<f32>,
    scattering: Option<f32>,
}

impl ElementMaterial {
    pub fn numbers(&self) -> Numbers {
        [self.emission, self.roughness, self.metal, self.opacity, self.absorption, self.ior, self.scattering]
    }
}

/// Written as these fields, or as the path alone.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, remote = "Self")]
pub struct ElementFace {
    pub texture: Option<String>,
    #[serde(alias = "colour", alias = "tint")]
    pub color: Option<Color>,
    pub uv: Option<[f32; 4]>,
    #[serde(default)]
    pub rotation: i32,
}

impl<'de> Deserialize<'de> for ElementFace {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ElementFaceVisitor)
    }
}

struct ElementFaceVisitor;

impl<'de> Visitor<'de> for ElementFaceVisitor {
    type Value = ElementFace;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a texture's path, or (texture: .., uv: .., rotation: .., color: ..)")
    }

    fn visit_str<E: de::Error>(self, path: &str) -> Result<ElementFace, E> {
        Ok(ElementFace { texture: Some(path.to_owned()), ..ElementFace::default() })
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<ElementFace, A::Error> {
        ElementFace::deserialize(de::value::MapAccessDeserializer::new(fields))
    }
}

#[derive(Deserialize, Default, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Faces<T> {
    all: Option<T>,
    side: Option<T>,
    #[serde(alias = "pos_y")]
    top: Option<T>,
    #[serde(alias = "neg_y")]
    bottom: Option<T>,
    #[serde(alias = "neg_z")]
    north: Option<T>,
    #[serde(alias = "pos_z")]
    south: Option<T>,
    #[serde(alias = "pos_x")]
    east: Option<T>,
    #[serde(alias = "neg_x")]
    west: Option<T>,
}

impl<T> Faces<T> {
    /// The most specific entry for `face`, or else the face's name.
    pub fn get(&self, face: Face) -> Result<&T, &'static str> {
        let (own, name) = match face {
            Face::NegX => (&self.west, "west"),
            Face::NegY => (&self.bottom, "bottom"),
            Face::NegZ => (&self.north, "north"),
            Face::PosX => (&self.east, "east"),
            Face::PosY => (&self.top, "top"),
            Face::PosZ => (&self.south, "south"),
        };
        let side = self.side.as_ref().filter(|_| face.axis() != 1);
        own.as_ref().or(side).or(self.all.as_ref()).ok_or(name)
    }
}

/// An sRGB colour, written as `"#rrggbb"` or `(r, g, b)`.
#[derive(Clone, Copy)]
pub struct Color(pub [u8; 3]);

impl<'de> Deserialize<'de> for Color {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ColorVisitor)
    }
}

struct ColorVisitor;

impl<'de> Visitor<'de> for ColorVisitor {
    type Value = Color;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a colour as \"#rrggbb\" or as three whole numbers from 0 to 255")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Color, E> {
        let digits = text.strip_prefix('#').filter(|hex| hex.len() == 6 && hex.bytes().all(|c| c.is_ascii_hexdigit()));
        let value = digits.and_then(|hex| u32::from_str_radix(hex, 16).ok());
        let [_, rgb @ ..] = value.ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self))?.to_be_bytes();
        Ok(Color(rgb))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Color, A::Error> {
        let mut bytes = Vec::new();
        while let Some(number) = items.next_element::<f64>()? {
            if f64::from(number as u8) != number {
                return Err(de::Error::invalid_value(de::Unexpected::Float(number), &self));
            }
            bytes.push(number as u8);
        }
        bytes.as_slice().try_into().map(Color).map_err(|_| de::Error::invalid_length(bytes.len(), &self))
    }
}

/// On failure, gives the line and the cause.
pub fn parse(text: &str) -> Result<Catalog<'_>, (usize, String)> {
    let parsed = ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME).from_str(text);
    parsed.map_err(|error| {
        let cause = match error.code {
            ron::Error::ExpectedNamedStructLike("Catalog") => "a catalog starts with `(blocks: [`".into(),
            code => code.to_string(),
        };
        (error.span.end.line, cause)
    })
}
