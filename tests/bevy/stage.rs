//! The one app that all tests take turns on, so that each of Bevy's shaders is compiled once.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Sender, channel};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use bevy::camera::RenderTarget;
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::image::ImageSampler;
use bevy::light::{CascadeShadowConfigBuilder, DirectionalLightShadowMap, PointLightShadowMap};
use bevy::log::tracing::{Event, Subscriber, field::Field};
use bevy::log::tracing_subscriber::{Layer, layer::Context};
use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;
use bevy::render::error_handler::{ErrorType, RenderErrorHandler, RenderErrorPolicy};
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::{
    Extent3d, PipelineCache, TextureDimension, TextureFormat, TextureViewDescriptor, TextureViewDimension,
};
use bevy::render::texture::GpuImage;
use bevy::render::{RenderApp, RenderPlugin};
use bevy::window::ExitCondition;
use voxcast::bevy::{
    VoxcastPlugin, VoxelModel, VoxelObject, VoxelPalette, VoxelPickingPlugin, VoxelSettings, VoxelStats,
};
use voxcast::{CellBox, Grid, Material, Voxel};

use crate::picture::Picture;

pub const SIZE: UVec2 = uvec2(128, 96);
pub const RED: [u8; 3] = [200, 60, 50];
pub const GREEN: [u8; 3] = [60, 190, 70];
pub const BLUE: [u8; 3] = [50, 80, 210];
pub const GREY: [u8; 3] = [170; 3];

/// The app's folder of assets.
pub static ASSETS: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("bevy_assets");
    std::fs::remove_dir_all(&folder).ok();
    std::fs::create_dir_all(&folder).unwrap();
    crate::assets::write_lasting_files(&folder);
    folder
});

static ERRORS: Mutex<Vec<String>> = Mutex::new(Vec::new());

static WARNINGS: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct LogCollector;

impl<S: Subscriber> Layer<S> for LogCollector {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        // Drivers that the machine lacks complain whenever adapters are listed.
        if !event.metadata().target().starts_with("wgpu_hal") {
            let mut text = String::new();
            event.record(&mut |_: &Field, value: &dyn std::fmt::Debug| text += &format!("{value:?} "));
            let list = if *event.metadata().level() == Level::ERROR { &ERRORS } else { &WARNINGS };
            list.lock().unwrap().push(text);
        }
    }
}

/// How many of all the warnings so far have these words.
pub fn warnings_with(words: &str) -> usize {
    WARNINGS.lock().unwrap().iter().filter(|warning| warning.contains(words)).count()
}

pub fn has_errors() -> bool {
    !ERRORS.lock().unwrap().is_empty()
}

/// The errors that have been logged since the last call. A test fails if it leaves any.
pub fn take_errors() -> Vec<String> {
    std::mem::take(&mut ERRORS.lock().unwrap())
}

