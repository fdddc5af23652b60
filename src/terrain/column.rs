//! Turns the survey of one column of chunks into voxels.

use glam::{IVec2, IVec3, Vec3Swizzles, ivec3};

use super::Terrain;
use super::cover::{BEDS_DEPTH, Cover, SOIL_DEPTH};
use super::rock::{CAVE_DEPTH, CAVE_RADIUS, Volume, cave_room};
use super::scatter::Placed;
use super::survey::Survey;
use crate::world::{CellBox, Chunk, Voxel};

/// One place of the map, from bedrock to sky.
struct Shaft {
    height: f32,
    crags: f32,
    cave_radius: f32,
    cover: Cover,
}

/// All that the chunks above one another have in common.
pub(super) struct Column<'a> {
    terrain: &'a Terrain,
    /// The column's chunk position along X and Z.
    position: IVec2,
    shafts: Vec<Shaft>,
    /// Those that reach into the column, counting from its corner.
    props: Vec<Placed<'a>>,
    /// Every cell from here up is above the ground.
    sky: f32,
    /// Every cell below this is stone, caves and ore aside.
    bedrock: f32,
    /// Every cell below this is beneath the caves.
    below_caves: f32,
}

impl<'a> Column<'a> {
    /// `props` count from the corner of the survey.
    pub fn new(terrain: &'a Terrain, survey: &Survey, props: &[Placed<'a>], position: IVec2) -> Self {
        let first = position * Chunk::SIDE - survey.corner();
        let (mut sky, mut bedrock, mut below_caves) = (f32::MIN, f32::MAX, f32::MAX);
        let mut shafts = Vec::with_capacity(256);
        for (index, ground) in survey.grounds(first).iter().enumerate() {
            let place = position * Chunk::SIDE + Chunk::cell_at(index).xy();
            let cover = Cover::of(ground, terrain.grain.white(place.extend(0)) - 0.5, &terrain.blocks);
            let (height, crags, cave_radius) = (ground.height, ground.crags(), ground.caves() * CAVE_RADIUS);
            // One cell of slack on each bound covers rounding.
            sky = sky.max(height + crags + 1.0);
            bedrock = bedrock.min(height - crags - if cover.bedded { BEDS_DEPTH } else { SOIL_DEPTH } - 1.0);
            if cave_radius > 0.0 {
                below_caves = below_caves.min(height - crags - CAVE_DEPTH - 1.0);
            }
            shafts.push(Shaft { height, crags, cave_radius, cover });
        }
        let cells = CellBox::new([0, 0, 0], [15, Terrain::HEIGHT, 15]);
        let props = props.iter().map(|prop| prop.moved(ivec3(-first.x, 0, -first.y)));
        let props = props.filter(|prop| prop.bounds().intersection(cells).is_some()).collect();
        Self { terrain, position, shafts, props, sky, bedrock, below_caves }
    }

    pub fn chunk(&self, layer: i32) -> Chunk {
        let Terrain { blocks, rock, shortcuts, .. } = self.terrain;
        let position = ivec3(self.position.x, layer, self.position.y);
        let cells = CellBox::of_chunk(IVec3::Y * layer);
        let (bottom, top) = (cells.min().y as f32, cells.max().y as f32);
        let mut props = self.props.iter().filter(|prop| prop.bounds().intersection(cells).is_some()).peekable();

        let proves = |claim: bool| shortcuts.skip_by_bounds && claim;
        let (above_ground, in_bedrock) = (proves(bottom >= self.sky), proves(top + 1.0 < self.bedrock));
        let sea_layers = Terrain::SEA_LEVEL / Chunk::SIDE;
        if above_ground && props.peek().is_none() && layer != sea_layers - 1 {
            return Chunk::uniform(if layer < sea_layers { blocks.water } else { Voxel::EMPTY });
        }

        let shift = shortcuts.lattice_shift();
        let tunnel = |which: usize| {
            let field = Volume::sample(position, shift, |at| rock.tunnel(which, at));
            (!proves(!field.nears_zero(CAVE_RADIUS * 1.001))).then_some(field)
        };
        let tunnels = if above_ground || proves(top < self.below_caves) { None } else { tunnel(0) };
        let tunnels = tunnels.and_then(|first| Some([first, tunnel(1)?]));
        let vein = rock.vein(position, blocks);
        if in_bedrock && tunnels.is_none() && vein.is_none() && props.peek().is_none() {
            return Chunk::uniform(blocks.stone);
        }

        let is_smooth = || self.shafts.iter().all(|shaft| shaft.crags == 0.0);
        let crags =
            (!above_ground && !proves(is_smooth())).then(|| Volume::sample(position, shift, |at| rock.crag(at)));
        let mut voxels = [Voxel::EMPTY; Chunk::VOLUME];
        if !above_ground || layer < sea_layers {
            self.fill(&mut voxels, position, crags.as_ref(), tunnels.as_ref());
        }
        if let Some(vein) = vein {
            vein.draw(&mut voxels, blocks);
        }
        for prop in props {
            prop.moved(-cells.min()).draw(&mut voxels, blocks);
        }
        Chunk::from_voxels(&voxels)
    }

    fn fill(
        &self,
        voxels: &mut [Voxel; Chunk::VOLUME],
        position: IVec3,
        crags: Option<&Volume>,
        tunnels: Option<&[Volume; 2]>,
    ) {
        let (blocks, bottom) = (&self.terrain.blocks, position.y * Chunk::SIDE);
        for (index, shaft) in self.shafts.iter().enumerate() {
            let (x, z) = (index & 15, index >> 4 & 15);
            let mut depths: [f32; 17] = std::array::from_fn(|y| shaft.height - (bottom + y as i32) as f32);
            if let Some(crags) = crags.filter(|_| shaft.crags > 0.0) {
                for (depth, crag) in depths.iter_mut().zip(crags.upright(x, z)) {
                    *depth += shaft.crags * crag;
                }
            }
            for y in 0..16 {
                let level = bottom + y as i32;
                voxels[x | y << 4 | z << 8] = if depths[y] > 0.0 {
                    shaft.cover.block(level, depths[y], depths[y + 1] <= 0.0, blocks)
                } else if level >= Terrain::SEA_LEVEL {
                    Voxel::EMPTY
                } else if level == Terrain::SEA_LEVEL - 1 {
                    shaft.cover.sea_top
                } else {
                    blocks.water
                };
            }

            let Some(tunnels) = tunnels.filter(|_| shaft.cave_radius > 0.0) else { continue };
            let [first, second] = tunnels.each_ref().map(|field| field.upright(x, z));
            for y in 0..16 {
                let radius = shaft.cave_radius * cave_room((bottom + y as i32) as f32, depths[y]);
                if first[y] * first[y] + second[y] * second[y] < radius * radius {
                    voxels[x | y << 4 | z << 8] = Voxel::EMPTY;
                }
            }
        }
    }
}
