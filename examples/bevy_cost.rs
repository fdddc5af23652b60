//! Measures what the plugin adds to the GPU time of the library's own frame, lit or live, with no window:
//! `cargo run --features bevy-examples --example bevy_cost -- FILE EYE_X,Y,Z TARGET_X,Y,Z [FRAMES]`
//!
//! Every frame runs the library's frame and then the whole of Bevy's, between timestamps. The plugin's cost is
//! Bevy's frame with the voxels, less that without them, less the library's. The camera moves, so nothing is reused.

use bevy::anti_alias::taa::TemporalAntiAliasing;
use bevy::camera::{Hdr, RenderTarget};
use bevy::diagnostic::{DiagnosticPath, DiagnosticsStore};
use bevy::prelude::*;
use bevy::render::diagnostic::RenderDiagnosticsPlugin;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::{PipelineCache, TextureFormat};
use bevy::render::renderer::{
    PendingCommandBuffers, RenderAdapterInfo, RenderDevice, RenderGraph, RenderGraphSystems, RenderQueue,
};
use bevy::render::settings::WgpuSettings;
use bevy::render::{RenderApp, RenderPlugin};
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;
use voxcast::bevy::{LiveLight, VoxcastPlugin, VoxelModel, VoxelObject, VoxelPalette, VoxelSettings};
use voxcast::formats::{self, LoadOptions};
use voxcast::render::GpuTimer;
use voxcast::{Frame, GpuGridResident, Mode, Renderer, Scene, View, wgpu};

const SIZE: UVec2 = uvec2(1920, 1080);
const WARM_UP_FRAMES: usize = 6;
/// The cameras step back and forth by this, which is more than a texel of the widest shadow cascade.
const SWAY: f32 = 0.2;

/// Some tens of milliseconds of idle sums ahead of each frame. A card that waits on the CPU lowers its clock.
const BALLAST: &str = "
    @group(0) @binding(0) var<storage, read_write> state: u32;
    @compute @workgroup_size(32)
    fn main() {
        var value = state;
        for (var turn = 0u; turn < 3000000u; turn++) {
            value = (value ^ (value >> 7u)) * 747796405u + turn;
        }
        state = value;
    }";

/// The library on its own, in the render world.
#[derive(Resource)]
struct Library {
    renderer: Renderer,
    resident: GpuGridResident,
    view: View,
    frame: Frame,
    timer: GpuTimer,
    ballast: (wgpu::ComputePipeline, wgpu::BindGroup),
}

impl Library {
    fn new(world: &World, scene: &Scene, frame: Frame) -> Result<Self> {
        let (device, queue) = (world.resource::<RenderDevice>().wgpu_device(), world.resource::<RenderQueue>());
        let (mut resident, mut encoder) = (GpuGridResident::new(device), device.create_command_encoder(&default()));
        resident.update(queue, &mut encoder, scene)?;
        queue.submit([encoder.finish()]);
        let timer = GpuTimer::new(device, queue).ok_or("the adapter has no timestamps")?;
        let (renderer, view) = (Renderer::new(device), View::new(device, SIZE)?);
        Ok(Self { renderer, resident, view, frame, timer, ballast: ballast(device) })
    }

    fn mark(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let timestamp_writes = self.timer.compute_pass("mark");
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
    }
}

fn ballast(device: &wgpu::Device) -> (wgpu::ComputePipeline, wgpu::BindGroup) {
    let source = wgpu::ShaderSource::Wgsl(BALLAST.into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: default(),
        cache: None,
    });
    let usage = wgpu::BufferUsages::STORAGE;
    let state =
        device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 4, usage, mapped_at_creation: false });
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource: state.as_entire_binding() }];
    let layout = &pipeline.get_bind_group_layout(0);
    (pipeline.clone(), device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries }))
}

