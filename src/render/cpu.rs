//! Pictures with no GPU, from the f64 ray caster.

use glam::{DVec2, DVec3, UVec2, Vec3};
use rayon::prelude::*;

use super::{Background, Frame, Mode, Picture, PixelRays, RenderError};
use crate::blocks::{Atlas, Face, Material, Palette, Visibility};
use crate::color::{linear_to_rgb, rgb_to_linear};
use crate::world::{BoxSpace, Fluids, GridHit, Object, ObjectId, Ray, Scene, SceneHit};

const BAND_HEIGHT: u32 = 32;

/// Draws a scene on the CPU: the truth that the GPU is measured against, and the fallback where there is none.
///
/// `Albedo` and `Normal` match the GPU's. Every other mode is shaded simply, by sun, shadow and sky.
pub struct CpuRenderer<'a> {
    scene: &'a Scene,
    atlas: Option<Atlas>,
    /// The objects whose grids have coarse levels.
    with_levels: Vec<ObjectId>,
}

/// A pixel's width at a ray's origin, and what it gains for each unit of distance.
type Footprint = DVec2;

/// What a face shows where a ray meets it.
struct Look {
    material: Material,
    /// With its tint.
    tile: Option<(u32, [u8; 3])>,
    uv: DVec2,
    tiles_per_cell: f64,
}

impl<'a> CpuRenderer<'a> {
    /// A renderer for one scene.
    pub fn new(scene: &'a Scene) -> Self {
        let with_levels = scene.shown_objects().filter(|(.., grid)| grid.levels.is_some()).map(|(id, ..)| id).collect();
        Self { scene, atlas: scene.palette().atlas().map(|atlas| atlas.decoded()), with_levels }
    }

    /// What the ray through a position in pixels finds. It passes the holes of cut-outs, and stops at glass.
    pub fn hit(&self, rays: &PixelRays, position: DVec2, layers: u32) -> Option<SceneHit> {
        self.cast(rays.through(position), footprint_at(rays, position), layers)
    }

