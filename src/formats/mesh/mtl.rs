//! The materials of an OBJ file.

use std::path::PathBuf;

use glam::{Affine2, Vec2, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::checks::linear;
use super::files::{self, Files};
use super::obj::{statements, words};
use super::pictures::{Content, Pictures, or_warn};
use super::{keyword, text};
use crate::formats::error::quoted;
use crate::mesh::{Alpha, Surface, Texture, Wrap};
use crate::warnings::Warnings;

struct Definition {
    /// What follows each keyword, which is in lower case.
    statements: FxHashMap<String, String>,
    files: Files,
    /// The format does not say. Blender writes linear colours, and most others write sRGB.
    is_linear: bool,
}

#[derive(Default)]
pub struct Libraries {
    definitions: FxHashMap<String, Definition>,
    opened: FxHashSet<PathBuf>,
    pictures: Pictures,
    is_incomplete: bool,
}

impl Libraries {
    /// Takes in the files of an `mtllib` statement: one with spaces in its name, or else one for each word.
    pub fn add(&mut self, names: &str, files: &Files, warnings: &mut Warnings) {
        let is_list = files.find(names).is_err() && words(names).any(|name| files.find(name).is_ok());
        for name in if is_list { words(names).collect() } else { vec![names] } {
            if let Err(cause) = files.find(name.trim_matches('"')).and_then(|path| self.open(path)) {
                warnings.add(format_args!("the materials of {} were left off: {cause}", quoted(name)));
                self.is_incomplete = true;
            }
        }
    }

    fn open(&mut self, path: PathBuf) -> Result<(), files::Missing> {
        if !self.opened.insert(path.clone()) {
            return Ok(());
        }
        let bytes = files::read(&path, u64::MAX)?;
        let (text, files) = (text(&bytes), Files::beside(Some(&path)));
        let (mut current, is_linear) = (None, text.starts_with("# Blender"));
        for (_, word, rest) in statements(&text) {
            if word == "newmtl" {
                let definition = Definition { statements: FxHashMap::default(), files: files.clone(), is_linear };
                current = Some(self.definitions.entry(rest.into()).insert_entry(definition).into_mut());
            } else if let Some(definition) = &mut current {
                definition.statements.insert(word.to_ascii_lowercase(), rest.into());
            }
        }
        Ok(())
    }

    pub fn surface(&mut self, name: &str, warnings: &mut Warnings) -> Option<Surface> {
        let Some(definition) = self.definitions.get(name) else {
            if !self.is_incomplete && !self.opened.is_empty() {
                warnings.name("materials that no library defines are grey", quoted(name));
            }
            return None;
        };
        let mut texture = |key: &str, content| {
            let (file, place) = map_statement(definition.statements.get(key)?);
            or_warn(self.pictures.open(&definition.files, file, content), file, warnings).map(|image| place.of(image))
        };
        let (color_texture, emission_texture) = (texture("map_kd", Content::Color), texture("map_ke", Content::Color));
        let alpha_texture = texture("map_d", Content::Opacity);

        let mut numbers = |key: &str| {
            let rest = definition.statements.get(key)?;
            let numbers: Option<Vec<f32>> =
                words(rest).map(|word| word.parse().ok().filter(|it: &f32| it.is_finite())).collect();
            match numbers.as_deref() {
                Some(&[all]) => return Some(Vec3::splat(all)),
                Some(&[red, green, blue, ..]) => return Some(Vec3::new(red, green, blue)),
                _ => warnings
                    .name("values of materials that cannot be read were ignored", quoted(format!("{key} {rest}"))),
            }
            None
        };
        let decoded = |color: Vec3| if definition.is_linear { color } else { linear(color) };
        // With a texture, some exporters leave the colour black, and others grey.
        let color = numbers("kd").filter(|_| color_texture.is_none()).map_or(Vec3::ONE, decoded);
        // Some take `Tr` for transparency and some for opacity. Those write 0 and 1 for what is opaque.
        let from_tr = numbers("tr").map(|it| 1.0 - it.x).filter(|&opacity| opacity > 0.0);
        let opacity = numbers("d").map(|it| it.x).or(from_tr).unwrap_or(1.0);
        let has_own_alpha = color_texture.as_ref().is_some_and(|texture| texture.image.has_alpha());
        let alpha = match opacity {
            ..1.0 => Alpha::Blend,
            _ if has_own_alpha || alpha_texture.is_some() => Alpha::Mask(0.5),
            _ => Alpha::Ignored,
        };
        let has_emission_map = definition.statements.contains_key("map_ke");
        let emission = match (numbers("ke").filter(|&light| light != Vec3::ZERO), &emission_texture) {
            (light, Some(_)) => light.unwrap_or(Vec3::ONE),
            (Some(light), None) if !has_emission_map => light,
            _ => Vec3::ZERO,
        };
        Some(Surface {
            color: color.extend(opacity),
            color_texture,
            alpha,
            // It is the same picture as a rule, and must not count twice.
            alpha_texture: alpha_texture.filter(|_| !has_own_alpha),
            metal: numbers("pm").map_or(0.0, |it| it.x),
            roughness: numbers("pr").map_or(1.0, |it| it.x),
            emission,
            emission_texture,
            ior: numbers("ni").map(|it| it.x),
            ..Surface::default()
        })
    }
}

/// How a picture lies on the surface, with v running up.
struct Placement {
    offset: Vec2,
    scale: Vec2,
    wrap: Wrap,
}

impl Placement {
    fn of(&self, image: std::sync::Arc<crate::mesh::Image>) -> Texture {
        let offset = Vec2::new(self.offset.x, 1.0 - self.scale.y - self.offset.y);
        let transform = Affine2::from_scale_angle_translation(self.scale, 0.0, offset);
        Texture { transform, wrap: [self.wrap; 2], ..Texture::new(image) }
    }
}

/// The file's name, which may hold spaces, and the options before it.
fn map_statement(mut rest: &str) -> (&str, Placement) {
    let mut placement = Placement { offset: Vec2::ZERO, scale: Vec2::ONE, wrap: Wrap::Repeat };
    while let (option, after) = keyword(rest)
        && option.starts_with('-')
        && !keyword(after).1.is_empty()
    {
        let mut values = vec![keyword(after).0];
        rest = keyword(after).1;
        while let (value, after) = keyword(rest)
            && values.len() < 3
            && !after.is_empty()
            && value.parse::<f32>().is_ok()
        {
            values.push(value);
            rest = after;
        }
        let pair = |default: f32| {
            Vec2::from([0, 1].map(|at| values.get(at).and_then(|it| it.parse().ok()).unwrap_or(default)))
        };
        match option {
            "-o" => placement.offset = pair(0.0),
            "-s" => placement.scale = pair(1.0),
            "-clamp" if values[0] == "on" => placement.wrap = Wrap::Clamp,
            _ => {}
        }
    }
    (rest.trim_matches('"'), placement)
}
