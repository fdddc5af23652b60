//! The further objects of a model that was loaded from a saved scene, or from a group of parts.

use bevy::prelude::*;

use super::VoxelModel;
use super::placement::Placement;
use crate::world::Revision;
use crate::{CellBox, Grid};

#[derive(Debug, Default)]
pub(super) struct Parts {
    list: Vec<Part>,
    /// Set in a clone, whose parts are the original's until [`unshare`] has copied them.
    are_shared: bool,
}

impl Clone for Parts {
    fn clone(&self) -> Self {
        Self { list: self.list.clone(), are_shared: !self.list.is_empty() }
    }
}

#[derive(Clone, Debug)]
struct Part {
    model: Handle<VoxelModel>,
    /// Where it stands in the whole.
    placements: Vec<Placement>,
    /// The box round those, in the cells of the whole.
    bounds: Option<CellBox>,
    measured_at: Revision,
}

fn placed_bounds(grid: &Grid, placements: &[Placement]) -> Option<CellBox> {
    let cells = grid.bounds()?;
    let spans = placements.iter().map(|placement| placement.object().span_in_scene(cells));
    let boxes = spans.map(|(low, high)| CellBox::new(low.floor().as_ivec3(), (high.ceil() - 1.0).as_ivec3()));
    boxes.reduce(CellBox::union)
}

impl Parts {
    /// Adds a part, which `add_asset` makes an asset of.
    pub fn push(
        &mut self,
        model: VoxelModel,
        placements: Vec<Placement>,
        add_asset: impl FnOnce(VoxelModel) -> Handle<VoxelModel>,
    ) {
        let (bounds, measured_at) = (placed_bounds(&model.grid, &placements), model.revision());
        let model = add_asset(VoxelModel { is_part: true, ..model });
        self.list.push(Part { model, placements, bounds, measured_at });
    }

    /// Parts that are still shared are left out, so that no ray leads an edit to another model's voxels.
    pub fn placements(&self) -> impl Iterator<Item = (AssetId<VoxelModel>, Placement)> {
        let own = self.list.iter().filter(|_| !self.are_shared);
        own.flat_map(|part| part.placements.iter().map(|&placement| (part.model.id(), placement)))
    }

    pub fn bounds(&self) -> impl Iterator<Item = CellBox> {
        self.list.iter().filter_map(|part| part.bounds)
    }
}

/// Gives each clone among the assets its own copy of its parts. The copies share chunks until they are edited.
pub(super) fn unshare(models: &mut Assets<VoxelModel>) {
    let clones = models.iter().filter(|(_, model)| model.parts.are_shared);
    for (id, mut list) in clones.map(|(id, model)| (id, model.parts.list.clone())).collect::<Vec<_>>() {
        for part in &mut list {
            if let Some(copy) = models.get(&part.model).cloned() {
                part.model = models.add(copy);
            }
        }
        if let Some(model) = models.get_mut_untracked(id) {
            model.parts = Parts { list, are_shared: false };
            model.link.note_edit();
        }
    }
}

pub(super) fn copy_for_clones(mut models: ResMut<Assets<VoxelModel>>) {
    unshare(models.bypass_change_detection());
}

/// Brings the bounds of edited parts up to date.
pub(super) fn measure(mut models: ResMut<Assets<VoxelModel>>) {
    let mut edited = Vec::new();
    for (id, whole) in models.iter() {
        for (index, part) in whole.parts.list.iter().enumerate() {
            if let Some(model) = models.get(&part.model).filter(|model| model.revision() != part.measured_at) {
                edited.push((id, index, placed_bounds(&model.grid, &part.placements), model.revision()));
            }
        }
    }
    for (id, index, bounds, revision) in edited {
        if let Some(whole) = models.get_mut_untracked(id) {
            whole.parts.list[index].bounds = bounds;
            whole.parts.list[index].measured_at = revision;
        }
    }
}
