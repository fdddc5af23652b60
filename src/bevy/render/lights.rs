//! Bevy's lights in the library's terms.

use std::f32::consts::PI;

use bevy::camera::visibility::RenderLayers;
use bevy::ecs::system::SystemParam;
use bevy::math::FloatOrd;
use bevy::pbr::{ExtractedDirectionalLight, ExtractedPointLight, ExtractedRectLight};
use bevy::prelude::*;

use crate::bevy::VoxelSettings;
use crate::render::{Cone, Light, Lighting, Sky};

/// The share of ambient light that Bevy's fit of the environment BRDF leaves on a fully rough surface.
const AMBIENT_RESPONSE: f32 = 0.4524;

#[derive(SystemParam)]
pub(super) struct Lights<'w, 's> {
    directional: Query<'w, 's, (Entity, &'static ExtractedDirectionalLight, &'static RenderLayers)>,
    point: Query<'w, 's, (&'static ExtractedPointLight, &'static RenderLayers)>,
    rect: Query<'w, 's, (), With<ExtractedRectLight>>,
    global_ambient: Res<'w, GlobalAmbientLight>,
    ambient: Query<'w, 's, &'static AmbientLight>,
    settings: Res<'w, VoxelSettings>,
}

impl Lights<'_, '_> {
    /// The light that one camera sees, already exposed, and which directional light is its sun.
    pub fn seen_by(
        &self,
        camera: Entity,
        eye: Vec3,
        layers: &RenderLayers,
        exposure: f32,
    ) -> (Lighting, Option<Entity>) {
        let exposed = |color: LinearRgba, amount: f32| (color.to_vec3() * amount * exposure).max(Vec3::ZERO);
        let global = (self.global_ambient.color, self.global_ambient.brightness);
        let (color, brightness) = self.ambient.get(camera).map_or(global, |own| (own.color, own.brightness));
        let mut lighting = Lighting {
            sky: Sky::uniform(exposed(color.into(), brightness * AMBIENT_RESPONSE)),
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
        let mut points: Vec<_> =
            self.point.iter().filter(|(light, own)| shines(light) && own.intersects(layers)).collect();
        points.sort_by_key(|(light, _)| FloatOrd(light.transform.translation().distance(eye) - light.range));
        let points = points.iter().map(|(light, _)| Light {
            radius: light.radius.max(0.0),
            cone: cone(light),
            casts_shadows: light.shadow_maps_enabled,
            ..Light::point(light.transform.translation(), exposed(light.color, light.intensity / PI), light.range)
        });
        lighting.lights = usable(suns.chain(points).collect());
        if !self.rect.is_empty() {
            warn_once!("a RectLight does not light voxels, and the scene has {}", self.rect.iter().count());
        }
        (lighting, directional.first().map(|&(entity, ..)| entity))
    }
}

fn cone(light: &ExtractedPointLight) -> Option<Cone> {
    let (inner, outer) = light.spot_light_angles?;
    let outer = outer.to_degrees().min(180.0);
    Some(Cone::new(light.transform.forward().as_dvec3(), inner.to_degrees().max(0.0).min(outer), outer))
}

/// The first lights, as many as the library takes.
fn usable(mut lights: Vec<Light>) -> Vec<Light> {
    let is_finite = |light: &Light| {
        light.position.is_finite() && light.color.is_finite() && light.cone.is_none_or(|cone| cone.axis.is_finite())
    };
    let broken = lights.extract_if(.., |light| !is_finite(light)).count();
    if broken > 0 {
        warn_once!("voxels leave out lights whose transform or colour is not finite, and the scene has {broken}");
    }
    lights.retain(|light| light.color != Vec3::ZERO);
    let (count, limit) = (lights.len(), Lighting::MAX_LIGHTS);
    if count > limit {
        warn_once!("a camera sees {count} lights beside the sun, and only the nearest {limit} light voxels");
    }
    lights.truncate(limit);
    lights
}
