//! Plays the keyframes of a file.

use bevy::prelude::*;

use super::Spawned;
use crate::bevy::VoxelObject;

/// Beside a [`VoxelScene`](super::VoxelScene), plays the file's animation. Parts that have no keyframes are left alone.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Component, Default)]
#[non_exhaustive]
pub struct VoxelAnimation {
    /// The frame that shows, counted from 0, with the share of it that has passed. Set it to jump.
    pub frame: f32,
    /// Files do not say. The default is 10, and a negative rate plays backward.
    pub frames_per_second: f32,
    /// Unset it to pause. An animation that does not loop unsets it at its end.
    pub is_playing: bool,
    /// Whether it starts again after its last frame.
    pub is_looping: bool,
}

/// It plays in a loop.
impl Default for VoxelAnimation {
    fn default() -> Self {
        Self { frame: 0.0, frames_per_second: 10.0, is_playing: true, is_looping: true }
    }
}

impl VoxelAnimation {
    fn advance(&mut self, seconds: f32, frame_count: f32) {
        let frame = self.frame + seconds * self.frames_per_second;
        if self.is_looping {
            self.frame = frame.rem_euclid(frame_count);
        } else {
            self.is_playing = (0.0..frame_count).contains(&frame);
            self.frame = if self.is_playing { frame } else { frame.clamp(0.0, frame_count - 1.0) };
        }
    }
}

pub(in crate::bevy) fn animate(
    mut scenes: Query<(&mut VoxelAnimation, &mut Spawned)>,
    mut parts: Query<(&mut Transform, Option<&mut VoxelObject>)>,
    time: Res<Time>,
) {
    for (mut animation, spawned) in &mut scenes {
        let Spawned { hierarchy: Some(hierarchy), entities, frame: shown, .. } = spawned.into_inner() else { continue };
        if animation.is_playing {
            animation.advance(time.delta_secs(), hierarchy.frame_count as f32);
        }
        let frame = (animation.frame as u32).min(hierarchy.frame_count - 1);
        if std::mem::replace(shown, frame) == frame {
            continue;
        }
        for (node, &entity) in hierarchy.nodes.iter().zip(&*entities) {
            let Ok((mut transform, object)) = parts.get_mut(entity) else { continue };
            if node.poses.keys().len() > 1 {
                transform.set_if_neq(node.placement_at(frame).into());
            }
            if node.models.as_ref().is_some_and(|models| models.keys().len() > 1)
                && let Some((mut object, model)) = object.zip(hierarchy.model_at(node, frame))
            {
                object.set_if_neq(VoxelObject(model.clone()));
            }
        }
    }
}
