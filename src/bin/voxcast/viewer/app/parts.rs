//! Selecting parts and layers, and what can be done to them.

use voxcast::blocks::Turn;
use voxcast::glam::{DVec3, IVec3};
use voxcast::world::PartId;
use voxcast::{Face, Ray};

use super::App;
use crate::viewer::session::Parts;

/// A drag moves a part no further than this, so that one that reaches the horizon does not lose it.
const MAX_DRAG: f64 = 2000.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Selection {
    Part(PartId),
    /// By its place in the list.
    Layer(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PartAction {
    Isolate,
    ShowAll,
    Duplicate,
    Delete,
    /// A quarter turn that looks clockwise from this side.
    Turn(Face),
    Mirror(Face),
}

/// A part that is being dragged along the plane of the face that was pressed.
pub struct Grip {
    part: PartId,
    point: DVec3,
    normal: DVec3,
    moved: IVec3,
}

impl Selection {
    /// Its name and whether it is hidden, unless it is gone.
    pub fn find(self, parts: &Parts) -> Option<(&str, bool)> {
        match self {
            Self::Part(id) => parts.part(id).map(|part| (&*part.name, part.hidden)),
            Self::Layer(place) => parts.layers().get(place).map(|layer| (&*layer.name, layer.hidden)),
        }
    }

    fn find_mut(self, parts: &mut Parts) -> (&mut String, &mut bool) {
        match self {
            Self::Part(id) => {
                let part = &mut parts[id];
                (&mut part.name, &mut part.hidden)
            }
            Self::Layer(place) => {
                let layer = &mut parts.layers_mut()[place];
                (&mut layer.name, &mut layer.hidden)
            }
        }
    }

    /// The part itself, or those of the layer.
    pub fn members(self, parts: &Parts) -> Vec<PartId> {
        match self {
            Self::Part(id) => vec![id],
            Self::Layer(place) => parts.parts_on(parts.layers()[place].id).collect(),
        }
    }
}

impl App {
    /// What is selected, unless an undo or a reload has taken it away.
    pub fn selection(&self) -> Option<Selection> {
        let parts = self.session.document.parts.as_ref()?;
        self.editor.selection.filter(|selection| selection.find(parts).is_some())
    }

    fn edit_parts(&mut self, edit: impl FnOnce(&mut Parts)) {
        if !self.session.is_opening() {
            self.session.document.change_parts(|parts, _| {
                edit(parts);
                Vec::new()
            });
        }
    }

    /// Makes an edit that is undone by itself.
    fn edit_parts_once(&mut self, edit: impl FnOnce(&mut Parts)) {
        self.end_drag();
        self.edit_parts(edit);
        self.session.document.history.end_step();
    }

    pub fn rename(&mut self, subject: Selection, name: &str) {
        let old = self.session.document.parts.as_ref().and_then(|parts| subject.find(parts));
        if old.is_some_and(|(old, _)| old != name) {
            self.edit_parts_once(|parts| *subject.find_mut(parts).0 = name.into());
        }
    }

    pub fn toggle_hidden(&mut self, subject: Selection) {
        self.edit_parts_once(|parts| *subject.find_mut(parts).1 ^= true);
    }

    /// Moves join one step until the drag ends.
    pub fn move_part(&mut self, id: PartId, offset: IVec3) {
        let exists = self.session.document.parts.as_ref().is_some_and(|parts| parts.part(id).is_some());
        if exists && offset != IVec3::ZERO {
            self.edit_parts(|parts| parts.translate(id, offset));
        }
    }

    /// Whether an action would do anything.
    pub fn can(&self, action: PartAction) -> bool {
        let Some(parts) = &self.session.document.parts else { return false };
        match (action, self.selection()) {
            (PartAction::ShowAll, _) => {
                parts.parts().any(|(_, part)| part.hidden) || parts.layers().iter().any(|layer| layer.hidden)
            }
            (PartAction::Isolate, Some(selection)) => !selection.members(parts).is_empty(),
            (PartAction::Duplicate, Some(Selection::Part(id))) => id != parts.root(),
            (_, selection) => matches!(selection, Some(Selection::Part(_))),
        }
    }

    pub(super) fn act_on_parts(&mut self, action: PartAction) {
        if !self.can(action) {
            return;
        }
        let mut selection = self.selection();
        self.edit_parts_once(|parts| match (action, selection) {
            (PartAction::ShowAll, _) => {
                let all: Vec<_> = parts.parts().map(|(id, _)| id).collect();
                all.into_iter().for_each(|id| parts[id].hidden = false);
                parts.layers_mut().iter_mut().for_each(|layer| layer.hidden = false);
            }
            (PartAction::Isolate, Some(chosen)) => parts.isolate(chosen.members(parts)),
            (PartAction::Duplicate, Some(Selection::Part(id))) => selection = parts.duplicate(id).map(Selection::Part),
            (PartAction::Delete, Some(Selection::Part(id))) => parts.delete(id),
            (PartAction::Turn(side), Some(Selection::Part(id))) => parts.turn(id, Turn::clockwise(side, 1)),
            (PartAction::Mirror(side), Some(Selection::Part(id))) => parts.turn(id, Turn::mirror(side)),
            _ => {}
        });
        self.editor.selection = selection;
        if action == PartAction::Duplicate {
            self.session.notices.inform("The copy lies on the original. Move it to see both");
        }
    }

    /// Selects the part that a ray meets, and takes hold of it. A selected group round it is moved as a whole.
    pub(super) fn grip_part(&mut self, ray: Ray) -> Option<Grip> {
        let (document, selected) = (&self.session.document, self.selection());
        let parts = document.parts.as_ref()?;
        self.editor.selection = None;
        let hit = document.shown().cast_ray(ray)?;
        let part = parts.part_of(hit.object)?;
        // A copy that has not been moved yet may lie under its original.
        let is_twin = |id: PartId| {
            parts[id].models() == parts[part].models() && parts.pose_in_scene(id) == parts.pose_in_scene(part)
        };
        let part = match selected {
            Some(Selection::Part(id)) if parts.ancestry(part).any(|outer| outer == id) || is_twin(id) => id,
            _ => part,
        };
        self.editor.selection = Some(Selection::Part(part));
        Some(Grip { part, point: ray.at(hit.distance), normal: hit.normal.round(), moved: IVec3::ZERO })
    }
}

impl Grip {
    /// The part, and how much further it has to move to follow a ray.
    pub fn follow(&mut self, ray: Ray) -> Option<(PartId, IVec3)> {
        let distance = (self.point - ray.origin).dot(self.normal) / ray.direction.dot(self.normal);
        let offset = Some(ray.at(distance) - self.point).filter(|it| distance > 0.0 && it.length() <= MAX_DRAG)?;
        let offset = offset.round().as_ivec3();
        Some((self.part, offset - std::mem::replace(&mut self.moved, offset)))
    }
}
