//! Records frames.

use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glam::UVec2;
use rustc_hash::FxHashMap;
use wgpu::util::DeviceExt;
use wgpu::{BindingResource, CommandEncoder, Device};

use super::layouts::{self, bind};
use super::post::Post;
use super::uniforms::FrameUniform;
use super::variant::{Kernel, Variant};
use super::view::Slot;
use super::{Background, Frame, GpuTimer, RenderError, View};
use crate::gpu::{GpuGridResident, SceneBindings};

/// `TILE` in `shaders/camera.wgsl`.
const WORKGROUP: UVec2 = UVec2::new(8, 16);

/// Values that are made once, on first use. Making one does not hold up the users of another.
pub(super) struct Cache<K, V>(Mutex<FxHashMap<K, Arc<OnceLock<V>>>>);

impl<K: Hash + Eq, V: Clone> Cache<K, V> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let cell = self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        cell.get_or_init(make).clone()
    }
}

/// Draws resident scenes on a borrowed device.
///
/// It records into the caller's encoder, and never submits, waits or installs a callback on the device. Shaders are
/// compiled for what a scene holds, the first time that they are needed. Clones share them.
#[derive(Clone)]
pub struct Renderer(Arc<Shared>);

struct Shared {
    device: Device,
    kernels: Cache<Kernel, (wgpu::ShaderModule, [wgpu::BindGroupLayout; 2])>,
    pipelines: Cache<Variant, wgpu::ComputePipeline>,
    post: Post,
}

impl Renderer {
    /// A renderer for a device with at least wgpu's default limits. It needs no optional feature.
    pub fn new(device: &Device) -> Self {
        Self(Arc::new(Shared {
            device: device.clone(),
            kernels: Cache::new(),
            pipelines: Cache::new(),
            post: Post::new(device),
        }))
    }

    /// Records one sample of `frame` into `view`, and tells whether there was anything to draw.
    ///
    /// While frame and scene stay the same, each call refines the picture, until the view
    /// [is finished](View::is_finished). Calls may share an encoder, which must then be submitted.
    pub fn render(
        &self,
        encoder: &mut CommandEncoder,
        scene: &GpuGridResident,
        view: &mut View,
        frame: &Frame,
    ) -> Result<bool, RenderError> {
        self.render_timed(encoder, scene, view, frame, None)
    }

    /// Like [`render`](Self::render), and times each pass if given a timer.
    pub fn render_timed(
        &self,
        encoder: &mut CommandEncoder,
        resident: &GpuGridResident,
        view: &mut View,
        frame: &Frame,
        mut timer: Option<&mut GpuTimer>,
    ) -> Result<bool, RenderError> {
        frame.validate()?;
        let scene = resident.bindings();
        let Some(sample) = view.next_sample(frame, scene.stamp) else { return Ok(false) };
        let kernel = Kernel::of(frame.mode);
        let emitters = (kernel == Kernel::Path).then(|| resident.emitters());
        let variant =
            Variant::new(kernel, frame, &scene, view.extras, emitters.is_some_and(|emitters| emitters.count > 0));
        let uniforms =
            FrameUniform::new(frame, &scene, emitters, view.region, sample).with_lights(&frame.lighting.lights);
        let smooths =
            kernel == Kernel::Lit && sample == 0 && view.smooths_edges && frame.background != Background::Transparent;
        let outputs = layouts::output_slots(kernel).iter().map(|&slot| match slot {
            Slot::Color if smooths => Slot::Jagged,
            Slot::Normal if !view.extras.normals => Slot::NoNormal,
            Slot::Hits if !view.extras.hits => Slot::NoHits,
            Slot::Veil if !resident.has_translucent_voxels() => Slot::NoVeil,
            Slot::EvenMean if sample % 2 == 1 => Slot::OddMean,
            Slot::OddMean if sample % 2 == 1 => Slot::EvenMean,
            slot => slot,
        });
        let outputs = outputs.map(|slot| BindingResource::TextureView(view.slot(slot)));
        let (pipeline, groups) =
            self.prepare(variant, &scene, &uniforms, emitters.map(|emitters| &emitters.buffer), outputs);
        let launch = Launch { label: kernel.name(), pipeline: &pipeline, groups: &groups, workgroup: WORKGROUP };
        launch.record(encoder, view.size(), timer.as_deref_mut());
        if smooths {
            self.0.post.smooth_edges(encoder, view, timer);
        }
        Ok(true)
    }

