//! A world's chunks, in the numbers of the scene's palette.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, RwLock};

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::reduction::DATUM;
use super::{MinecraftWorld, lock};
use crate::blocks::Palette;
use crate::formats::ResourcePacks;
use crate::formats::minecraft::Translator;
use crate::formats::minecraft::anvil::Save;
use crate::formats::vxc::Generator;
use crate::locks;
use crate::stream::{ChunkSource, SourceError};
use crate::warnings::Warnings;
use crate::world::{CellBox, Chunk, Voxel};

/// The layers of the overworld since 1.18, which hold those of every other dimension of the game's own.
const USUAL_LAYERS: RangeInclusive<i32> = -4..=19;
const ROOM_TO_BUILD: i32 = 4;

/// Which of the world's blocks the palette has, and which it should get.
pub(super) struct Blocks {
    translator: Mutex<Translator>,
    known: RwLock<FxHashMap<Voxel, Voxel>>,
    wanted: Mutex<BTreeSet<Voxel>>,
    /// Whether some lie outside the layers, and whether that has been said.
    has_strays: AtomicBool,
    has_told_of_strays: AtomicBool,
}

impl Blocks {
    pub fn new(packs: ResourcePacks) -> Self {
        Self {
            translator: Mutex::new(Translator::new(packs)),
            known: RwLock::default(),
            wanted: Mutex::default(),
            has_strays: AtomicBool::new(false),
            has_told_of_strays: AtomicBool::new(false),
        }
    }

    pub fn set_packs(&self, packs: ResourcePacks) {
        *lock(&self.translator) = Translator::new(packs);
    }

    fn translate(&self, chunks: Vec<(IVec3, Chunk)>) -> Result<Vec<(IVec3, Chunk)>, SourceError> {
        let known = locks::read(&self.known);
        let voxels = chunks.iter().flat_map(|(_, chunk)| chunk.counts()).map(|(voxel, _)| voxel);
        // Coarse levels have plain colours too, where a sea has lost its bed.
        let new = Vec::from_iter(voxels.filter(|voxel| voxel.as_block().is_some() && !known.contains_key(voxel)));
        if !new.is_empty() {
            lock(&self.wanted).extend(new);
            return Err(SourceError::NotYet);
        }
        let in_palette = |voxel| known.get(&voxel).copied().unwrap_or(voxel);
        Ok(chunks.into_iter().map(|(position, chunk)| (position, chunk.map(in_palette))).collect())
    }
}

impl ChunkSource for MinecraftWorld {
    fn chunk(&self, position: IVec3) -> Chunk {
        self.chunks(CellBox::at(position)).pop().unwrap_or_default().1
    }

    /// It gives none while [`try_chunks`](Self::try_chunks) says "not yet".
    fn chunks(&self, positions: CellBox) -> Vec<(IVec3, Chunk)> {
        self.try_chunks(positions).unwrap_or_default()
    }

    fn try_chunks(&self, positions: CellBox) -> Result<Vec<(IVec3, Chunk)>, SourceError> {
        let mut chunks =
            self.save.chunks(CellBox::new(positions.min().with_y(i32::MIN), positions.max().with_y(i32::MAX)));
        if chunks.iter().any(|(position, _)| !self.layers().contains(&position.y)) {
            self.blocks.has_strays.store(true, Ordering::Relaxed);
        }
        chunks.retain(|&(position, _)| positions.contains(position));
        self.blocks.translate(chunks)
    }

    fn has_coarse_chunks(&self) -> bool {
        true
    }

    fn are_coarse_chunks_ready(&self, level: u32, positions: CellBox) -> bool {
        self.pyramids.are_ready(&self.save, level, positions)
    }

    fn prepare_coarse_chunks(&self, level: u32, positions: CellBox) {
        self.pyramids.prepare(&self.save, level, positions);
    }

    fn coarse_chunks(&self, level: u32, positions: CellBox) -> Result<Vec<(IVec3, Chunk)>, SourceError> {
        let chunks = self.pyramids.chunks(&self.save, level, positions);
        self.blocks.translate(chunks.map_err(|error| SourceError::Failed(error.into()))?)
    }

    fn sea_level(&self) -> i32 {
        DATUM
    }

    fn bounds(&self) -> Option<CellBox> {
        self.save.regions().map(Save::positions_of).reduce(CellBox::union)
    }

    fn add_blocks(&self, palette: &mut Palette) {
        let wanted = std::mem::take(&mut *lock(&self.blocks.wanted));
        let defined = lock(&self.blocks.translator).define(&self.save.lexicon, wanted, palette);
        if !defined.is_empty() {
            locks::write(&self.blocks.known).extend(defined);
        }
    }

    fn take_warnings(&self) -> Vec<String> {
        let (mut warnings, Blocks { has_strays, has_told_of_strays, .. }) = (Warnings::default(), &self.blocks);
        self.save.take_warnings(&mut warnings);
        lock(&self.blocks.translator).take_warnings(&mut warnings);
        if has_strays.load(Ordering::Relaxed) && !has_told_of_strays.swap(true, Ordering::Relaxed) {
            let (floor, ceiling) = (self.layers().start() * Chunk::SIDE, (self.layers().end() + 1) * Chunk::SIDE - 1);
            warnings.add(format_args!("some blocks lie beyond the heights {floor} to {ceiling}, and are not shown"));
        }
        warnings.into()
    }

    /// A data pack may make a world taller. The column that the camera starts over tells.
    fn layers(&self) -> RangeInclusive<i32> {
        let listed = &self.start.layers;
        *USUAL_LAYERS.start().min(listed.start())..=USUAL_LAYERS.end().max(listed.end()) + ROOM_TO_BUILD
    }

    fn generator(&self) -> Option<Generator> {
        Some(self.as_generator())
    }
}
