//! The sections that hold a document, and what objects have gained since version 1.

use glam::DVec3;
use rustc_hash::FxHashSet;
use slotmap::SecondaryMap;

use super::directory::{read_count, read_floats, write_bytes, write_floats, write_index};
use super::limits;
use crate::formats::cursor::Cursor;
use crate::formats::error::{Result, damaged, unsupported};
use crate::formats::vox;
use crate::world::{Document, GridId, Object, ObjectId, Scene};

const ENTRY_BYTES: usize = 32;

/// The stretch and the priority of each object that has either, unless none has.
pub(super) fn write_objects(objects: &[&Object]) -> Option<Vec<u8>> {
    let mut entries = Vec::new();
    for (index, object) in objects.iter().enumerate().filter(|(_, it)| it.stretch != DVec3::ONE || it.priority != 0) {
        write_index(index, &mut entries);
        write_floats(&object.stretch.to_array(), &mut entries);
        entries.extend(object.priority.to_le_bytes());
    }
    (!entries.is_empty()).then(|| [&((entries.len() / ENTRY_BYTES) as u32).to_le_bytes(), &entries[..]].concat())
}

pub(super) fn read_objects(mut section: Cursor, objects: &[ObjectId], scene: &mut Scene) -> Result<()> {
    for _ in 0..read_count(&mut section, ENTRY_BYTES, "objects", limits::OBJECTS)? {
        let (index, count) = (section.length()?, objects.len());
        let id =
            objects.get(index).ok_or_else(|| damaged(format_args!("object {index} is used, and there are {count}")))?;
        scene[*id].stretch = read_floats(&mut section)?.into();
        scene[*id].priority = section.u32()?;
    }
    Ok(())
}

pub(super) fn write_document(document: &Document, indices: &SecondaryMap<GridId, usize>) -> Result<Vec<u8>> {
    let mut section = Vec::new();
    write_index(document.models().len(), &mut section);
    for model in document.models() {
        let index =
            indices.get(model.grid).ok_or_else(|| unsupported("a model of the document is not in the scene"))?;
        write_index(*index, &mut section);
    }
    write_bytes(&vox::write_without_voxels(document)?, &mut section);
    Ok(section)
}

/// Adds the objects of its parts to the scene.
pub(super) fn read_document(mut section: Cursor, grids: &[GridId], scene: &mut Scene) -> Result<Document> {
    let (mut models, mut taken) = (Vec::new(), FxHashSet::default());
    for _ in 0..read_count(&mut section, 4, "models", limits::GRIDS)? {
        let index = section.length()?;
        let grid = grids.get(index).filter(|_| taken.insert(index));
        models.push(*grid.ok_or_else(|| damaged(format_args!("grid {index} is missing, or is that of two models")))?);
    }
    let mut document = vox::read_without_voxels(section.prefixed_bytes()?, &models)?;
    document.arrange(scene);
    Ok(document)
}
