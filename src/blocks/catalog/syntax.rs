//! The catalog as it is written in RON.

use std::fmt;

use ron::extensions::Extensions;
use serde::Deserialize;
use serde::de::{self, Deserializer, SeqAccess, Visitor};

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
    pub faces: Option<Faces>,
    #[serde(alias = "colour")]
    pub color: Option<Color>,
    pub tint: Option<Color>,
    pub emission: Option<f32>,
    pub roughness: Option<f32>,
    pub metal: Option<f32>,
    pub opacity: Option<f32>,
    pub absorption: Option<f32>,
    pub ior: Option<f32>,
    #[serde(default)]
    pub former_ids: Vec<String>,
}

#[derive(Deserialize, Default, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct Faces {
    all: Option<String>,
    side: Option<String>,
    #[serde(alias = "pos_y")]
    top: Option<String>,
    #[serde(alias = "neg_y")]
    bottom: Option<String>,
    #[serde(alias = "neg_z")]
    north: Option<String>,
    #[serde(alias = "pos_z")]
    south: Option<String>,
    #[serde(alias = "pos_x")]
    east: Option<String>,
    #[serde(alias = "neg_x")]
    west: Option<String>,
}

impl Faces {
    /// The most specific texture named for `face`, or else the face's name.
    pub fn texture(&self, face: Face) -> Result<&str, &'static str> {
        let (own, name) = match face {
            Face::NegX => (&self.west, "west"),
            Face::NegY => (&self.bottom, "bottom"),
            Face::NegZ => (&self.north, "north"),
            Face::PosX => (&self.east, "east"),
            Face::PosY => (&self.top, "top"),
            Face::PosZ => (&self.south, "south"),
        };
        let side = self.side.as_deref().filter(|_| face.axis() != 1);
        own.as_deref().or(side).or(self.all.as_deref()).ok_or(name)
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
