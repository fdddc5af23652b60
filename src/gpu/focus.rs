//! Draws a scene coarser away from the camera, so that one of any size fits the device.

use std::fmt;

use glam::DVec3;
use slotmap::SecondaryMap;

use super::stand_in::{Reach, StandIn};
use super::{SceneRef, UploadError, UploadStats};
use crate::blocks::PaletteRevision;
use crate::stream::{Footprint, Kinds};
use crate::world::{Chunk, GridId};

/// A grid of this many chunks gains nothing from levels.
const SMALL_GRID_CHUNKS: usize = 8;
/// The view distances that are tried, in cells.
const FURTHEST_VIEW: u32 = 1 << 20;
const NEAREST_VIEW: u32 = Chunk::SIDE as u32;

/// Where a scene must be exact. See [`GpuGridResident::set_focus`](super::GpuGridResident::set_focus).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Focus {
    eye: DVec3,
    view_distance: Option<u32>,
    horizon: Option<u32>,
}

impl Focus {
    /// The scene is exact as far round `eye` as the device has room for.
    pub fn new(eye: impl Into<DVec3>) -> Self {
        Self { eye: eye.into(), view_distance: None, horizon: None }
    }

    /// The scene turns coarser beyond `view_distance` cells even if it would fit, and ends at `horizon`.
    pub fn with_horizon(self, view_distance: u32, horizon: u32) -> Self {
        Self { view_distance: Some(view_distance.max(NEAREST_VIEW)), horizon: Some(horizon), ..self }
    }

    pub(super) fn has_limits(self) -> bool {
        self.view_distance.is_some()
    }
}

/// How a scene was made to fit the device. It displays as a message for the user.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Coarsening {
    /// How far round the focus the scene is exact, in cells.
    pub view_distance: u32,
    /// The bytes that the device allows in one buffer.
    pub allowed: u64,
    /// Why all of it could not be, if that was tried.
    pub refusal: Option<UploadError>,
}

impl fmt::Display for Coarsening {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "what is more than {} cells from the camera is drawn coarser, because ", self.view_distance)?;
        match &self.refusal {
            Some(refusal) => refusal.fmt(f),
            None => write!(f, "the device allows {} bytes in a buffer", self.allowed),
        }
    }
}

pub(super) struct StandIns {
    /// Each with the eye, in its own cells, that its levels lie round.
    grids: SecondaryMap<GridId, (StandIn, DVec3)>,
    kinds: Option<(PaletteRevision, Kinds)>,
    allowed: u64,
    /// What the estimate for each pool must stay within. It falls whenever the device refuses all the same.
    budget: u64,
    refusal: Option<UploadError>,
    /// The limits of the focus that the levels were aimed for.
    limits: Option<(Option<u32>, Option<u32>)>,
    pub view_distance: u32,
    is_as_asked: bool,
}

impl StandIns {
    pub fn new(allowed: u64, refusal: Option<UploadError>) -> Self {
        Self {
            grids: SecondaryMap::new(),
            kinds: None,
            allowed,
            // The rest is room to move and to edit.
            budget: allowed / 4 * 3,
            refusal,
            limits: None,
            view_distance: 0,
            is_as_asked: true,
        }
    }

    pub fn coarsening(&self) -> Option<Coarsening> {
        let (view_distance, allowed) = (self.view_distance, self.allowed);
        (!self.is_as_asked).then(|| Coarsening { view_distance, allowed, refusal: self.refusal.clone() })
    }

    /// Hands the scene to `upload` with its large grids replaced, coarser each time until it is not refused.
    pub fn upload(
        &mut self,
        scene: SceneRef,
        focus: Focus,
        mut upload: impl FnMut(SceneRef) -> Result<UploadStats, UploadError>,
    ) -> Result<UploadStats, UploadError> {
        let kinds = self.current_kinds(scene);
        let mut must_aim = self.follow(scene, focus, &kinds);
        let result = loop {
            if must_aim {
                self.aim(scene, focus, &kinds);
            }
            let lend = |(id, grid)| (id, self.grids.get(id).map_or(grid, |(stand_in, _)| &stand_in.grid));
            let lent: SecondaryMap<_, _> = scene.grids().map(lend).collect();
            match upload(SceneRef { lent_grids: Some(&lent), ..scene }) {
                Err(UploadError::TooLarge { .. }) if self.view_distance > NEAREST_VIEW && self.budget > 0 => {
                    self.budget = self.budget / 3 * 2;
                    must_aim = true;
                }
                result => break result,
            }
        };
        self.kinds = Some((scene.palette.revision(), kinds));
        result
    }

