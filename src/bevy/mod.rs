//! Ray-cast voxels among the meshes of a Bevy app. `docs/bevy.md` is the manual.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use voxcast::bevy::{VoxcastPlugin, VoxelObject};
//!
//! fn setup(mut commands: Commands, assets: Res<AssetServer>) {
//!     commands.spawn(VoxelObject(assets.load("castle.vox")));
//!     commands.spawn((Camera3d::default(), Transform::from_xyz(40.0, 30.0, 60.0).looking_at(Vec3::ZERO, Vec3::Y)));
//! }
//!
//! App::new().add_plugins((DefaultPlugins, VoxcastPlugin)).add_systems(Startup, setup).run();
//! ```

#![expect(clippy::too_many_arguments, reason = "a system's parameters list what it touches")]

mod changes;
mod collision;
mod housings;
mod loaders;
mod model;
mod object_tree;
mod palette;
mod parts;
#[cfg(feature = "avian")]
mod physics;
mod picking;
mod placed;
mod placement;
mod render;
mod saves;
mod scene;
mod stream;
mod visibility;
mod voxels;

use bevy::asset::AssetTrackingSystems;
use bevy::camera::visibility::{VisibilityPlugin, VisibilitySystems};
use bevy::prelude::*;
use bevy::render::extract_component::{ExtractComponent, ExtractComponentPlugin};
use bevy::render::extract_resource::{ExtractResource, ExtractResourcePlugin};

pub use self::changes::{ChunkCause, ChunksChanged};
pub use self::collision::{VoxelCell, VoxelSweep};
pub use self::model::{VoxelModel, VoxelObject};
pub use self::palette::VoxelPalette;
#[cfg(feature = "avian")]
pub use self::physics::{VoxelCollider, VoxelPhysicsPlugin};
pub use self::picking::VoxelPickingPlugin;
pub use self::placed::PlacedVoxels;
pub use self::scene::{VoxelAnimation, VoxelScene, VoxelSceneReady};
pub use self::stream::VoxelStream;
pub use self::voxels::{VoxelHit, Voxels};
use crate::render::Quality;

/// Loads, streams and draws voxels. Add it after `DefaultPlugins`.
///
/// A server that draws nothing needs only `MinimalPlugins`, `AssetPlugin` and `TransformPlugin` before it.
#[derive(Clone, Copy, Debug, Default)]
pub struct VoxcastPlugin;

impl Plugin for VoxcastPlugin {
    fn build(&self, app: &mut App) {
        loaders::register(app);
        app.init_resource::<VoxelPalette>()
            .init_resource::<VoxelSettings>()
            .init_resource::<VoxelStats>()
            .init_resource::<object_tree::ObjectTree>()
            .init_resource::<changes::Reported>()
            .add_message::<ChunksChanged>()
            .add_observer(stream::attach)
            .register_type::<VoxelObject>()
            .register_type::<VoxelScene>()
            .register_type::<VoxelAnimation>()
            .register_type::<VoxelSettings>()
            .add_systems(
                PreUpdate,
                (palette::apply_packs, palette::adopt_models, object_tree::link_models)
                    .chain()
                    .after(AssetTrackingSystems),
            )
            // A physics engine propagates transforms in the fixed steps too.
            .add_systems(FixedLast, object_tree::note_moves)
            .add_systems(
                PostUpdate,
                (
                    (scene::spawn_parts, scene::animate)
                        .chain()
                        .before(TransformSystems::Propagate)
                        .before(VisibilitySystems::VisibilityPropagate),
                    (object_tree::link_models, object_tree::note_moves, stream::follow_viewers, changes::report_edits)
                        .chain()
                        .after(TransformSystems::Propagate),
                ),
            )
            .add_systems(Last, (parts::copy_for_clones, parts::measure).chain());
        if !app.is_plugin_added::<VisibilityPlugin>() {
            app.add_systems(PostUpdate, visibility::inherit.after(scene::spawn_parts));
        }
        if app.get_sub_app(bevy::render::RenderApp).is_some() {
            app.add_plugins(ExtractResourcePlugin::<VoxelSettings>::default())
                .add_plugins(ExtractComponentPlugin::<LiveLight>::default())
                .add_plugins(render::plugin);
        }
    }
}

/// How voxels are drawn. It can be changed at any time.
#[derive(Resource, ExtractResource, Reflect, Clone, Debug, PartialEq)]
#[reflect(Resource, Default)]
#[non_exhaustive]
pub struct VoxelSettings {
    /// Whether voxels shade meshes. It takes a ray for each texel of Bevy's shadow maps that a mesh may read.
    pub shadows_on_meshes: bool,
    /// Whether meshes shade voxels from the sun, and from the eight nearest point and spot lights.
    pub shadows_from_meshes: bool,
    /// How much corners darken the ambient light, from 0 to 1. A camera with [`LiveLight`] ignores it.
    pub ambient_occlusion: f32,
    /// The distance between the probes that bring [`LiveLight`] to meshes. They reach 48 times as far from the camera,
    /// and half of that up and down. Make it the size of the world's voxels, or zero to have none.
    pub probe_spacing: f32,
}

impl VoxelSettings {
    fn spacing_of_probes(&self) -> Option<f64> {
        Some(f64::from(self.probe_spacing)).filter(|spacing| spacing.is_finite() && *spacing > 0.0)
    }
}

impl Default for VoxelSettings {
    fn default() -> Self {
        Self { shadows_on_meshes: true, shadows_from_meshes: true, ambient_occlusion: 1.0, probe_spacing: 1.0 }
    }
}

/// On a `Camera3d`, lights voxels with bounced light, glowing voxels and reflections, in real time.
///
/// The ambient light becomes a sky that voxels block. Meshes near the camera get this light too.
///
/// ```
/// # use bevy::prelude::*;
/// use voxcast::{bevy::LiveLight, render::Quality};
///
/// fn setup(mut commands: Commands) {
///     commands.spawn((Camera3d::default(), LiveLight::new(Quality::Low)));
/// }
/// ```
#[derive(Component, ExtractComponent, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LiveLight {
    /// What it may cost. The default is `High`.
    pub quality: Quality,
}

impl LiveLight {
    /// Live light of a quality.
    pub fn new(quality: Quality) -> Self {
        Self { quality }
    }
}

/// What the voxels took of the GPU in the last frame.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct VoxelStats {
    /// All that is allocated for voxels, materials and textures. The cameras' own textures are not counted.
    pub gpu_bytes: u64,
    /// What was sent to the device.
    pub uploaded_bytes: u64,
    /// Whether a camera was waiting for a shader that traces voxels, and so showed its last picture of them.
    pub is_compiling: bool,
}
