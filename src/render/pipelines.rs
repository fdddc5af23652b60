//! Compiles each variant of a pass once: now, or on another thread.

use std::hash::Hash;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;
use wgpu::{BindGroupLayout, ComputePipeline, Device};

use super::passes::Pass;
use super::scene_group;
use super::switches::Switches;
use crate::locks::lock;

struct Entry<V> {
    value: OnceLock<V>,
    /// Whether a thread has been asked to make the value.
    is_claimed: AtomicBool,
}

/// Values that are made once, on first use. Making one does not hold up the users of another.
pub(super) struct Cache<K, V>(Mutex<FxHashMap<K, Arc<Entry<V>>>>);

impl<K: Hash + Eq, V: Clone> Cache<K, V> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    fn entry(&self, key: K) -> Arc<Entry<V>> {
        let blank = || Arc::new(Entry { value: OnceLock::new(), is_claimed: AtomicBool::new(false) });
        lock(&self.0).entry(key).or_insert_with(blank).clone()
    }

    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        self.entry(key).value.get_or_init(make).clone()
    }
}

pub(super) struct Pipelines {
    device: Device,
    pub scene_layout: BindGroupLayout,
    layouts: Cache<&'static str, BindGroupLayout>,
    variants: Cache<(&'static str, Switches), (ComputePipeline, BindGroupLayout)>,
}

impl Pipelines {
    pub fn new(device: &Device) -> Self {
        let scene_layout = layout(device, "scene", (0..).zip(scene_group::BINDINGS.map(|(_, ty)| ty)));
        Self { device: device.clone(), scene_layout, layouts: Cache::new(), variants: Cache::new() }
    }

    /// A pass's pipeline and the layout of its own bindings. It waits if they have yet to be made.
    pub fn get(&self, pass: &Pass) -> (ComputePipeline, BindGroupLayout) {
        self.variants.get((pass.shader.label, pass.switches), || self.compile(pass))
    }

    /// Tells whether [`get`](Self::get) would return at once. If not, another thread starts on the pipeline.
    pub fn warm_up(self: &Arc<Self>, pass: Pass) -> bool {
        let entry = self.variants.entry((pass.shader.label, pass.switches));
        if entry.value.get().is_none() && !entry.is_claimed.swap(true, Ordering::Relaxed) {
            let pipelines = self.clone();
            let compiler = std::thread::Builder::new().name("voxcast shaders".into());
            // With no thread to be had, waiting would never end, and the frame has to compile it.
            let has_thread = compiler.spawn(move || drop(pipelines.get(&pass))).is_ok();
            entry.is_claimed.store(has_thread, Ordering::Relaxed);
            return !has_thread;
        }
        entry.value.get().is_some()
    }

    fn compile(&self, pass: &Pass) -> (ComputePipeline, BindGroupLayout) {
        let (device, label) = (&self.device, pass.shader.label);
        let own_layout = self.layouts.get(label, || {
            let types = pass.bindings.iter().map(|binding| (binding.number, binding.resource.binding_type()));
            layout(device, label, types)
        });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some(label),
            bind_group_layouts: &[Some(&self.scene_layout), Some(&own_layout)],
            immediate_size: 0,
        });
        let (source, switches) = source_of(pass);
        let (module, constants) = (trusted_module(device, label, source), &switches.constants());
        // Every pass fills its workgroup memory before it reads any.
        let compilation_options =
            wgpu::PipelineCompilationOptions { constants, zero_initialize_workgroup_memory: false };
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(label),
            layout: Some(&layout),
            module: &module,
            entry_point: None,
            compilation_options,
            cache: None,
        });
        (pipeline, own_layout)
    }
}

fn layout(device: &Device, label: &str, types: impl Iterator<Item = (u32, wgpu::BindingType)>) -> BindGroupLayout {
    let visibility = wgpu::ShaderStages::COMPUTE;
    let entries: Vec<_> =
        types.map(|(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries })
}

/// A pass's shader, and the switches that are on in what is left of it.
#[cfg(not(web))]
fn source_of(pass: &Pass) -> (wgpu::ShaderSource<'static>, Switches) {
    let whole = wgpu::naga::front::wgsl::parse_str(pass.shader.source).expect("the tests parse every shader");
    let is_on = |name: &str| Switches::from_name(name).map(|switch| pass.switches.contains(switch));
    let module = crate::shaders::specialise::specialised(whole, is_on);
    let left = module.overrides.iter().filter_map(|(_, switch)| Switches::from_name(switch.name.as_ref()?)).collect();
    (wgpu::ShaderSource::Naga(std::borrow::Cow::Owned(module)), pass.switches & left)
}

/// A browser takes only WGSL.
#[cfg(web)]
fn source_of(pass: &Pass) -> (wgpu::ShaderSource<'static>, Switches) {
    (wgpu::ShaderSource::Wgsl(pass.shader.source.into()), pass.switches)
}

/// Compiles a shader without the counter that wgpu adds to every loop, which slows a lit frame by an eighth.
#[expect(unsafe_code)]
fn trusted_module(device: &Device, label: &str, source: wgpu::ShaderSource) -> wgpu::ShaderModule {
    let descriptor = wgpu::ShaderModuleDescriptor { label: Some(label), source };
    let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..wgpu::ShaderRuntimeChecks::checked() };
    // SAFETY: bounds checks stay on, and every loop ends. Each step of a walk lowers its cell toward the grid's
    // bounds, the trees have no cycles, and all other loops count to a limit.
    unsafe { device.create_shader_module_trusted(descriptor, checks) }
}