    fn current_kinds(&mut self, scene: SceneRef) -> Kinds {
        match self.kinds.take() {
            Some((revision, kinds)) if revision == scene.palette.revision() => kinds,
            earlier => {
                let kinds = Kinds::of(scene.palette);
                if earlier.is_some_and(|(_, earlier)| !kinds.extends(&earlier)) {
                    self.grids.clear();
                }
                kinds
            }
        }
    }

    /// Takes in the scene's changes, and tells whether the levels must move.
    fn follow(&mut self, scene: SceneRef, focus: Focus, kinds: &Kinds) -> bool {
        let limits = Some((focus.view_distance, focus.horizon));
        let mut must_aim = std::mem::replace(&mut self.limits, limits) != limits;
        self.grids.retain(|id, (stand_in, _)| scene.grid(id).is_some_and(|grid| stand_in.follow(grid, kinds)));
        let eyes = eyes_in_grids(scene, focus.eye);
        for (id, grid) in scene.grids().filter(|(_, grid)| grid.chunk_count() > SMALL_GRID_CHUNKS) {
            let eye = eyes.get(id).copied().unwrap_or_default();
            if let Some((_, aimed_from)) = self.grids.get(id) {
                must_aim |= (eye - aimed_from).abs().max_element() > Reach::slack(self.view_distance).into();
            } else {
                self.grids.insert(id, (StandIn::new(grid), eye));
                must_aim = true;
            }
        }
        must_aim
    }

    /// Picks the furthest view distance that fits, and moves the levels.
    fn aim(&mut self, scene: SceneRef, focus: Focus, kinds: &Kinds) {
        let eyes = eyes_in_grids(scene, focus.eye);
        for (id, (_, eye)) in &mut self.grids {
            *eye = eyes.get(id).copied().unwrap_or_default();
        }
        let reach = |eye, view_distance| Reach { eye, view_distance, horizon: focus.horizon };
        let asked = focus.view_distance.unwrap_or(FURTHEST_VIEW);
        let shorter = |&cells: &u32| (cells > NEAREST_VIEW).then(|| (cells / 8 * 7) & !(NEAREST_VIEW - 1));
        let distances: Vec<_> = std::iter::successors(Some(asked), shorter).map(|it| it.max(NEAREST_VIEW)).collect();
        let too_far = distances.partition_point(|&distance| {
            let grids = self.grids.iter_mut().filter_map(|(id, stand_in)| Some((scene.grid(id)?, stand_in)));
            let costs = grids.map(|(grid, (stand_in, eye))| stand_in.cost(grid, reach(*eye, distance), kinds));
            costs.sum::<Footprint>().largest_buffer() > self.budget
        });
        self.view_distance = distances.get(too_far).copied().unwrap_or(NEAREST_VIEW);

        let mut is_exact = true;
        for (id, (stand_in, eye)) in &mut self.grids {
            is_exact &= scene.grid(id).is_none_or(|grid| stand_in.aim(grid, reach(*eye, self.view_distance), kinds));
        }
        self.is_as_asked = is_exact || Some(self.view_distance) == focus.view_distance;
    }
}

/// The eye in the cells of each grid, by the nearest of the objects that show it.
fn eyes_in_grids(scene: SceneRef, eye: DVec3) -> SecondaryMap<GridId, DVec3> {
    let mut eyes = SecondaryMap::<GridId, DVec3>::new();
    for (_, object) in scene.layout.objects().filter(|(_, object)| object.is_shown() && eye.is_finite()) {
        let Some(chunks) = scene.grid(object.grid).and_then(|grid| grid.reach) else { continue };
        let (low, high) = chunks.chunks_to_cells().span();
        let distance = |eye: DVec3| eye.distance_squared(eye.clamp(low, high));
        let in_grid = object.to_grid(eye);
        if eyes.get(object.grid).is_none_or(|&other| distance(in_grid) < distance(other)) {
            eyes.insert(object.grid, in_grid);
        }
    }
    eyes
}
