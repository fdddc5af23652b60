//! Where the parts stand in a frame, and the objects that show them there.

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Document, Part, PartId, Pose, Span};
use crate::world::{GridId, Object, ObjectId, Scene, Transform};

impl Document {
    /// The frame that [`arrange`](Self::arrange) shows.
    pub fn frame(&self) -> u32 {
        self.frame
    }

    /// Shows a frame, counted from 0. Objects move and change their grids, so no voxel has to be uploaded.
    pub fn show_frame(&mut self, frame: u32, scene: &mut Scene) {
        self.frame = frame;
        self.arrange(scene);
    }

    /// Brings the objects of `scene` in line with the parts. Call it after changing those. Other objects are left alone.
    pub fn arrange(&mut self, scene: &mut Scene) {
        self.objects.retain(|&part, object| {
            let is_kept = self.parts.get(part).is_some_and(|part| part.models.is_some());
            if !is_kept {
                scene.remove_object(*object);
            }
            is_kept && scene.object(*object).is_some()
        });
        let hidden_layers = self.hidden_layers();
        let (mut placed, mut waiting) = (Vec::new(), vec![(self.root, Pose::IDENTITY, true)]);
        while let Some((id, outer, is_outer_shown)) = waiting.pop() {
            let part = &self[id];
            let pose = outer * part.poses.interpolated_at(self.frame);
            let is_shown = is_outer_shown && !hides(part, &hidden_layers);
            waiting.extend(part.children.iter().rev().map(|&child| (child, pose, is_shown)));
            placed.extend(part.models().map(|models| (id, models.held_at(self.frame), pose, is_shown)));
        }
        if self.source.first_part_wins {
            placed.reverse();
        }
        for ((part, grid, pose, visible), priority) in placed.into_iter().zip(0..) {
            let (rotation, stretch) = pose.rotation_and_stretch();
            let transform = Transform { translation: pose.translation.as_dvec3(), rotation, scale: 1.0 };
            let id = *self.objects.entry(part).or_insert_with(|| scene.place(grid, transform));
            let object = Object { grid, transform, stretch, priority, visible, ..scene[id] };
            if scene[id] != object {
                scene[id] = object;
            }
        }
    }

    /// The object that shows a part. A group has none.
    pub fn object_of(&self, part: PartId) -> Option<ObjectId> {
        self.objects.get(&part).copied()
    }

    /// The part that an object shows, such as one that a ray has hit.
    pub fn part_of(&self, object: ObjectId) -> Option<PartId> {
        self.objects.iter().find(|&(_, &shown)| shown == object).map(|(&part, _)| part)
    }

    /// The objects that [`arrange`](Self::arrange) has made.
    pub(crate) fn own_objects(&self) -> FxHashSet<ObjectId> {
        self.objects.values().copied().collect()
    }

    /// A part's place in the scene in the present [`frame`](Self::frame).
    pub fn pose_in_scene(&self, id: PartId) -> Pose {
        self.ancestry(id).fold(Pose::IDENTITY, |inner, id| self[id].poses.interpolated_at(self.frame) * inner)
    }

    /// Whether neither the part, nor a group round it, nor the layer of any of them is hidden.
    pub fn is_shown(&self, id: PartId) -> bool {
        let hidden_layers = self.hidden_layers();
        !self.ancestry(id).any(|id| hides(&self[id], &hidden_layers))
    }

    fn hidden_layers(&self) -> FxHashSet<i32> {
        self.layers.iter().filter(|layer| layer.hidden).map(|layer| layer.id).collect()
    }

    /// The lowest and highest corners of a box that holds what shows in every frame. This visits every chunk.
    ///
    /// Where a moving group holds parts that move too, the box may have room to spare.
    pub fn bounds_of_all_frames(&self, scene: &Scene) -> Option<(DVec3, DVec3)> {
        let span_of = |grid| Some((grid, scene.grid(grid)?.bounds()?.into()));
        let models = self.models.iter().filter_map(|model| span_of(model.grid)).collect();
        self.span_of(self.root, &models, &self.hidden_layers()).map(Span::corners)
    }

    fn span_of(&self, id: PartId, models: &FxHashMap<GridId, Span>, hidden_layers: &FxHashSet<i32>) -> Option<Span> {
        let part = Some(&self[id]).filter(|part| !hides(part, hidden_layers))?;
        let own = part.models.iter().flat_map(|track| track.values()).filter_map(|grid| models.get(&grid).copied());
        let children = part.children.iter().filter_map(|&child| self.span_of(child, models, hidden_layers));
        let inner = own.chain(children).reduce(Span::union)?;
        part.poses.extremes().map(|pose| pose.span(inner)).reduce(Span::union)
    }
}

fn hides(part: &Part, hidden_layers: &FxHashSet<i32>) -> bool {
    part.hidden || part.layer.is_some_and(|layer| hidden_layers.contains(&layer))
}
