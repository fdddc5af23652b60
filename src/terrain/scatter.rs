//! Decides where props stand. Each plot of the map decides for itself, so chunks agree in whatever order they are made.

use glam::{IVec2, IVec3, Vec3Swizzles, ivec2, ivec3};

use super::Terrain;
use super::biomes::SEA;
use super::blocks::Blocks;
use super::cover::Cover;
use super::noise::{Noise, Rng, ramp};
use super::props::{Kind, Prop, REACH};
use super::survey::{Ground, Survey};
use crate::world::{CellBox, Chunk, Voxel};

const VARIANTS: i32 = 12;

/// The side of the plots that hold at most one plant or boulder, and of those that hold at most one building.
const PLANT_PLOT: i32 = 8;
const BUILDING_PLOT: i32 = 64;

/// Nothing grows this near to the middle of a building.
const CLEARING: i32 = 14;

/// A prop and where its foot is.
#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    pub prop: &'a Prop,
    pub foot: IVec3,
}

impl Placed<'_> {
    pub fn moved(self, offset: IVec3) -> Self {
        Self { foot: self.foot + offset, ..self }
    }

    pub fn bounds(&self) -> CellBox {
        CellBox::new(self.prop.bounds.min() + self.foot, self.prop.bounds.max() + self.foot)
    }

    /// Draws what falls in `0..16`. Buildings replace the ground; all else gives way to it, and leaves to wood.
    pub fn draw(&self, voxels: &mut [Voxel; Chunk::VOLUME], blocks: &Blocks) {
        let [first, end] = [0, 16].map(|y| self.prop.cells.partition_point(|(cell, _)| cell.y + self.foot.y < y));
        let replaces_all = self.prop.kind.is_building();
        for &(cell, voxel) in &self.prop.cells[first..end] {
            let cell = cell + self.foot;
            if (cell.x | cell.z) & !15 == 0 {
                let old = &mut voxels[Chunk::index_of(cell)];
                if replaces_all || old.is_empty() || *old == blocks.leaves {
                    *old = voxel;
                }
            }
        }
    }
}

#[derive(Debug)]
pub(super) struct Scatter {
    noise: Noise,
    /// [`VARIANTS`] of each kind.
    props: Vec<Prop>,
}

impl Scatter {
    pub fn new(noise: Noise, blocks: &Blocks) -> Self {
        let variants = |kind| (0..VARIANTS).map(move |variant| Prop::new(kind, variant, noise, blocks));
        Self { noise: noise.fork(0), props: Kind::ALL.into_iter().flat_map(variants).collect() }
    }

    /// The props that may reach into a surveyed patch of `size` cells, counting from its corner.
    pub fn over(&self, terrain: &Terrain, survey: &Survey, size: IVec2) -> Vec<Placed<'_>> {
        let place = |plot: i32, reach: i32, choose: &dyn Fn(&Ground, &mut Rng) -> Option<Kind>| {
            let sites = self.sites(survey.corner(), size, plot, reach).filter_map(|(site, mut rng)| {
                let ground = survey.ground(site);
                let kind = choose(&ground, &mut rng)?;
                let foot = ivec3(site.x, ground.level(), site.y);
                let in_world = foot.as_dvec3() + survey.corner().extend(0).xzy().as_dvec3();
                let is_undermined = ground.caves() > 0.0 && terrain.rock.is_near_cave(in_world);
                let prop = self.variant(kind, &mut rng);
                (!is_undermined).then_some(Placed { prop, foot })
            });
            sites.collect::<Vec<_>>()
        };
        let buildings = place(BUILDING_PLOT, REACH + CLEARING, &building_on);
        let mut props = place(PLANT_PLOT, REACH, &|ground, rng| plant_on(ground, rng, &terrain.blocks));
        let is_near = |a: &Placed, b: &Placed| a.foot.xz().distance_squared(b.foot.xz()) <= CLEARING * CLEARING;
        props.retain(|plant| !buildings.iter().any(|building| is_near(plant, building)));
        props.extend(buildings);
        props
    }

    fn variant(&self, kind: Kind, rng: &mut Rng) -> &Prop {
        &self.props[(kind as i32 * VARIANTS + rng.below(VARIANTS)) as usize]
    }

    /// What might grow on some ground. `at` picks the random numbers.
    pub fn sample_plant(&self, ground: &Ground, at: IVec3, blocks: &Blocks) -> Option<&Prop> {
        let mut rng = self.noise.rng(at);
        plant_on(ground, &mut rng, blocks).map(|kind| self.variant(kind, &mut rng))
    }

    /// One site in each plot, if it lies within `reach` of the patch, in an order that all patches share.
    fn sites(&self, corner: IVec2, size: IVec2, plot: i32, reach: i32) -> impl Iterator<Item = (IVec2, Rng)> {
        let (corner_plot, in_plot) = (corner.div_euclid(IVec2::splat(plot)), corner & (plot - 1));
        let [first, last] = [in_plot - reach, in_plot + size + reach].map(|at| at.div_euclid(IVec2::splat(plot)));
        let sites = CellBox::new(first.extend(0), last.extend(0)).cells().map(move |offset| {
            let mut rng = self.noise.rng((corner_plot + offset.xy()).extend(plot));
            // The unused strip keeps neighbours apart.
            let jitter = ivec2(rng.below(plot * 3 / 4), rng.below(plot * 3 / 4));
            (offset.xy() * plot + jitter - in_plot, rng)
        });
        sites.filter(move |(site, _)| site.min_element() >= -reach && site.cmplt(size + reach).all())
    }
}

fn building_on(ground: &Ground, rng: &mut Rng) -> Option<Kind> {
    let (rise, sample) = (ground.height - SEA, rng.unit());
    if ground.is_desert(0.0) || ground.slope > 0.25 {
        None
    } else if (0.0..2.0).contains(&rise) && sample < 0.04 {
        Some(Kind::Lighthouse)
    } else {
        // Homes gather by the water, in open country.
        ((3.0..16.0).contains(&rise) && sample < 0.2 - ground.land.woods).then_some(Kind::Cottage)
    }
}

fn plant_on(ground: &Ground, rng: &mut Rng, blocks: &Blocks) -> Option<Kind> {
    if ground.slope > 1.0 || ground.height < SEA + 2.0 {
        return None;
    }
    let (sample, species, chill) = (rng.unit(), rng.unit(), ground.chill());
    if ground.is_desert(0.0) {
        return (sample < 0.035 && ground.slope < 0.4).then_some(Kind::Cactus);
    }
    let top = Cover::of(ground, 0.0, blocks).top?;
    let rise = ground.height - SEA;
    let is_fertile = top != blocks.sand && top != blocks.gravel;
    let below_tree_line = ramp(190.0, 120.0, rise) * ramp(0.4, 0.1, chill) * ramp(0.5, 0.1, ground.land.aridity);
    let woods = ground.land.woods.max(0.5 * ramp(40.0, 80.0, rise) * ramp(-0.2, 0.3, ground.land.patches));
    if is_fertile && sample < (0.012 + 0.8 * woods) * below_tree_line {
        Some(match species {
            _ if top == blocks.snow => Kind::SnowyPine,
            _ if species < ramp(-0.43, -0.23, chill) => Kind::Pine,
            _ if species > 0.94 => Kind::GreatOak,
            _ if species + ground.land.patches > 0.85 => Kind::Birch,
            _ => Kind::Oak,
        })
    } else if sample > 0.994 {
        Some(Kind::Boulder)
    } else {
        (sample > 0.96 && top == blocks.grass).then_some(Kind::Bush)
    }
}
