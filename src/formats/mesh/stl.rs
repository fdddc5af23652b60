//! STL, as text or binary. It has no colours.

use std::io::Cursor;

use glam::Vec3;

use super::checks::finite;
use super::limits;
use super::{keyword, lines, text};
use crate::formats::cursor;
use crate::formats::error::{Result, damaged, quoted};
use crate::mesh::{Model, Primitive, Surface};

const HEADER_BYTES: usize = 80;
const FACET_BYTES: usize = 50;

/// It has no signature, and its header may start with `solid` as text does. So it is known by its length.
pub fn is_whole_binary(bytes: &[u8]) -> bool {
    header(bytes).is_ok_and(|(count, _)| bytes.len() as u64 == HEADER_BYTES as u64 + 4 + count * FACET_BYTES as u64)
}

/// One that is cut short or padded is known by a first normal of unit length.
pub fn is_damaged_binary(bytes: &[u8]) -> bool {
    header(bytes)
        .is_ok_and(|(count, normal)| (1..=limits::MESH_TRIANGLES.most).contains(&count) && normal.is_normalized())
}

/// The number of facets, and the normal of the first.
fn header(bytes: &[u8]) -> Result<(u64, Vec3)> {
    let mut cursor = cursor::Cursor::new(bytes);
    cursor.take(HEADER_BYTES)?;
    Ok((cursor.u32()?.into(), Vec3::new(cursor.f32()?, cursor.f32()?, cursor.f32()?)))
}

pub fn is_text(start: &str) -> bool {
    start.split_ascii_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("solid"))
}

pub fn read(bytes: &[u8]) -> Result<Model> {
    let is_binary = is_whole_binary(bytes) || is_damaged_binary(bytes);
    let mut plain = Cursor::new(if is_binary { plain_binary(bytes)? } else { plain_text(&text(bytes))? });
    let mut primitive = Primitive { surface: Surface::unpainted(), ..Primitive::default() };
    for (facet, number) in stl_io::create_stl_reader(&mut plain)?.zip(1..) {
        let cause = |error: std::io::Error| quoted(error.to_string().replace('"', "'"));
        let facet = facet.map_err(|error| damaged(format_args!("facet {number} cannot be read: {}", cause(error))))?;
        limits::MESH_VERTICES.check(3 * number)?;
        primitive.triangles.push([0, 1, 2].map(|corner| primitive.positions.len() as u32 + corner));
        for vertex in facet.vertices {
            let position = Vec3::from(vertex.0).as_dvec3();
            primitive.positions.push(finite(position, format_args!("a vertex of facet {number}"))?);
        }
    }
    Ok(Model::of(vec![primitive]))
}

/// With a header that cannot be taken for text.
fn plain_binary(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut cursor = cursor::Cursor::new(bytes);
    cursor.take(HEADER_BYTES)?;
    let count = cursor.count(FACET_BYTES, "facets")?;
    if cursor.rest().len() / FACET_BYTES > count && cursor.rest()[count * FACET_BYTES..].iter().any(|&byte| byte != 0) {
        let held = cursor.rest().len() / FACET_BYTES;
        return Err(damaged(format_args!("its header counts {count} facets, and it holds {held}")));
    }
    Ok([&[0; HEADER_BYTES], &bytes[HEADER_BYTES..]].concat())
}

/// As one solid in lower case, without its normals, which are often not numbers.
fn plain_text(text: &str) -> Result<Vec<u8>> {
    let (mut plain, mut has_ended) = (String::from("solid all\n"), false);
    for (_, line) in lines(&text.to_ascii_lowercase()) {
        match keyword(line).0 {
            word @ ("solid" | "endsolid" | "end") => has_ended = word != "solid",
            "facet" => plain += "facet normal 0 0 0\n",
            "color" => {}
            _ => plain.extend([line, "\n"]),
        }
    }
    if !has_ended {
        return Err(damaged("it is cut short: there is no `endsolid`"));
    }
    Ok((plain + "endsolid\n").into_bytes())
}
