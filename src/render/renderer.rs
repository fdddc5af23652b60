//! Records frames.

use std::sync::Arc;

use wgpu::{CommandEncoder, Device};

use super::feedback::CapWarnings;
use super::passes::{Pass, Setup};
use super::pipelines::{Cache, Pipelines};
use super::recording::Recording;
use super::sky_textures::SkyTextures;
use super::slots::Slot;
use super::switches::Switches;
use super::{Background, Frame, GpuTimer, RenderError, SkyMap, View};
use crate::gpu::{GpuGridResident, SceneBindings};

/// Draws resident scenes on a borrowed device.
///
/// It records into the caller's encoder, and never submits, waits or installs a callback on the device. Shaders are
/// compiled for what a scene holds: by [`warm_up`](Self::warm_up), or else when first needed. Clones share them.
///
/// When a limit in a shader changes a picture, it says so once through the `log` crate.
#[derive(Clone)]
pub struct Renderer(Arc<Shared>);

struct Shared {
    device: Device,
    /// The switches that the driver calls for.
    driver: Switches,
    pipelines: Arc<Pipelines>,
    presenters: Cache<wgpu::TextureFormat, wgpu::RenderPipeline>,
    bilinear: wgpu::Sampler,
    skies: SkyTextures,
    cap_warnings: CapWarnings,
}

impl Renderer {
    /// A renderer for a device with at least wgpu's default limits. It needs no optional feature.
    pub fn new(device: &Device) -> Self {
        let linear = wgpu::FilterMode::Linear;
        let bilinear = wgpu::SamplerDescriptor { mag_filter: linear, min_filter: linear, ..Default::default() };
        Self(Arc::new(Shared {
            device: device.clone(),
            driver: Switches::of_driver(device),
            pipelines: Arc::new(Pipelines::new(device)),
            presenters: Cache::new(),
            bilinear: device.create_sampler(&bilinear),
            skies: SkyTextures::new(device),
            cap_warnings: CapWarnings::default(),
        }))
    }

    /// Tells whether [`render`](Self::render) has all the shaders that it needs for this frame. It never waits.
    ///
    /// Those that are missing are compiled on other threads, which can take seconds. Call it before each `render`,
    /// and go on showing the view's last picture until it returns true. Or call it early, for a mode that comes later.
    pub fn warm_up(&self, scene: &GpuGridResident, view: &View, frame: &Frame) -> bool {
        self.warm_up_passes(self.setup(&scene.bindings(), view, frame).every_pass())
    }

    pub(super) fn warm_up_passes(&self, passes: impl IntoIterator<Item = Pass>) -> bool {
        passes.into_iter().map(|pass| self.0.pipelines.warm_up(pass)).filter(|is_ready| !is_ready).count() == 0
    }

    /// Records one sample of `frame` into `view`, and tells whether there was anything to draw.
    ///
    /// While frame and scene stay the same, each call refines the picture, until the view
    /// [is finished](View::is_finished). Live light also carries what it has found from one frame to the next.
    /// Calls may share an encoder, which must then be submitted.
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
        timer: Option<&mut GpuTimer>,
    ) -> Result<bool, RenderError> {
        let recording = self.recording(encoder, resident, view, frame, timer)?;
        let setup = recording.setup;
        if setup.switches.contains(Switches::SEPARATES_LIGHTS) {
            view.make_room_for_lights(frame.separate_lights)?;
        }
        let sample = view.next_sample(frame, recording.scene.stamp);
        if sample.is_none() && !view.shows_motion {
            return Ok(false);
        }
        recording.record(view, sample);
        if view.feedback.count_frame() && setup.switches.intersects(Switches::HAS_GLOSS | Switches::DRIVER_LIMITS_LOOPS)
        {
            self.warn_of_caps(encoder, view);
        }
        Ok(true)
    }

    pub(super) fn recording<'a>(
        &'a self,
        encoder: &'a mut CommandEncoder,
        resident: &'a GpuGridResident,
        view: &View,
        frame: &'a Frame,
        timer: Option<&'a mut GpuTimer>,
    ) -> Result<Recording<'a>, RenderError> {
        frame.validate()?;
        let scene = resident.bindings();
        Ok(Recording { renderer: self, encoder, timer, resident, setup: self.setup(&scene, view, frame), scene, frame })
    }

    pub(super) fn sky_texture(&self, encoder: &mut CommandEncoder, map: Option<&SkyMap>) -> wgpu::TextureView {
        self.0.skies.get(self.device(), encoder, map)
    }

    pub(super) fn setup(&self, scene: &SceneBindings, view: &View, frame: &Frame) -> Setup {
        let mut switches = Switches::of(frame, scene) | self.0.driver;
        if !switches.gain_from_large_tiles(frame.mode) {
            switches -= Switches::LARGE_TILES;
        }
        switches.set(Switches::BORROWS_GLOW, frame.bloom > 0.0 && view.textures.has(Slot::BorrowedGlow));
        Setup {
            mode: frame.mode,
            quality: frame.quality,
            switches,
            extras: view.extras,
            size: view.size(),
            // Smoothing looks at neighbours, and would show the seams between the tiles of a still.
            smooths_edges: !view.is_still && frame.background != Background::Transparent,
            denoises: frame.is_denoised(),
            blooms: frame.bloom > 0.0,
        }
    }

    /// Records a look at the caps that a view's passes have reached so far.
    pub(super) fn warn_of_caps(&self, encoder: &mut CommandEncoder, view: &View) {
        self.0.cap_warnings.read(self.device(), encoder, &view.feedback);
    }

    pub(super) fn device(&self) -> &Device {
        &self.0.device
    }

    pub(super) fn pipelines(&self) -> &Pipelines {
        &self.0.pipelines
    }

    pub(super) fn presenters(&self) -> &Cache<wgpu::TextureFormat, wgpu::RenderPipeline> {
        &self.0.presenters
    }

    pub(super) fn bilinear(&self) -> &wgpu::Sampler {
        &self.0.bilinear
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Camera, CellBox, Gpu, Grid, Headless, Mode, Palette, Scene, Voxel};

    /// Only one maker's cards take them, so other tests may never see them.
    #[test]
    fn large_tiles_give_the_same_picture() {
        let (palette, mut grid) = (Palette::builtin(), Grid::new());
        for (name, low, high) in [("sand", 0, 1), ("water", 2, 3), ("leaves", 4, 5)] {
            let voxel = Voxel::named(&palette, &format!("core:{name}")).unwrap();
            grid.fill(CellBox::new([2 * low, low, 0], [15, high, 15]), voxel).unwrap();
        }
        let scene = Scene::from_grid(grid, palette);
        let frame = Frame::new(Camera::looking_at([2.0, 14.0, 20.0], [8.0, 2.0, 8.0])).with_mode(Mode::Path);
        let [small, large] = [false, true].map(|is_large| {
            let mut gpu = Gpu::open(None).unwrap();
            Arc::get_mut(&mut gpu.renderer.0).unwrap().driver.set(Switches::LARGE_TILES, is_large);
            let mut headless = Headless::new(&gpu);
            headless.update(&scene).unwrap();
            let view = View::new(&gpu.device, [1, 1]).unwrap();
            let setup = gpu.renderer.setup(&headless.resident().bindings(), &view, &frame);
            assert_eq!(setup.switches.contains(Switches::LARGE_TILES), is_large);
            headless.render(&frame.clone().with_samples(2), [150, 37]).unwrap()
        });
        assert!(small.depth.iter().any(|depth| depth.is_finite()));
        assert!(small.color == large.color && small.depth == large.depth);
    }
}
