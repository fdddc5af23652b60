//! What a host that draws meshes among the voxels asks for after a frame of layers.

use wgpu::CommandEncoder;

use super::passes::{self, Pass, Setup, Store};
use super::probes::Outlook;
use super::{Frame, LightProbes, Mode, ProbeRequest, RenderError, Renderer, View};
use crate::gpu::GpuGridResident;

impl Renderer {
    /// Records [`Output::MeshVeil`](super::Output::MeshVeil), once the host has written
    /// [`Output::MeshDepth`](super::Output::MeshDepth). Call it after rendering the same frame, in a scene that
    /// [has glass](GpuGridResident::has_translucent_voxels).
    pub(crate) fn veil_meshes(
        &self,
        encoder: &mut CommandEncoder,
        resident: &GpuGridResident,
        view: &View,
        frame: &Frame,
    ) -> Result<(), RenderError> {
        RenderError::unless(frame.mode.has_layers(), "the mode", format_args!("{:?}", frame.mode), "one with layers")?;
        let mut recording = self.recording(encoder, resident, view, frame, None)?;
        let (uniform, pass) = (recording.uniform_after(view), recording.setup.veil());
        let recorder = recording.recorder(view, &uniform, None);
        recorder.record(recording.encoder, &pass, None);
        Ok(())
    }

    /// Records a frame's work on the probes at some meshes, and writes them into the host's texture. Call it once a
    /// frame, after rendering the same frame in `LiveLayers`.
    pub(crate) fn light_probes(
        &self,
        encoder: &mut CommandEncoder,
        resident: &GpuGridResident,
        (view, frame): (&View, &Frame),
        probes: &mut LightProbes,
        request: ProbeRequest,
    ) -> Result<(), RenderError> {
        let is_live = frame.mode == Mode::LiveLayers && view.live.is_some();
        RenderError::unless(is_live, "the view's last mode", format_args!("{:?}", frame.mode), "LiveLayers")?;
        let mut recording = self.recording(encoder, resident, view, frame, None)?;
        let uniform = recording.uniform_after(view);
        let (eye, quality, is_at_rest) = (frame.camera.eye, frame.quality, view.samples() > 1);
        let outlook = Outlook { eye, eye_cell: uniform.eye_cell(), quality, is_at_rest };
        let Some(work) = probes.plan(self.device(), &request, outlook) else { return Ok(()) };
        let recorder = (recording.recorder(view, &uniform, None))
            .with_buffer(Store::Probes, probes.buffer.as_entire_buffer_binding())
            .with_buffer(Store::ProbeOrders, work.orders.as_entire_buffer_binding())
            .with_ambient_cubes(request.ambient_cubes);
        let [trace, show] = recording.setup.probes(work.traced, work.shown);
        for pass in [trace].into_iter().filter(|_| work.traced > 0).chain([show]) {
            recorder.record(recording.encoder, &pass, None);
        }
        Ok(())
    }

    /// Like [`warm_up`](Self::warm_up), for [`veil_meshes`](Self::veil_meshes).
    pub(crate) fn warm_up_veil(&self, scene: &GpuGridResident, view: &View, frame: &Frame) -> bool {
        self.warm_up_passes([self.setup(&scene.bindings(), view, frame).veil()])
    }

    /// Like [`warm_up`](Self::warm_up), for [`light_probes`](Self::light_probes).
    pub(crate) fn warm_up_probes(&self, scene: &GpuGridResident, view: &View, frame: &Frame) -> bool {
        self.warm_up_passes(self.setup(&scene.bindings(), view, frame).probes(1, glam::UVec3::ONE))
    }
}

impl Setup {
    pub(super) fn veil(self) -> Pass {
        passes::veil::pass(self.switches(), self.size, self.mode.is_live().then(|| self.filtered_light()))
    }

    pub(super) fn probes(self, traced: u32, shown: glam::UVec3) -> [Pass; 2] {
        [passes::probes::trace(self.switches(), traced), passes::probes::show(self.switches(), shown)]
    }
}
