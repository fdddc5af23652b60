//! Bevy's lights in the library's terms.

use std::f32::consts::PI;

use bevy::camera::visibility::RenderLayers;
use bevy::ecs::system::SystemParam;
use bevy::math::FloatOrd;
use bevy::pbr::{
    ExtractedDirectionalLight, ExtractedPointLight, ExtractedRectLight, GlobalClusterableObjectMeta, LightEntity,
};
use bevy::prelude::*;
use bevy::render::sync_world::MainEntity;

use super::environment::Environments;
use crate::Frame;
use crate::bevy::VoxelSettings;
use crate::bevy::housings::Housings;
use crate::render::{Cone, Light, Lighting, Sky};

/// The share of ambient light that Bevy's fit of the environment BRDF leaves on a fully rough surface.
const AMBIENT_RESPONSE: f32 = 0.4524;

#[derive(SystemParam)]
pub(super) struct Lights<'w, 's> {
    directional: Query<'w, 's, (Entity, &'static ExtractedDirectionalLight, &'static RenderLayers)>,
    point: Query<'w, 's, (Entity, &'static ExtractedPointLight, &'static RenderLayers, &'static MainEntity)>,
    shadow_views: Query<'w, 's, &'static LightEntity>,
    indices: Res<'w, GlobalClusterableObjectMeta>,
    housings: Res<'w, Housings>,
    environments: Res<'w, Environments>,
    rect: Query<'w, 's, (), With<ExtractedRectLight>>,
    global_ambient: Res<'w, GlobalAmbientLight>,
    ambient: Query<'w, 's, &'static AmbientLight>,
    settings: Res<'w, VoxelSettings>,
}

/// The light that one camera sees, already exposed.
pub(super) struct Seen {
    pub lighting: Lighting,
    /// The directional light that is its sun.
    pub sun: Option<Entity>,
    /// The first lights are those that meshes may shade. These are their codes in [`Optics`](super::optics::Optics).
    pub lamps: Vec<u32>,
}

impl Lights<'_, '_> {
    pub fn awaits_environment(&self, camera: Entity) -> bool {
        self.environments.is_awaited(camera)
    }

    pub fn seen_by(&self, camera: Entity, eye: Vec3, layers: &RenderLayers, exposure: f32) -> Seen {
        let exposed = |color: LinearRgba, amount: f32| (color.to_vec3() * amount * exposure).max(Vec3::ZERO);
        let global = (self.global_ambient.color, self.global_ambient.brightness);
        let (color, brightness) = self.ambient.get(camera).map_or(global, |own| (own.color, own.brightness));
        let mut lighting = Lighting {
            sky: Sky::uniform(exposed(color.into(), brightness * AMBIENT_RESPONSE)),
            sky_map: self.environments.map_of(camera, exposure),
            ambient_occlusion: self.settings.ambient_occlusion.max(0.0),
            ..default()
        };

        let mut directional: Vec<_> = self.directional.iter().filter(|(.., own)| own.intersects(layers)).collect();
        directional
            .sort_by_key(|&(entity, light, _)| (!light.shadow_maps_enabled, FloatOrd(-light.illuminance), entity));
        let mut suns = directional.iter().map(|(_, light, _)| Light {
            casts_shadows: light.shadow_maps_enabled,
            ..Light::directional(light.transform.back().as_dvec3(), exposed(light.color, light.illuminance / PI))
        });
        lighting.sun.color = Vec3::ZERO;
        if let Some(Light { position, color, casts_shadows, .. }) = suns.next() {
            lighting.sun.direction = position;
            lighting.sun.color = color;
            lighting.sun.casts_shadows = casts_shadows;
        }

        let shines = |light: &ExtractedPointLight| {
            light.range > 0.0 && light.spot_light_angles.is_none_or(|(_, outer)| outer > 0.0)
        };
        let mut points =
            Vec::from_iter(self.point.iter().filter(|(_, light, own, _)| shines(light) && own.intersects(layers)));
        points.sort_by_key(|&(entity, light, ..)| {
            (FloatOrd(light.transform.translation().distance(eye) - light.range), entity)
        });
        let points = points.iter().map(|&(entity, light, _, id)| {
            let own = Light {
                radius: light.radius.max(0.0),
                housing: self.housings.get(&id.id()).copied(),
                cone: cone(light),
                casts_shadows: light.shadow_maps_enabled,
                ..Light::point(light.transform.translation(), exposed(light.color, light.intensity / PI), light.range)
            };
            (own, self.lamp_code(entity, light))
        });
        let mut lights = usable(suns.map(|sun| (sun, None)).chain(points).collect());
        lights.sort_by_key(|(_, code)| code.is_none());
        let mut lamps = Vec::from_iter(lights.iter().map_while(|&(_, code)| code));
        let (count, limit) = (lamps.len(), Frame::MAX_SEPARATE_LIGHTS as usize);
        if count > limit {
            warn_once!(
                "a camera sees {count} point and spot lights with shadows, and meshes shade voxels from the nearest {limit}"
            );
        }
        lamps.truncate(limit);
        lighting.lights = lights.into_iter().map(|(light, _)| light).collect();
        if !self.rect.is_empty() {
            warn_once!("a RectLight does not light voxels, and the scene has {}", self.rect.iter().count());
        }
        Seen { lighting, sun: directional.first().map(|&(entity, ..)| entity), lamps }
    }

    /// Unless meshes cast no shadow from it on voxels.
    fn lamp_code(&self, entity: Entity, light: &ExtractedPointLight) -> Option<u32> {
        let is_its = |view: &LightEntity| matches!(*view, LightEntity::Point { light_entity, .. } | LightEntity::Spot { light_entity } if light_entity == entity);
        let has_map =
            self.settings.shadows_from_meshes && light.shadow_maps_enabled && self.shadow_views.iter().any(is_its);
        let index = self.indices.entity_to_index.get(&entity).filter(|_| has_map)?;
        Some(2 * *index as u32 + u32::from(light.spot_light_angles.is_some()))
    }
}

fn cone(light: &ExtractedPointLight) -> Option<Cone> {
    let (inner, outer) = light.spot_light_angles?;
    let outer = outer.to_degrees().min(180.0);
    Some(Cone::new(light.transform.forward().as_dvec3(), inner.to_degrees().max(0.0).min(outer), outer))
}

/// The first lights, as many as the library takes.
fn usable<T>(mut lights: Vec<(Light, T)>) -> Vec<(Light, T)> {
    let is_finite = |light: &Light| {
        light.position.is_finite() && light.color.is_finite() && light.cone.is_none_or(|cone| cone.axis.is_finite())
    };
    let broken = lights.extract_if(.., |(light, _)| !is_finite(light)).count();
    if broken > 0 {
        warn_once!("voxels leave out lights whose transform or colour is not finite, and the scene has {broken}");
    }
    lights.retain(|(light, _)| light.color != Vec3::ZERO);
    let (count, limit) = (lights.len(), Lighting::MAX_LIGHTS);
    if count > limit {
        warn_once!("a camera sees {count} lights beside the sun, and only the nearest {limit} light voxels");
    }
    lights.truncate(limit);
    lights
}
