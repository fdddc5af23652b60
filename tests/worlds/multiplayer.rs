//! Peers with different catalogs and different loaded areas, and a server that follows several viewers.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use voxcast::glam::{DVec3, IVec3, dvec3, ivec3};
use voxcast::stream::{ChunkSource, Settings, SourceError, Streamer};
use voxcast::world::{Patch, Support, Sweep};
use voxcast::{CellBox, Chunk, Grid, Material, Palette, Ray, Scene, Shape, Voxel};

use crate::common::Random;
use crate::{catalog, only_grid};

const NAMES: [&str; 3] = ["t:rock", "t:wood", "t:moss"];
/// The chunks that the edits stay within.
const FIELD: ([i32; 3], [i32; 3]) = ([-7, -1, -1], [6, 0, 0]);

/// Rock below Y = 4, which can be made late.
struct Ground {
    layers: [Chunk; 2],
    is_late: AtomicBool,
}

impl Ground {
    fn of(rock: Voxel) -> Arc<Self> {
        let top = Chunk::from_fn(|cell| if cell.y < 4 { rock } else { Voxel::EMPTY });
        Arc::new(Self { layers: [Chunk::uniform(rock), top], is_late: false.into() })
    }
}

impl ChunkSource for Ground {
    fn chunk(&self, position: IVec3) -> Chunk {
        self.layers[(position.y + 1) as usize].clone()
    }

    fn try_chunks(&self, positions: CellBox) -> Result<Vec<(IVec3, Chunk)>, SourceError> {
        if self.is_late.load(Ordering::Relaxed) { Err(SourceError::NotYet) } else { Ok(self.chunks(positions)) }
    }

    fn layers(&self) -> RangeInclusive<i32> {
        -1..=0
    }
}

fn seeing(cells: u32) -> Settings {
    Settings::new().view_distance(cells).threads(1)
}

struct Peer {
    palette: Palette,
    source: Arc<Ground>,
    streamer: Streamer,
    grid: Grid,
}

impl Peer {
    fn new(order: [usize; 3]) -> Self {
        let fields = order.map(|index| format!("id: \"{}\", color: \"#808080\"", NAMES[index]));
        let palette = catalog(&fields.each_ref().map(String::as_str));
        let source = Ground::of(Voxel::named(&palette, NAMES[0]).unwrap());
        let (mut streamer, mut grid) = (Streamer::new(source.clone(), seeing(32)), Grid::new());
        streamer.attach(&mut grid);
        Self { palette, source, streamer, grid }
    }

    /// The voxels that the test numbers from 0 to 5.
    fn voxels(&mut self) -> [Voxel; 6] {
        let [rock, wood, moss] = NAMES.map(|name| Voxel::named(&self.palette, name).unwrap());
        let glass = Voxel::with_material(&mut self.palette, Material::glass([9, 8, 7]));
        [Voxel::EMPTY, rock, wood, moss, glass, Voxel::color([1, 2, 3])]
    }

    fn receive(&mut self, bytes: &[u8]) {
        self.grid.apply(&Patch::from_bytes(bytes, &mut self.palette).unwrap()).unwrap();
    }

    fn load(&mut self, x: f64) {
        self.source.is_late.store(false, Ordering::Relaxed);
        self.streamer.load(&mut self.grid, [x, 0.0, 0.0]);
    }

    fn field(&mut self) -> Vec<u8> {
        self.streamer.set_settings(seeing(160));
        self.load(0.0);
        let voxels = self.voxels();
        field().cells().map(|cell| voxels.iter().position(|&it| it == self.grid.get(cell)).unwrap() as u8).collect()
    }
}

fn field() -> CellBox {
    CellBox::new(FIELD.0, FIELD.1).chunks_to_cells()
}

/// Makes a random edit to plain numbers, cell by cell, and gives the patch that should do the same.
fn any_edit(random: &mut Random, voxels: [Voxel; 6], truth: &mut [u8]) -> Patch {
    let at = (random.point(1.0) * dvec3(100.0, 8.0, 8.0)).as_ivec3();
    let number = if random.below(3) == 0 { 0 } else { random.below(6) as u8 };
    let (voxel, kind) = (voxels[usize::from(number)], random.below(6));
    let shape = match kind {
        0 => CellBox::at(at).into(),
        1 => CellBox::of_chunk(Chunk::position_of(at)).into(),
        _ if random.below(2) == 0 => Shape::sphere(at.as_dvec3(), random.between(1.0, 6.9)),
        _ => CellBox::new(at, at + random.point(7.0).as_ivec3()).into(),
    };
    let (size, cells) = (field().size().as_ivec3(), shape.bounds().unwrap().cells().filter(|&it| shape.contains(it)));
    for cell in cells.clone() {
        let old = &mut truth[(cell - field().min()).dot(ivec3(1, size.x, size.x * size.y)) as usize];
        if kind != 2 || *old != 0 {
            *old = number;
        }
    }
    match kind {
        0 => Patch::new().set(at, voxel),
        1 => Patch::new().insert_chunk(Chunk::position_of(at), Chunk::uniform(voxel)),
        2 => Patch::new().paint(shape, voxel),
        3 if number == 0 => Patch::new().erase(&cells.map(|cell| (cell, voxels[1])).collect()),
        3 => Patch::new().paste(&cells.map(|cell| (cell, voxel)).collect()),
        _ => Patch::new().fill(shape, voxel),
    }
}

