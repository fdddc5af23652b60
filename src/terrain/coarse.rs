//! The coarse levels: the same land, sampled once for each coarse column, with no caves or ore.

use glam::{DVec2, IVec2, IVec3, Vec2, Vec3Swizzles, dvec3, ivec2, ivec3};

use super::Terrain;
use super::biomes::{Land, SEA};
use super::cover::{BEDS_DEPTH, Cover, SOIL_DEPTH};
use super::miniatures::SMALLEST_LEVEL;
use super::survey::{Ground, Survey};
use crate::world::{CellBox, Chunk, Voxel};

/// Columns along the side of a patch.
pub(super) const SIDE: i32 = 2 * Chunk::SIDE;

/// From this level on the lattice steps over gullies and cliffs, so slopes are measured apart.
const FIRST_SMOOTH_LEVEL: u32 = 3;
/// Ground that rises less than this above the sea is never steep.
const LOWLAND: f32 = 30.0;

/// Some of the missed slope is downhill too.
const ROUGHNESS: f32 = 1.2;

/// One coarse column. Its cells count from the sea's surface.
struct Shaft {
    /// The lowest cell above the ground.
    top: i32,
    is_flooded: bool,
    cover: Cover,
}

/// [`SIDE`] × [`SIDE`] columns of one level.
pub(super) struct Patch<'a> {
    terrain: &'a Terrain,
    level: u32,
    /// The first column, in the level's cells.
    first: IVec2,
    shafts: Vec<Shaft>,
    /// The cells of the props, counting from the first column.
    props: Vec<(IVec3, Voxel)>,
}

fn columns() -> impl Iterator<Item = IVec2> {
    (0..SIDE * SIDE).map(|index| ivec2(index % SIDE, index / SIDE))
}

impl<'a> Patch<'a> {
    pub fn new(terrain: &'a Terrain, level: u32, first: IVec2) -> Self {
        let survey = Survey::of_level(terrain, first << level, IVec2::splat(SIDE << level), level);
        let mut patch =
            Self { terrain, level, first, shafts: Vec::with_capacity((SIDE * SIDE) as usize), props: Vec::new() };
        for (column, ground) in columns().zip(patch.grounds(&survey)) {
            let shaft = patch.shaft(column, &ground);
            if level > SMALLEST_LEVEL {
                patch.plant(column, shaft.top, &ground);
            }
            patch.shafts.push(shaft);
        }
        if level <= SMALLEST_LEVEL {
            patch.place_props(&survey);
        }
        patch
    }

    fn size(&self) -> f32 {
        (1 << self.level) as f32
    }

    /// The exact cell in the middle of a column, from the survey's corner.
    fn middle(&self, column: IVec2) -> IVec2 {
        (column << self.level) + (1 << (self.level - 1))
    }

    fn in_world(&self, column: IVec2) -> DVec2 {
        self.first.as_dvec2() * f64::from(self.size()) + self.middle(column).as_dvec2()
    }

    fn grounds(&self, survey: &Survey) -> Vec<Ground> {
        const WIDE: i32 = SIDE + 2;
        let is_smooth = self.level >= FIRST_SMOOTH_LEVEL;
        // Where slopes are measured apart, a rougher one at the rim saves a ring of samples.
        let last = IVec2::splat(SIDE - i32::from(is_smooth));
        let column_at = |index: i32| (ivec2(index % WIDE, index / WIDE) - 1).clamp(SIDE - 1 - last, last);
        let lands: Vec<_> = (0..WIDE * WIDE).map(|index| survey.land(self.middle(column_at(index)))).collect();
        let heights: Vec<_> = lands.iter().map(Land::terraced_height).collect();
        let index = |column: IVec2| ((column.y + 1) * WIDE + column.x + 1) as usize;
        let mut roughness = vec![None; (SIDE * SIDE / 4) as usize];
        let ground = |column: IVec2| {
            let (land, height) = (lands[index(column)], heights[index(column)]);
            let rise = |axis: IVec2| heights[index(column + axis)] - heights[index(column - axis)];
            let gradient = Vec2::from(IVec2::AXES.map(rise)) / (2.0 * self.size());
            let mut across = 0.0;
            if is_smooth && height > SEA + LOWLAND {
                let shared = &mut roughness[(column.y / 2 * SIDE / 2 + column.x / 2) as usize];
                across = *shared.get_or_insert_with(|| self.roughness_at(survey, column & !1, gradient));
            }
            Ground { land, height, slope: gradient.extend(across).length() }
        };
        columns().map(ground).collect()
    }

    /// The slope that the lattice misses. Gullies run downhill, so it is taken across `gradient`, at a point of the lattice.
    fn roughness_at(&self, survey: &Survey, column: IVec2, gradient: Vec2) -> f32 {
        let (place, step) = (column << self.level, (4.0 * gradient.perp().normalize_or(Vec2::X)).round());
        let rise = survey.sample(place + step.as_ivec2()).terraced_height() - survey.height(place);
        ROUGHNESS * rise / step.length()
    }

