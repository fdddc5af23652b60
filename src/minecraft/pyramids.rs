//! Each region's pyramid: found in the cache, or built in parts by whichever threads want it.

use std::collections::VecDeque;
use std::io::Cursor;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use glam::{IVec2, IVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::cache::Cache;
use super::lock;
use super::pyramid::{self, Pyramid, TOP};
use super::reduction::{self, Chunks, OwnKinds, lattice};
use crate::blocks::Palette;
use crate::formats::FormatError;
use crate::formats::minecraft::anvil::{REGION_SIDE, Save};
use crate::formats::vxc::Reader;
use crate::world::{CellBox, Chunk};

/// A part is a square of this many columns a side, which is one chunk of this level.
const PART_SIDE: i32 = 1 << PART_LEVEL;
const PART_LEVEL: u32 = 3;
const PARTS_A_SIDE: i32 = REGION_SIDE / PART_SIDE;
const PARTS: usize = (PARTS_A_SIDE * PARTS_A_SIDE) as usize;

/// Each holds a file open, and macOS allows a process 256.
const MOST_OPEN: usize = 64;

pub(super) struct Pyramids {
    pub cache: Option<Cache>,
    pub kinds: OwnKinds,
    keeps_caves: bool,
    regions: Mutex<FxHashMap<IVec2, Arc<Progress>>>,
    /// The latest to be used comes first.
    open: Mutex<VecDeque<(IVec2, Arc<Pyramid>)>>,
}

#[derive(Default)]
struct Progress {
    /// Its name in the cache, which is taken before any column is read.
    file: OnceLock<Option<PathBuf>>,
    parts: Mutex<Arc<Parts>>,
    built: OnceLock<Result<Built, FormatError>>,
}

#[derive(Default)]
struct Parts {
    claimed: AtomicUsize,
    /// Each from level one up.
    levels: [OnceLock<Vec<Chunks>>; PARTS],
}

struct Built {
    /// Its bytes, unless they are in the cache.
    bytes: Option<Arc<[u8]>>,
    /// All higher levels are made from this one, so it stays in memory.
    top: Vec<(IVec3, Chunk)>,
}

fn positions_of(region: IVec2, level: u32) -> CellBox {
    lattice(level).cells_of(Save::positions_of(region).chunks_to_cells()).cells_to_chunks()
}

fn regions_under(save: &Save, level: u32, positions: CellBox) -> impl Iterator<Item = IVec2> {
    let columns = lattice(level).to_exact(positions.chunks_to_cells()).cells_to_chunks();
    let [low, high] = [columns.min(), columns.max()].map(|at| at.with_y(0).div_euclid(IVec3::splat(REGION_SIDE)));
    CellBox::new(low, high).cells().map(|region| region.xz()).filter(|&region| save.has_region(region))
}

impl Pyramids {
    pub fn new(cache: Option<Cache>, keeps_caves: bool) -> Self {
        Self { cache, kinds: OwnKinds::default(), keeps_caves, regions: Mutex::default(), open: Mutex::default() }
    }

    /// The first call for a region looks in the cache.
    fn progress(&self, save: &Save, region: IVec2) -> Arc<Progress> {
        let progress = lock(&self.regions).entry(region).or_default().clone();
        progress.file.get_or_init(|| {
            let (cache, (source, fingerprint)) = self.cache.as_ref().zip(save.fingerprint(region))?;
            let file = cache.file_for((source, self.keeps_caves), fingerprint);
            let reader = Reader::open(&file, Palette::new());
            if let Ok(top) = reader.and_then(|reader| self.top_of(save, region, reader)) {
                Cache::note_use(&file);
                progress.built.get_or_init(|| Ok(Built { bytes: None, top }));
            }
            Some(file)
        });
        progress
    }

    fn top_of(&self, save: &Save, region: IVec2, reader: Reader) -> Result<Vec<(IVec3, Chunk)>, FormatError> {
        self.keep_open(region, Pyramid::new(reader, &save.lexicon)?).chunks(TOP, positions_of(region, TOP))
    }

    fn keep_open(&self, region: IVec2, pyramid: Pyramid) -> Arc<Pyramid> {
        let (mut open, pyramid) = (lock(&self.open), Arc::new(pyramid));
        open.retain(|(other, _)| *other != region);
        open.push_front((region, pyramid.clone()));
        open.truncate(MOST_OPEN);
        pyramid
    }

    fn unbuilt(&self, save: &Save, level: u32, positions: CellBox) -> Option<(IVec2, Arc<Progress>)> {
        let mut regions = regions_under(save, level, positions).map(|region| (region, self.progress(save, region)));
        regions.find(|(_, progress)| progress.built.get().is_none())
    }

    pub fn are_ready(&self, save: &Save, level: u32, positions: CellBox) -> bool {
        self.unbuilt(save, level, positions).is_none()
    }

    pub fn prepare(&self, save: &Save, level: u32, positions: CellBox) {
        if let Some((region, progress)) = self.unbuilt(save, level, positions) {
            self.advance(save, region, &progress);
        }
    }

    /// Builds the next part. After the last it waits for those that other threads are at, and puts them together.
    fn advance(&self, save: &Save, region: IVec2, progress: &Progress) {
        let parts = lock(&progress.parts).clone();
        let part = |index: usize| parts.levels[index].get_or_init(|| self.build_part(save, region, index as i32));
        match parts.claimed.fetch_add(1, Ordering::Relaxed) {
            _ if progress.built.get().is_some() => {}
            index @ ..PARTS => _ = part(index),
            _ => {
                progress.built.get_or_init(|| self.assemble(save, region, (0..PARTS).map(part), progress));
                *lock(&progress.parts) = Arc::default();
            }
        }
    }

    fn build_part(&self, save: &Save, region: IVec2, index: i32) -> Vec<Chunks> {
        let whole = Save::positions_of(region);
        let low = whole.min() + PART_SIDE * IVec3::new(index % PARTS_A_SIDE, 0, index / PARTS_A_SIDE);
        let mut exact = save.chunks(CellBox::new(low, (low + PART_SIDE - 1).with_y(whole.max().y)));
        let kinds = self.kinds.of(&save.lexicon);
        if !self.keeps_caves {
            reduction::fill_buried(&mut exact, &kinds);
        }
        let mut levels = vec![reduction::first_level(exact, &kinds)];
        for below in 0..PART_LEVEL as usize - 1 {
            levels.push(reduction::halved(&levels[below], &kinds));
        }
        levels
    }

    fn assemble<'a>(
        &self,
        save: &Save,
        region: IVec2,
        parts: impl Iterator<Item = &'a Vec<Chunks>>,
        progress: &Progress,
    ) -> Result<Built, FormatError> {
        let mut levels = vec![Chunks::default(); PART_LEVEL as usize];
        for part in parts {
            levels.iter_mut().zip(part.clone()).for_each(|(level, chunks)| level.extend(chunks));
        }
        let kinds = self.kinds.of(&save.lexicon);
        for below in PART_LEVEL as usize - 1..TOP as usize - 1 {
            levels.push(reduction::halved(&levels[below], &kinds));
        }
        let bytes = pyramid::encode(&levels, &save.lexicon)?;
        // A damaged region is read again next time, so that its warning comes again too.
        let file = progress.file.get().and_then(Option::as_ref).filter(|_| !save.is_damaged(region));
        let is_cached = self.cache.as_ref().zip(file).is_some_and(|(cache, file)| cache.store(file, &bytes));
        Ok(Built { bytes: (!is_cached).then(|| bytes.into()), top: levels.pop().into_iter().flatten().collect() })
    }

    /// A region's chunks of a level up to the top, or of the top for any higher. It builds them if need be.
    pub fn of_region(
        &self,
        save: &Save,
        region: IVec2,
        level: u32,
        within: Option<CellBox>,
    ) -> Result<Vec<(IVec3, Chunk)>, FormatError> {
        let read = || {
            let progress = self.progress(save, region);
            while progress.built.get().is_none() {
                self.advance(save, region, &progress);
            }
            let built = progress.built.wait().as_ref().map_err(Clone::clone)?;
            if level >= TOP {
                return Ok(built.top.clone());
            }
            let open = lock(&self.open).iter().find(|(other, _)| *other == region).map(|(_, pyramid)| pyramid.clone());
            let reopen = || {
                let reader = match (&built.bytes, progress.file.wait()) {
                    (None, Some(file)) => Reader::open(file, Palette::new()),
                    (bytes, _) => Reader::new(Cursor::new(bytes.clone().unwrap_or_default()), Palette::new()),
                };
                Ok::<_, FormatError>(self.keep_open(region, Pyramid::new(reader?, &save.lexicon)?))
            };
            open.map_or_else(reopen, Ok)?.chunks(level, within.unwrap_or(positions_of(region, level)))
        };
        // The cache may be deleted or damaged at any time.
        read().or_else(|_| {
            let spoiled = lock(&self.regions).remove(&region);
            spoiled.iter().flat_map(|progress| progress.file.get()).flatten().for_each(|file| Cache::discard(file));
            lock(&self.open).retain(|(other, _)| *other != region);
            read()
        })
    }

    pub fn chunks(&self, save: &Save, level: u32, positions: CellBox) -> Result<Vec<(IVec3, Chunk)>, FormatError> {
        let mut chunks = Chunks::default();
        for region in regions_under(save, level, positions) {
            chunks.extend(self.of_region(save, region, level, Some(positions))?);
        }
        let kinds = if level > TOP { self.kinds.of(&save.lexicon) } else { Arc::default() };
        let chunks = (TOP..level).fold(chunks, |finer, _| reduction::halved(&finer, &kinds));
        Ok(chunks.into_iter().filter(|&(position, _)| positions.contains(position)).collect())
    }
}
