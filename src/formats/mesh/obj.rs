//! Wavefront's OBJ.

use std::fmt::Write;

use glam::{DVec3, Vec2};
use rustc_hash::FxHashMap;

use super::checks::{LOOSE_ELEMENTS, bad_index, finite, linear};
use super::files::Files;
use super::limits;
use super::mtl::Libraries;
use super::{keyword, lines};
use crate::formats::error::{Result, damaged, quoted};
use crate::mesh::{Model, Primitive, Surface, Triangulator};
use crate::warnings::Warnings;

/// It has no signature, so it is known by its first statement.
pub fn is_obj(start: &str) -> bool {
    let first = statements(start).next().map(|(_, word, _)| word);
    first.is_some_and(|word| ["v", "vt", "vn", "f", "o", "g", "s", "mtllib", "usemtl"].contains(&word))
}

/// Each line that is no comment: its number, its keyword and the rest.
pub fn statements(text: &str) -> impl Iterator<Item = (usize, &str, &str)> {
    let lines = lines(text).filter(|(_, line)| !line.starts_with('#'));
    lines.map(|(number, line)| (number, keyword(line).0, keyword(line).1))
}

/// The words before a comment.
pub fn words(rest: &str) -> impl Iterator<Item = &str> + Clone {
    rest.split_ascii_whitespace().take_while(|word| !word.starts_with('#'))
}

pub fn read(text: &str, files: &Files, warnings: &mut Warnings) -> Result<Model> {
    let joined;
    let text = if text.contains("\\\n") || text.contains("\\\r") {
        joined = text.replace("\\\r\n", " ").replace("\\\n", " ");
        &joined
    } else {
        text
    };
    let mut libraries = Libraries::default();
    let Tidied { text, materials } = tidy(text, |names, warnings| libraries.add(names, files, warnings), warnings)?;
    let numbered = |_: &_| {
        let numbers = (0..materials.len()).map(|number| (number.to_string(), number));
        Ok((vec![tobj::Material::default(); materials.len()], numbers.collect()))
    };
    let options = tobj::LoadOptions { single_index: true, ..Default::default() };
    let (models, _) = tobj::load_obj_buf(&mut text.as_bytes(), &options, numbered).map_err(damaged)?;
    drop(text);

    let surfaces: Vec<_> = materials.iter().map(|name| libraries.surface(name, warnings)).collect();
    let mut triangulator = Triangulator::default();
    let mut primitives = Vec::new();
    for tobj::Model { mesh, .. } in models {
        let surface = mesh.material_id.and_then(|number| surfaces[number].clone());
        primitives.push(primitive(mesh, surface, &mut triangulator));
    }
    Ok(Model::of(primitives))
}

fn primitive(mesh: tobj::Mesh, surface: Option<Surface>, triangulator: &mut Triangulator) -> Primitive {
    let vectors = |numbers: &[f64]| numbers.as_chunks().0.iter().copied().map(DVec3::from_array).collect::<Vec<_>>();
    let (positions, colors) = (vectors(&mesh.positions), vectors(&mesh.vertex_color));
    let white = if colors.iter().any(|color| color.max_element() > 1.5) { 255.0 } else { 1.0 };
    let colors: Vec<_> = colors.iter().map(|color| linear((color / white).as_vec3()).extend(1.0)).collect();
    let uvs = mesh.texcoords.as_chunks().0.iter().map(|&[u, v]| Vec2::new(u as f32, 1.0 - v as f32));
    let uv_sets = if uvs.len() == positions.len() { vec![uvs.collect()] } else { Vec::new() };
    let (mut triangles, mut rest) = (Vec::new(), &mesh.indices[..]);
    // With no arities, all faces are triangles.
    let mut arities = mesh.face_arities.iter();
    while let Some(polygon) = rest.split_off(..arities.next().map_or(3, |&arity| arity as usize)) {
        triangulator.add(polygon, &positions, &mut triangles);
    }
    let surface = surface.unwrap_or_else(|| if colors.is_empty() { Surface::unpainted() } else { Surface::default() });
    Primitive { positions, triangles, uv_sets, colors, surface }
}