    fn shaft(&self, column: IVec2, ground: &Ground) -> Shaft {
        let Terrain { grain, blocks, rock, .. } = self.terrain;
        let mut height = ground.height;
        if self.level <= SMALLEST_LEVEL && ground.crags() > 0.0 {
            let at = self.in_world(column);
            height += ground.crags() * rock.crag(dvec3(at.x, height.into(), at.y));
        }
        let is_flooded = height <= SEA - 1.0;
        let cover = Cover::of(ground, grain.white((self.first + column).extend(self.level as i32)) - 0.5, blocks);
        // Water stays at least a cell deep over a bed, and land no lower than the sea, so that coasts stay where they are.
        Shaft {
            top: if is_flooded { self.top_of(height).clamp(self.floor() + 1, -1) } else { self.top_of(height).max(0) },
            is_flooded,
            cover,
        }
    }

    /// Exact ground ends half a cell above its height, on average.
    fn top_of(&self, height: f32) -> i32 {
        ((height + 0.5 - SEA) / self.size()).round() as i32
    }

    /// The props of the exact land, each in its place.
    fn place_props(&mut self, survey: &Survey) {
        for placed in self.terrain.scatter.over(self.terrain, survey, IVec2::splat(SIDE << self.level)) {
            let column = placed.foot.xz() >> self.level;
            let foot = ivec3(column.x, self.top_of(placed.foot.y as f32 - 0.5).max(0), column.y);
            let cells = placed.prop.miniature(self.level, placed.foot.xz());
            self.props.extend(cells.iter().map(|&(cell, voxel)| (foot + cell, voxel)));
        }
    }

    /// A column stands for many plots here. One of them is drawn at its size, which keeps a forest's cover and shade.
    fn plant(&mut self, column: IVec2, top: i32, ground: &Ground) {
        let at = (self.first + column).extend(-(self.level as i32));
        let Some(prop) = self.terrain.scatter.sample_plant(ground, at, &self.terrain.blocks) else { return };
        let crown = prop.miniature(SMALLEST_LEVEL, at.xy() << (SMALLEST_LEVEL - 1)).first();
        self.props.extend(crown.map(|&(_, voxel)| (ivec3(column.x, top, column.y), voxel)));
    }

    /// The chunks within a box of positions that are not empty.
    pub fn chunks(&self, positions: CellBox) -> Vec<(IVec3, Chunk)> {
        let first = ivec3(self.first.x, 0, self.first.y);
        let corner = Chunk::position_of(first);
        let own = CellBox::new(corner.with_y(i32::MIN), (corner + SIDE / Chunk::SIDE - 1).with_y(i32::MAX));
        let Some(positions) = positions.intersection(own) else { return Vec::new() };
        let mut chunks = Vec::new();
        for foot in CellBox::new(positions.min().with_y(0), positions.max().with_y(0)).cells() {
            let offset = foot * Chunk::SIDE - first;
            let shaft = |index: i32| &self.shafts[((offset.z + index / 16) * SIDE + offset.x + index % 16) as usize];
            let shafts: [_; 256] = std::array::from_fn(|index| shaft(index as i32));
            let props = self.props.iter().map(|&(cell, voxel)| (cell - offset, voxel));
            let props: Vec<_> = props.filter(|(cell, _)| (cell.x | cell.z) & !15 == 0).collect();
            let ground = shafts.iter().map(|shaft| shaft.top.max(0) - 1);
            let highest = ground.chain(props.iter().map(|(cell, _)| cell.y)).max().unwrap_or(0);
            let layers = positions.min().y.max(self.floor() >> 4)..=positions.max().y.min(highest >> 4);
            chunks.extend(layers.map(|layer| (foot.with_y(layer), self.chunk(layer, &shafts, &props))));
        }
        chunks
    }

    /// The lowest cell. It may lie below the world's floor, so that even a sea one cell deep has a bed.
    fn floor(&self) -> i32 {
        (-Terrain::SEA_LEVEL >> self.level).min(-2)
    }

    fn chunk(&self, layer: i32, shafts: &[&Shaft; 256], props: &[(IVec3, Voxel)]) -> Chunk {
        let (blocks, bottom) = (&self.terrain.blocks, layer * Chunk::SIDE);
        let bedrock = |shaft: &Shaft| shaft.top - if shaft.cover.bedded { BEDS_DEPTH } else { SOIL_DEPTH } as i32;
        if bottom >= self.floor() && shafts.iter().all(|shaft| bottom + Chunk::SIDE <= bedrock(shaft)) {
            return Chunk::uniform(blocks.stone);
        }
        let mut voxels = [Voxel::EMPTY; Chunk::VOLUME];
        for (index, shaft) in shafts.iter().enumerate() {
            let surface = if shaft.is_flooded { 0 } else { shaft.top };
            for y in bottom.max(self.floor())..surface.min(bottom + Chunk::SIDE) {
                voxels[Chunk::index_of(ivec3(index as i32, y, index as i32 >> 4))] = if y < shaft.top {
                    // Depths count in coarse cells, so that a slope shows the same share of soil and rock on each level.
                    let exact_y = Terrain::SEA_LEVEL + (y << self.level) + (1 << (self.level - 1));
                    shaft.cover.block(exact_y, (shaft.top - y) as f32 - 0.5, y + 1 == shaft.top, blocks)
                } else if y == -1 {
                    shaft.cover.sea_top
                } else {
                    blocks.water
                };
            }
        }
        for &(cell, voxel) in props.iter().filter(|(cell, _)| cell.y >> 4 == layer) {
            let old = &mut voxels[Chunk::index_of(cell)];
            *old = if old.is_empty() { voxel } else { *old };
        }
        Chunk::from_voxels(&voxels)
    }
}
