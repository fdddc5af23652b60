//! What every mesh must satisfy, whichever reader made it.

use std::fmt::Display;

use glam::{DVec3, Vec3};

use super::limits;
use crate::formats::error::{FormatError, Result, damaged, unsupported};
use crate::mesh::Model;
use crate::warnings::Warnings;

pub const LOOSE_ELEMENTS: &str = "points and lines have no surface, and were left out";

pub fn check_model(model: &Model, warnings: &mut Warnings) -> Result<()> {
    let counts = model.instances.iter().map(|instance| model.primitives[instance.primitive].triangles.len() as u64);
    let triangles = counts.sum();
    limits::MESH_TRIANGLES.check(triangles)?;
    if triangles == 0 {
        return Err(unsupported("the file has no triangles; a point cloud or a curve must be given a surface first"));
    }
    for primitive in model.primitives.iter().filter(|primitive| !primitive.triangles.is_empty()) {
        if primitive.surface.textures().any(|texture| primitive.uv_sets.get(texture.uv_set).is_none_or(Vec::is_empty)) {
            warnings.add("surfaces that have a texture and no texture coordinates show its mean colour");
        }
    }
    Ok(())
}

/// `place` says where in the file the vertex is.
pub fn finite(position: DVec3, place: impl Display) -> Result<DVec3> {
    let DVec3 { x, y, z } = position;
    match position.is_finite() {
        true => Ok(position),
        false => Err(damaged(format_args!("{place} has the position ({x}, {y}, {z}), which is not finite"))),
    }
}

pub fn bad_index(place: impl Display, what: &str, index: impl Display, count: usize) -> FormatError {
    damaged(format_args!("{place} refers to {what} {index}, which is out of range: there are {count}"))
}

/// From sRGB, where 1 is the brightest.
pub fn linear(color: Vec3) -> Vec3 {
    color.map(|channel| crate::color::srgb_to_linear((channel * 255.0).round() as u8))
}
