//! Fitting any number of colours and materials into 255 swatches.

use std::collections::BTreeMap;

use glam::{DVec3, U8Vec3};
use rustc_hash::FxHashMap;

use crate::blocks::{Material, Palette, Visibility};
use crate::warnings::Warnings;
use crate::world::{Grid, Voxel};

const SWATCHES: usize = 255;
/// When not everything fits, finishes take at most this many swatches, which leaves the rest for colours.
const FINISHES: usize = 128;

pub(super) struct Swatches {
    /// The material of colour index 1, 2 and so on.
    pub materials: Vec<Material>,
    indices: FxHashMap<Voxel, u8>,
}

/// A material without its colour: whether it is translucent, then the bits of its numbers.
type Finish = [u32; 8];

pub(super) fn finish_of(material: &Material) -> Finish {
    let translucent = f32::from(material.visibility == Visibility::Translucent);
    let Material { emission, roughness, metal, opacity, absorption, ior, scattering, .. } = *material;
    let [opacity, absorption, ior, scattering] = [opacity, absorption, ior, scattering].map(|it| it * translucent);
    [translucent, emission, roughness, metal, opacity, absorption, ior, scattering].map(f32::to_bits)
}

pub(super) fn distance(a: &Finish, b: &Finish) -> f32 {
    const WEIGHTS: [f32; 8] = [100.0, 4.0, 1.0, 2.0, 2.0, 1.0, 1.0, 4.0];
    (0..WEIGHTS.len())
        .map(|at| WEIGHTS[at] * (f32::from_bits(a[at]).ln_1p() - f32::from_bits(b[at]).ln_1p()).abs())
        .sum()
}

#[derive(Clone, Copy)]
struct Sample {
    voxel: Voxel,
    color: [u8; 3],
    /// The root of the number of cells, so that buried rock does not starve the few flowers above it.
    weight: f32,
}

impl Sample {
    fn point(&self) -> DVec3 {
        U8Vec3::from(self.color).as_dvec3()
    }
}

/// Voxels that share a swatch.
struct Cluster {
    material: Material,
    samples: Vec<Sample>,
    mean: DVec3,
    /// The weighted sum of squared errors in each channel.
    error: DVec3,
}

impl Cluster {
    fn new(material: Material, samples: Vec<Sample>) -> Self {
        let weighted = |value: &dyn Fn(&Sample) -> DVec3| -> DVec3 {
            samples.iter().map(|sample| value(sample) * f64::from(sample.weight)).sum()
        };
        let uniform = samples.iter().all(|sample| sample.color == samples[0].color);
        let mean = if uniform { samples[0].point() } else { weighted(&Sample::point) / weighted(&|_| DVec3::ONE) };
        let error = weighted(&|sample| (sample.point() - mean) * (sample.point() - mean));
        Self { material: Material { color: mean.round().as_u8vec3().into(), ..material }, samples, mean, error }
    }

    /// Cuts at the mean of the channel that varies most.
    fn split(self) -> [Self; 2] {
        let channel = self.error.max_position();
        let halves = self.samples.iter().partition(|sample| sample.point()[channel] < self.mean[channel]);
        <[Vec<Sample>; 2]>::from(halves).map(|samples| Self::new(self.material, samples))
    }
}

