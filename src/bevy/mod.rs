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

mod loaders;
mod model;
mod palette;
mod parts;
mod placed;
mod render;
mod saves;
mod stream;
mod visibility;
mod voxels;

use bevy::asset::AssetTrackingSystems;
use bevy::camera::visibility::VisibilityPlugin;
use bevy::prelude::*;
use bevy::render::extract_component::{ExtractComponent, ExtractComponentPlugin};
use bevy::render::extract_resource::{ExtractResource, ExtractResourcePlugin};

pub use self::model::{VoxelModel, VoxelObject};
pub use self::palette::VoxelPalette;
pub use self::placed::PlacedVoxels;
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
            .register_type::<VoxelObject>()
            .register_type::<VoxelSettings>()
            .add_systems(PreUpdate, (palette::apply_packs, palette::adopt_models).chain().after(AssetTrackingSystems))
            .add_systems(PostUpdate, stream::follow_viewers.after(TransformSystems::Propagate))
            .add_systems(Last, (parts::copy_for_clones, parts::measure).chain());
        if !app.is_plugin_added::<VisibilityPlugin>() {
            app.add_systems(PostUpdate, visibility::inherit);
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
    /// Whether voxels shade meshes from directional lights. It takes a ray for each texel of Bevy's shadow maps.
    pub shadows_on_meshes: bool,
    /// Whether meshes shade voxels from the sun.
    pub shadows_from_meshes: bool,
    /// How much corners darken the ambient light, from 0 to 1. A camera with [`LiveLight`] ignores it.
    pub ambient_occlusion: f32,
}

impl Default for VoxelSettings {
    fn default() -> Self {
        Self { shadows_on_meshes: true, shadows_from_meshes: true, ambient_occlusion: 1.0 }
    }
}

/// On a `Camera3d`, lights voxels with bounced light, glowing voxels and reflections, in real time.
///
/// The ambient light becomes a sky that voxels block. Meshes neither give nor receive any of this light.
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
