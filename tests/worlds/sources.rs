//! Sources that read disks and networks: they fail, are late, bring blocks, and change.

use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex};

use voxcast::glam::{DVec3, IVec3};
use voxcast::open::Driver;
use voxcast::stream::{ChunkSource, Settings, SourceError, Status, Streamer};
use voxcast::{CellBox, Chunk, Grid, Palette, Voxel};

const GREY: Voxel = Voxel::color([90; 3]);
const RED: Voxel = Voxel::color([255, 0, 0]);

#[derive(Clone, Copy)]
enum Answer {
    Chunk(Voxel),
    NotYet,
    Failure,
    /// A block that has no id until the palette gives it one.
    NewBlock,
}

/// One layer of grey, but for the chunk at the origin.
struct Server {
    answer: Mutex<Answer>,
    changes: Mutex<Vec<CellBox>>,
    has_met_block: Mutex<bool>,
}

impl Server {
    fn new(answer: Answer) -> Arc<Self> {
        Arc::new(Self { answer: Mutex::new(answer), changes: Mutex::default(), has_met_block: Mutex::default() })
    }
}

impl ChunkSource for Server {
    fn chunk(&self, _: IVec3) -> Chunk {
        unreachable!("a streamer asks through `try_chunks`")
    }

    fn try_chunks(&self, positions: CellBox) -> Result<Vec<(IVec3, Chunk)>, SourceError> {
        let answer = *self.answer.lock().unwrap();
        let chunk = |position| match answer {
            _ if position != IVec3::ZERO => Ok((position, Chunk::uniform(GREY))),
            Answer::Chunk(voxel) => Ok((position, Chunk::uniform(voxel))),
            Answer::NotYet => Err(SourceError::NotYet),
            Answer::Failure => Err(SourceError::Failed("the disk is on fire".into())),
            Answer::NewBlock => {
                *self.has_met_block.lock().unwrap() = true;
                Err(SourceError::NotYet)
            }
        };
        positions.cells().map(chunk).collect()
    }

    fn add_blocks(&self, palette: &mut Palette) {
        if std::mem::take(&mut *self.has_met_block.lock().unwrap()) {
            *self.answer.lock().unwrap() = Answer::Chunk(Voxel::block(palette.reserve(&"game:ruby".parse().unwrap())));
        }
    }

    fn take_changes(&self) -> Vec<CellBox> {
        std::mem::take(&mut self.changes.lock().unwrap())
    }

    fn layers(&self) -> RangeInclusive<i32> {
        0..=0
    }
}

fn views() -> [Settings; 2] {
    [0, 256].map(|horizon| Settings::new().view_distance(64).horizon(horizon).threads(1))
}

fn update_until(streamer: &mut Streamer, grid: &mut Grid, is_done: impl Fn(&Grid, Status) -> bool) -> Status {
    loop {
        let status = streamer.update(grid, DVec3::ZERO);
        if is_done(grid, status) {
            return status;
        }
        std::thread::yield_now();
    }
}

#[test]
fn a_late_chunk_holds_nothing_else_up_and_keeps_what_was_written_over_it() {
    for settings in views() {
        let server = Server::new(Answer::NotYet);
        let (mut streamer, mut grid) = (Streamer::new(server.clone(), settings), Grid::new());
        let status = update_until(&mut streamer, &mut grid, |grid, _| grid.chunk_count() >= 44);
        assert!(!status.is_settled && status.percent_loaded < 100 && !streamer.is_loaded([0; 3]));

        grid.set([1, 1, 1], RED);
        streamer.update(&mut grid, DVec3::ZERO);
        *server.answer.lock().unwrap() = Answer::Chunk(GREY);
        assert!(streamer.load(&mut grid, DVec3::ZERO).is_settled);
        assert_eq!([grid.get([0; 3]), grid.get([1; 3])], [GREY, RED]);
    }
}

#[test]
fn a_failure_is_told_once_and_mended_by_asking_again() {
    for settings in views() {
        let server = Server::new(Answer::Failure);
        let (mut driver, mut grid) = (Driver::new(Streamer::new(server.clone(), settings)), Grid::new());
        let status = driver.load(&mut grid, DVec3::ZERO);
        assert!(
            status.is_settled && status.failed_tiles > 0 && !driver.is_loaded([0; 3]) && driver.is_loaded([40, 0, 0])
        );
        let warnings = driver.take_warnings();
        assert!(warnings.len() == 1 && warnings[0].ends_with("the disk is on fire"), "{warnings:?}");

        driver.load(&mut grid, [32.0, 0.0, 0.0]);
        *server.answer.lock().unwrap() = Answer::Chunk(RED);
        driver.ask_again(CellBox::at(IVec3::ZERO));
        assert_eq!(driver.load(&mut grid, DVec3::ZERO).failed_tiles, 0);
        assert!(grid.get([0; 3]) == RED && driver.take_warnings().is_empty());
    }
}

#[test]
fn a_source_adds_a_block_to_the_palette() {
    let (mut palette, mut grid) = (Palette::builtin(), Grid::new());
    let mut streamer = Streamer::new(Server::new(Answer::NewBlock), views()[0]);
    while !streamer.update(&mut grid, DVec3::ZERO).is_settled {
        streamer.follow_palette(&mut palette);
    }
    assert_eq!(Some(grid.get([0; 3])), palette.id_of("game:ruby").map(Voxel::block));
}

#[test]
fn a_changed_chunk_is_replaced_with_no_gap_and_is_no_edit() {
    for settings in views() {
        let server = Server::new(Answer::Chunk(GREY));
        let (mut streamer, mut grid) = (Streamer::new(server.clone(), settings), Grid::new());
        streamer.load(&mut grid, DVec3::ZERO);
        grid.set([16, 0, 0], RED);
        *server.answer.lock().unwrap() = Answer::Chunk(RED);
        server.changes.lock().unwrap().push(CellBox::new([-9; 3], [9; 3]));
        let status = update_until(&mut streamer, &mut grid, |grid, status| {
            assert!(!grid.get([0; 3]).is_empty());
            status.is_settled
        });
        assert_eq!(
            (grid.get([0; 3]), grid.get([16, 0, 0]), grid.get([17, 0, 0]), status.edited_chunks),
            (RED, RED, GREY, 1)
        );
    }
}