/// Runs a test on a stage with a camera, a sun and nothing else.
pub fn play(test: fn(&mut Stage)) {
    type Turn = (fn(&mut Stage), Sender<std::thread::Result<()>>);
    // An app cannot move between threads, so the tests come to it.
    static TURNS: LazyLock<Sender<Turn>> = LazyLock::new(|| {
        let (sender, turns) = channel::<Turn>();
        std::thread::spawn(move || {
            let mut stage = Stage::new(Compiling::Synchronously);
            for (test, outcome) in turns {
                let turn = AssertUnwindSafe(|| {
                    stage.reset();
                    test(&mut stage);
                    assert_eq!(take_errors(), [""; 0]);
                });
                outcome.send(catch_unwind(turn)).unwrap();
            }
        });
        sender
    });
    let (sender, outcome) = channel();
    TURNS.send((test, sender)).expect("the app has started");
    if let Err(panic) = outcome.recv().expect("the app has started") {
        eprintln!("{}", panic.downcast_ref::<String>().map_or("the test panicked", String::as_str));
        resume_unwind(panic);
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Compiling {
    Synchronously,
    InTheBackground,
}

#[derive(Deref, DerefMut)]
pub struct Stage {
    #[deref]
    app: App,

    spawned: Vec<Entity>,
    pub image: Handle<Image>,
    pub camera: Entity,
    pub sun: Entity,
}

/// A box of voxels and a mesh of the same shape and colour. One of them shows at a time.
#[derive(Clone, Copy)]
pub struct Twins {
    pub parent: Entity,
    pub voxels: Entity,
    pub mesh: Entity,
}

impl Stage {
    fn new(compiling: Compiling) -> Self {
        let synchronous_pipeline_compilation = compiling == Compiling::Synchronously;
        let plugins = DefaultPlugins
            .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
            .set(RenderPlugin { synchronous_pipeline_compilation, ..default() })
            .set(AssetPlugin { file_path: ASSETS.display().to_string(), ..default() })
            .set(LogPlugin { level: Level::WARN, custom_layer: |_| Some(Box::new(LogCollector)), ..default() });
        #[cfg(feature = "bevy-examples")]
        let plugins = plugins
            .disable::<bevy::winit::WinitPlugin>()
            .disable::<bevy::render::pipelined_rendering::PipelinedRenderingPlugin>();
        let mut app = App::new();
        app.add_plugins((plugins, VoxcastPlugin, VoxelPickingPlugin));
        app.insert_resource(DirectionalLightShadowMap { size: 512 }).insert_resource(PointLightShadowMap { size: 256 });
        app.insert_resource(RenderErrorHandler(|error, _, _| match error.ty {
            ErrorType::DeviceLost => RenderErrorPolicy::Recover(default()),
            _ => RenderErrorPolicy::Ignore,
        }));
        app.finish();
        app.cleanup();
        let (camera, sun) = (Entity::PLACEHOLDER, Entity::PLACEHOLDER);
        Self { app, spawned: Vec::new(), image: default(), camera, sun }
    }

    fn reset(&mut self) {
        take_errors();
        for entity in std::mem::take(&mut self.spawned) {
            self.world_mut().try_despawn(entity).ok();
        }
        let mut settings = VoxelSettings::default();
        settings.ambient_occlusion = 0.0;
        self.insert_resource(settings).insert_resource(ClearColor(Color::srgb_u8(20, 24, 28)));
        self.insert_resource(GlobalAmbientLight { brightness: 400.0, ..default() });
        self.image = self.new_target(SIZE);
        self.camera = self.spawn_camera(vec3(5.1, 6.3, 11.7));
        self.sun = self.spawn((
            DirectionalLight { illuminance: 2500.0, ..default() },
            CascadeShadowConfigBuilder {
                num_cascades: 2,
                first_cascade_far_bound: 13.0,
                maximum_distance: 30.0,
                ..default()
            }
            .build(),
            Transform::from_xyz(3.0, 8.0, 5.0).looking_at(Vec3::ZERO, Vec3::Y),
        ));
    }

    /// Another app, for a test that would spoil the shared one.
    pub fn apart(compiling: Compiling) -> Self {
        let mut stage = Self::new(compiling);
        stage.reset();
        stage
    }

    pub fn new_target(&mut self, size: UVec2) -> Handle<Image> {
        self.world_mut().add_asset(Image::new_target_texture(size.x, size.y, TextureFormat::Rgba8UnormSrgb, None))
    }

    /// A cube map of one texel a face, in the order +X, −X, +Y, −Y, +Z, −Z.
    pub fn new_cube_map(&mut self, faces: [[u8; 3]; 6]) -> Handle<Image> {
        let size = Extent3d { width: 1, height: 1, depth_or_array_layers: 6 };
        let texels = faces.into_iter().flat_map(|[red, green, blue]| [red, green, blue, 255]).collect();
        let mut cube = Image::new(size, TextureDimension::D2, texels, TextureFormat::Rgba8UnormSrgb, default());
        cube.texture_view_descriptor =
            Some(TextureViewDescriptor { dimension: Some(TextureViewDimension::Cube), ..default() });
        cube.sampler = ImageSampler::nearest();
        self.world_mut().add_asset(cube)
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        let entity = self.world_mut().spawn(bundle).id();
        self.spawned.push(entity);
        entity
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.world_mut().entity_mut(entity)
    }

    pub fn set(&mut self, entity: Entity, bundle: impl Bundle) {
        self.entity(entity).insert(bundle);
    }

    /// A camera that looks at the origin.
    pub fn spawn_camera(&mut self, eye: Vec3) -> Entity {
        let (target, place) = (RenderTarget::from(self.image.clone()), Transform::from_translation(eye));
        let plain = (Msaa::Off, Tonemapping::None, DebandDither::Disabled);
        self.spawn((Camera3d::default(), target, plain, place.looking_at(Vec3::ZERO, Vec3::Y)))
    }

    pub fn spawn_grid(&mut self, grid: Grid, transform: Transform) -> (Entity, Handle<VoxelModel>) {
        let model = self.world_mut().add_asset::<VoxelModel>(grid);
        (self.spawn((VoxelObject(model.clone()), transform)), model)
    }

    pub fn voxel_of(&mut self, material: Material) -> Voxel {
        Voxel::with_material(&mut self.world_mut().resource_mut::<VoxelPalette>(), material)
    }

    pub fn cast_shadows(&mut self) {
        self.set(self.sun, DirectionalLight { illuminance: 2500.0, shadow_maps_enabled: true, ..default() });
    }

    /// The point that is `distance` from `spot`, toward the sun.
    pub fn sunward_of(&self, spot: Vec3, distance: f32) -> Transform {
        Transform::from_translation(spot + self.world().get::<Transform>(self.sun).unwrap().back() * distance)
    }

    pub fn spawn_mesh(&mut self, size: Vec3, material: StandardMaterial, transform: Transform) -> Entity {
        let (mesh, material) =
            (self.world_mut().add_asset(Cuboid::from_size(size)), self.world_mut().add_asset(material));
        self.spawn((Mesh3d(mesh), MeshMaterial3d::<StandardMaterial>(material), transform))
    }

    /// Twins that reach `half` cells each way from their middle.
    pub fn spawn_twins(&mut self, half: IVec3, color: [u8; 3], transform: Transform) -> Twins {
        let parent = self.spawn((transform, Visibility::default()));
        let (voxels, _) = self.spawn_grid(block(half, Voxel::color(color)), default());
        let mesh = self.spawn_mesh(2.0 * half.as_vec3(), matte(color), default());
        self.set(mesh, Visibility::Hidden);
        self.entity(parent).add_children(&[voxels, mesh]);
        Twins { parent, voxels, mesh }
    }

    /// What `look` gives with the voxels, and then with the meshes in their place.
    pub fn compare<T>(&mut self, twins: &[Twins], mut look: impl FnMut(&mut Self) -> T) -> [T; 2] {
        let show = |stage: &mut Self, voxels, mesh| {
            for twin in twins {
                stage.set(twin.voxels, voxels);
                stage.set(twin.mesh, mesh);
            }
        };
        show(self, Visibility::Hidden, Visibility::Inherited);
        let truth = look(self);
        show(self, Visibility::Inherited, Visibility::Hidden);
        [look(self), truth]
    }

    pub fn render_world(&self) -> &World {
        self.sub_app(RenderApp).world()
    }

    /// Runs frames until `is_done`, and fails rather than hang.
    #[track_caller]
    pub fn run_until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(180);
        loop {
            self.update();
            if is_done(self) {
                return;
            }
            assert!(Instant::now() < deadline, "it never happened; the errors are {:?}", take_errors());
        }
    }

    /// The picture, once no pipeline has been waiting for a few frames.
    pub fn picture(&mut self) -> Picture {
        let mut calm_frames = 0;
        self.run_until(|stage| {
            let is_compiling = stage.render_world().resource::<PipelineCache>().waiting_pipelines().next().is_some()
                || stage.world().resource::<VoxelStats>().is_compiling;
            calm_frames = if is_compiling { 0 } else { calm_frames + 1 };
            calm_frames == 3
        });
        self.read(&self.image)
    }

    /// An image as it is now, in sRGB levels.
    pub fn read(&self, image: &Handle<Image>) -> Picture {
        let image = self.render_world().resource::<RenderAssets<GpuImage>>().get(image).unwrap();
        Picture::read(self.render_world(), &image.texture_view).in_levels()
    }

    /// Where the camera shows a point.
    pub fn pixel_of(&self, point: Vec3) -> UVec2 {
        let (camera, transform) = self.world().entity(self.camera).components::<(&Camera, &GlobalTransform)>();
        camera.world_to_viewport(transform, point).unwrap().as_uvec2()
    }
}

/// A box round the origin.
pub fn block(half: IVec3, voxel: Voxel) -> Grid {
    CellBox::new(-half, half - 1).cells().map(|cell| (cell, voxel)).collect()
}

pub fn matte([red, green, blue]: [u8; 3]) -> StandardMaterial {
    StandardMaterial { perceptual_roughness: 1.0, reflectance: 0.0, ..Color::srgb_u8(red, green, blue).into() }
}
