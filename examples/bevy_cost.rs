//! Measures what the plugin adds to the GPU time of the library's own lit frame, with no window:
//! `cargo run --features bevy-examples --example bevy_cost -- FILE EYE_X,Y,Z TARGET_X,Y,Z [FRAMES]`
//!
//! Every frame runs the library's lit frame and then the whole of Bevy's, between timestamps. The plugin's cost is
//! Bevy's frame with the voxels, less that without them, less the library's. The camera moves, so nothing is reused.

use bevy::anti_alias::taa::TemporalAntiAliasing;
use bevy::camera::{Hdr, RenderTarget};
use bevy::prelude::*;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::{PipelineCache, TextureFormat};
use bevy::render::renderer::{
    PendingCommandBuffers, RenderAdapterInfo, RenderDevice, RenderGraph, RenderGraphSystems, RenderQueue,
};
use bevy::render::{RenderApp, RenderPlugin};
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use voxcast::bevy::{VoxcastPlugin, VoxelModel, VoxelObject, VoxelPalette, VoxelSettings};
use voxcast::formats::{self, LoadOptions};
use voxcast::render::GpuTimer;
use voxcast::{Frame, GpuGridResident, Renderer, Scene, View, wgpu};

const SIZE: UVec2 = uvec2(1920, 1080);

/// The library on its own, in the render world.
#[derive(Resource)]
struct Library {
    renderer: Renderer,
    resident: GpuGridResident,
    view: View,
    frame: Frame,
    timer: GpuTimer,
}

impl Library {
    fn new(world: &World, scene: &Scene, frame: Frame) -> Result<Self> {
        let (device, queue) = (world.resource::<RenderDevice>().wgpu_device(), world.resource::<RenderQueue>());
        let (mut resident, mut encoder) = (GpuGridResident::new(device), device.create_command_encoder(&default()));
        resident.update(queue, &mut encoder, scene)?;
        queue.submit([encoder.finish()]);
        let timer = GpuTimer::new(device, queue).ok_or("the adapter has no timestamps")?;
        Ok(Self { renderer: Renderer::new(device), resident, view: View::new(device, SIZE)?, frame, timer })
    }

    fn mark(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let timestamp_writes = self.timer.compute_pass("mark");
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
    }
}

fn before_bevy(
    mut library: ResMut<Library>,
    device: Res<RenderDevice>,
    mut pending: ResMut<PendingCommandBuffers>,
) -> Result {
    let (library, mut encoder) = (&mut *library, device.create_command_encoder(&default()));
    library.view.restart();
    library.mark(&mut encoder);
    library.renderer.render(&mut encoder, &library.resident, &mut library.view, &library.frame)?;
    library.mark(&mut encoder);
    pending.push([encoder.finish()]);
    Ok(())
}

fn after_bevy(mut library: ResMut<Library>, device: Res<RenderDevice>, mut pending: ResMut<PendingCommandBuffers>) {
    let mut encoder = device.create_command_encoder(&default());
    library.mark(&mut encoder);
    library.timer.resolve(&mut encoder);
    pending.push([encoder.finish()]);
}

/// Steps back and forth by more than a texel of the widest shadow cascade.
fn sway(mut camera: Single<&mut Transform, With<Camera3d>>, mut forth: Local<bool>) {
    *forth = !*forth;
    camera.translation += Vec3::splat(if *forth { 0.2 } else { -0.2 });
}

/// The median milliseconds of the library's frame and of Bevy's.
fn measure(app: &mut App, frames: usize) -> Result<[f64; 2]> {
    let (mut times, mut calm_frames) = (Vec::new(), 0);
    for _ in 0..frames + 1000 {
        app.update();
        let world = app.sub_app_mut(RenderApp).world_mut();
        world.resource::<RenderDevice>().poll(wgpu::PollType::wait_indefinitely())?;
        let is_compiling = world.resource::<PipelineCache>().waiting_pipelines().next().is_some();
        calm_frames = if is_compiling { 0 } else { calm_frames + 1 };
        if let Some(marks) = world.resource_mut::<Library>().timer.take().filter(|_| calm_frames > 3) {
            times.push([0, 1].map(|span| marks[span + 1].end_ms - marks[span].end_ms));
        }
        if times.len() == frames {
            return Ok([0, 1].map(|span| {
                times.sort_by(|a, b| a[span].total_cmp(&b[span]));
                times[frames / 2][span]
            }));
        }
    }
    Err("the frames gave no timestamps".into())
}

