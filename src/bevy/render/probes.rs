//! Live light for meshes: an irradiance volume round each camera, which the library's probes fill.

use bevy::asset::RenderAssetUsages;
use bevy::camera::Exposure;
use bevy::camera::visibility::RenderLayers;
use bevy::ecs::entity::EntityHashMap;
use bevy::image::ImageSampler;
use bevy::light::IrradianceVolume;
use bevy::prelude::*;
use bevy::render::Extract;
use bevy::render::render_asset::RenderAssets;
use bevy::render::renderer::{RenderDevice, ViewQuery};
use bevy::render::sync_world::MainEntity;
use bevy::render::texture::GpuImage;
use wgpu::{TextureDimension, TextureFormat, TextureUsages};

use super::extract::GpuScene;
use super::meshes::Meshes;
use super::recorder::Recorder;
use super::views::Views;
use crate::bevy::{LiveLight, VoxelObject, VoxelSettings};
use crate::render::{LightProbes, ProbeRequest};

#[derive(Component)]
pub(super) struct VolumeOf(Entity);

/// Each volume's texture, by its camera in the main world.
#[derive(Resource, Default)]
pub(super) struct Volumes(EntityHashMap<AssetId<Image>>);

type LiveCamera<'a> = (Entity, &'a Camera, &'a GlobalTransform, Option<&'a Exposure>, Option<&'a RenderLayers>);
type Volume<'a> =
    (Entity, &'a VolumeOf, &'a mut IrradianceVolume, &'a mut Transform, &'a mut GlobalTransform, &'a mut RenderLayers);

pub(super) fn follow_cameras(
    mut commands: Commands,
    cameras: Query<LiveCamera, (With<LiveLight>, Without<VolumeOf>)>,
    mut volumes: Query<Volume>,
    objects: Query<&InheritedVisibility, With<VoxelObject>>,
    settings: Res<VoxelSettings>,
    mut images: ResMut<Assets<Image>>,
) {
    let spacing = settings.spacing_of_probes().filter(|_| objects.iter().any(|visibility| visibility.get()));
    let mut wanted = EntityHashMap::default();
    for (camera, _, eye, exposure, layers) in cameras.iter().filter(|(_, camera, ..)| camera.is_active) {
        let Some((low, high)) = spacing.map(|it| LightProbes::span(eye.translation().as_dvec3(), it)) else { break };
        let place = Transform::from_translation(low.midpoint(high).as_vec3()).with_scale((high - low).as_vec3());
        // The probes' light is already exposed.
        let intensity = exposure.copied().unwrap_or_default().exposure().recip();
        wanted.insert(camera, (place, intensity, layers.cloned().unwrap_or_default()));
    }
    for (entity, of, mut volume, mut transform, mut global, mut layers) in &mut volumes {
        let Some((place, intensity, own_layers)) = wanted.remove(&of.0) else {
            commands.entity(entity).despawn();
            continue;
        };
        volume.intensity = intensity;
        (*transform, *global) = (place, place.into());
        layers.set_if_neq(own_layers);
    }
    for (camera, (place, intensity, layers)) in wanted {
        let volume = IrradianceVolume { voxels: images.add(blank_volume()), intensity, ..default() };
        commands.spawn((
            Name::new("voxcast light probes"),
            VolumeOf(camera),
            volume,
            place,
            GlobalTransform::from(place),
            layers,
        ));
    }
}

fn blank_volume() -> Image {
    let UVec3 { x: width, y: height, z: depth_or_array_layers } = LightProbes::TEXTURE_SIZE;
    let size = wgpu::Extent3d { width, height, depth_or_array_layers };
    let mut image = Image::new_uninit(size, TextureDimension::D3, TextureFormat::Rgba16Float, RenderAssetUsages::all());
    image.texture_descriptor.usage |= TextureUsages::STORAGE_BINDING;
    Image { sampler: ImageSampler::linear(), ..image }
}

pub(super) fn extract_volumes(mut volumes: ResMut<Volumes>, entities: Extract<Query<(&VolumeOf, &IrradianceVolume)>>) {
    volumes.0 = entities.iter().map(|(of, volume)| (of.0, volume.voxels.id())).collect();
}

pub(super) fn light_probes(
    camera: ViewQuery<&MainEntity>,
    (volumes, images): (Res<Volumes>, Res<RenderAssets<GpuImage>>),
    (gpu, meshes, settings): (Res<GpuScene>, Res<Meshes>, Res<VoxelSettings>),
    device: Res<RenderDevice>,
    mut views: ResMut<Views>,
    mut recorder: Recorder,
) -> Result {
    let Some(view) = views.get_mut(&camera.entity()).filter(|view| !view.is_waiting) else { return Ok(()) };
    let image = volumes.0.get(&camera.into_inner().id()).and_then(|&id| images.get(id));
    let (Some(image), Some(spacing), false) = (image, settings.spacing_of_probes(), meshes.boxes.is_empty()) else {
        view.targets.probes.take_if(|_| image.is_none());
        return Ok(());
    };
    let (frame, traced) = (&view.frame, &view.targets.traced);
    if !gpu.compiles_synchronously && !gpu.renderer.warm_up_probes(&gpu.resident, traced, frame) {
        view.is_incomplete = true;
        return Ok(());
    }
    view.targets.probes.take_if(|probes| probes.spacing() != spacing);
    let probes = view.targets.probes.get_or_insert_with(|| LightProbes::new(device.wgpu_device(), spacing));
    // Bevy adds its ambient light to a volume's, and that is what the even sky stands for.
    let request =
        ProbeRequest { meshes: &meshes.boxes, ambient_cubes: &image.texture_view, ambient: frame.lighting.sky.zenith };
    recorder.timed("voxcast_probes", |encoder| {
        gpu.renderer.light_probes(encoder, &gpu.resident, (traced, frame), probes, request)
    })?;
    Ok(())
}