    fn cast(&self, ray: Ray, footprint: Footprint, layers: u32) -> Option<SceneHit> {
        let exact = self.scene.cast(ray, Fluids::Met, |hit| {
            let look = self.look(hit, ray);
            let is_cutout = look.material.visibility == Visibility::Cutout;
            let starts_inside = hit.distance == 0.0 && hit.element.is_none();
            let is_hole =
                || self.texel(hit, &look, ray, footprint).is_some_and(|texel| texel[3] < 128 || starts_inside);
            let object = &self.scene[hit.object];
            object.layers & layers != 0 && self.scene[object.grid].draws_exactly(hit.cell) && !(is_cutout && is_hole())
        });
        let coarse = self.with_levels.iter().filter(|&&id| self.scene[id].layers & layers != 0);
        let coarse = coarse.filter_map(|&id| self.cast_at_coarse_levels(id, ray));
        exact.into_iter().chain(coarse).min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    fn cast_at_coarse_levels(&self, object: ObjectId, ray: Ray) -> Option<SceneHit> {
        let placed @ Object { grid, .. } = self.scene[object];
        let (in_grid, unit) = placed.ray_in_grid(Ray::new(ray.origin, ray.direction));
        let GridHit { cell, face, distance, voxel, .. } = self.scene[grid].cast_ray_at_coarse_levels(in_grid)?;
        let normal = placed.normal_in_scene(face.normal().as_dvec3());
        Some(SceneHit { object, cell, face, normal, distance: distance * unit, voxel, element: None })
    }

    fn look(&self, hit: &SceneHit, ray: Ray) -> Look {
        let palette = self.scene.palette();
        let material = hit.voxel.material(palette).unwrap_or(Palette::PLACEHOLDER);
        let block = hit.voxel.as_block().and_then(|id| palette.block(id));
        let point = self.scene[hit.object].to_grid(ray.at(hit.distance));
        let of_block = |side: Face| block?.texture.map(|texture| (texture.tiles[side as usize], texture.tint));
        let Some((shape, met)) = block.and_then(|block| block.shape.as_ref()).zip(hit.element) else {
            let DVec3 { x, y, z } = point - hit.cell.as_dvec3();
            let uv = match hit.face {
                Face::NegX => (z, 1.0 - y),
                Face::PosX => (1.0 - z, 1.0 - y),
                Face::NegY => (x, 1.0 - z),
                Face::PosY => (x, z),
                Face::NegZ => (1.0 - x, 1.0 - y),
                Face::PosZ => (x, 1.0 - y),
            };
            return Look { material, tile: of_block(hit.face), uv: uv.into(), tiles_per_cell: 1.0 };
        };
        let element = &shape.elements()[met.index];
        let face = element.faces[met.side as usize].unwrap_or_default();
        let in_box = BoxSpace::new(element, hit.cell).point_from_grid(point).as_vec3();
        let mut look = Look {
            material: element.material.unwrap_or(material),
            tile: face.tile.map(|tile| (tile, face.color.unwrap_or([255; 3]))),
            uv: element.uv_at(met.side, in_box).unwrap_or_default().as_dvec2(),
            tiles_per_cell: element.tiles_per_cell(met.side).into(),
        };
        match (face.tile, face.color) {
            (None, Some(_)) if look.material.visibility == Visibility::Translucent && element.has_volume() => {}
            (None, Some(color)) => look.material.color = color,
            (None, None) if element.material.is_none() => look.tile = of_block(met.side),
            _ => {}
        }
        look
    }

    fn texel(&self, hit: &SceneHit, look: &Look, ray: Ray, footprint: Footprint) -> Option<[u8; 4]> {
        let (atlas, (tile, _)) = (self.atlas.as_ref()?, look.tile?);
        let cells = (footprint.x + footprint.y * hit.distance)
            / self.scene[hit.object].voxel_size().abs().max_element()
            / hit.normal.dot(ray.direction).abs().max(1e-3).sqrt();
        let mip =
            ((cells * look.tiles_per_cell * f64::from(atlas.tile_size())).log2() as u32).min(atlas.mip_count() - 1);
        let side = (atlas.tile_size() >> mip) as usize;
        let at = |share: f64| ((share * side as f64) as usize).min(side - 1);
        atlas.tile_bytes(tile, mip)?.as_chunks().0.get(at(look.uv.y) * side + at(look.uv.x)).copied()
    }

    fn albedo(&self, hit: &SceneHit, ray: Ray, footprint: Footprint) -> [u8; 3] {
        let look = self.look(hit, ray);
        match self.texel(hit, &look, ray, footprint).zip(look.tile) {
            Some(([red, green, blue, _], (_, tint))) => {
                linear_to_rgb(rgb_to_linear([red, green, blue]) * rgb_to_linear(tint))
            }
            None => look.material.color,
        }
    }

    /// Hands a picture to `take_band` some rows at a time, from the top. `progress` hears the share done.
    pub fn render_bands(
        &self,
        frame: &Frame,
        size: UVec2,
        mut progress: impl FnMut(f64),
        mut take_band: impl FnMut(&Picture) -> std::io::Result<()>,
    ) -> Result<(), RenderError> {
        Picture::check_size(size)?;
        frame.validate()?;
        let (rays, sky_light) = (frame.camera.rays(size), frame.lighting.sky.light_by_height());
        for top in (0..size.y).step_by(BAND_HEIGHT as usize) {
            let band = UVec2::new(size.x, BAND_HEIGHT.min(size.y - top));
            let pixel =
                |index: u32| self.pixel(frame, &rays, UVec2::new(index % size.x, top + index / size.x), sky_light);
            let (color, depth) = (0..band.element_product()).into_par_iter().map(pixel).unzip();
            take_band(&Picture { size: band, color, depth, ..Picture::default() })?;
            progress(f64::from(top + band.y) / f64::from(size.y));
        }
        Ok(())
    }

    fn pixel(&self, frame: &Frame, rays: &PixelRays, pixel: UVec2, sky_light: glam::Mat3) -> ([u8; 4], f32) {
        let opaque = |[red, green, blue]: [u8; 3]| [red, green, blue, 255];
        let expose = |light: Vec3| opaque(linear_to_rgb(light * frame.exposure.exp2()));
        let (ray, footprint) = (rays.through_pixel(pixel), footprint_at(rays, pixel.as_dvec2() + 0.5));
        let sky_map = frame.lighting.sky_map.as_ref();
        let Some(hit) = self.cast(ray, footprint, frame.layers) else {
            let color = match (frame.mode, frame.background) {
                (Mode::Albedo | Mode::Normal, _) | (_, Background::Transparent) => [0; 4],
                (_, Background::Color(color)) => opaque(color),
                (_, Background::Sky) => {
                    let mapped = sky_map.map_or(Vec3::ZERO, |map| map.color(ray.direction.as_vec3()));
                    expose(frame.lighting.sky.color_at(ray.direction.y as f32) + mapped)
                }
            };
            return (color, f32::INFINITY);
        };
        let color = match frame.mode {
            Mode::Albedo => opaque(self.albedo(&hit, ray, footprint)),
            Mode::Normal => opaque(hit.normal.to_array().map(|part| (127.5 * part + 127.5).round() as u8)),
            _ => {
                let sun = frame.lighting.sun;
                let lift = hit.normal * (1e-5 * self.scene[hit.object].transform.scale);
                let to_sun = Ray::new(ray.at(hit.distance) + lift, sun.direction);
                let facing = hit.normal.dot(to_sun.direction) as f32;
                let is_sunlit = facing > 0.0 && self.cast(to_sun, Footprint::ZERO, frame.layers).is_none();
                let height = hit.normal.y as f32;
                let light = sky_light * Vec3::new(1.0, height, height * height)
                    + sky_map.map_or(Vec3::ZERO, |map| map.light(hit.normal.as_vec3()))
                    + if is_sunlit { sun.color * facing } else { Vec3::ZERO };
                let emission = self.look(&hit, ray).material.emission;
                expose(rgb_to_linear(self.albedo(&hit, ray, footprint)) * (light + emission))
            }
        };
        (color, hit.distance as f32)
    }
}

fn footprint_at(rays: &PixelRays, position: DVec2) -> Footprint {
    rays.footprint() / DVec2::new(1.0, (rays.direction * position.extend(1.0)).length())
}
