//! Does to the voxels what Bevy's mesh shader does after lighting, and packs the layers that are then drawn.

use bevy::core_pipeline::tonemapping::{Tonemapping, TonemappingLuts, get_lut_bindings};
use bevy::ecs::system::SystemParam;
use bevy::pbr::{
    FogMeta, GlobalClusterableObjectMeta, LightMeta, ShadowSamplers, ViewFogUniformOffset, ViewLightsUniformOffset,
    ViewShadowBindings,
};
use bevy::prelude::*;
use bevy::render::globals::GlobalsBuffer;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::DynamicBindGroupEntries;
use bevy::render::renderer::CurrentView;
use bevy::render::texture::{FallbackImage, GpuImage};
use bevy::render::view::{ViewUniformOffset, ViewUniforms};
use wgpu::BindingResource;

use super::recorder::{Recorder, numbered};
use super::variants::{ComputeKey, Layer, slot};
use super::views::{Compute, Views, VoxelView};
use crate::render::Output;

type Offsets<'a> = (&'a ViewUniformOffset, &'a ViewLightsUniformOffset, Option<&'a ViewFogUniformOffset>);

/// The current camera, and all of Bevy's that `shade.wgsl` reads.
#[derive(SystemParam)]
pub(super) struct Finisher<'w, 's> {
    current: Res<'w, CurrentView>,
    views: Res<'w, Views>,
    cameras: Query<'w, 's, (Offsets<'static>, &'static ViewShadowBindings)>,
    view_uniforms: Res<'w, ViewUniforms>,
    lights: Res<'w, LightMeta>,
    lamps: Res<'w, GlobalClusterableObjectMeta>,
    fog: Res<'w, FogMeta>,
    samplers: Res<'w, ShadowSamplers>,
    globals: Res<'w, GlobalsBuffer>,
    images: Res<'w, RenderAssets<GpuImage>>,
    luts: Res<'w, TonemappingLuts>,
    fallback: Res<'w, FallbackImage>,
}

pub(super) fn shade_opaque(finisher: Finisher, mut recorder: Recorder) {
    let Some(view) = finisher.view() else { return };
    let mut own = vec![view.output(Output::Surface), BindingResource::TextureView(&view.targets.opaque)];
    own.extend((view.frame.separate_lights > 0).then(|| view.targets.traced.separate_light().as_entire_binding()));
    finisher.finish(&mut recorder, "voxcast_shade", view.shade, own);
}

pub(super) fn shade_glass(finisher: Finisher, mut recorder: Recorder) {
    let Some(view) = finisher.view() else { return };
    let Some((glass, layers)) = view.glass.zip(view.targets.glass.as_ref()) else { return };
    let veil = view.output(if view.has_mesh_veil { Output::MeshVeil } else { Output::Veil });
    let own = [veil].into_iter().chain(layers.iter().map(BindingResource::TextureView)).collect();
    finisher.finish(&mut recorder, "voxcast_glass", glass.shade, own);
}

impl Finisher<'_, '_> {
    fn view(&self) -> Option<&VoxelView> {
        self.views.get(&self.current.0).filter(|view| !view.is_waiting)
    }

    /// `layer` has the bindings that follow the optics and the distances.
    fn finish(
        &self,
        recorder: &mut Recorder,
        name: &'static str,
        pass: Compute,
        layer: Vec<BindingResource>,
    ) -> Option<()> {
        let (view, ComputeKey::Shade(key)) = (self.view()?, pass.0) else { return None };
        let ((view_offset, lights_offset, fog_offset), shadows) = self.cameras.get(self.current.0).ok()?;
        let tone_mapping = key.tone_mapping.unwrap_or(Tonemapping::None);
        let (lut, lut_sampler) = get_lut_bindings(&self.images, &self.luts, &tone_mapping, &self.fallback);
        let mut offsets = vec![view_offset.offset, lights_offset.offset];
        let mut bevy = DynamicBindGroupEntries::new_with_indices((
            (slot::VIEW, self.view_uniforms.uniforms.binding()?),
            (slot::LIGHTS, self.lights.view_gpu_lights.binding()?),
            (slot::SHADOW_MAPS, &shadows.directional_light_depth_texture_view),
            (slot::SHADOW_SAMPLER, &self.samplers.directional_light_comparison_sampler),
            (slot::GLOBALS, self.globals.buffer.binding()?),
            (slot::LUT, lut),
            (slot::LUT_SAMPLER, lut_sampler),
        ));
        if key.fog {
            bevy = bevy.extend_with_indices(((slot::FOG, self.fog.gpu_fogs.binding()?),));
            offsets.push(fog_offset?.offset);
        }
        if key.layer == Layer::OpaqueWithLamps {
            bevy = bevy.extend_with_indices((
                (slot::POINT_SHADOW_MAPS, &shadows.point_light_depth_texture_view),
                (slot::POINT_SHADOW_SAMPLER, &self.samplers.point_light_comparison_sampler),
                (slot::LAMPS, self.lamps.gpu_clustered_lights.binding()?),
            ));
        }
        let own = [vec![view.targets.uniforms.binding()?, view.output(Output::Depth)], layer].concat();
        recorder.dispatch(name, pass, view.targets.traced.size(), &[(&bevy, &offsets), (&numbered(&own), &[])]);
        Some(())
    }
}
