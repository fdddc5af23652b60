//! Which triangles each chunk has to draw.

use glam::IVec3;

use super::placed::Placed;
use super::triangle::{Triangle, cells_round};
use crate::mesh::MeshError;
use crate::mesh::limits::{self, Tally};
use crate::world::CellBox;

/// The position of a chunk, and the triangles that touch it, in their order.
pub type Bin = (IVec3, Vec<u32>);

/// Halves the box again and again, so that a large triangle is tested only against the chunks near it.
pub fn sort_into_chunks(placed: &Placed) -> Result<Vec<Bin>, MeshError> {
    let sorter = Sorter { placed, chunks: limits::CHUNKS.tally(), pairs: limits::BINNED.tally() };
    let chunks = CellBox::new(IVec3::ZERO, placed.size - 1).cells_to_chunks();
    sorter.sort(chunks, (0..placed.triangles.len() as u32).collect())
}

struct Sorter<'a> {
    placed: &'a Placed<'a>,
    chunks: Tally,
    pairs: Tally,
}

impl Sorter<'_> {
    fn sort(&self, chunks: CellBox, mut triangles: Vec<u32>) -> Result<Vec<Bin>, MeshError> {
        if triangles.is_empty() {
            return Ok(Vec::new());
        }
        if chunks.volume() == 1 {
            self.chunks.add(1)?;
            self.pairs.add(triangles.len())?;
            triangles.shrink_to_fit();
            return Ok(vec![(chunks.min(), triangles)]);
        }
        let axis = chunks.size().max_position();
        let (mut lower_end, mut upper_start) = (chunks.max(), chunks.min());
        upper_start[axis] += chunks.size()[axis] as i32 / 2;
        lower_end[axis] = upper_start[axis] - 1;
        let halves = [CellBox::new(chunks.min(), lower_end), CellBox::new(upper_start, chunks.max())];

        let (cells, mut lists) = (halves.map(CellBox::chunks_to_cells), [Vec::new(), Vec::new()]);
        for index in triangles {
            let corners = self.placed.triangles[index as usize].corners;
            let round = cells_round(corners);
            let is_in_upper = round.min()[axis] >= cells[1].min()[axis];
            if is_in_upper || round.max()[axis] < cells[1].min()[axis] {
                lists[usize::from(is_in_upper)].push(index);
                continue;
            }
            let triangle = Triangle::new(corners);
            (0..2).filter(|&half| triangle.touches(cells[half])).for_each(|half| lists[half].push(index));
        }
        let [lower, upper] = lists;
        let (lower, upper) = rayon::join(|| self.sort(halves[0], lower), || self.sort(halves[1], upper));
        let mut bins = lower?;
        bins.append(&mut upper?);
        Ok(bins)
    }
}