/// A file in the narrow dialect that `tobj` reads without loss, with each material named by its number.
struct Tidied<'a> {
    text: String,
    materials: Vec<&'a str>,
}

/// This also finds the faults, for which `tobj` would give neither the line nor the numbers.
fn tidy<'a>(
    text: &'a str,
    mut add_library: impl FnMut(&str, &mut Warnings),
    warnings: &mut Warnings,
) -> Result<Tidied<'a>> {
    let has_colors = statements(text).any(|(_, word, rest)| word == "v" && words(rest).count() >= 6);
    let (mut tidied, mut numbers) = (Tidied { text: "mtllib all\n".into(), materials: vec![] }, FxHashMap::default());
    let (mut counts, mut corners, mut had_uvs) = ([0, 0], 0, false);
    for (line, word, rest) in statements(text) {
        let unreadable = || damaged(format_args!("line {line} cannot be read: {}", quoted(format!("{word} {rest}"))));
        let number = |word: Option<&str>| word.and_then(|word| word.parse::<f64>().ok()).ok_or_else(unreadable);
        let (out, mut given) = (&mut tidied.text, words(rest));
        match word {
            "v" | "vt" => {
                let (is_vertex, count) = (word == "v", given.clone().count());
                if is_vertex {
                    let mut given = given.clone();
                    let position = DVec3::new(number(given.next())?, number(given.next())?, number(given.next())?);
                    finite(position, format_args!("the vertex on line {line}"))?;
                }
                let (kept, padding) = match (is_vertex, count) {
                    (true, 6..) => (6, ""),
                    (true, _) => (3, if has_colors { " 1 1 1" } else { "" }),
                    (false, 2..) => (2, ""),
                    (false, _) => (1, " 0"),
                };
                given
                    .clone()
                    .take(kept)
                    .skip(if is_vertex { 3 } else { 0 })
                    .try_for_each(|it| number(Some(it)).map(drop))?;
                out.push_str(word);
                given.take(kept).for_each(|word| out.extend([" ", word]));
                out.extend([padding, "\n"]);
                counts[usize::from(!is_vertex)] += 1;
            }
            "f" if given.clone().nth(2).is_some() => {
                let count = given.clone().count() as u64;
                corners += count;
                limits::POLYGON_CORNERS.check(count).and(limits::MESH_TRIANGLES.check(corners / 3))?;
                // Faces with and without coordinates must not share a group.
                let has_uvs = given.clone().all(|corner| corner.split('/').nth(1).is_some_and(|uv| !uv.is_empty()));
                out.push_str(if std::mem::replace(&mut had_uvs, has_uvs) == has_uvs { "f" } else { "g\nf" });
                given.try_for_each(|corner| {
                    let kinds = [(" ", "vertex", counts[0]), ("/", "texture coordinate", counts[1])];
                    for (index, (mark, what, count)) in corner.split('/').zip(kinds).take(1 + usize::from(has_uvs)) {
                        let parsed: i64 = index.parse().map_err(|_| unreadable())?;
                        if !(1..=count as u64).contains(&parsed.unsigned_abs()) {
                            return Err(bad_index(format_args!("line {line}"), what, parsed, count));
                        }
                        out.extend([mark, index]);
                    }
                    Ok(())
                })?;
                out.push('\n');
            }
            "f" | "l" | "p" => warnings.count(LOOSE_ELEMENTS, 1),
            "surf" => warnings.count("free-form surfaces were left out", 1),
            "mtllib" => add_library(rest, warnings),
            "usemtl" => {
                let number = *numbers.entry(rest).or_insert_with(|| {
                    tidied.materials.push(rest);
                    tidied.materials.len() - 1
                });
                _ = writeln!(out, "usemtl {number}");
            }
            _ => {}
        }
    }
    Ok(tidied)
}
