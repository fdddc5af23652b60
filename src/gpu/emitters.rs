//! The glowing voxels that the path tracer aims at.

use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Vec3};
use rustc_hash::FxHashMap;

use super::materials::{BlockTraits, Materials};
use super::objects::{GlowingObject, ObjectTable};
use super::packed_scene::PackedScene;
use super::pools::storage_buffer;
use crate::blocks::Face;
use crate::world::{CellBox, Chunk};

/// With more than this, light comes from so many sides that bounced rays find it unaided.
const MAX_EMITTERS: usize = 1 << 20;

/// `Emitter` in `shaders/shade/emitters.wesl`: a voxel, and its slot in an alias table.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Emitter {
    cell: IVec3,
    object: u32,
    center: Vec3,
    power: f32,
    keep_chance: f32,
    other: u32,
    padding: [u32; 2],
}

pub(crate) struct Emitters {
    pub buffer: wgpu::Buffer,
    pub count: u32,
    pub total_power: f32,
    /// Centres count from this cell.
    pub anchor: IVec3,
}

impl Emitters {
    pub(super) fn new(device: &wgpu::Device, packed: &PackedScene, objects: &ObjectTable, allowed: u64) -> Self {
        let limit = MAX_EMITTERS.min(allowed as usize / size_of::<Emitter>());
        let (mut list, mut anchor) = (Vec::new(), None);
        let mut by_grid = FxHashMap::default();
        for &GlowingObject { number, object, origin } in &objects.glowing {
            let voxels: &Vec<_> = by_grid.entry(object.grid).or_insert_with(|| {
                let mut chunks: Vec<_> = packed.grids[&object.grid].glowing.iter().collect();
                chunks.sort_unstable_by_key(|(position, _)| position.to_array());
                chunks
                    .into_iter()
                    .flat_map(|(&at, chunk)| exposed(at, chunk, &packed.materials))
                    .take(limit + 1)
                    .collect()
            });
            if list.len() + voxels.len() > limit {
                list.clear();
                break;
            }
            list.extend(voxels.iter().map(|&(cell, radiance): &(IVec3, f32)| {
                let center = object.transform.to_scene(cell.as_dvec3() + 0.5);
                Emitter {
                    cell: cell - origin,
                    object: number,
                    center: (center - anchor.get_or_insert(center.as_ivec3()).as_dvec3()).as_vec3(),
                    power: radiance * object.transform.scale.powi(2) as f32,
                    ..Emitter::zeroed()
                }
            }));
        }
        let (count, total_power) = (list.len() as u32, link_aliases(&mut list));
        list.push(Emitter::zeroed());
        let buffer = storage_buffer(device, "emitters", bytemuck::cast_slice(&list));
        Self { buffer, count, total_power, anchor: anchor.unwrap_or_default() }
    }
}

/// The glowing cells of a chunk that a ray may reach, each with its mean radiance.
fn exposed<'a>(position: IVec3, chunk: &'a Chunk, materials: &'a Materials) -> impl Iterator<Item = (IVec3, f32)> + 'a {
    let see_through = BlockTraits::INVISIBLE | BlockTraits::CUTOUT | BlockTraits::TRANSLUCENT;
    let is_open = move |cell| {
        !CellBox::of_chunk(IVec3::ZERO).contains(cell) || materials.traits(chunk.get(cell)).intersects(see_through)
    };
    chunk.solid_cells().filter_map(move |(cell, voxel)| {
        let radiance = materials.of(voxel)?.radiance();
        let counts = radiance > 0.0 && Face::ALL.iter().any(|face| is_open(cell + face.normal()));
        counts.then_some((position * Chunk::SIDE + cell, radiance))
    })
}

/// Builds Walker's alias table, which picks an emitter by power in two look-ups. Returns the total power.
fn link_aliases(emitters: &mut [Emitter]) -> f32 {
    let total: f64 = emitters.iter().map(|emitter| f64::from(emitter.power)).sum();
    let mut shares: Vec<f64> =
        emitters.iter().map(|emitter| f64::from(emitter.power) * emitters.len() as f64 / total).collect();
    let (mut small, mut large): (Vec<_>, Vec<_>) = (0..emitters.len()).partition(|&index| shares[index] < 1.0);
    emitters.iter_mut().for_each(|emitter| emitter.keep_chance = 1.0);
    while let (Some(poor), Some(&rich)) = (small.pop(), large.last()) {
        (emitters[poor].keep_chance, emitters[poor].other) = (shares[poor] as f32, rich as u32);
        shares[rich] -= 1.0 - shares[poor];
        if shares[rich] < 1.0 {
            small.extend(large.pop());
        }
    }
    total as f32
}