impl Swatches {
    /// Exact if the grid has at most 255 different looks.
    pub fn choose(grid: &Grid, palette: &Palette, warnings: &mut Warnings) -> Self {
        let mut groups = group_by_finish(grid, palette);
        warn_of_blocks(groups.values().flat_map(|(_, samples)| samples).map(|sample| sample.voxel), palette, warnings);
        let count_colors = |(_, samples): &(_, Vec<Sample>)| samples.chunk_by(|a, b| a.color == b.color).count();
        let (looks, finishes) = (groups.values().map(count_colors).sum::<usize>(), groups.len());
        if looks > SWATCHES && finishes > FINISHES {
            merge_similar_finishes(&mut groups);
            warnings.add(format_args!("{finishes} kinds of material were merged into {FINISHES}"));
        }

        let mut clusters: Vec<_> = groups.into_values().map(|(material, all)| Cluster::new(material, all)).collect();
        while clusters.len() < SWATCHES {
            let errors = clusters.iter().map(|cluster| cluster.error.element_sum()).enumerate();
            let Some((worst, _)) = errors.filter(|&(_, error)| error > 0.0).max_by(|a, b| a.1.total_cmp(&b.1)) else {
                break;
            };
            let halves = clusters.remove(worst).split();
            clusters.splice(worst..worst, halves);
        }

        let (mut indices, mut largest_error) = (FxHashMap::default(), 0.0_f64);
        for (index, cluster) in (1..=u8::MAX).zip(&clusters) {
            for sample in &cluster.samples {
                indices.insert(sample.voxel, index);
                largest_error = largest_error.max((sample.point() - cluster.mean.round()).abs().max_element());
            }
        }
        if looks > SWATCHES {
            warnings.add(format_args!(
                "{looks} colours were quantised to the {SWATCHES} that .vox holds; \
                 no channel moved by more than {largest_error} of 255"
            ));
        }
        Self { materials: clusters.iter().map(|cluster| cluster.material).collect(), indices }
    }

    /// The colour index of a voxel of the grid, unless it is invisible.
    pub fn index_of(&self, voxel: Voxel) -> Option<u8> {
        self.indices.get(&voxel).copied()
    }
}

/// Says what the blocks among some distinct voxels lose.
pub(super) fn warn_of_blocks(voxels: impl Iterator<Item = Voxel> + Clone, palette: &Palette, warnings: &mut Warnings) {
    let blocks = voxels.filter_map(Voxel::as_block);
    let named = blocks.clone().filter_map(|id| palette.stable_id(id)).count();
    warnings.count(".vox has no block ids or textures; block types written as plain materials", named);
    let shaped = blocks.filter_map(|id| palette.block(id)?.shape.as_ref()).count();
    warnings.count(".vox has no shapes; block types written as whole cubes", shaped);
}

/// For each finish, a material that has it, and its voxels in the order of their colours.
type Groups = BTreeMap<Finish, (Material, Vec<Sample>)>;

fn group_by_finish(grid: &Grid, palette: &Palette) -> Groups {
    let mut groups = Groups::new();
    for (voxel, count) in Grid::voxel_counts([grid]) {
        if let Some(material) = voxel.material(palette).filter(|_| voxel.is_visible(palette)) {
            let sample = Sample { voxel, color: material.color, weight: (count as f32).sqrt() };
            groups.entry(finish_of(&material)).or_insert((material, Vec::new())).1.push(sample);
        }
    }
    for (_, samples) in groups.values_mut() {
        samples.sort_unstable_by_key(|sample| (sample.color, sample.voxel));
    }
    groups
}

/// A finish that has no swatch of its own yet.
struct Candidate {
    finish: Finish,
    group: (Material, Vec<Sample>),
    /// The most similar finish that has one, and the distance to it.
    nearest: Finish,
    gap: f32,
}

/// Keeps the most used finish, then always the one that is least like any kept so far. The rest join their nearest.
fn merge_similar_finishes(groups: &mut Groups) {
    let candidate = |(finish, group)| Candidate { finish, group, nearest: finish, gap: f32::MAX };
    let mut rest = Vec::from_iter(std::mem::take(groups).into_iter().map(candidate));
    rest.sort_by_cached_key(|candidate| candidate.group.1.iter().map(|sample| sample.weight as u64).sum::<u64>());
    while groups.len() < FINISHES {
        let Some(farthest) = (0..rest.len()).max_by(|&a, &b| rest[a].gap.total_cmp(&rest[b].gap)) else { break };
        let kept = rest.swap_remove(farthest);
        groups.insert(kept.finish, kept.group);
        for candidate in &mut rest {
            let gap = distance(&candidate.finish, &kept.finish);
            if gap < candidate.gap {
                candidate.nearest = kept.finish;
                candidate.gap = gap;
            }
        }
    }
    for Candidate { group: (_, samples), nearest, .. } in rest {
        groups.entry(nearest).and_modify(|(_, others)| others.extend(samples));
    }
}
