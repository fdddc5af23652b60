//! Writing a scene as a mesh.

mod glb;
mod obj;

use std::io;
use std::path::Path;

use rayon::prelude::*;

use super::explain;
use crate::formats::error::Result;
use crate::formats::{Format, merge, parts};
use crate::mesh::{self, Picture};
use crate::warnings::Warnings;
use crate::world::{Document, Scene};

const REMEDY: &str = "write a part of it, which --clip cuts out";

/// With no path it only finds the warnings.
pub fn write(
    path: Option<&Path>,
    format: Format,
    scene: &Scene,
    document: Option<&Document>,
    warnings: &mut Warnings,
) -> Result<()> {
    merge::count_unshown(scene, warnings);
    if let Some(document) = document {
        parts::count_beside_parts(document, warnings);
    }
    let extract = mesh::extract(scene, document, warnings).map_err(|error| explain(error, REMEDY))?;
    if extract.meshes.is_empty() {
        warnings.add("the scene shows no voxels, so the mesh is empty");
    }
    match format {
        Format::Obj => obj::write(path, &extract, warnings),
        _ => path.map_or(Ok(()), |path| glb::write(path, &extract)),
    }
}

fn pngs(pictures: &[Picture]) -> io::Result<Vec<Vec<u8>>> {
    let png = |picture: &Picture| {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, picture.side, picture.side);
        encoder.set_color(png::ColorType::Rgba);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(picture.texels.as_flattened())?;
        writer.finish()?;
        Ok(bytes)
    };
    pictures.par_iter().map(png).collect()
}
