//! The first obstacle on a box's straight path.

use std::ops::ControlFlow;

use glam::DVec3;

use super::Contact;
use crate::world::Voxel;
use crate::world::obstacle::{Aabb, Obstacle, Obstacles, Slab};

/// A path is halved until it spans no more cells than this, so that a long one visits only those near it.
const SHORT_PATH: f64 = 4.0;
/// The share of a coordinate that covers its rounding.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

/// All that a box can reach in one sweep.
pub(super) struct Surroundings<'a, O, F> {
    pub objects: Vec<(O, Obstacles<'a>)>,
    pub stops: F,
    pub gap: f64,
}

pub(super) struct Hit<O> {
    pub contact: Contact<O>,
    /// The share of the motion that leaves the gap to the surface.
    pub share: f64,
    /// The height of the obstacle's highest point.
    pub top: f64,
    /// The shares at which the box enters the last slab, where it touches, and the one before.
    ///
    /// The second breaks ties, so that the floor under a box goes before the edge of the next voxel of that floor.
    entries: (f64, f64),
}

#[derive(Clone, Copy)]
struct Path {
    body: Aabb,
    motion: DVec3,
    gap: f64,
}

impl<O: Copy, F: FnMut(O, Voxel) -> bool> Surroundings<'_, O, F> {
    /// The gap that a box keeps, which must grow with its coordinates.
    pub fn gap_at(&self, body: Aabb) -> f64 {
        self.gap.max(ROUNDING * body.low.abs().max(body.high.abs()).max_element())
    }

    /// What a box overlaps most deeply, with the depth. The contact's normal is the way out.
    pub fn deepest_overlap(&mut self, body: Aabb) -> Option<(Contact<O>, f64)> {
        let mut deepest: Option<(Contact<O>, f64)> = None;
        for &(object, ref obstacles) in &self.objects {
            let Some(cells) = obstacles.cells_near(body) else { continue };
            obstacles.for_each_voxel(cells, |cell, voxel| {
                obstacles.for_each_obstacle(cell, voxel, |obstacle| {
                    if let Some((normal, depth)) = obstacle.way_out(body)
                        && deepest.is_none_or(|(_, most)| depth > most)
                        && (self.stops)(object, voxel)
                    {
                        deepest = Some((Contact { object, cell, voxel, normal }, depth));
                    }
                });
            });
        }
        deepest
    }

    /// The first obstacle in the way, leaving out those that the box is inside already.
    pub fn cast(&mut self, body: Aabb, motion: DVec3) -> Option<Hit<O>> {
        let (path, mut first) = (Path { body, motion, gap: self.gap_at(body) }, None);
        for (object, obstacles) in &self.objects {
            path.search((0.0, 1.0), *object, obstacles, &mut self.stops, &mut first);
        }
        first
    }
}

impl Path {
    fn gap_after(&self, share: f64) -> f64 {
        self.gap + ROUNDING * share * self.motion.abs().max_element()
    }

    /// Looks for something nearer than `first` between two shares of the motion.
    fn search<O: Copy>(
        &self,
        (start, end): (f64, f64),
        object: O,
        obstacles: &Obstacles,
        stops: &mut impl FnMut(O, Voxel) -> bool,
        first: &mut Option<Hit<O>>,
    ) {
        let region = self.body.moved(self.motion * start).union(self.body.moved(self.motion * end));
        let Some(cells) = obstacles.cells_near(region.grown(self.gap_after(end))) else { return };
        let (span, middle) = (obstacles.grid_from_scene * self.motion * (end - start), start.midpoint(end));
        if span.abs().max_element() > SHORT_PATH && start < middle && middle < end {
            if obstacles.has_chunks_in(cells) {
                self.search((start, middle), object, obstacles, stops, first);
                if first.as_ref().is_none_or(|hit| hit.entries.0 >= middle) {
                    self.search((middle, end), object, obstacles, stops, first);
                }
            }
            return;
        }
        obstacles.for_each_voxel(cells, |cell, voxel| {
            obstacles.for_each_obstacle(cell, voxel, |obstacle| {
                let Some((normal, entries)) = self.meet(obstacle) else { return };
                let share = entries.0 - self.gap_after(entries.0.min(1.0)) / -self.motion.dot(normal);
                if share < 1.0 && first.as_ref().is_none_or(|hit| entries < hit.entries) && stops(object, voxel) {
                    let contact = Contact { object, cell, voxel, normal };
                    *first = Some(Hit { contact, share: share.max(0.0), top: obstacle.top(), entries });
                }
            });
        });
    }

    /// The normal and the [entries](Hit::entries) where the line of the motion goes into an obstacle, if that is ahead.
    fn meet(&self, obstacle: &Obstacle) -> Option<(DVec3, (f64, f64))> {
        let (mut facing, mut entries, mut exit) = (DVec3::ZERO, (f64::NEG_INFINITY, f64::NEG_INFINITY), f64::INFINITY);
        let outcome = obstacle.slabs(self.body, |Slab { normal, from, to }| {
            let speed = self.motion.dot(normal);
            if speed == 0.0 {
                return if from < 0.0 && to > 0.0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
            }
            let (near, far, normal) = if speed > 0.0 { (from, to, -normal) } else { (to, from, normal) };
            let entry = near / speed;
            if entry > entries.0 {
                entries = (entry, entries.0);
                facing = normal + 0.0;
            } else {
                entries.1 = entries.1.max(entry);
            }
            exit = exit.min(far / speed);
            if entries.0 < exit && exit > 0.0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        (outcome.is_continue() && entries.0 >= 0.0).then_some((facing, entries))
    }
}