#[test]
fn peers_with_other_catalog_orders_and_loaded_areas_end_up_equal() {
    for seed in 0..6 {
        let (mut random, mut peers) = (Random(seed), [Peer::new([0, 1, 2]), Peer::new([2, 0, 1])]);
        assert_ne!(Voxel::named(&peers[0].palette, NAMES[0]), Voxel::named(&peers[1].palette, NAMES[0]));
        let mut truth: Vec<_> = field().cells().map(|cell| u8::from(cell.y < 4)).collect();
        for _ in 0..150 {
            peers.swap(0, random.below(2) as usize);
            let [sender, receiver] = &mut peers;
            match random.below(12) {
                0 => sender.load(random.between(-150.0, 150.0)),
                1 | 2 => _ = sender.streamer.update_around(&mut sender.grid, &[]),
                3 => sender.source.is_late.store(true, Ordering::Relaxed),
                _ => {
                    let patch = any_edit(&mut random, sender.voxels(), &mut truth);
                    sender.grid.apply(&patch).unwrap();
                    receiver.receive(&patch.to_bytes(&sender.palette).unwrap());
                }
            }
        }
        let (host, mut late_comer) = (&peers[0], Peer::new([1, 2, 0]));
        host.source.is_late.store(false, Ordering::Relaxed);
        for patch in host.streamer.patches(&host.grid) {
            late_comer.receive(&patch.to_bytes(&host.palette).unwrap());
        }
        for peer in peers.iter_mut().chain([&mut late_comer]) {
            assert!(peer.field() == truth, "seed {seed}");
        }
    }
}

#[test]
fn a_set_of_chunks_replaces_what_the_sender_has_loaded_and_nothing_else() {
    let [mut sender, mut receiver] = [Peer::new([0, 1, 2]), Peer::new([2, 1, 0])];
    sender.load(0.0);
    sender.grid.remove_chunk(IVec3::ZERO);
    receiver.receive(&Patch::of_chunks(&sender.grid, [IVec3::ZERO, ivec3(6, 0, 0)]).to_bytes(&sender.palette).unwrap());
    assert!(receiver.field() == sender.field());
    assert_eq!([0, 96].map(|x| receiver.grid.get([x, 0, 0]).is_empty()), [true, false]);
}

#[test]
fn erasing_over_a_late_source_never_saves_the_chunk_as_cleared() {
    let Peer { source, mut streamer, mut grid, .. } = Peer::new([0, 1, 2]);
    source.is_late.store(true, Ordering::Relaxed);
    grid.set([0, 0, 0], Voxel::EMPTY);
    streamer.attach(&mut grid);
    grid.set([1, 0, 0], Voxel::EMPTY);
    grid.discard_unloaded_edits();
    let scene = Scene::from(grid);
    let snapshot = || streamer.snapshot(&scene, scene.first_grid().unwrap());
    assert!(snapshot().endless.unwrap().cleared.is_empty());
    source.is_late.store(false, Ordering::Relaxed);
    assert_eq!(only_grid(&snapshot().scene).solid_count(), 4 * 256 - 1);
}

#[test]
fn a_stream_holds_what_each_viewer_alone_would() {
    let (source, mut random) = (Ground::of(Voxel::color([1; 3])), Random(4));
    let (mut streamer, mut grid) = (Streamer::new(source.clone(), seeing(96)), Grid::new());
    let mut eyes = vec![DVec3::ZERO];
    for round in 0..60 {
        // On a tile's corner the centre does not depend on the way there.
        let step = (random.point(5.0).round() * 32.0).with_y(0.0);
        let index = random.below(eyes.len() as u32) as usize;
        match random.below(6) {
            0 if eyes.len() > 1 => _ = eyes.remove(index),
            1 => eyes.push(step * [1.0, 1e5][round % 2]),
            2 => streamer.set_settings(seeing(32 + 32 * random.below(4))),
            _ => eyes[index] += step,
        }
        streamer.update_around(&mut grid, &eyes);
        if round % 3 == 0 {
            assert_eq!(streamer.load_around(&mut grid, &eyes).percent_loaded, 100);
            let mut expected = Grid::new();
            for &eye in &eyes {
                let mut alone = Grid::new();
                Streamer::new(source.clone(), streamer.settings()).load(&mut alone, eye);
                alone.chunks().for_each(|(position, chunk)| _ = expected.insert_chunk(position, chunk.clone()));
            }
            assert_eq!(grid, expected, "round {round}");
        }
    }
}

#[test]
fn rays_sweeps_and_loose_pieces_work_round_a_far_viewer() {
    let (mut scene, far, rock) = (Scene::from(Grid::new()), dvec3(3200.0, 9.0, 0.0), Voxel::color([1; 3]));
    let (id, mut streamer) = (scene.first_grid().unwrap(), Streamer::new(Ground::of(rock), seeing(32)));
    streamer.load_around(&mut scene[id], &[DVec3::ZERO, far]);
    assert_eq!(scene.cast_ray(Ray::new(far, DVec3::NEG_Y)).unwrap().distance, 5.0);
    assert!(scene.sweep(Sweep::new(far, far + 1.0, DVec3::NEG_Y * 9.0)).is_grounded());

    // One beam ends in the air, and the other runs on into chunks that are not loaded.
    scene[id].fill(CellBox::new([3190, 8, 0], [3300, 8, 0]), rock).unwrap();
    streamer.load_around(&mut scene[id], &[DVec3::ZERO, far]);
    let cut = CellBox::at(ivec3(3200, 8, 0));
    scene[id].carve(cut).unwrap();
    let pieces = scene[id].loose_pieces(cut, scene.palette(), Support::new().anchor(CellBox::at(IVec3::ZERO)));
    assert_eq!(pieces.iter().map(Grid::solid_count).collect::<Vec<_>>(), [10]);
}
