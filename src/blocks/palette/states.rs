//! The states of blocks: finding one by part of its properties, turning one, and a look for one that no catalog lists.

use super::{BlockId, Palette};
use crate::blocks::catalog::{States, orientation};
use crate::blocks::{Block, Face, StableBlockId, Turn};

impl Palette {
    /// The block that `id` becomes when it is turned or mirrored: its [turned state](StableBlockId::turned).
    ///
    /// If that state has no definition, it gets this one's, turned. But a block stays as it is if its catalog gives
    /// it no such state, or if it would newly face up or down, which few blocks can. One with no state never changes.
    pub fn turned(&mut self, id: BlockId, turn: Turn) -> BlockId {
        let Some(entry) = self.entry(id) else { return id };
        let Some(state) = &entry.stable_id else { return id };
        let turned = state.turned(turn);
        let has_look = |&known: &BlockId| self.is_defined(known) || self.stand_in(known).is_some();
        if let Some(known) = self.id_of(turned.as_str()).filter(has_look) {
            return known;
        }
        let faces_up_or_down =
            |state: &StableBlockId| state.property("facing").and_then(Face::named).is_some_and(|face| face.axis() == 1);
        let is_listed = self.states_of(state).is_some_and(|states| states.nearest(state) == *state);
        if is_listed || (faces_up_or_down(&turned) && !faces_up_or_down(state)) {
            return id;
        }
        let [own, stand_in, cover] = [self.own_definition(id), self.stand_in(id), entry.from_catalog.as_ref()]
            .map(|block| block.map(|block| block.turned(turn)));
        let new = match (own, stand_in) {
            (Some(block), _) => self.define_fallback(&turned, block),
            (_, Some(block)) => self.reserve_with_stand_in(&turned, block),
            _ => self.reserve(&turned),
        };
        match cover {
            Some(block) if self.entries[new.index()].from_catalog.is_none() => self.cover(&turned, block),
            _ => new,
        }
    }

    fn states_of(&self, state: &StableBlockId) -> Option<&States> {
        self.states.get(state.name()).map(|states| &**states)
    }

    /// The catalog's state that has the properties of `partial`, and defaults for those that it leaves out.
    pub(super) fn completed(&self, partial: &StableBlockId) -> Option<BlockId> {
        let states = self.states_of(partial)?;
        let is_known = partial.properties().all(|(key, value)| states.allows(key, value));
        self.by_stable_id.get(&states.nearest(partial)).copied().filter(|_| is_known)
    }

    /// Gives a state that its catalog does not list the look of the nearest that it does. It keeps its own id.
    pub(super) fn borrow_catalog_look(&mut self, id: BlockId) {
        let borrowed = || {
            let state = self.entries[id.index()].stable_id.as_ref()?;
            let states = self.states_of(state)?;
            let listed = *self.by_stable_id.get(&states.nearest(state)).filter(|&&listed| listed != id)?;
            let listed = self.entries[listed.index()].from_catalog.as_ref()?;
            Some(match states.has_properties() {
                true => listed.clone(),
                false => stateless_block_as(state, listed, self.own_definition(id)),
            })
        };
        if let Some(block) = borrowed() {
            self.entries[id.index()].from_catalog = Some(block);
        }
    }
}

/// A catalog's cube lends its textures to the state's own shape. Anything else is turned as the state says.
fn stateless_block_as(state: &StableBlockId, listed: &Block, own: Option<&Block>) -> Block {
    let own_shape = own.and_then(|own| Some((own.solid, own.shape.as_ref().filter(|shape| !shape.is_cube())?)));
    match (own_shape.filter(|_| listed.shape.is_none()), orientation(state)) {
        (Some((solid, shape)), _) => Block { solid, shape: Some(shape.plain()), ..listed.clone() },
        (None, Turn::NONE) => listed.clone(),
        (None, turn) => listed.turned(turn),
    }
}
