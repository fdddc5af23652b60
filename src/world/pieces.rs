//! The pieces that an edit has cut loose.

use std::collections::VecDeque;

use glam::{IVec3, UVec3};
use rustc_hash::FxHashMap;

use super::{CellBox, Chunk, Grid, Object, ObjectId, Scene, Voxel};
use crate::blocks::{Face, Palette};

/// A bit for each cell of a chunk: bit `x` of row `y + 16z`.
type Rows = [u16; 256];

/// What keeps a body of voxels in place, for [`Grid::loose_pieces`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Support {
    max_voxels: u64,
    anchor: Option<CellBox>,
}

impl Support {
    /// A body stays if it has more than 250,000 voxels, or reaches what a stream has not loaded. If no body round the
    /// edit stays for those reasons, the largest does.
    pub fn new() -> Self {
        Self { max_voxels: 250_000, anchor: None }
    }

    /// The size of the largest piece that can come loose. Learning that the ground stays takes a search of this size.
    pub fn max_voxels(self, count: u64) -> Self {
        Self { max_voxels: count, ..self }
    }

    /// A body stays if it has a voxel in this box, such as a model's lowest layer, and no longer for being the largest.
    pub fn anchor(self, cells: CellBox) -> Self {
        Self { anchor: Some(cells), ..self }
    }
}

impl Default for Support {
    fn default() -> Self {
        Self::new()
    }
}

impl Grid {
    /// The bodies in or next to the `edited` cells that nothing supports, each in the cells that it has here.
    ///
    /// A body is [solid](Voxel::is_solid) voxels that are joined by their faces, so water holds nothing up. The cost
    /// follows the box, the pieces and [`Support::max_voxels`], and not the size of the grid.
    pub fn loose_pieces(&self, edited: CellBox, palette: &Palette, support: Support) -> Vec<Grid> {
        let near = edited.grown(UVec3::ONE);
        let mut positions: Vec<_> = self.chunks_in(near.cells_to_chunks()).map(|(position, _)| position).collect();
        // The ground comes first, so that later searches end where they meet it.
        positions.sort_unstable_by_key(|position| (position.y, position.z, position.x));

        let mut search = Search { grid: self, palette, support, chunks: FxHashMap::default() };
        let (mut loose, mut has_support) = (Vec::new(), support.anchor.is_some());
        for position in positions {
            for (row, wanted) in rows_of(near, position).into_iter().enumerate().filter(|&(_, bits)| bits != 0) {
                while let seeds @ 1.. = search.cells(position).open[row] & wanted {
                    match search.body_at(position, row, 1 << seeds.trailing_zeros()) {
                        Some(body) => loose.push(body),
                        None => has_support = true,
                    }
                }
            }
        }
        if !has_support && let Some(largest) = (0..loose.len()).max_by_key(|&index| loose[index].count) {
            loose.remove(largest);
        }
        loose.iter().map(|body| body.copied_from(self)).collect()
    }

    /// Takes the [`loose_pieces`](Self::loose_pieces) out of the grid, and returns them.
    pub fn break_off(&mut self, edited: CellBox, palette: &Palette, support: Support) -> Vec<Grid> {
        let pieces = self.loose_pieces(edited, palette, support);
        pieces.iter().for_each(|piece| self.erase(piece));
        pieces
    }

    pub(crate) fn erase(&mut self, piece: &Grid) {
        self.rewrite_chunks(piece.chunks().map(|(position, _)| position).collect(), |position, old| {
            let (mut voxels, taken) = (old.to_voxels(), piece.chunk(position)?.to_voxels());
            voxels.iter_mut().zip(taken).filter(|(_, taken)| !taken.is_empty()).for_each(|(it, _)| *it = Voxel::EMPTY);
            Some(Chunk::from_voxels(&voxels))
        });
    }
}

impl Scene {
    /// Takes the [loose pieces](Grid::loose_pieces) out of an object's grid, and makes each an object where it was.
    ///
    /// ```
    /// use voxcast::world::Support;
    /// use voxcast::{CellBox, Grid, Scene, Transform, Voxel};
    ///
    /// let mut scene = Scene::new();
    /// let grid = scene.add_grid(Grid::new());
    /// let tower = scene.place(grid, Transform::IDENTITY);
    /// scene[grid].fill(CellBox::new([0, 0, 0], [1, 29, 1]), Voxel::color([200, 80, 60]))?;
    ///
    /// let cut = CellBox::new([0, 5, 0], [1, 9, 1]);
    /// scene[grid].carve(cut)?;
    /// let pieces = scene.break_off(tower, cut, Support::new().anchor(CellBox::new([0, 0, 0], [1, 0, 1])));
    /// assert_eq!(scene[scene[pieces[0]].grid].solid_count(), 80);
    /// # Ok::<(), voxcast::world::EditError>(())
    /// ```
    pub fn break_off(&mut self, object: ObjectId, edited: CellBox, support: Support) -> Vec<ObjectId> {
        let Some((&whole, grid)) = self.object(object).and_then(|it| Some((it, self.grid(it.grid)?))) else {
            return Vec::new();
        };
        let pieces = grid.loose_pieces(edited, self.palette(), support);
        let place = |piece| {
            self[whole.grid].erase(&piece);
            let grid = self.add_grid(piece);
            self.add_object(Object { grid, ..whole })
        };
        pieces.into_iter().map(place).collect()
    }
}

/// The cells of a box that lie in a chunk.
fn rows_of(cells: CellBox, position: IVec3) -> Rows {
    let mut rows = [0; 256];
    if let Some(part) = cells.intersection(CellBox::of_chunk(position)) {
        let (first, last) = (part.min() & 15, part.max() & 15);
        let bits = u16::MAX << first.x & u16::MAX >> (15 - last.x);
        CellBox::new(first.with_x(0), last.with_x(0)).cells().for_each(|row| rows[Chunk::index_of(row) / 16] = bits);
    }
    rows
}

