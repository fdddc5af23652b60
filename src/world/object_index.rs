//! Finds the objects near a query without trying them all.

use std::hash::Hash;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{GridId, ObjectId};

/// Building the tree costs about as much as this many scans, so it waits until that many have been asked for.
const SCANS_BEFORE_TREE: u32 = 4;
const LEAF_OBJECTS: usize = 8;

/// The lowest and highest corners of a box in the scene.
pub(crate) type Span = (DVec3, DVec3);

enum Node<O> {
    Leaf(Vec<(O, Span)>),
    Branch(Box<[(Span, Node<O>); 2]>),
}

struct Tree<O, G> {
    root: Node<O>,
    by_grid: FxHashMap<G, Vec<O>>,
    object_count: usize,
}

/// A tree of the boxes round objects `O` that show grids `G`. It is built when queries call for it.
///
/// Objects that change afterwards are offered to every query, so a few that move each frame cost no new tree.
pub(crate) struct ObjectIndex<O = ObjectId, G = GridId> {
    scans: AtomicU32,
    tree: OnceLock<Tree<O, G>>,
    changed: FxHashSet<O>,
}

impl<O: Copy + Ord + Hash, G: Eq + Hash> ObjectIndex<O, G> {
    /// Call it when an object is added, or may have moved.
    pub fn note_object(&mut self, object: O) {
        if self.tree.get().is_some() {
            self.changed.insert(object);
        }
        self.drop_if_outdated();
    }

    /// Call it when a grid may have grown.
    pub fn note_grid(&mut self, grid: G) {
        self.changed.extend(self.tree.get_mut().and_then(|tree| tree.by_grid.remove(&grid)).into_iter().flatten());
        self.drop_if_outdated();
    }

    fn drop_if_outdated(&mut self) {
        if self.tree.get().is_some_and(|tree| self.changed.len() > LEAF_OBJECTS + tree.object_count / 8) {
            *self = Self::default();
        }
    }

    /// In order, the objects whose boxes `meets` may accept, some of which may be gone. `None` means: try them all.
    ///
    /// `all` lists every object with its grid, and with its box unless it has no voxels or is hidden.
    pub fn candidates<I: Iterator<Item = (O, G, Option<Span>)>>(
        &self,
        all: impl FnOnce() -> I,
        meets: impl Fn(Span) -> bool,
    ) -> Option<Vec<O>> {
        if self.tree.get().is_none() && self.scans.fetch_add(1, Ordering::Relaxed) < SCANS_BEFORE_TREE {
            return None;
        }
        let mut found: Vec<_> = self.changed.iter().copied().collect();
        self.tree.get_or_init(|| Tree::new(all())).root.collect(&meets, &mut found);
        found.sort_unstable();
        found.dedup();
        Some(found)
    }
}

impl<O, G> Default for ObjectIndex<O, G> {
    fn default() -> Self {
        Self { scans: AtomicU32::new(0), tree: OnceLock::new(), changed: FxHashSet::default() }
    }
}

impl Clone for ObjectIndex {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<O, G> std::fmt::Debug for ObjectIndex<O, G> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("ObjectIndex")
    }
}

impl<O: Copy, G: Eq + Hash> Tree<O, G> {
    fn new(objects: impl Iterator<Item = (O, G, Option<Span>)>) -> Self {
        let (mut by_grid, mut boxes) = (FxHashMap::<G, Vec<O>>::default(), Vec::new());
        for (object, grid, span) in objects {
            by_grid.entry(grid).or_default().push(object);
            boxes.extend(span.map(|span| (object, span)));
        }
        Self { root: Node::build(&mut boxes).1, by_grid, object_count: boxes.len() }
    }
}

impl<O: Copy> Node<O> {
    /// Halves the objects along the longest side of their box.
    fn build(objects: &mut [(O, Span)]) -> (Span, Self) {
        let span = objects.iter().fold((DVec3::MAX, DVec3::MIN), |all, (_, own)| (all.0.min(own.0), all.1.max(own.1)));
        if objects.len() <= LEAF_OBJECTS {
            return (span, Self::Leaf(objects.to_vec()));
        }
        let (axis, middle) = ((span.1 - span.0).max_position(), objects.len() / 2);
        let place = |(_, (low, high)): &(O, Span)| low[axis] + high[axis];
        objects.select_nth_unstable_by(middle, |a, b| place(a).total_cmp(&place(b)));
        let (first, second) = objects.split_at_mut(middle);
        (span, Self::Branch(Box::new([Self::build(first), Self::build(second)])))
    }

    fn collect(&self, meets: &impl Fn(Span) -> bool, found: &mut Vec<O>) {
        match self {
            Self::Leaf(objects) => found.extend(objects.iter().filter(|(_, span)| meets(*span)).map(|(id, _)| *id)),
            Self::Branch(halves) => {
                halves.iter().filter(|(span, _)| meets(*span)).for_each(|(_, half)| half.collect(meets, found));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_is_offered_only_the_near_and_the_changed() {
        let all = || (0..1000).map(|at| (at, at / 2, Some((DVec3::splat(at.into()), DVec3::splat(at.into())))));
        let near_500 = |(low, high): Span| low.x <= 500.0 && high.x >= 500.0;
        let mut index = ObjectIndex::<u32, u32>::default();
        assert_eq!((0..=SCANS_BEFORE_TREE).find_map(|_| index.candidates(all, near_500)), Some(vec![500]));
        index.note_object(7);
        index.note_grid(400);
        assert_eq!(index.candidates(all, near_500), Some(vec![7, 500, 800, 801]));
        (0..200).for_each(|object| index.note_object(object));
        assert_eq!((0..=SCANS_BEFORE_TREE).find_map(|_| index.candidates(all, near_500)), Some(vec![500]));
    }
}
