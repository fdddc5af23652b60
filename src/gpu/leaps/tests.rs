//! Leaps are read back from the words that updates send, as a shader would read them.

use glam::{IVec3, UVec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::gpu::materials::Materials;
use crate::gpu::packed_grid::TableLimits;
use crate::gpu::packed_scene::PackedScene;
use crate::gpu::writes::{PerPool, Pool};
use crate::world::{CellBox, Chunk, ChunkWindow, Grid, Scene, Voxel};

#[derive(Clone, Debug)]
enum Step {
    Fill([i32; 3]),
    Empty(prop::sample::Index),
    Slide([i32; 3]),
    Update(Option<u64>),
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        5 => [-12..12, -5..5, -12..12].prop_map(Step::Fill),
        1 => any::<prop::sample::Index>().prop_map(Step::Empty),
        2 => [-5..=5, -2..=2, -5..=5].prop_map(Step::Slide),
        4 => prop::option::of(0u64..40_000).prop_map(Step::Update),
    ]
}

/// Checks every leap of the one table against the bits beside it. Returns the occupied positions.
fn check_leaps(packed: &PackedScene, pools: &PerPool<Vec<u32>>) -> Vec<IVec3> {
    let Some(table) = packed.grids.values().flat_map(|grid| &grid.table).next() else { return Vec::new() };
    let (positions, size) = (table.shape().positions, table.shape().positions.size().as_ivec3());
    let index = |position: IVec3| {
        let at = if table.shape().wraps { position.rem_euclid(size) } else { position - positions.min() };
        (at.x + size.x * (at.y + size.y * at.z)) as u32
    };
    let bit = |index: u32| pools[Pool::Occupancy as usize][(table.bits_start() + index / 32) as usize] >> (index % 32);
    let (occupied, empty): (Vec<_>, Vec<_>) = positions.cells().partition(|&position| bit(index(position)) & 1 == 1);
    let word = |position| pools[Pool::ChunkTable as usize][(table.words_start() + index(position)) as usize];
    assert!(occupied.iter().all(|&position| word(position) >> 31 == 0));
    for position in empty {
        let leap = word(position);
        assert_eq!(leap >> 31, 1, "the word of {position} is not marked as a leap");
        let sides = |first: u32| IVec3::from([0, 5, 10].map(|shift| (leap >> (first + shift) & 31) as i32));
        let covered = CellBox::new(position - sides(0), position + sides(15));
        let hidden = occupied.iter().find(|&&chunk| covered.contains(chunk));
        assert_eq!(hidden, None, "the leap of {position} is {covered:?}");
    }
    occupied
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(7), ..Default::default() })]
    #[test]
    fn no_leap_covers_an_occupied_chunk(has_window: bool, steps in prop::collection::vec(step(), 20..120)) {
        let mut scene = Scene::from(Grid::new());
        let id = scene.first_grid().unwrap();
        let mut packed = PackedScene::new(Materials::new(scene.palette()));
        let (mut pools, mut center) = (PerPool::<Vec<u32>>::default(), IVec3::ZERO);
        for step in steps.into_iter().chain([Step::Update(None)]) {
            let window = ChunkWindow::new(center - IVec3::new(8, 4, 8), UVec3::new(16, 8, 16));
            scene[id].set_window(has_window.then_some(window));
            match step {
                Step::Fill(at) => _ = scene[id].insert_chunk(center + IVec3::from(at), Chunk::from_fn(|_| Voxel::color([9; 3]))),
                Step::Empty(choice) => {
                    let filled: Vec<_> = scene[id].chunks().map(|(position, _)| position).collect();
                    if !filled.is_empty() {
                        scene[id].remove_chunk(*choice.get(&filled));
                    }
                }
                Step::Slide(by) => center += IVec3::from(by) * i32::from(has_window),
                Step::Update(budget) => {
                    let plan = packed.plan((&scene).into(), None, budget, TableLimits::NONE).unwrap();
                    for (pool, writes) in packed.commit((&scene).into(), plan).into_pools() {
                        let pool = &mut pools[pool as usize];
                        for (start, words) in writes.ranges() {
                            pool.resize(pool.len().max(start as usize + words.len()), u32::MAX);
                            pool[start as usize..][..words.len()].copy_from_slice(words);
                        }
                    }
                    let occupied = check_leaps(&packed, &pools);
                    if budget.is_none() {
                        let shown = scene[id].chunks().filter(|&(at, _)| !has_window || window.chunks().contains(at));
                        prop_assert_eq!(occupied.len(), shown.count());
                        prop_assert!(occupied.iter().all(|&position| scene[id].chunk(position).is_some()));
                    }
                }
            }
        }
    }
}
