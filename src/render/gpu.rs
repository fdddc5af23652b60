//! Opening a device, for programs that have none of their own.

use std::sync::{Arc, Mutex};

use wgpu::{Adapter, Backends, DeviceType, Features};

use super::{RenderError, Renderer};
use crate::locks::lock;

/// A device opened by voxcast, with a renderer for it. Clones share both.
#[derive(Clone)]
#[non_exhaustive]
pub struct Gpu {
    /// The adapter that the device is on.
    pub adapter: Adapter,
    /// The device.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
    /// A renderer for it.
    pub renderer: Renderer,
    failure: Arc<Mutex<Option<String>>>,
}

impl Gpu {
    /// Opens the fastest adapter, or the first whose name contains `name` in any case, with all its limits.
    pub fn open(name: Option<&str>) -> Result<Self, RenderError> {
        wait_for(Self::open_async(name))
    }

    /// Like [`open`](Self::open), without blocking the thread.
    pub async fn open_async(name: Option<&str>) -> Result<Self, RenderError> {
        Self::on_adapter_async(Self::find_adapter_async(&Self::instance(), name, None).await?).await
    }

    /// An instance for Vulkan, Metal, Direct3D 12 and WebGPU that obeys wgpu's environment variables.
    pub fn instance() -> wgpu::Instance {
        let descriptor = wgpu::InstanceDescriptor {
            backends: Backends::PRIMARY,
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        };
        wgpu::Instance::new(descriptor.with_env())
    }

    /// The adapter that [`open`](Self::open) would choose, among those that can draw to `surface`.
    pub fn find_adapter(
        instance: &wgpu::Instance,
        name: Option<&str>,
        surface: Option<&wgpu::Surface>,
    ) -> Result<Adapter, RenderError> {
        wait_for(Self::find_adapter_async(instance, name, surface))
    }

    /// Like [`find_adapter`](Self::find_adapter), without blocking the thread.
    pub async fn find_adapter_async(
        instance: &wgpu::Instance,
        name: Option<&str>,
        surface: Option<&wgpu::Surface<'_>>,
    ) -> Result<Adapter, RenderError> {
        let mut adapters = if cfg!(web) {
            // A browser lists no adapters, and unless it is asked gives the one that saves power.
            let power_preference = wgpu::PowerPreference::HighPerformance;
            Vec::from_iter(
                instance.request_adapter(&wgpu::RequestAdapterOptions { power_preference, ..Default::default() }).await,
            )
        } else {
            instance.enumerate_adapters(Backends::all()).await
        };
        adapters.retain(|adapter| surface.is_none_or(|surface| adapter.is_surface_supported(surface)));
        let by_speed = [
            DeviceType::DiscreteGpu,
            DeviceType::IntegratedGpu,
            DeviceType::VirtualGpu,
            DeviceType::Other,
            DeviceType::Cpu,
        ];
        adapters.sort_by_key(|adapter| by_speed.iter().position(|kind| *kind == adapter.get_info().device_type));
        let found: Vec<_> = adapters.iter().map(|adapter| adapter.get_info().name).collect();
        let wanted = name.unwrap_or_default();
        match found.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase())) {
            Some(index) => Ok(adapters.swap_remove(index)),
            None if name.is_none() => Err(RenderError::NoAdapter),
            None => Err(RenderError::UnknownAdapter { wanted: wanted.to_owned(), found }),
        }
    }

    /// Opens an adapter with all its limits, and the timestamps and texture compression that it has.
    pub fn on_adapter(adapter: Adapter) -> Result<Self, RenderError> {
        wait_for(Self::on_adapter_async(adapter))
    }

    /// Like [`on_adapter`](Self::on_adapter), without blocking the thread.
    pub async fn on_adapter_async(adapter: Adapter) -> Result<Self, RenderError> {
        let compression =
            Features::TEXTURE_COMPRESSION_BC | Features::TEXTURE_COMPRESSION_ETC2 | Features::TEXTURE_COMPRESSION_ASTC;
        let (features, limits) = (adapter.features() & (Features::TIMESTAMP_QUERY | compression), adapter.limits());
        Self::with_limits_async(adapter, features, limits).await
    }

    /// Opens an adapter with exactly these features and limits.
    pub fn with_limits(
        adapter: Adapter,
        required_features: Features,
        required_limits: wgpu::Limits,
    ) -> Result<Self, RenderError> {
        wait_for(Self::with_limits_async(adapter, required_features, required_limits))
    }

    /// Like [`with_limits`](Self::with_limits), without blocking the thread.
    pub async fn with_limits_async(
        adapter: Adapter,
        required_features: Features,
        required_limits: wgpu::Limits,
    ) -> Result<Self, RenderError> {
        let descriptor =
            wgpu::DeviceDescriptor { label: Some("voxcast"), required_features, required_limits, ..Default::default() };
        let (device, queue) =
            adapter.request_device(&descriptor).await.map_err(|error| RenderError::Device(error.to_string()))?;
        let failure = Arc::<Mutex<Option<String>>>::default();
        let note = {
            let failure = failure.clone();
            move |message: String| _ = lock(&failure).get_or_insert(message)
        };
        let note_loss = note.clone();
        device.set_device_lost_callback(move |_, message| note_loss(format!("the device was lost ({message})")));
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            note(error.to_string().split_whitespace().collect::<Vec<_>>().join(" "))
        }));
        Ok(Self { renderer: Renderer::new(&device), adapter, device, queue, failure })
    }

    /// A new command encoder.
    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// Submits an encoder and waits until the GPU has run it.
    pub fn run(&self, encoder: wgpu::CommandEncoder) -> Result<(), RenderError> {
        self.wait(self.queue.submit([encoder.finish()]))
    }

    /// Waits until the GPU has run a submission. Later ones may still be running.
    pub(crate) fn wait(&self, submission: wgpu::SubmissionIndex) -> Result<(), RenderError> {
        self.check()?;
        let waited = self.device.poll(wgpu::PollType::Wait { submission_index: Some(submission), timeout: None });
        self.check()?;
        waited.map(drop).map_err(|error| RenderError::Device(error.to_string()))
    }

    /// Gives the first error that the device has reported, or its loss. Either lasts for the device's life.
    pub fn check(&self) -> Result<(), RenderError> {
        lock(&self.failure).clone().map_or(Ok(()), |message| Err(RenderError::Device(message)))
    }
}

/// Blocks the thread, which a browser cannot do.
pub(super) fn wait_for<T>(work: impl Future<Output = Result<T, RenderError>>) -> Result<T, RenderError> {
    if cfg!(web) {
        return Err(RenderError::Device("a browser cannot wait for the GPU; use the calls that end in _async".into()));
    }
    pollster::block_on(work)
}
