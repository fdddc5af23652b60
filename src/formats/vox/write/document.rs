//! Writing a [`Document`]: its file's records in their order, changed only where it has been edited.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::super::dict::{self, Dict};
use super::super::file::{MODELS, NEWEST_VERSION, NODES};
use super::super::material;
use super::indices::Indices;
use super::{EDITOR_REACH, header, models, nodes, record, words};
use crate::blocks::Material;
use crate::formats::cursor::Cursor;
use crate::formats::error::Result;
use crate::formats::limits;
use crate::warnings::Warnings;
use crate::world::{Attributes, Document, Layer, Record, Scene, Swatches};

/// The whole file.
pub(in crate::formats) fn write(document: &Document, scene: &Scene, warnings: &mut Warnings) -> Result<Vec<u8>> {
    let own = document.own_objects();
    warnings
        .count("objects that are not parts were left out", scene.objects().filter(|(id, _)| !own.contains(id)).count());
    if let Some((low, high)) = document.bounds_of_all_frames(scene)
        && (low.min_element() < -f64::from(EDITOR_REACH) || high.max_element() > f64::from(EDITOR_REACH))
    {
        limits::COORDINATE.check(low.abs().max(high.abs()).max_element() as u64)?;
        warnings.add(super::clipping(low.as_ivec3(), high.as_ivec3() - 1));
    }
    let (mut document, mut scene) = (document.clone(), scene.clone());
    let grids = document.models.iter().filter_map(|model| scene.grid(model.grid));
    limits::FILE_BYTES.check(grids.map(|grid| grid.solid_count()).sum())?;
    models::fit(&mut document, &mut scene, warnings);
    let indices = Indices::choose(&mut document, &scene, warnings);
    let models = document.models.par_iter().map(|model| models::write(model, scene.grid(model.grid), &indices));
    assemble(&document, models.collect::<Result<Vec<_>>>()?.concat())
}

/// The file with no voxels in its models.
pub(in crate::formats) fn write_without_voxels(document: &Document) -> Result<Vec<u8>> {
    assemble(document, document.models.iter().flat_map(models::write_empty).collect())
}

fn assemble(document: &Document, models: Vec<u8>) -> Result<Vec<u8>> {
    let source = &*document.source;
    let has = |tag| source.records.iter().any(|record| record.tag == tag);
    let is_new = source.version.is_none();
    let mut models = Some(models);
    let mut nodes =
        (has(NODES) || is_new || !nodes::is_implied(document)).then(|| nodes::write(document)).transpose()?;
    let mut layers: FxHashMap<_, _> = document.layers.iter().map(|layer| (layer.id, layer)).collect();
    let (swatches, as_read) = (&document.swatches, &source.swatches);
    let has_new_colors = swatches.materials.iter().zip(&as_read.materials).any(|(new, old)| new.color != old.color);
    let is_refinished = |index: u8| {
        let (new, old) = (swatches.material(index), as_read.material(index));
        new != Material { color: new.color, ..old }
    };
    let mut unwritten: Vec<_> = (1..=u8::MAX).filter(|&index| is_refinished(index)).collect();

    let mut body = Vec::new();
    for Record { tag, content, children } in &source.records {
        let mut fields = Cursor::new(content);
        let id = fields.i32().unwrap_or(-1);
        let refinished = u8::try_from(id).ok().filter(|&index| index > 0 && is_refinished(index));
        let content = match (tag, refinished) {
            (&MODELS, _) => {
                body.extend(models.take().unwrap_or_default());
                // Readers take a file to be whole once they have its models and its nodes.
                body.extend(nodes.take_if(|_| !has(NODES)).unwrap_or_default());
                continue;
            }
            (&NODES, _) => {
                body.extend(nodes.take().unwrap_or_default());
                continue;
            }
            (b"PACK", _) => words([document.models.len() as i32]),
            (b"LAYR", _) => match layers.remove(&id) {
                Some(layer) => write_layer(layer, Dict::read(&mut fields)?.to_attributes(), fields.rest()),
                None => content.clone(),
            },
            (b"RGBA", _) if has_new_colors => write_colors(swatches, content),
            (b"MATL", Some(index)) => {
                unwritten.retain(|&other| other != index);
                write_material(index, swatches, Dict::read(&mut fields)?.to_attributes())
            }
            (b"MATT", Some(_)) => continue,
            _ => content.clone(),
        };
        body.extend([tag, &*words([content.len() as i32, children.len() as i32]), &content, children].concat());
    }
    body.extend(models.into_iter().chain(nodes).flatten());
    for layer in document.layers.iter().filter(|layer| layers.contains_key(&layer.id)) {
        body.extend(record(b"LAYR", &[&write_layer(layer, Vec::new(), &words([-1]))]));
    }
    if !has(*b"RGBA") && (has_new_colors || is_new) {
        body.extend(record(b"RGBA", &[&write_colors(swatches, &[])]));
    }
    body.extend(
        unwritten.into_iter().flat_map(|index| record(b"MATL", &[&write_material(index, swatches, Vec::new())])),
    );
    limits::FILE_BYTES.check(body.len() as u64 + 20)?;
    Ok([header(source.version.unwrap_or(NEWEST_VERSION), body.len() as u32), body].concat())
}

fn write_layer(layer: &Layer, mut attributes: Attributes, rest: &[u8]) -> Vec<u8> {
    let name = dict::text(&attributes, "_name");
    if layer.name != name && !(name.is_empty() && layer.name == layer.id.to_string()) {
        dict::set(&mut attributes, "_name", &layer.name);
    }
    dict::set_flag(&mut attributes, "_hidden", layer.hidden);
    [&words([layer.id]), &dict::write(&attributes), rest].concat()
}

/// Each entry keeps its alpha.
fn write_colors(swatches: &Swatches, as_read: &[u8]) -> Vec<u8> {
    let mut entries = as_read.as_chunks::<4>().0.to_vec();
    entries.resize(256, [0, 0, 0, 255]);
    for (entry, material) in entries.iter_mut().zip(&swatches.materials[1..]) {
        entry[..3].copy_from_slice(&material.color);
    }
    entries.into_flattened()
}

fn write_material(index: u8, swatches: &Swatches, mut attributes: Attributes) -> Vec<u8> {
    attributes.retain(|(key, _)| !material::KEYS.iter().any(|known| known.as_bytes() == key));
    for (key, value) in material::to_attributes(&swatches.material(index)) {
        dict::set(&mut attributes, key, value);
    }
    [words([index.into()]), dict::write(&attributes)].concat()
}
