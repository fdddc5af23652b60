//! Choosing among the parts of a file, and flattening them.

use super::error::{ErrorKind, FormatError, Result, quoted};
use super::load::check_frame;
use super::merge::merge_objects;
use super::{Animation, LoadOptions, Loaded};
use crate::warnings::Warnings;
use crate::world::{Document, Grid, SavedCamera, SavedLook, Scene, Voxel};

/// The names and the cameras of a file. They are known even when it is flattened.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outline {
    /// The name of each part that has one, in the order of the file.
    pub parts: Vec<String>,
    /// The name of each layer, or its number if it has none.
    pub layers: Vec<String>,
    /// The cameras.
    pub cameras: Vec<SavedCamera>,
    /// The light and the film that go with them.
    pub look: SavedLook,
}

impl Outline {
    fn of(document: &Document) -> Self {
        Self {
            parts: document.parts().map(|(_, part)| part.name.clone()).filter(|name| !name.is_empty()).collect(),
            layers: document.layers().iter().map(|layer| layer.name.clone()).collect(),
            cameras: document.cameras().to_vec(),
            look: document.look().clone(),
        }
    }

    fn count_lost(&self, left_out: &mut Warnings) {
        // Every file has a layer, which says nothing while it is the only one.
        left_out.count("layers were left out", if self.layers.len() > 1 { self.layers.len() } else { 0 });
        left_out.count("cameras were left out", self.cameras.len());
    }

    fn check_name(&self, name: &str) -> Result<()> {
        let mut known: Vec<_> = self.parts.iter().chain(&self.layers).map(String::as_str).collect();
        if known.contains(&name) {
            return Ok(());
        }
        known.sort_unstable();
        known.dedup();
        let mut list = Warnings::default();
        known.iter().for_each(|name| list.name("the file has", quoted(name)));
        let list = Vec::from(list).pop().unwrap_or_else(|| "the file names none".into());
        Err(FormatError::new(ErrorKind::NoSuchPart, format_args!("no part or layer is named {}; {list}", quoted(name))))
    }
}

/// Gives a file that has been read the parts, the frame and the form that `options` ask for.
pub(super) fn select(mut loaded: Loaded, options: &LoadOptions) -> Result<Loaded> {
    if let Some(document) = &loaded.document {
        loaded.outline = Outline::of(document);
    }
    options.only.iter().chain(&options.hidden).try_for_each(|name| loaded.outline.check_name(name))?;
    let mut left_out = Warnings::default();
    let Some(mut document) = loaded.document.take() else {
        loaded.outline.count_lost(&mut left_out);
        loaded.left_out.extend(Vec::from(left_out));
        return check_frame(options.frame, loaded.frame_count()).map(|()| loaded);
    };
    check_frame(options.frame, document.frame_count())?;
    let named = |document: &Document, names: &[String]| -> Vec<_> {
        document.parts().filter(|(_, part)| names.contains(&part.name)).map(|(id, _)| id).collect()
    };
    if !options.only.is_empty() {
        let layers = document.layers().iter().filter(|layer| options.only.contains(&layer.name));
        let mut parts = named(&document, &options.only);
        parts.extend(layers.flat_map(|layer| document.parts_on(layer.id)));
        document.isolate(parts);
    }
    named(&document, &options.hidden).into_iter().for_each(|id| document[id].hidden = true);
    document.layers_mut().iter_mut().for_each(|layer| layer.hidden |= options.hidden.contains(&layer.name));
    document.show_frame(options.frame, &mut loaded.scene);
    // A cut runs through models that parts share.
    if options.keeps_parts && options.clip.is_none() {
        return Ok(Loaded { document: Some(document), ..loaded });
    }

    count_flattened(&document, &loaded.scene, &mut left_out);
    loaded.left_out.extend(Vec::from(left_out));
    merge_twins(&mut loaded.scene);
    let scene = Scene::from_grid(flatten(&loaded.scene)?, loaded.scene.palette().clone());
    let animation = (document.frame_count() > 1).then(|| Animation::of_parts(document, loaded.scene));
    Ok(Loaded { scene, animation, ..loaded })
}

/// Draws all that a scene shows into one grid, whose blocks are those of the scene's palette.
///
/// Each cell takes the voxel at its centre. Where objects overlap, that of the higher priority wins, or else the later.
pub fn flatten(scene: &Scene) -> std::result::Result<Grid, FormatError> {
    merge_objects(scene, &mut Warnings::default())
}

/// Says what one grid lacks of a document.
pub(super) fn count_flattened(document: &Document, scene: &Scene, left_out: &mut Warnings) {
    let shown = scene.shown_objects().count();
    left_out.count("hidden objects were left out", scene.objects().len() - shown);
    if shown > 1 || document.parts().any(|(_, part)| !part.name.is_empty()) {
        left_out.count("objects lost their names and were merged into one grid", shown);
    }
    Outline::of(document).count_lost(left_out);
}

/// Says what a mesh lacks of a document, though it has the parts.
#[cfg(feature = "meshes")]
pub(super) fn count_beside_parts(document: &Document, left_out: &mut Warnings) {
    Outline::of(document).count_lost(left_out);
    note_single_frame(document, left_out);
}

pub(super) fn note_single_frame(document: &Document, left_out: &mut Warnings) {
    if let frames @ 2.. = document.frame_count() {
        left_out.add(format_args!("it holds only frame {} of {frames} frames", document.frame()));
    }
}

/// With no document to tell them apart, colours that look alike are one.
fn merge_twins(scene: &mut Scene) {
    let blocks = scene.palette().blocks().filter(|&(id, _)| scene.palette().twin_number(id).is_some());
    let twins: Vec<_> = blocks.map(|(id, block)| (Voxel::block(id), block.material)).collect();
    let plain = |(twin, material)| (twin, Voxel::with_material(scene.palette_mut(), material));
    let plain: rustc_hash::FxHashMap<_, _> = twins.into_iter().map(plain).collect();
    let grids: Vec<_> = scene.grids().map(|(id, _)| id).filter(|_| !plain.is_empty()).collect();
    for grid in grids {
        scene[grid].remap(|voxel| plain.get(&voxel).copied().unwrap_or(voxel));
    }
}
