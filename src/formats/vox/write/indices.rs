//! The colour index of each voxel of a document, whose palette has to stay as it is.

use glam::U8Vec3;
use rustc_hash::FxHashMap;

use super::quantize::{distance, finish_of, warn_of_blocks};
use crate::blocks::Material;
use crate::warnings::Warnings;
use crate::world::{Document, Grid, Scene, Swatches, Voxel};

/// How many steps of colour weigh as much as one unit of difference between two finishes.
const STEPS_PER_FINISH: f32 = 64.0;

pub(super) struct Indices(FxHashMap<Voxel, u8>);

impl Indices {
    /// New colours take the swatches that no voxel uses, the commonest first. The rest join the nearest swatch.
    pub fn choose(document: &mut Document, scene: &Scene, warnings: &mut Warnings) -> Self {
        let (palette, swatches) = (scene.palette(), &mut document.swatches);
        let mut counts = Grid::voxel_counts(document.models.iter().filter_map(|model| scene.grid(model.grid)));
        counts.retain(|voxel, _| voxel.is_visible(palette));
        warn_of_blocks(counts.keys().copied(), palette, warnings);

        let (mut indices, mut strangers, mut is_used) = (FxHashMap::default(), Vec::new(), [false; 256]);
        for (voxel, count) in counts {
            let Some(material) = voxel.material(palette).map(Swatches::storable) else { continue };
            match swatches.index_of(voxel, palette).or_else(|| swatches.first_like(material)) {
                Some(index) => {
                    is_used[usize::from(index)] = true;
                    indices.insert(voxel, index);
                }
                None => strangers.push((count, material, voxel)),
            }
        }
        strangers.sort_by_key(|(count, material, _)| (std::cmp::Reverse(*count), material.color, finish_of(material)));

        // Nothing is lost with a swatch that repeats another, so those go first.
        let free = (1..=u8::MAX).filter(|&index| !is_used[usize::from(index)]);
        let mut free: Vec<_> = free.map(|at| (swatches.first_like(swatches.material(at)) != Some(at), at)).collect();
        free.sort_unstable();
        let (mut merged, mut largest_error) = (0, 0);
        for (_, material, voxel) in strangers {
            let index = swatches.first_like(material).unwrap_or_else(|| match free.pop() {
                Some((is_repeat, index)) => {
                    if !is_repeat && document.source.version.is_some() {
                        warnings.name("new colours took the place of unused ones in the palette, at", index);
                    }
                    swatches.materials[usize::from(index)] = material;
                    index
                }
                None => {
                    let index = nearest(swatches, &material);
                    let [a, b] = [material, swatches.material(index)].map(|it| U8Vec3::from(it.color));
                    merged += 1;
                    largest_error = largest_error.max(a.chebyshev_distance(b));
                    index
                }
            });
            indices.insert(voxel, index);
        }
        if merged > 0 {
            warnings.add(format_args!(
                "the palette is full, so {merged} colours became the nearest that it has; \
                 no channel moved by more than {largest_error} of 255"
            ));
        }
        Self(indices)
    }

    /// It is 0 for a voxel that does not show.
    pub fn of(&self, voxel: Voxel) -> u8 {
        self.0.get(&voxel).copied().unwrap_or(0)
    }
}

fn nearest(swatches: &Swatches, material: &Material) -> u8 {
    let gap = |index: &u8| {
        let swatch = swatches.material(*index);
        let [a, b] = [material.color, swatch.color].map(|color| U8Vec3::from(color).as_vec3());
        (a.distance(b) + STEPS_PER_FINISH * distance(&finish_of(material), &finish_of(&swatch))).to_bits()
    };
    (1..=u8::MAX).min_by_key(gap).unwrap_or(1)
}
