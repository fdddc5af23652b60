//! Compares ways to store a chunk, on the built-in terrain and on any voxel files named on the command line.

#[path = "storage/rivals.rs"]
mod rivals;

use std::error::Error;
use std::hint::black_box;
use std::path::PathBuf;
use std::time::Instant;

use voxcast::formats::{self, LoadOptions, vxc};
use voxcast::glam::{IVec3, Vec3Swizzles};
use voxcast::{Chunk, Grid, Scene, Voxel, terrain};

/// A chunk's voxels with x running fastest and y slowest, which suits runs best.
type Cells = [Voxel; Chunk::VOLUME];

/// Of a larger scene, whole pages are taken at even intervals.
const SAMPLED_CHUNKS: usize = 2048;
const READS: usize = 1_000_000;
const WRITES_PER_CHUNK: usize = 16;

trait Storage: Sized {
    const NAME: &str;

    fn pack(cells: &Cells) -> Self;
    fn read(&self, index: usize) -> Voxel;
    fn write(&mut self, index: usize, voxel: Voxel);
    fn heap_bytes(&self) -> usize;
    /// Serialises and compresses the chunks, and returns the number of bytes.
    fn serialise(chunks: &[(IVec3, Self)]) -> usize;
}

fn cell_at(index: usize) -> IVec3 {
    Chunk::cell_at(index).xzy()
}

impl Storage for Chunk {
    const NAME: &str = "Hybrid";

    fn pack(cells: &Cells) -> Self {
        Self::from_fn(|cell| cells[Self::index_of(cell.xzy())])
    }

    fn read(&self, index: usize) -> Voxel {
        self.get(cell_at(index))
    }

    fn write(&mut self, index: usize, voxel: Voxel) {
        self.set(cell_at(index), voxel);
    }

    fn heap_bytes(&self) -> usize {
        self.heap_bytes()
    }

    fn serialise(chunks: &[(IVec3, Self)]) -> usize {
        let mut bytes = Vec::new();
        vxc::write(&Scene::from(Grid::from_iter(chunks.iter().cloned())), &mut bytes).expect("the scene fits");
        bytes.len()
    }
}

/// Pairs of a chunk and a cell in it, the same ones for every storage.
fn places(chunks: usize, count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..count as u64).map(move |step| {
        let bits = step.wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let bits = (bits ^ bits >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93);
        ((((bits >> 32) * chunks as u64) >> 32) as usize, (bits >> 20) as usize % Chunk::VOLUME)
    })
}

fn seconds<R>(work: impl FnOnce() -> R) -> (f64, R) {
    let start = Instant::now();
    let result = black_box(work());
    (start.elapsed().as_secs_f64(), result)
}

/// Prints a row, and returns a checksum of the voxels after the writes.
fn measure<S: Storage>(scene: &str, originals: &[(IVec3, Chunk)]) -> u32 {
    let count = originals.len();
    let pack = |(at, chunk): &(IVec3, Chunk)| (*at, S::pack(&std::array::from_fn(|index| chunk.read(index))));
    let (mut best, mut sizes, mut checksum) = ([f64::MAX; 3], [0; 2], crc32fast::Hasher::new());
    for _ in 0..3 {
        let mut chunks: Vec<_> = originals.iter().map(pack).collect();
        let memory = chunks.iter().map(|(_, chunk)| size_of::<S>() + chunk.heap_bytes()).sum();
        let (read, _) =
            seconds(|| places(count, READS).filter(|&(at, cell)| chunks[at].1.read(cell).is_empty()).count());
        let (serialise, saved) = seconds(|| S::serialise(&chunks));
        let brush = [Voxel::EMPTY, Voxel::color([1, 2, 3])];
        let writes = places(count, WRITES_PER_CHUNK * count);
        let (write, ()) = seconds(|| writes.for_each(|(at, cell)| chunks[at].1.write(cell, brush[cell % 2])));

        let times = [read / READS as f64, write / (WRITES_PER_CHUNK * count) as f64, serialise / count as f64];
        best = std::array::from_fn(|which| times[which].min(best[which]));
        sizes = [memory, saved];
        for (at, cell) in places(count, 4 * WRITES_PER_CHUNK * count) {
            checksum.update(bytemuck::bytes_of(&chunks[at].1.read(cell)));
        }
    }
    let ([read, write, serialise], [memory, saved]) = (best.map(|seconds| seconds * 1e9), sizes.map(|all| all / count));
    println!("| {scene} | {} | {memory} | {read:.1} | {write:.0} | {:.1} | {saved} |", S::NAME, serialise / 1e3);
    checksum.finalize()
}

fn compare(name: &str, scene: &Scene) {
    let mut chunks: Vec<_> = scene.grids().take(1).flat_map(|(_, grid)| grid.chunks()).collect();
    chunks.sort_by_key(|(at, _)| ((at >> 2i32).to_array(), at.yzx().to_array()));
    let stride = (chunks.len() / SAMPLED_CHUNKS) | 1;
    let chunks = chunks.chunk_by(|a, b| a.0 >> 2 == b.0 >> 2).step_by(stride).flatten().copied();
    // With no palette to name them in, blocks go as colours. They take the same room.
    let plain = |voxel: Voxel| {
        voxel.as_block().map_or(voxel, |id| Voxel::color([id.index() as u8, (id.index() >> 8) as u8, 1]))
    };
    let chunks: Vec<_> = chunks.map(|(at, chunk)| (at, chunk.map(plain))).collect();
    if chunks.is_empty() {
        return;
    }
    let checksums = [
        measure::<rivals::Flat>(&format!("{name}, {} chunks", chunks.len()), &chunks),
        measure::<rivals::RunLength>("", &chunks),
        measure::<rivals::Paletted>("", &chunks),
        measure::<Chunk>("", &chunks),
    ];
    assert_eq!(checksums, [checksums[0]; 4], "the storages disagree");
}

fn main() -> Result<(), Box<dyn Error>> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    println!(
        "| Scene | Storage | Bytes a chunk | Read, ns | Write, ns | Serialise, µs a chunk | Saved bytes a chunk |"
    );
    println!("|---|---|--:|--:|--:|--:|--:|");
    compare("Built-in world", &terrain::builtin_scene());
    for path in std::env::args_os().skip(1).filter(|argument| argument != "--bench").map(PathBuf::from) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        compare(&name, &formats::load(&path, &LoadOptions::new())?.scene);
    }
    Ok(())
}