/// What is known of one chunk.
struct Cells {
    /// Solid, and reached by no search so far.
    open: Rows,
    /// A body that reaches one of these stays.
    supported: Rows,
}

#[derive(Default)]
struct Body {
    chunks: FxHashMap<IVec3, Rows>,
    count: u64,
}

impl Body {
    fn copied_from(&self, grid: &Grid) -> Grid {
        let copy = |(&position, rows): (&IVec3, &Rows)| {
            let mut voxels = grid.chunk(position)?.to_voxels();
            for (voxels, bits) in voxels.as_chunks_mut::<16>().0.iter_mut().zip(rows) {
                match bits {
                    0 => *voxels = [Voxel::EMPTY; 16],
                    &u16::MAX => {}
                    _ => (0..16).filter(|x| bits >> x & 1 == 0).for_each(|x| voxels[x] = Voxel::EMPTY),
                }
            }
            Some((position, Chunk::from_voxels(&voxels)))
        };
        self.chunks.iter().filter_map(copy).collect()
    }
}

struct Search<'a> {
    grid: &'a Grid,
    palette: &'a Palette,
    support: Support,
    chunks: FxHashMap<IVec3, Box<Cells>>,
}

impl Search<'_> {
    fn cells(&mut self, position: IVec3) -> &mut Cells {
        self.chunks.entry(position).or_insert_with(|| {
            let chunk = self.grid.chunk(position).unwrap_or(const { &Chunk::EMPTY });
            let is_solid = chunk.unpack(|voxel| voxel.is_solid(self.palette));
            let bits = |row: &[bool; 16]| (0..16).fold(0, |bits, x| bits | u16::from(row[x]) << x);
            let open: Rows = std::array::from_fn(|row| bits(&is_solid.as_chunks().0[row]));
            let anchored = self.support.anchor.map_or([0; 256], |anchor| rows_of(anchor, position));
            let supported = std::array::from_fn(|row| open[row] & anchored[row]);
            Box::new(Cells { open, supported })
        })
    }

    /// The body that an open cell belongs to, unless it is supported.
    fn body_at(&mut self, position: IVec3, row: usize, bit: u16) -> Option<Body> {
        let (mut body, mut seeds) = (Body::default(), [0; 256]);
        seeds[row] = bit;
        let mut waiting = VecDeque::from([(position, seeds)]);
        while let Some((position, seeds)) = waiting.pop_front() {
            let cells = self.cells(position);
            let reached = flood(&mut cells.open, &seeds);
            let touches = |rows: &Rows| rows.iter().zip(&cells.supported).any(|(bits, held)| bits & held != 0);
            let mut is_supported = touches(&seeds) || touches(&reached);
            let count: u32 = reached.iter().map(|bits| bits.count_ones()).sum();
            if count > 0 {
                body.count += u64::from(count);
                add(body.chunks.entry(position).or_insert([0; 256]), &reached);
                for (face, seeds) in Face::ALL.into_iter().filter_map(|face| Some((face, across(&reached, face)?))) {
                    let next = position + face.normal();
                    match self.grid.chunk(next) {
                        _ if !self.grid.is_loaded(next) => is_supported = true,
                        None => {}
                        // Support is most often below.
                        Some(_) if face == Face::NegY => waiting.push_front((next, seeds)),
                        Some(_) => waiting.push_back((next, seeds)),
                    }
                }
            }
            if is_supported || body.count > self.support.max_voxels {
                body.chunks.iter().for_each(|(&position, rows)| add(&mut self.cells(position).supported, rows));
                return None;
            }
        }
        Some(body)
    }
}

fn add(rows: &mut Rows, more: &Rows) {
    rows.iter_mut().zip(more).for_each(|(bits, more)| *bits |= more);
}

/// Takes the cells that are joined to `seeds` out of `open`, and returns them. It fills whole runs of a row at once.
fn flood(open: &mut Rows, seeds: &Rows) -> Rows {
    let mut reached = [0; 256];
    let mut waiting: Vec<_> = (0..256).map(|row| (row, seeds[row] & open[row])).filter(|it| it.1 != 0).collect();
    while let Some((row, bits)) = waiting.pop() {
        let run = runs_with(bits & open[row], open[row]);
        open[row] &= !run;
        reached[row] |= run;
        let (y, z) = (row % 16, row / 16);
        for (exists, offset) in [(y > 0, -1), (y < 15, 1), (z > 0, -16), (z < 15, 16)] {
            let next = row.wrapping_add_signed(offset);
            if exists && run & open[next] != 0 {
                waiting.push((next, run));
            }
        }
    }
    reached
}

/// The runs of set bits in `open` that hold one of `seeds`. A carry runs to the end of a run.
fn runs_with(seeds: u16, open: u16) -> u16 {
    let upward = |seeds: u16, open: u16| (open.wrapping_add(seeds) ^ open) & open | seeds;
    upward(seeds, open) | upward(seeds.reverse_bits(), open.reverse_bits()).reverse_bits()
}

/// The cells of the next chunk that touch some of this one's across a face, if there are any.
fn across(rows: &Rows, face: Face) -> Option<Rows> {
    let (mut next, (from, to)) = ([0; 256], if face.is_positive() { (15, 0) } else { (0, 15) });
    match face.axis() {
        0 => next = rows.map(|bits| (bits >> from & 1) << to),
        1 => (0..16).for_each(|z| next[to + 16 * z] = rows[from + 16 * z]),
        _ => (0..16).for_each(|y| next[y + 16 * to] = rows[y + 16 * from]),
    }
    (next != [0; 256]).then_some(next)
}
