//! Drawing the triangles of one chunk.

use glam::{IVec3, UVec3, Vec3};
use rustc_hash::FxHashMap;

use super::placed::{Entry, Placed, STEPS};
use super::triangle::{Triangle, cells_round};
use crate::blocks::{BlockId, Material, Palette};
use crate::mesh::MeshError;
use crate::mesh::limits::{self, Tally};
use crate::mesh::surface::Point;
use crate::world::{CellBox, Chunk, Voxel};

/// Added to the distance of a translucent surface. It is more than any within a cell, so that opaque ones always win.
const TRANSLUCENT_RANK: f32 = 8.0;

/// The surface voxels of a chunk.
pub struct Painted {
    pub position: IVec3,
    pub chunk: Chunk,
    /// Materials that the palette lacks. The chunk numbers them on from the palette's last block.
    pub materials: Vec<Material>,
    /// For filling: the cells in which the upright line through their centre enters (1) or leaves (−1) the mesh.
    pub crossings: Vec<(u16, i8)>,
    /// The most that a channel was changed to have fewer colours.
    pub color_error: u8,
}

/// The triangle that passes nearest to a cell's centre.
#[derive(Clone, Copy)]
struct Nearest {
    rank: f32,
    primitive: u32,
    point: Point,
}

pub struct Painter<'a> {
    placed: &'a Placed<'a>,
    /// The voxel of each primitive that is the same all over.
    plain: Vec<Option<Voxel>>,
    first_own_block: usize,
    most_colors: usize,
    finds_crossings: bool,
    memory: Tally,
}

impl<'a> Painter<'a> {
    pub fn new(placed: &'a Placed, palette: &mut Palette, most_colors: usize, finds_crossings: bool) -> Self {
        let anywhere = Point { vertices: [0; 3], weights: Vec3::X, double_area: 1.0 };
        let materials = placed.primitives.iter().map(|it| (!it.varies()).then(|| it.material_at(anywhere)));
        let plain = materials.map(|material| Some(Voxel::with_material(palette, material?))).collect();
        let (first_own_block, memory) = (palette.blocks().len(), limits::VOXEL_BYTES.tally());
        Self { placed, plain, first_own_block, most_colors, finds_crossings, memory }
    }

    pub fn paint(&self, position: IVec3, triangles: &[u32]) -> Result<Painted, MeshError> {
        let (mut hits, mut crossings) = (Hits { slots: [0; Chunk::VOLUME], nearest: Vec::new() }, Vec::new());
        for entry in triangles.iter().map(|&index| &self.placed.triangles[index as usize]) {
            let Some(cells) = cells_round(entry.corners).intersection(CellBox::of_chunk(position)) else { continue };
            let triangle = Triangle::new(entry.corners);
            self.draw(entry, &triangle, cells, &mut hits);
            if self.finds_crossings {
                let columns = CellBox::new(cells.min(), cells.max().with_y(cells.min().y)).cells();
                let crossed = columns.filter_map(|column| Some(column.with_y(triangle.crossing(column.x, column.z)?)));
                let change = if triangle.normal.y < 0.0 { 1 } else { -1 };
                let here = crossed.filter(|&cell| Chunk::position_of(cell) == position);
                crossings.extend(here.map(|cell| (Chunk::index_of(cell) as u16, change)));
            }
        }

        let (mut materials, mut numbers) = (Vec::new(), FxHashMap::default());
        let mut shade = |Nearest { primitive, point, .. }: Nearest| {
            self.plain[primitive as usize].unwrap_or_else(|| {
                let material = self.placed.primitives[primitive as usize].material_at(point);
                if material == Material::matte(material.color) {
                    return Voxel::color(material.color);
                }
                let number = *numbers.entry(material.key()).or_insert_with(|| {
                    materials.push(material);
                    materials.len() - 1
                });
                Voxel::block(BlockId((self.first_own_block + number) as u32))
            })
        };
        let mut shaded: Vec<_> = hits.nearest.iter().map(|&nearest| shade(nearest)).collect();
        let color_error = reduce_colors(&mut shaded, self.most_colors);
        shaded.insert(0, Voxel::EMPTY);
        let chunk = Chunk::from_voxels(&hits.slots.map(|slot| shaded[usize::from(slot)]));
        crossings.shrink_to_fit();
        self.memory.add(chunk.heap_bytes() + size_of_val(&crossings[..]) + size_of_val(&materials[..]))?;
        Ok(Painted { position, chunk, materials, crossings, color_error })
    }

    fn draw(&self, entry: &Entry, triangle: &Triangle, cells: CellBox, hits: &mut Hits) {
        let primitive = &self.placed.primitives[entry.primitive as usize];
        let double_area = triangle.normal.length() as f32 / (STEPS * STEPS) as f32;
        // If all the mesh is one material, it is of no interest which triangle is nearest.
        let is_all_alike = matches!(self.plain[..], [Some(_)]);
        triangle.for_each_cell(cells, |cell| {
            let (weights, mut rank) = if is_all_alike { (Vec3::X, 0.0) } else { triangle.nearest_to(cell) };
            let point = Point { vertices: entry.vertices, weights, double_area };
            if primitive.surface.may_let_light_through() {
                match primitive.opacity_at(point) {
                    ..=0.0 => return,
                    ..1.0 => rank += TRANSLUCENT_RANK,
                    _ => {}
                }
            }
            hits.offer(cell, Nearest { rank, primitive: entry.primitive, point });
        });
    }
}

struct Hits {
    /// For each cell, its place in `nearest` counted from 1, or 0.
    slots: [u16; Chunk::VOLUME],
    nearest: Vec<Nearest>,
}

impl Hits {
    /// Of two that are equally near but for the snapping of vertices the later wins, as a decal should.
    fn offer(&mut self, cell: IVec3, offered: Nearest) {
        const TIE: f32 = 2.0 / STEPS as f32;
        let slot = &mut self.slots[Chunk::index_of(cell)];
        if *slot == 0 {
            self.nearest.push(offered);
            *slot = self.nearest.len() as u16;
        }
        let held = &mut self.nearest[usize::from(*slot) - 1];
        if offered.rank <= held.rank + TIE * f32::from(offered.primitive != held.primitive) {
            *held = offered;
        }
    }
}

/// Merges colours that share their high bits until there are few enough, and returns the largest change.
fn reduce_colors(voxels: &mut [Voxel], most: usize) -> u8 {
    if voxels.len() <= most {
        return 0;
    }
    let mut sums = FxHashMap::<Voxel, (UVec3, u32)>::default();
    let bucket = |voxel: Voxel, bits: u32| voxel.as_color().map_or(voxel, |it| Voxel::color(it.map(|it| it >> bits)));
    let fits = |&bits: &u32| {
        sums.clear();
        for &voxel in voxels.iter() {
            let (sum, count) = sums.entry(bucket(voxel, bits)).or_default();
            *sum += UVec3::from(voxel.as_color().unwrap_or_default().map(u32::from));
            *count += 1;
        }
        sums.len() <= most
    };
    let Some(bits @ 1..) = (0..=6).find(fits) else { return 0 };
    let mut error = 0;
    for voxel in voxels {
        let Some(color) = voxel.as_color() else { continue };
        let (sum, count) = sums[&bucket(*voxel, bits)];
        let mean = ((sum + count / 2) / count).to_array().map(|channel| channel as u8);
        error = (0..3).map(|channel| mean[channel].abs_diff(color[channel])).fold(error, u8::max);
        *voxel = Voxel::color(mean);
    }
    error
}
