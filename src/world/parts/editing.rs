//! Changes to the tree of parts. The scene shows them after [`Document::arrange`].

use glam::IVec3;
use rustc_hash::FxHashSet;

use super::{Document, Part, PartId, Pose, Track};
use crate::blocks::Turn;
use crate::world::{GridId, Scene};

impl Document {
    /// Moves a part along the scene's axes, with all its keyframes.
    pub fn translate(&mut self, id: PartId, offset: impl Into<IVec3>) {
        let offset = Pose::from(self.turn_of_parent(id).inverse()).vector(offset.into().as_i64vec3());
        self[id].poses = self[id].poses.map(|pose| Pose { translation: pose.translation + offset, ..pose });
    }

    /// Turns or mirrors a part about its pivot, by the scene's axes, with all its keyframes.
    pub fn turn(&mut self, id: PartId, turn: Turn) {
        let outer = self.turn_of_parent(id);
        let turn = outer.then(turn).then(outer.inverse());
        self[id].poses = self[id].poses.map(|pose| Pose { turn: pose.turn.then(turn), ..pose });
    }

    fn turn_of_parent(&self, id: PartId) -> Turn {
        self[id].parent.map_or(Turn::NONE, |parent| self.pose_in_scene(parent).turn)
    }

    /// Adds a copy of a part right after it, which shares its models. The root cannot be copied.
    pub fn duplicate(&mut self, id: PartId) -> Option<PartId> {
        let parent = self[id].parent?;
        let copy = self.copy_into(id, parent);
        let siblings = &mut self[parent].children;
        let position = siblings.iter().position(|&sibling| sibling == id)?;
        siblings[position + 1..].rotate_right(1);
        Some(copy)
    }

    fn copy_into(&mut self, id: PartId, parent: PartId) -> PartId {
        let mut part = Part { parent: Some(parent), nodes: [None, None], ..self[id].clone() };
        let children = std::mem::take(&mut part.children);
        let copy = self.attach(part);
        for child in children {
            self.copy_into(child, copy);
        }
        copy
    }

    /// Deletes a part, all that is in it, and the models that only they show. The root is left as an empty group.
    pub fn delete(&mut self, id: PartId) {
        let mut unused = self.models_from(id);
        let doomed: Vec<_> = self.parts_from(id).map(|(id, _)| id).collect();
        match self[id].parent {
            Some(parent) => self[parent].children.retain(|&child| child != id),
            None => self[id] = Part::new(None, None),
        }
        doomed.into_iter().filter(|&id| id != self.root).for_each(|id| _ = self.parts.remove(id));
        unused = &unused - &self.models_from(self.root);
        let deleted = self.models.extract_if(.., |model| unused.contains(&model.grid));
        self.deleted_models.extend(deleted.map(|model| model.grid));
    }

    fn models_from(&self, id: PartId) -> FxHashSet<GridId> {
        self.parts_from(id).filter_map(|(_, part)| part.models()).flat_map(Track::values).collect()
    }

    /// Shows some parts with what is in them, and hides all others.
    pub fn isolate(&mut self, parts: impl IntoIterator<Item = PartId>) {
        let chosen: FxHashSet<_> = parts.into_iter().collect();
        let needed: FxHashSet<_> = chosen.iter().flat_map(|&id| self.ancestry(id)).collect();
        let layers: FxHashSet<_> = needed.iter().filter_map(|&id| self[id].layer).collect();
        self.layers.iter_mut().for_each(|layer| layer.hidden &= !layers.contains(&layer.id));
        let mut waiting = vec![self.root];
        while let Some(id) = waiting.pop() {
            self[id].hidden = true;
            if needed.contains(&id) && !chosen.contains(&id) {
                waiting.extend(&self[id].children);
            }
        }
        needed.into_iter().for_each(|id| self[id].hidden = false);
    }

    /// The parts of a layer, but for those that are hidden themselves.
    #[doc(hidden)]
    pub fn parts_on(&self, layer: i32) -> impl Iterator<Item = PartId> {
        self.parts().filter(move |(_, part)| part.layer == Some(layer) && !part.hidden).map(|(id, _)| id)
    }

    /// Goes back to a clone that was taken earlier, and arranges `scene`. The frame stays, and so do all voxels.
    pub fn restore(&mut self, earlier: &Self, scene: &mut Scene) {
        *self = Self { frame: self.frame, objects: std::mem::take(&mut self.objects), ..earlier.clone() };
        self.arrange(scene);
    }
}
