//! Where the meshes are. Shadows and light for them are worked out there alone.

use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::NoFrustumCulling;
use bevy::math::DVec3;
use bevy::prelude::*;
use bevy::render::Extract;

/// The meshes that some camera or light sees.
#[derive(Resource, Default)]
pub(super) struct Meshes {
    /// The low and the high corner of a box round each.
    pub boxes: Vec<(DVec3, DVec3)>,
    /// Whether some may be drawn outside their boxes.
    pub are_unbounded: bool,
}

type Bounded<'a> = (Option<&'a Aabb>, &'a GlobalTransform, &'a ViewVisibility, Has<NoFrustumCulling>);

pub(super) fn extract_meshes(mut meshes: ResMut<Meshes>, entities: Extract<Query<Bounded, With<Mesh3d>>>) {
    meshes.boxes.clear();
    meshes.are_unbounded = false;
    for (aabb, transform, _, is_never_culled) in entities.iter().filter(|(_, _, visibility, _)| visibility.get()) {
        meshes.are_unbounded |= aabb.is_none() || is_never_culled;
        let (aabb, affine) = (aabb.copied().unwrap_or_default(), transform.affine());
        let (center, reach) = (affine.transform_point3a(aabb.center), affine.matrix3.abs() * aabb.half_extents);
        meshes.boxes.extend(
            Some(((center - reach).as_dvec3(), (center + reach).as_dvec3())).filter(|it| (it.1 - it.0).is_finite()),
        );
    }
}

pub(super) fn corners((low, high): (DVec3, DVec3)) -> [DVec3; 8] {
    std::array::from_fn(|corner| DVec3::select(BVec3::from([1, 2, 4].map(|bit| corner & bit != 0)), high, low))
}
