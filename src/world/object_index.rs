//! Finds the objects near a query without trying them all.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use glam::DVec3;

use super::{ObjectId, Scene};

/// Building the tree costs about as much as this many scans, so it waits until that many have been asked for.
const SCANS_BEFORE_TREE: u32 = 4;
const LEAF_OBJECTS: usize = 8;

/// The lowest and highest corners of a box in the scene.
pub(super) type Span = (DVec3, DVec3);

enum Node {
    Leaf(Vec<(ObjectId, Span)>),
    Branch(Box<[(Span, Node); 2]>),
}

/// A cache. The scene replaces it whenever an object or a grid may change.
#[derive(Default)]
pub(super) struct ObjectIndex {
    scans: AtomicU32,
    tree: OnceLock<Node>,
}

impl Clone for ObjectIndex {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl std::fmt::Debug for ObjectIndex {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("ObjectIndex")
    }
}

impl Scene {
    /// The objects that are drawn and whose boxes `meets` accepts, each with what it answered.
    pub(super) fn objects_meeting<T>(&self, meets: impl Fn(Span) -> Option<T>) -> Vec<(ObjectId, T)> {
        let boxes = || {
            self.shown_objects()
                .filter_map(|(id, object, grid)| Some((id, object.span_in_scene(grid.reach?.chunks_to_cells()))))
        };
        let keep = |(id, span): (ObjectId, Span)| Some((id, meets(span)?));
        let ObjectIndex { scans, tree } = &self.index;
        if self.objects().len() <= LEAF_OBJECTS
            || (tree.get().is_none() && scans.fetch_add(1, Ordering::Relaxed) < SCANS_BEFORE_TREE)
        {
            return boxes().filter_map(keep).collect();
        }
        let (mut found, mut open) = (Vec::new(), vec![tree.get_or_init(|| build(&mut boxes().collect::<Vec<_>>()).1)]);
        while let Some(node) = open.pop() {
            match node {
                Node::Leaf(objects) => found.extend(objects.iter().copied().filter_map(keep)),
                Node::Branch(halves) => {
                    open.extend(halves.iter().filter(|(span, _)| meets(*span).is_some()).map(|(_, node)| node))
                }
            }
        }
        // The same order as a scan's, so that ties fall the same way.
        found.sort_unstable_by_key(|&(id, _)| id);
        found
    }
}

/// Halves the objects along the longest side of their box.
fn build(objects: &mut [(ObjectId, Span)]) -> (Span, Node) {
    let span = objects.iter().fold((DVec3::MAX, DVec3::MIN), |all, (_, own)| (all.0.min(own.0), all.1.max(own.1)));
    if objects.len() <= LEAF_OBJECTS {
        return (span, Node::Leaf(objects.to_vec()));
    }
    let (axis, middle) = ((span.1 - span.0).max_position(), objects.len() / 2);
    objects
        .select_nth_unstable_by(middle, |(_, a), (_, b)| (a.0[axis] + a.1[axis]).total_cmp(&(b.0[axis] + b.1[axis])));
    let (first, second) = objects.split_at_mut(middle);
    (span, Node::Branch(Box::new([build(first), build(second)])))
}