fn before_bevy(
    mut library: ResMut<Library>,
    device: Res<RenderDevice>,
    mut pending: ResMut<PendingCommandBuffers>,
) -> Result {
    let (library, mut encoder) = (&mut *library, device.create_command_encoder(&default()));
    let mut pass = encoder.begin_compute_pass(&default());
    pass.set_pipeline(&library.ballast.0);
    pass.set_bind_group(0, &library.ballast.1, &[]);
    pass.dispatch_workgroups(1, 1, 1);
    drop(pass);
    // The first of these warms the caches, as the library's frame then does for Bevy's.
    for step in [SWAY, -SWAY] {
        library.frame.camera.eye += f64::from(step);
        library.renderer.render(&mut encoder, &library.resident, &mut library.view, &library.frame)?;
        library.mark(&mut encoder);
    }
    pending.push([encoder.finish()]);
    Ok(())
}

fn after_bevy(mut library: ResMut<Library>, device: Res<RenderDevice>, mut pending: ResMut<PendingCommandBuffers>) {
    let mut encoder = device.create_command_encoder(&default());
    library.mark(&mut encoder);
    library.timer.resolve(&mut encoder);
    pending.push([encoder.finish()]);
}

fn sway(mut camera: Single<&mut Transform, With<Camera3d>>, mut forth: Local<bool>) {
    *forth = !*forth;
    camera.translation += Vec3::splat(if *forth { SWAY } else { -SWAY });
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The median milliseconds of the library's frame and of Bevy's.
fn measure(app: &mut App, frames: usize) -> Result<[f64; 2]> {
    let (mut times, mut calm_frames, mut last_frame) = (Vec::new(), 0, None);
    for _ in 0..frames + 1000 {
        app.update();
        let world = app.sub_app_mut(RenderApp).world_mut();
        // The CPU stays one frame ahead, so the card never rests.
        if let Some(earlier) = last_frame.replace(world.resource::<RenderQueue>().submit([])) {
            world
                .resource::<RenderDevice>()
                .poll(wgpu::PollType::Wait { submission_index: Some(earlier), timeout: None })?;
        }
        let is_compiling = world.resource::<PipelineCache>().waiting_pipelines().next().is_some();
        calm_frames = if is_compiling { 0 } else { calm_frames + 1 };
        if let Some(marks) = world.resource_mut::<Library>().timer.take().filter(|_| calm_frames > WARM_UP_FRAMES) {
            times.push([0, 1].map(|span| marks[span + 1].end_ms - marks[span].end_ms));
        }
        if times.len() >= frames.max(1) {
            return Ok([0, 1].map(|span| median(times.iter().map(|time| time[span]).collect())));
        }
    }
    Err("the frames gave no timestamps".into())
}

/// The last times of the plugin's passes, of Bevy's clustering, which the probes add to, and of a full-screen copy.
fn passes(app: &App) -> String {
    let store = app.world().resource::<DiagnosticsStore>();
    let time = |name| {
        let values = store.get(&DiagnosticPath::new(format!("render/{name}/elapsed_gpu")))?.values();
        let values: Vec<_> = values.copied().collect();
        Some(format!("{name} {:.3}", median(values.rchunks(5).next()?.to_vec())))
    };
    let names = ["trace", "prepass", "shade", "opaque", "probes", "glass", "shadow_trace", "shadow_map"];
    let names =
        names.iter().map(|name| format!("voxcast_{name}")).chain(["clustering", "upscaling"].map(str::to_owned));
    names.filter_map(time).collect::<Vec<_>>().join(", ")
}

fn point(text: &str) -> Result<Vec3> {
    let parts = text.split(',').map(str::parse).collect::<Result<Vec<f32>, _>>()?;
    Ok(<[f32; 3]>::try_from(parts).map_err(|_| format!("{text} is not X,Y,Z"))?.into())
}

fn headless_app() -> App {
    // An unoptimised build then gives the GPU the same work as a release.
    let render_creation = WgpuSettings { instance_flags: wgpu::InstanceFlags::empty(), ..default() }.into();
    let plugins = DefaultPlugins
        .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
        .set(RenderPlugin { render_creation, synchronous_pipeline_compilation: true, ..default() })
        .set(AssetPlugin { watch_for_changes_override: Some(false), ..default() });
    let mut app = App::new();
    app.add_plugins((plugins.disable::<WinitPlugin>().disable::<PipelinedRenderingPlugin>(), VoxcastPlugin));
    app.add_plugins(RenderDiagnosticsPlugin).add_systems(Update, sway);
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
    let (eye, target, frames) = (point(eye)?, point(target)?, rest.first().map_or(Ok(15), |text| text.parse())?);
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
    let view = Transform::from_translation(eye).looking_at(target, Vec3::Y);
    // Four in each of the sun's cascades.
    for depth in [7.0, 18.0, 45.0, 110.0] {
        for aside in [-0.6, -0.2, 0.2, 0.6] {
            world.spawn((ball.clone(), Transform::from_translation(view * (vec3(aside, -0.1, -1.0) * depth))));
        }
    }
    let sun = DirectionalLight { shadow_maps_enabled: true, ..default() };
    world.spawn((sun, Transform::default().looking_to(-sunward, Vec3::Y)));
    let image = world.add_asset(Image::new_target_texture(SIZE.x, SIZE.y, TextureFormat::Rgba8UnormSrgb, None));

    println!("{file} at {} × {} on {}, in ms", SIZE.x, SIZE.y, world.resource::<RenderAdapterInfo>().name);
    let cameras: [(_, fn(&mut EntityWorldMut)); 5] = [
        ("no MSAA", |camera| _ = camera.insert(Msaa::Off)),
        ("MSAA 4", |camera| _ = camera.insert(Msaa::Sample4)),
        ("HDR", |camera| _ = camera.insert((Msaa::Off, Hdr))),
        ("HDR and TAA", |camera| _ = camera.insert((Msaa::Off, Hdr, TemporalAntiAliasing::default()))),
        ("HDR and live light", |camera| _ = camera.insert((Msaa::Off, Hdr, LiveLight::default()))),
    ];
    for (name, configure) in cameras {
        let mut camera = app.world_mut().spawn((
            Camera3d::default(),
            RenderTarget::from(image.clone()),
            Projection::Perspective(PerspectiveProjection { fov: 60f32.to_radians(), ..default() }),
            view,
        ));
        configure(&mut camera);
        let (mode, camera) = (if camera.contains::<LiveLight>() { Mode::Live } else { Mode::Lit }, camera.id());
        app.sub_app_mut(RenderApp).world_mut().resource_mut::<Library>().frame.mode = mode;
        let mut run = |visibility: Visibility, from_meshes, on_meshes| {
            app.world_mut().entity_mut(voxels).insert(visibility);
            let mut settings = app.world_mut().resource_mut::<VoxelSettings>();
            settings.shadows_from_meshes = from_meshes;
            settings.shadows_on_meshes = on_meshes;
            app.world_mut().resource_mut::<DiagnosticsStore>().iter_mut().for_each(|times| times.clear_history());
            measure(&mut app, frames).map(|[lit, bevy]| (lit, bevy, passes(&app)))
        };
        let (_, alone, _) = run(Visibility::Hidden, false, false)?;
        let (lit, plain, passes) = run(Visibility::Visible, false, false)?;
        println!("{name}: library {lit:.3}, Bevy alone {alone:.3}, plugin adds {:.3} ({passes})", plain - alone - lit);
        if name == cameras[0].0 {
            for (what, from_meshes) in [("from", true), ("on", false)] {
                let (_, shadowed, passes) = run(Visibility::Visible, from_meshes, !from_meshes)?;
                println!("  shadows {what} meshes add {:.3} ({passes})", shadowed - plain);
            }
        }
        app.world_mut().despawn(camera);
    }
    Ok(())
}
