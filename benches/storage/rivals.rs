//! The ways to store a chunk that [`Chunk`] is measured against.

use voxcast::glam::IVec3;
use voxcast::{Chunk, Voxel};

use super::{Cells, Storage};

/// 32 bits for every cell.
pub struct Flat(Box<Cells>);

impl Storage for Flat {
    const NAME: &str = "Flat";

    fn pack(cells: &Cells) -> Self {
        Self(Box::new(*cells))
    }

    fn read(&self, index: usize) -> Voxel {
        self.0[index]
    }

    fn write(&mut self, index: usize, voxel: Voxel) {
        self.0[index] = voxel;
    }

    fn heap_bytes(&self) -> usize {
        size_of::<Cells>()
    }

    fn serialise(chunks: &[(IVec3, Self)]) -> usize {
        compressed(chunks, |chunk, out| out.extend(bytemuck::cast_slice(&chunk.0[..])))
    }
}

/// Each run's voxel, and the index at which it ends.
pub struct RunLength {
    voxels: Vec<Voxel>,
    ends: Vec<u16>,
}

impl RunLength {
    fn run_at(&self, index: usize) -> usize {
        self.ends.partition_point(|&end| usize::from(end) <= index)
    }

    /// Makes a run end before `index`.
    fn split(&mut self, index: usize) {
        if let Err(run) = self.ends.binary_search(&(index as u16))
            && index > 0
        {
            self.ends.insert(run, index as u16);
            self.voxels.insert(run, self.voxels[run]);
        }
    }

    fn merge_with_next(&mut self, run: usize) {
        if self.voxels.get(run + 1) == Some(&self.voxels[run]) {
            self.voxels.remove(run);
            self.ends.remove(run);
        }
    }
}

impl Storage for RunLength {
    const NAME: &str = "Run-length";

    fn pack(cells: &Cells) -> Self {
        let (mut voxels, mut ends) = (Vec::new(), Vec::new());
        for run in cells.chunk_by(Voxel::eq) {
            voxels.push(run[0]);
            ends.push(ends.last().unwrap_or(&0) + run.len() as u16);
        }
        Self { voxels, ends }
    }

    fn read(&self, index: usize) -> Voxel {
        self.voxels[self.run_at(index)]
    }

    fn write(&mut self, index: usize, voxel: Voxel) {
        if self.read(index) != voxel {
            self.split(index);
            self.split(index + 1);
            let run = self.run_at(index);
            self.voxels[run] = voxel;
            self.merge_with_next(run);
            self.merge_with_next(run.saturating_sub(1));
        }
    }

    fn heap_bytes(&self) -> usize {
        6 * self.ends.len()
    }

    fn serialise(chunks: &[(IVec3, Self)]) -> usize {
        compressed(chunks, |chunk, out| {
            let mut start = 0;
            out.extend(chunk.ends.iter().flat_map(|&end| (end - std::mem::replace(&mut start, end)).to_le_bytes()));
            out.extend(bytemuck::cast_slice(&chunk.voxels));
        })
    }
}

/// Always a palette, with indices of 1, 2, 4, 8 or 16 bits that widen and never narrow.
pub struct Paletted {
    palette: Vec<Voxel>,
    bits: usize,
    words: Vec<u64>,
}

impl Paletted {
    fn index_at(&self, cell: usize) -> usize {
        (self.words[cell * self.bits / 64] >> (cell * self.bits % 64)) as usize & ((1 << self.bits) - 1)
    }

    fn set_index(&mut self, cell: usize, index: usize) {
        self.words[cell * self.bits / 64] ^= ((self.index_at(cell) ^ index) as u64) << (cell * self.bits % 64);
    }

    fn with_bits(palette: Vec<Voxel>, bits: usize) -> Self {
        Self { palette, bits, words: vec![0; bits * Chunk::VOLUME / 64] }
    }
}

impl Storage for Paletted {
    const NAME: &str = "Paletted";

    fn pack(cells: &Cells) -> Self {
        let mut chunk = Self::with_bits(vec![cells[0]], 1);
        cells.iter().enumerate().for_each(|(index, &voxel)| chunk.write(index, voxel));
        chunk
    }

    fn read(&self, index: usize) -> Voxel {
        self.palette[self.index_at(index)]
    }

    fn write(&mut self, cell: usize, voxel: Voxel) {
        let index = self.palette.iter().position(|&known| known == voxel).unwrap_or_else(|| {
            self.palette.push(voxel);
            self.palette.len() - 1
        });
        if index >> self.bits != 0 {
            let mut wider = Self::with_bits(std::mem::take(&mut self.palette), 2 * self.bits);
            (0..Chunk::VOLUME).for_each(|cell| wider.set_index(cell, self.index_at(cell)));
            *self = wider;
        }
        self.set_index(cell, index);
    }

    fn heap_bytes(&self) -> usize {
        4 * self.palette.len() + 8 * self.words.len()
    }

    fn serialise(chunks: &[(IVec3, Self)]) -> usize {
        compressed(chunks, |chunk, out| {
            out.extend((chunk.palette.len() as u16).to_le_bytes());
            out.extend(bytemuck::cast_slice(&chunk.palette));
            out.extend(bytemuck::cast_slice(&chunk.words));
        })
    }
}

/// The bytes that the chunks take when grouped and compressed as in a `.vxc` file, with no directory.
fn compressed<S>(chunks: &[(IVec3, S)], append: impl Fn(&S, &mut Vec<u8>)) -> usize {
    let page = |chunks: &[(_, S)]| {
        let mut bytes = Vec::new();
        chunks.iter().for_each(|(_, chunk)| append(chunk, &mut bytes));
        zstd::bulk::compress(&bytes, 5).expect("memory suffices").len()
    };
    chunks.chunk_by(|a, b| a.0 >> 2 == b.0 >> 2).map(page).sum()
}
