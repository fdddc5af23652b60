//! One chunk as bytes: a palette with packed or run-length indices, or every voxel in full.

use crate::formats::cursor::Cursor;
use crate::formats::error::{Result, damaged};
use crate::world::{Chunk, Voxel};

const DIRECT: u8 = 0;
const UNIFORM: u8 = 1;
const PACKED: u8 = 2;
const RUNS: u8 = 3;

const DIRECT_WEIGHT: usize = 1 + 4 * Chunk::VOLUME;
const UNIFORM_WEIGHT: usize = 5;

/// No chunk weighs more.
pub(super) const MAX_WEIGHT: usize = DIRECT_WEIGHT;

/// Swaps Y and Z. Files hold level slices, whose runs are longer, and chunks hold upright ones.
fn swap_slices<T>(cells: &mut [T; Chunk::VOLUME]) {
    let rows = cells.as_chunks_mut::<16>().0;
    for y in 0..16 {
        for z in 0..y {
            rows.swap(y << 4 | z, z << 4 | y);
        }
    }
}

fn index_bits(entries: usize) -> usize {
    [1, 2, 4].into_iter().find(|bits| entries <= 1 << bits).unwrap_or(8)
}

fn packed_weight(entries: usize) -> usize {
    2 + 4 * entries + index_bits(entries) * Chunk::VOLUME / 8
}

/// Appends a chunk to two drafts of its page, of which only the second uses runs. Returns its weight: the bytes that
/// it takes in the first.
pub(super) fn write(chunk: &Chunk, code_of: impl Fn(Voxel) -> u32, drafts: &mut [Vec<u8>; 2]) -> usize {
    // Sorting makes the bytes independent of how the chunk came to be.
    let mut codes: Vec<_> = chunk.counts().into_iter().map(|(voxel, _)| code_of(voxel)).collect();
    codes.sort_unstable();
    codes.dedup();
    if let [code] = codes[..] {
        for out in drafts {
            out.push(UNIFORM);
            out.extend(code.to_le_bytes());
        }
        return UNIFORM_WEIGHT;
    }
    let mut voxels = chunk.to_voxels();
    swap_slices(&mut voxels);
    if codes.len() > 256 {
        let cells = voxels.map(|voxel| code_of(voxel).to_le_bytes());
        for out in drafts {
            out.push(DIRECT);
            out.extend(cells.as_flattened());
        }
        return DIRECT_WEIGHT;
    }

    let (mut indices, mut runs) = (Vec::with_capacity(Chunk::VOLUME), Vec::new());
    for run in voxels.chunk_by(Voxel::eq) {
        let code = code_of(run[0]);
        indices.resize(indices.len() + run.len(), codes.partition_point(|&other| other < code) as u8);
    }
    for run in indices.chunk_by(u8::eq).flat_map(|run| run.chunks(256)) {
        runs.push([run[0], (run.len() - 1) as u8]);
    }
    let bits = index_bits(codes.len());
    let byte = |group: &[u8]| group.iter().rfold(0, |byte, &index| byte << (bits % 8) | index);
    let packed = (PACKED, &indices.chunks(8 / bits).map(byte).collect::<Vec<_>>()[..]);
    let shortest = if 2 * runs.len() < packed.1.len() { (RUNS, runs.as_flattened()) } else { packed };
    for (out, (coding, indices)) in drafts.iter_mut().zip([packed, shortest]) {
        out.extend([coding, (codes.len() - 1) as u8]);
        out.extend(codes.iter().flat_map(|code| code.to_le_bytes()));
        out.extend(indices);
    }
    packed_weight(codes.len())
}

/// Reads a chunk and its weight.
pub(super) fn read(cursor: &mut Cursor, voxel_of: impl Fn(u32) -> Result<Voxel>) -> Result<(Chunk, usize)> {
    let voxel = |code: &[u8; 4]| voxel_of(u32::from_le_bytes(*code));
    let [coding] = cursor.array()?;
    if coding == UNIFORM {
        return Ok((Chunk::uniform(voxel(&cursor.array()?)?), UNIFORM_WEIGHT));
    }
    let mut voxels = [Voxel::EMPTY; Chunk::VOLUME];
    let weight = match coding {
        DIRECT => {
            for (slot, code) in voxels.iter_mut().zip(cursor.records(Chunk::VOLUME)?) {
                *slot = voxel(code)?;
            }
            DIRECT_WEIGHT
        }
        PACKED | RUNS => {
            let [last] = cursor.array()?;
            let palette = cursor.records(usize::from(last) + 1)?.iter().map(voxel).collect::<Result<Vec<_>>>()?;
            let read_indices = if coding == PACKED { read_packed } else { read_runs };
            read_indices(cursor, &palette, &mut voxels)?;
            packed_weight(palette.len())
        }
        _ => return Err(damaged(format_args!("a chunk has the unknown coding {coding}"))),
    };
    swap_slices(&mut voxels);
    Ok((Chunk::from_voxels(&voxels), weight))
}

#[inline]
fn entry(palette: &[Voxel], index: u8) -> Result<Voxel> {
    let fault = || damaged(format_args!("a chunk uses entry {index} of a palette of {}", palette.len()));
    palette.get(usize::from(index)).copied().ok_or_else(fault)
}

fn read_packed(cursor: &mut Cursor, palette: &[Voxel], voxels: &mut [Voxel]) -> Result<()> {
    let bits = index_bits(palette.len());
    let packed = cursor.take(bits * Chunk::VOLUME / 8)?;
    for (cell, voxel) in voxels.iter_mut().enumerate() {
        *voxel = entry(palette, packed[cell * bits / 8] >> (cell * bits % 8) & u8::MAX >> (8 - bits))?;
    }
    Ok(())
}

fn read_runs(cursor: &mut Cursor, palette: &[Voxel], mut voxels: &mut [Voxel]) -> Result<()> {
    while !voxels.is_empty() {
        let [index, extra] = cursor.array()?;
        let run = voxels.split_off_mut(..usize::from(extra) + 1);
        run.ok_or_else(|| damaged("a chunk's runs cover more than 4096 cells"))?.fill(entry(palette, index)?);
    }
    Ok(())
}
