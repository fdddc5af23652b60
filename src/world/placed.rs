//! What queries read, so that they also serve a host that keeps its grids outside a [`Scene`].

use super::object_index::Span;
use super::{Grid, Object, ObjectId, Scene};

/// A grid where one object shows it.
#[derive(Clone, Copy)]
pub(crate) struct Placed<'a, O> {
    pub id: O,
    pub object: Object,
    pub grid: &'a Grid,
}

impl<O> Placed<'_, O> {
    /// A box round its voxels, unless it has none or is not drawn.
    pub fn span(&self) -> Option<Span> {
        let chunks = self.grid.reach.filter(|_| self.object.is_shown())?;
        Some(self.object.span_in_scene(chunks.chunks_to_cells()))
    }
}

/// Some objects that can be searched by place.
pub(crate) trait Objects<'a>: Copy {
    type Id: Copy;

    /// The objects that are drawn and whose boxes `meets` accepts, always in the same order.
    fn meeting(self, meets: impl Fn(Span) -> bool) -> Vec<Placed<'a, Self::Id>>;

    fn touching(self, (low, high): Span) -> Vec<Placed<'a, Self::Id>> {
        self.meeting(|span| span.0.cmple(high).all() && span.1.cmpge(low).all())
    }
}

impl<'a> Objects<'a> for &'a Scene {
    type Id = ObjectId;

    fn meeting(self, meets: impl Fn(Span) -> bool) -> Vec<Placed<'a, ObjectId>> {
        let placed = |(id, &object): (_, &Object)| Some(Placed { id, object, grid: self.grid(object.grid)? });
        let is_met = |placed: &Placed<_>| placed.span().is_some_and(&meets);
        let all = || self.objects().filter_map(placed);
        match self.index.candidates(|| all().map(|it| (it.id, it.object.grid, it.span())), &meets) {
            Some(ids) => ids.into_iter().filter_map(|id| placed((id, self.object(id)?))).filter(is_met).collect(),
            None => all().filter(is_met).collect(),
        }
    }
}
