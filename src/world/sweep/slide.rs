//! Pushing a box out of what it is in, sliding it along surfaces, and lifting it over steps.

use glam::DVec3;

use super::cast::Surroundings;
use super::{Contact, Swept};
use crate::world::Voxel;
use crate::world::obstacle::Aabb;

/// A box that has been turned this often in one slide stays where it is.
const MAX_SLIDES: usize = 8;
const MAX_PUSHES: usize = 8;
/// The most steps that one sweep climbs.
const MAX_STEPS: usize = 8;
/// A box stands on ground that is this many gaps below it.
const GROUND_GAPS: f64 = 4.0;

/// A box on its way.
#[derive(Clone)]
pub(super) struct Mover<O> {
    start: Aabb,
    step_height: f64,
    moved: DVec3,
    contacts: Vec<Contact<O>>,
    /// The top of the highest wall that has been in the way.
    wall_top: Option<f64>,
}

impl<O: Copy> Mover<O> {
    pub fn new(start: Aabb, step_height: f64) -> Self {
        Self { start, step_height, moved: DVec3::ZERO, contacts: Vec::new(), wall_top: None }
    }

    /// How far any part of a sweep can take a box.
    pub fn furthest(body: Aabb, motion: DVec3, step_height: f64, gap: f64) -> f64 {
        2.0 * (motion.length() + body.size().max_element()) + MAX_STEPS as f64 * (step_height + GROUND_GAPS * gap)
    }

    fn body(&self) -> Aabb {
        self.start.moved(self.moved)
    }

    pub fn travel(mut self, around: &mut Surroundings<O, impl FnMut(O, Voxel) -> bool>, motion: DVec3) -> Swept<O> {
        if !self.push_out(around) {
            return Swept { motion: DVec3::ZERO, contacts: self.contacts, is_stuck: true };
        }
        let goal = self.moved + motion;
        self.slide(around, motion);
        for _ in 0..MAX_STEPS {
            let Some(top) = self.wall_top.filter(|_| self.step_height > 0.0 && motion.y <= 0.0) else { break };
            let gap = around.gap_at(self.body());
            if !around.cast(self.body(), DVec3::NEG_Y * GROUND_GAPS * gap).is_some_and(|hit| hit.contact.is_ground()) {
                break;
            }
            // The least rise goes first, as it may fit under a lintel where the most does not.
            let (needed, most) = (top - self.body().low.y + gap, self.step_height + gap);
            let mut rises = (needed < most).then_some(needed).into_iter().chain([most]);
            match rises.find_map(|rise| self.step(around, rise, (goal - self.moved).with_y(0.0))) {
                Some(stepped) => self = stepped,
                None => break,
            }
        }
        Swept { motion: self.moved, contacts: self.contacts, is_stuck: false }
    }

    /// Tells whether the box is free.
    fn push_out(&mut self, around: &mut Surroundings<O, impl FnMut(O, Voxel) -> bool>) -> bool {
        for _ in 0..MAX_PUSHES {
            let Some((contact, depth)) = around.deepest_overlap(self.body()) else { return true };
            self.contacts.push(contact);
            let push = contact.normal * (depth + around.gap_at(self.body()));
            self.moved += push * around.cast(self.body(), push).map_or(1.0, |hit| hit.share);
            if self.moved.length() > self.start.size().max_element() {
                break;
            }
        }
        false
    }

    fn slide(&mut self, around: &mut Surroundings<O, impl FnMut(O, Voxel) -> bool>, mut wish: DVec3) {
        let (first_contact, mut motion) = (self.contacts.len(), wish);
        for _ in 0..MAX_SLIDES {
            if motion == DVec3::ZERO {
                return;
            }
            let Some(hit) = around.cast(self.body(), motion) else {
                self.moved += motion;
                return;
            };
            self.moved += motion * hit.share;
            self.contacts.push(hit.contact);
            wish *= 1.0 - hit.share;
            if !hit.contact.is_ground() {
                self.wall_top = Some(self.wall_top.map_or(hit.top, |top| top.max(hit.top)));
            } else if self.step_height > 0.0 {
                wish.y = wish.y.max(0.0);
            }
            let contacts = &self.contacts[first_contact..];
            motion = along(wish, contacts);
            // A walker would otherwise be lifted up a slope that is too steep to stand on.
            if self.step_height > 0.0 && motion.y > wish.y.max(0.0) && !hit.contact.is_ground() {
                let upright = |&it: &Contact<O>| match it.is_ground() || it.normal.y <= 0.0 {
                    true => it,
                    false => Contact { normal: it.normal.with_y(0.0).normalize(), ..it },
                };
                motion = along(wish, &contacts.iter().map(upright).collect::<Vec<_>>());
            }
        }
    }

    /// The box after going up, across and down again, if that takes it further and not onto a steep slope.
    fn step(
        &self,
        around: &mut Surroundings<O, impl FnMut(O, Voxel) -> bool>,
        rise: f64,
        across: DVec3,
    ) -> Option<Self> {
        let gap = around.gap_at(self.body());
        let rise = rise * around.cast(self.body(), DVec3::Y * rise).map_or(1.0, |hit| hit.share);
        let contacts = self.contacts.iter().copied().filter(Contact::is_ground).collect();
        let mut next = Self { moved: self.moved + DVec3::Y * rise, contacts, wall_top: None, ..*self };
        next.slide(around, across);
        if (next.moved - self.moved).dot(across) <= GROUND_GAPS * gap * across.length() {
            return None;
        }
        let drop = DVec3::NEG_Y * (rise + gap);
        let landing = around.cast(next.body(), drop);
        next.moved += drop * landing.as_ref().map_or(1.0, |hit| hit.share);
        next.contacts.extend(landing.as_ref().map(|hit| hit.contact));
        landing.is_none_or(|hit| hit.contact.is_ground()).then_some(next)
    }
}

/// The motion nearest to `wish` that goes into none of the surfaces: along one, along the crease of two, or none.
fn along<O>(wish: DVec3, contacts: &[Contact<O>]) -> DVec3 {
    // Rounding must not tip a motion along a slanted surface into it.
    let slack = 1e-12 * wish.abs().max_element();
    let lift = |normal: DVec3| if normal.abs().max_element() == 1.0 { DVec3::ZERO } else { normal * slack };
    let normals = || contacts.iter().map(|contact| contact.normal);
    let on_planes = normals().map(|normal| wish - normal * wish.dot(normal).min(0.0) + lift(normal));
    let in_creases = normals().enumerate().flat_map(|(index, one)| {
        normals().take(index).filter_map(move |other| {
            let crease = one.cross(other).try_normalize()?;
            let outward = if lift(one) + lift(other) == DVec3::ZERO { DVec3::ZERO } else { (one + other) * slack };
            Some(crease * wish.dot(crease) + outward)
        })
    });
    let free = on_planes.chain(in_creases).filter(|&motion| normals().all(|normal| motion.dot(normal) >= 0.0));
    free.min_by(|a, b| a.distance_squared(wish).total_cmp(&b.distance_squared(wish))).unwrap_or_default()
}
