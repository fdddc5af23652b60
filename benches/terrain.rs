//! How fast terrain is generated, and what each of its four shortcuts is worth.

use std::hint::black_box;
use std::time::Instant;

use voxcast::glam::IVec3;
use voxcast::terrain::{BUILTIN_SEED, Shortcuts, Terrain};
use voxcast::{CellBox, Palette};

/// The least time of three runs, in seconds, on a number of threads.
fn seconds_to_generate(terrain: &Terrain, regions: &[CellBox], threads: usize) -> f64 {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads start");
    let run = || {
        let start = Instant::now();
        let grids: Vec<_> = regions.iter().map(|&region| pool.install(|| terrain.generate(region))).collect();
        let seconds = start.elapsed().as_secs_f64();
        black_box(grids);
        seconds
    };
    run().min(run()).min(run())
}

fn millions_of_cells(regions: &[CellBox]) -> f64 {
    regions.iter().map(|region| region.volume() as f64).sum::<f64>() / 1e6
}

fn square(corner: IVec3, side: i32) -> CellBox {
    CellBox::new(corner, corner + IVec3::new(side, Terrain::HEIGHT, side) - 1)
}

fn main() {
    let terrain = Terrain::new(BUILTIN_SEED, &mut Palette::new());
    let patches: Vec<_> = CellBox::new([-4, 0, -4], [3, 0, 3]).cells().map(|at| square(at * 1024, 64)).collect();
    let all = Shortcuts::ALL;
    let variants = [
        ("All four on", all),
        ("No skipping by bounds", Shortcuts { skip_by_bounds: false, ..all }),
        ("Noise at every cell", Shortcuts { coarse_noise: false, ..all }),
        ("No cache by column", Shortcuts { cache_columns: false, ..all }),
        ("No sharing between biomes", Shortcuts { share_noise: false, ..all }),
    ];
    println!("64 patches of 64 × 512 × 64 cells, spread over 8192 × 8192, on one thread\n");
    println!("| Shortcuts | Million cells a second | Time |\n|---|--:|--:|");
    let mut fastest = None;
    for (name, shortcuts) in variants {
        let seconds = seconds_to_generate(&terrain.clone().with_shortcuts(shortcuts), &patches, 1);
        let ratio = seconds / *fastest.get_or_insert(seconds);
        println!("| {name} | {:.0} | {ratio:.2}× |", millions_of_cells(&patches) / seconds);
    }

    println!("\n2048 × 512 × 2048 cells into a grid\n\n| Threads | Million cells a second |\n|--:|--:|");
    let region = [square(IVec3::new(-1024, 0, -1024), 2048)];
    let mut counts = vec![1, 2, rayon::current_num_threads().max(2)];
    counts.dedup();
    for threads in counts {
        println!("| {threads} | {:.0} |", millions_of_cells(&region) / seconds_to_generate(&terrain, &region, threads));
    }
}