fn point(text: &str) -> Result<Vec3> {
    let parts = text.split(',').map(str::parse).collect::<Result<Vec<f32>, _>>()?;
    Ok(<[f32; 3]>::try_from(parts).map_err(|_| format!("{text} is not X,Y,Z"))?.into())
}

fn headless_app() -> App {
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .set(AssetPlugin { watch_for_changes_override: Some(false), ..default() });
    let mut app = App::new();
    app.add_plugins((plugins.disable::<WinitPlugin>().disable::<PipelinedRenderingPlugin>(), VoxcastPlugin));
    app.add_systems(Update, sway);
    let after_bevy = after_bevy.after(RenderGraphSystems::Render).before(RenderGraphSystems::Submit);
    app.sub_app_mut(RenderApp).add_systems(RenderGraph, (before_bevy.in_set(RenderGraphSystems::Begin), after_bevy));
    app.finish();
    app.cleanup();
    app
}

fn main() -> Result {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [file, eye, target, rest @ ..] = &arguments[..] else {
        return Err("usage: bevy_cost FILE EYE_X,Y,Z TARGET_X,Y,Z [FRAMES]".into());
    };
    let (eye, target, frames) = (point(eye)?, point(target)?, rest.first().map_or(Ok(61), |text| text.parse())?);
    let mut app = headless_app();
    let palette = voxcast::Palette::clone(app.world().resource::<VoxelPalette>());
    let scene = formats::load(file, &LoadOptions::new().palette(palette))?.scene;
    let frame = Frame::new(voxcast::Camera::looking_at(eye, target));
    let sunward = frame.lighting.sun.direction.as_vec3();
    let library = Library::new(app.world(), &scene, frame)?;
    app.sub_app_mut(RenderApp).insert_resource(library);

    let world = app.world_mut();
    **world.resource_mut::<VoxelPalette>() = scene.palette().clone();
    let model = world.add_asset::<VoxelModel>(scene[scene.first_grid().ok_or("the file is empty")?].clone());
    let voxels = world.spawn(VoxelObject(model)).id();
    let ball =
        (Mesh3d(world.add_asset(Sphere::new(1.0))), MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::WHITE)));
    world.spawn((ball, Transform::from_translation(eye.move_towards(target, 20.0))));
    let sun = DirectionalLight { shadow_maps_enabled: true, ..default() };
    world.spawn((sun, Transform::default().looking_to(-sunward, Vec3::Y)));
    let image = world.add_asset(Image::new_target_texture(SIZE.x, SIZE.y, TextureFormat::Rgba8UnormSrgb, None));

    println!("{file} at {} × {} on {}, in ms", SIZE.x, SIZE.y, world.resource::<RenderAdapterInfo>().name);
    println!("camera       library lit  Bevy alone  plugin adds  shadows from meshes add  shadows on meshes add");
    let cameras: [(_, fn(&mut EntityWorldMut)); 4] = [
        ("no MSAA", |camera| _ = camera.insert(Msaa::Off)),
        ("HDR", |camera| _ = camera.insert((Msaa::Off, Hdr))),
        ("MSAA 4", |camera| _ = camera.insert(Msaa::Sample4)),
        ("HDR and TAA", |camera| _ = camera.insert((Msaa::Off, Hdr, TemporalAntiAliasing::default()))),
    ];
    for (name, configure) in cameras {
        let mut camera = app.world_mut().spawn((
            Camera3d::default(),
            RenderTarget::from(image.clone()),
            Projection::Perspective(PerspectiveProjection { fov: 60f32.to_radians(), ..default() }),
            Transform::from_translation(eye).looking_at(target, Vec3::Y),
        ));
        configure(&mut camera);
        let camera = camera.id();
        let mut run = |visibility: Visibility, from_meshes, on_meshes| {
            app.world_mut().entity_mut(voxels).insert(visibility);
            let mut settings = app.world_mut().resource_mut::<VoxelSettings>();
            (settings.shadows_from_meshes, settings.shadows_on_meshes) = (from_meshes, on_meshes);
            measure(&mut app, frames)
        };
        let [_, alone] = run(Visibility::Hidden, false, false)?;
        let [lit, plain] = run(Visibility::Visible, false, false)?;
        let from_meshes = run(Visibility::Visible, true, false)?[1] - plain;
        let on_meshes = run(Visibility::Visible, false, true)?[1] - plain;
        println!("{name:12} {lit:11.3} {alone:11.3} {:12.3} {from_meshes:24.3} {on_meshes:22.3}", plain - alone - lit);
        app.world_mut().despawn(camera);
    }
    Ok(())
}
