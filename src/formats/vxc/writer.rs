//! Writes a save from front to back, so that any stream will do.

use std::collections::BTreeMap;
use std::io::Write;

use glam::IVec3;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use slotmap::SecondaryMap;

use super::block_table::BlockCodes;
use super::container::{self, Frame, HEADER_BYTES};
use super::directory::{Directory, SavedObject};
use super::page::{self, Page};
use super::{Endless, Generator, limits, parts, sections};
use crate::formats::error::Result;
use crate::world::{Chunk, Document, Grid, Object, Scene};

/// Pages are compressed this many at a time, which bounds the memory that waits to be written.
const BATCH: usize = 1024;

pub(super) fn write(
    scene: &Scene,
    document: Option<&Document>,
    generator: Option<&Generator>,
    endless: Option<&Endless>,
    mut out: impl Write,
) -> Result<()> {
    let mut grids: Vec<_> = scene.grids().collect();
    let deleted: FxHashSet<_> = document.iter().flat_map(|document| &document.deleted_models).collect();
    // The reader makes the objects of parts again.
    let of_parts = document.map(Document::own_objects).unwrap_or_default();
    let objects = scene.objects().filter(|(id, object)| !of_parts.contains(id) && scene.grid(object.grid).is_some());
    let objects: Vec<_> = objects.map(|(_, object)| object).collect();
    grids.retain(|(id, _)| !deleted.contains(id) || objects.iter().any(|object| object.grid == *id));
    let codes = BlockCodes::of(scene, grids.iter().map(|(_, grid)| *grid))?;
    let indices: SecondaryMap<_, _> = grids.iter().enumerate().map(|(index, (id, _))| (*id, index)).collect();
    let saved = |object: &&Object| SavedObject {
        grid: indices[object.grid],
        transform: object.transform,
        visible: object.visible,
        layers: object.layers,
    };
    let mut directory = Directory {
        grids: Vec::new(),
        objects: objects.iter().map(saved).collect(),
        generator: generator.cloned(),
        endless: endless.and_then(|endless| {
            Some((*indices.get(endless.grid)?, if endless.eye.is_finite() { endless.eye } else { Default::default() }))
        }),
    };

    let sections = [
        (sections::OBJECTS, parts::write_objects(&objects)),
        (sections::PARTS, document.map(|document| parts::write_document(document, &indices)).transpose()?),
        (sections::SHAPES, codes.shapes()?),
    ];
    let sections: BTreeMap<_, _> = sections.into_iter().filter_map(|(tag, contents)| Some((tag, contents?))).collect();
    let version = if sections.is_empty() && !codes.needs_version_2 { 1 } else { 2 };

    out.write_all(&container::header(version))?;
    let mut offset = HEADER_BYTES;
    for (id, grid) in grids {
        let cleared = endless.filter(|endless| endless.grid == id).map_or(&[][..], |endless| &endless.cleared);
        let chunks = sorted_chunks(grid, cleared);
        let groups: Vec<_> = chunks.chunk_by(|a, b| page::key_of(a.0) == page::key_of(b.0)).collect();
        let mut pages = Vec::with_capacity(groups.len());
        for batch in groups.chunks(BATCH) {
            for compressed in batch.par_iter().map(|chunks| Page::compress(chunks, &codes)).collect::<Vec<_>>() {
                let (page, stored) = compressed?;
                out.write_all(&stored)?;
                pages.push(Page { offset, ..page });
                offset += stored.len() as u64;
            }
        }
        directory.grids.push(pages);
    }
    directory.check_limits()?;

    let mut contents = Vec::new();
    if version >= 2 {
        sections::write(&sections, &mut contents);
    }
    codes.write(&mut contents);
    directory.write(&mut contents);
    limits::DIRECTORY_BYTES.check(contents.len() as u64)?;
    let (frame, stored) = Frame::compress(&contents, contents.len())?;
    out.write_all(&stored)?;
    out.write_all(&container::trailer(offset, frame))?;
    Ok(out.flush()?)
}

/// The grid's chunks, and an empty one at each cleared position, in the order of the file.
fn sorted_chunks<'a>(grid: &'a Grid, cleared: &[IVec3]) -> Vec<(IVec3, &'a Chunk)> {
    static EMPTY: Chunk = Chunk::EMPTY;
    let cleared = cleared.iter().copied().filter(|&at| Grid::is_chunk_position(at) && grid.chunk(at).is_none());
    let mut chunks: Vec<_> = grid.chunks().chain(cleared.map(|position| (position, &EMPTY))).collect();
    chunks.par_sort_unstable_by_key(|&(position, _)| (page::order(page::key_of(position)), page::bit_of(position)));
    chunks.dedup_by_key(|(position, _)| *position);
    chunks
}