    /// Draws a view's picture over the whole of `target`, a colour attachment of any size in the given format.
    pub fn present(
        &self,
        encoder: &mut CommandEncoder,
        view: &View,
        target: &wgpu::TextureView,
        format: wgpu::TextureFormat,
    ) {
        self.0.post.present(encoder, view, target, format);
    }

    pub(super) fn device(&self) -> &Device {
        &self.0.device
    }

    /// A variant's pipeline, and its two bind groups.
    pub(super) fn prepare<'a>(
        &self,
        variant: Variant,
        scene: &SceneBindings,
        uniforms: &[u8],
        emitters: Option<&wgpu::Buffer>,
        outputs: impl IntoIterator<Item = BindingResource<'a>>,
    ) -> (wgpu::ComputePipeline, [wgpu::BindGroup; 2]) {
        let (device, kernel, label) = (self.device(), variant.kernel, Some(variant.kernel.name()));
        let (module, [scene_layout, output_layout]) = self.0.kernels.get(kernel, || {
            (compile(device, kernel), [layouts::scene_layout(device, kernel), layouts::output_layout(device, kernel)])
        });
        let pipeline = self.0.pipelines.get(variant, || {
            let bind_group_layouts = &[Some(&scene_layout), Some(&output_layout)];
            let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label,
                bind_group_layouts,
                immediate_size: 0,
            });
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(&layout),
                module: &module,
                entry_point: None,
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: &variant.constants(),
                    ..Default::default()
                },
                cache: None,
            })
        });
        // A buffer of its own lets any number of samples and views share one submission.
        let uniforms = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label,
            contents: uniforms,
            usage: wgpu::BufferUsages::UNIFORM,
        });
        let scene = bind(device, &scene_layout, layouts::scene_resources(scene, &uniforms, emitters));
        (pipeline, [scene, bind(device, &output_layout, outputs)])
    }
}

/// Compiles a kernel without the counter that wgpu adds to every loop, which slows a lit frame by an eighth.
#[expect(unsafe_code)]
fn compile(device: &Device, kernel: Kernel) -> wgpu::ShaderModule {
    let descriptor = wgpu::ShaderModuleDescriptor {
        label: Some(kernel.name()),
        source: wgpu::ShaderSource::Wgsl(kernel.source().into()),
    };
    let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
    // SAFETY: bounds checks stay on, and every loop ends. Each step of a walk lowers its cell toward the grid's
    // bounds, the tree of objects has no cycle, and all other loops count to a limit.
    unsafe { device.create_shader_module_trusted(descriptor, checks) }
}

/// A compute pass with one invocation for each pixel.
pub(super) struct Launch<'a> {
    pub label: &'static str,
    pub pipeline: &'a wgpu::ComputePipeline,
    pub groups: &'a [wgpu::BindGroup],
    pub workgroup: UVec2,
}

impl Launch<'_> {
    pub fn record(&self, encoder: &mut CommandEncoder, pixels: UVec2, timer: Option<&mut GpuTimer>) {
        let timestamp_writes = timer.and_then(|timer| timer.compute_pass(self.label));
        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some(self.label), timestamp_writes });
        pass.set_pipeline(self.pipeline);
        for (index, group) in (0..).zip(self.groups) {
            pass.set_bind_group(index, group, &[]);
        }
        pass.dispatch_workgroups(pixels.x.div_ceil(self.workgroup.x), pixels.y.div_ceil(self.workgroup.y), 1);
    }
}
