//! Where the scene has changed since a view last looked, so that it can drop the light that it has kept there.

use std::collections::VecDeque;

use glam::{DVec3, IVec3};
use rustc_hash::FxHashMap;

use super::material_rows::BlockTraits;
use super::objects::ObjectTable;
use super::packed_scene::PackedScene;
use super::placement::Drawn;
use super::plan::Plan;
use super::tables::Block;
use crate::stamp::Stamp;
use crate::world::{CellBox, GridId};

/// How far, in its own cells, an edit or a glowing object is taken to change the light. A hole can light a whole hall.
const EDIT_REACH: f64 = 160.0;
/// How far any other object does, in its own widths.
const OBJECT_REACH: f64 = 3.0;
/// Near an edit, light is the mean of this many frames. Fewer would be noisier, and most edits change little.
pub(crate) const EDIT_FRAMES: u32 = 4;
/// The same near a lamp that has changed, or near an object that has moved and must leave no trail.
const SUDDEN_FRAMES: u32 = 2;
/// Changed chunks that share an aligned box of this side count as one edit.
const CLUSTER: i32 = 4;
/// A view that is further behind than this takes all of the scene to have changed.
const EDITS_KEPT: usize = 4096;

/// A box in the scene, and the distance round it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Disturbance {
    pub center: DVec3,
    pub half_size: DVec3,
    pub reach: f64,
    /// Light there should be the mean of no more frames than this.
    pub frames: u32,
}

impl Disturbance {
    pub const EVERYWHERE: Self =
        Self { center: DVec3::ZERO, half_size: DVec3::splat(1e12), reach: 1.0, frames: SUDDEN_FRAMES };

    fn of_cells(object: &Drawn, cells: CellBox, reach_in_cells: f64, frames: u32) -> Self {
        let ((low, high), axes) = (cells.span(), object.transform.matrix3);
        let center = object.transform.transform_point3(low.midpoint(high));
        Self {
            center,
            half_size: axes.abs() * (high - low) / 2.0,
            reach: reach_in_cells * axes.x_axis.length(),
            frames,
        }
    }

    /// The distance to a point, as a share of the reach.
    pub fn remoteness(&self, point: DVec3) -> f64 {
        ((point - self.center).abs() - self.half_size).max(DVec3::ZERO).length() / self.reach
    }
}

#[derive(Clone, Copy)]
struct Edit {
    grid: GridId,
    positions: CellBox,
    /// Whether any of those chunks glowed before it, or does after.
    glows: bool,
}

/// The latest edits.
#[derive(Default)]
pub(super) struct EditLog {
    edits: VecDeque<Edit>,
    /// The number of edits so far, kept or not.
    count: u64,
}

impl EditLog {
    /// Call it before the plan is carried out.
    pub fn note(&mut self, plan: &Plan, packed: &PackedScene) {
        for grid in plan.grids.iter().filter(|grid| !grid.id.is_coarse()) {
            let (mut clusters, glowing) = (FxHashMap::<IVec3, Edit>::default(), &packed.grids[&grid.id].glowing);
            for (position, chunk) in &grid.chunks {
                let here = Edit { grid: grid.id.grid, positions: CellBox::at(*position), glows: false };
                let edit = clusters.entry(position.div_euclid(IVec3::splat(CLUSTER))).or_insert(here);
                edit.positions = edit.positions.union(here.positions);
                edit.glows |= chunk.as_ref().is_some_and(|chunk| chunk.traits.contains(BlockTraits::EMISSIVE));
                edit.glows |= glowing.contains_key(position);
            }
            self.count += clusters.len() as u64;
            self.edits.extend(clusters.into_values());
        }
        self.edits.drain(..self.edits.len().saturating_sub(EDITS_KEPT));
    }

    pub fn note_everything(&mut self) {
        self.edits.clear();
        self.count += 1;
    }

    /// The number of the first edit that is kept.
    fn first(&self) -> u64 {
        self.count - self.edits.len() as u64
    }
}

/// What a view has seen of a scene.
#[derive(Default)]
pub(crate) struct SceneWatch {
    /// Tells one resident scene from another.
    pub(super) scene: Option<Stamp>,
    edit_count: u64,
    objects_stamp: Option<Stamp>,
    blocks: Vec<Block>,
    object_count: u32,
    glowing: Vec<u32>,
}

impl SceneWatch {
    /// The changes since the last call.
    pub(super) fn catch_up(&mut self, log: &EditLog, objects: &ObjectTable, objects_stamp: Stamp) -> Vec<Disturbance> {
        let mut found = Vec::new();
        match std::mem::replace(&mut self.edit_count, log.count).checked_sub(log.first()) {
            Some(seen) => found.extend(place_edits(log.edits.iter().skip(seen as usize), objects)),
            None => found.push(Disturbance::EVERYWHERE),
        }
        if self.objects_stamp.replace(objects_stamp) != Some(objects_stamp) {
            self.find_moves(objects, &mut found);
        }
        found
    }

    fn find_moves(&mut self, objects: &ObjectTable, found: &mut Vec<Disturbance>) {
        let count = objects.numbers.highest() as u32;
        let main = objects.main.map_or(0, |main| main.number);
        let glowing: Vec<_> = objects.glowing.iter().map(|it| if it.number == 0 { main } else { it.number }).collect();
        for number in 1..=count.max(self.object_count) {
            let before = (number <= self.object_count).then(|| Drawn::of(&self.blocks, number)).flatten();
            let now = (number <= count).then(|| Drawn::of(objects.blocks(), number)).flatten();
            // An edit shifts the pivot, and with it the rounding of the same transform.
            if before.zip(now).is_some_and(|(before, now)| before.transform.abs_diff_eq(now.transform, 1e-4)) {
                continue;
            }
            let glows = [&glowing, &self.glowing].iter().any(|numbers| numbers.binary_search(&number).is_ok());
            found.extend(before.iter().chain(&now).map(|object| {
                let reach = OBJECT_REACH * f64::from(object.cells.size().max_element());
                Disturbance::of_cells(
                    object,
                    object.cells,
                    if glows { reach.max(EDIT_REACH) } else { reach },
                    SUDDEN_FRAMES,
                )
            }));
        }
        objects.blocks().clone_into(&mut self.blocks);
        self.object_count = count;
        self.glowing = glowing;
    }
}

/// Each edit, wherever an object shows its grid.
fn place_edits<'a>(edits: impl Iterator<Item = &'a Edit>, objects: &ObjectTable) -> Vec<Disturbance> {
    let mut by_block = FxHashMap::<u32, Vec<&Edit>>::default();
    for (block, edit) in edits.filter_map(|edit| Some((objects.block_of(edit.grid)?, edit))) {
        by_block.entry(block).or_default().push(edit);
    }
    let count = if by_block.is_empty() { 0 } else { objects.numbers.highest() as u32 };
    let mut found = Vec::new();
    for object in (1..=count).filter_map(|number| Drawn::of(objects.blocks(), number)) {
        let edits = by_block.get(&object.grid_block).into_iter().flatten();
        found.extend(edits.map(|edit| {
            let frames = if edit.glows { SUDDEN_FRAMES } else { EDIT_FRAMES };
            Disturbance::of_cells(&object, edit.positions.chunks_to_cells(), EDIT_REACH, frames)
        }));
    }
    found
}
