//! Dense ids for the blocks that a scene uses.

mod states;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::catalog::States;
use super::material::MaterialKey;
use super::{Atlas, AtlasError, Block, BlockShape, Material, StableBlockId, Visibility};
use crate::stamp::Stamp;

/// A block's place in one [`Palette`]. It means nothing outside that palette and its clones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlockId(pub(crate) u32);

impl BlockId {
    /// The dense index, from 0 up to the palette's length.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Changes whenever a [`Palette`] does. Equal revisions mean equal palettes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PaletteRevision(Stamp);

#[derive(Clone, Debug)]
struct Entry {
    stable_id: Option<StableBlockId>,
    /// What the block shows when no catalog defines it: the program's own definition, a stand-in, or the placeholder.
    fallback: Block,
    has_own_definition: bool,
    from_catalog: Option<Block>,
    /// Whether that came from [`Palette::cover`].
    has_cover: bool,
    /// Tells nameless blocks of one material apart. It is 0 for most.
    twin_number: u8,
}

impl Entry {
    fn block(&self) -> &Block {
        self.from_catalog.as_ref().unwrap_or(&self.fallback)
    }

    fn is_defined(&self) -> bool {
        self.has_own_definition || self.from_catalog.is_some()
    }
}

/// The blocks of a scene, by [`BlockId`] and by [`StableBlockId`].
///
/// A palette only grows, and an id never changes its block, so voxels stay valid when definitions are reloaded.
#[derive(Clone, Debug, Default)]
pub struct Palette {
    entries: Vec<Entry>,
    by_stable_id: FxHashMap<StableBlockId, BlockId>,
    /// For each entry whose id is a former one or only part of a state, the block that it stands for now.
    successors: FxHashMap<StableBlockId, BlockId>,
    /// The states of each block of the catalogs, by its name and by its former ones.
    states: FxHashMap<StableBlockId, Arc<States>>,
    /// Nameless blocks by their material and their twin number.
    by_material: FxHashMap<(MaterialKey, u8), BlockId>,
    atlas: Option<Arc<Atlas>>,
    revision: PaletteRevision,
}

impl Palette {
    /// What a block without a definition looks like.
    pub const PLACEHOLDER: Material = Material::matte([255, 0, 255]);

    /// A palette with no blocks.
    pub fn new() -> Self {
        Self::default()
    }

    /// The id of a named block, which shows a placeholder until it is defined.
    ///
    /// A former id gives the block that has taken its place. An id reserved before a catalog declares it former
    /// stays valid, and from then on has that block's look and [`stable_id`](Self::stable_id).
    pub fn reserve(&mut self, stable_id: &StableBlockId) -> BlockId {
        if let Some(id) = self.id_of(stable_id.as_str()) {
            return id;
        }
        let fallback = Block::new(stable_id.as_str(), Self::PLACEHOLDER);
        let id = self.push(Some(stable_id.clone()), fallback, false);
        self.by_stable_id.insert(stable_id.clone(), id);
        self.borrow_catalog_look(id);
        id
    }

    /// Defines or redefines a named block. Catalogs applied later cover this definition for as long as they have one.
    pub fn define(&mut self, stable_id: &StableBlockId, block: Block) -> BlockId {
        let id = self.reserve(stable_id);
        self.entries[id.index()].has_own_definition = false;
        self.define_fallback(stable_id, block);
        self.entries[id.index()].from_catalog = None;
        id
    }

    /// Gives a named block a definition of its own unless it has one. A catalog's definition still covers it.
    pub(crate) fn define_fallback(&mut self, stable_id: &StableBlockId, block: Block) -> BlockId {
        let id = self.reserve(stable_id);
        let entry = &mut self.entries[id.index()];
        if !entry.has_own_definition {
            entry.fallback = Block { material: block.material.clamped(), ..block };
            entry.has_own_definition = true;
            if !entry.has_cover {
                self.borrow_catalog_look(id);
            }
            self.revision = PaletteRevision::default();
        }
        id
    }

    /// Lays a definition over a block's own, as a catalog does, until catalogs are next applied. Saves hold the own one.
    pub(crate) fn cover(&mut self, stable_id: &StableBlockId, block: Block) -> BlockId {
        let id = self.reserve(stable_id);
        let entry = &mut self.entries[id.index()];
        entry.from_catalog = Some(Block { material: block.material.clamped(), ..block });
        entry.has_cover = true;
        self.revision = PaletteRevision::default();
        id
    }

    /// Whether a catalog's definition, or one from [`cover`](Self::cover), lies over the block's own.
    pub(crate) fn is_covered(&self, id: BlockId) -> bool {
        self.entry(id).is_some_and(|entry| entry.from_catalog.is_some())
    }

    /// Reserves a block that shows `stand_in` in place of the placeholder, for as long as it has no definition.
    pub(crate) fn reserve_with_stand_in(&mut self, stable_id: &StableBlockId, stand_in: Block) -> BlockId {
        let id = self.reserve(stable_id);
        let entry = &mut self.entries[id.index()];
        if !entry.has_own_definition && entry.fallback.shape.is_none() {
            entry.fallback = Block { material: stand_in.material.clamped(), ..stand_in };
            self.revision = PaletteRevision::default();
        }
        id
    }

    /// What a save remembered of a catalog's block that has a shape, even while the catalog is there.
    pub(crate) fn stand_in(&self, id: BlockId) -> Option<&Block> {
        let undefined = self.entry(id).filter(|entry| !entry.has_own_definition);
        undefined.map(|entry| &entry.fallback).filter(|block| block.shape.is_some())
    }

    /// The definition given with [`define`](Self::define), even while a catalog covers it.
    pub(crate) fn own_definition(&self, id: BlockId) -> Option<&Block> {
        self.entry(id).filter(|entry| entry.has_own_definition).map(|entry| &entry.fallback)
    }

    /// Replaces all that catalogs have contributed. `names` pairs each id of a block, and each former one, with its states.
    pub(super) fn replace_catalog_blocks<'a>(
        &mut self,
        blocks: impl Iterator<Item = (StableBlockId, Block)>,
        names: impl Iterator<Item = (&'a StableBlockId, &'a Arc<States>)>,
        atlas: Option<Arc<Atlas>>,
    ) {
        let keeps_tiles = atlas.is_none() || self.atlas == atlas;
        for entry in &mut self.entries {
            entry.from_catalog = None;
            entry.has_cover = false;
            if !keeps_tiles && entry.fallback.tiles().next().is_some() {
                entry.fallback = entry.fallback.renumbered(self.atlas.as_deref(), |_| None);
            }
        }
        self.successors.clear();
        self.states.clear();
        for (stable_id, block) in blocks {
            let id = self.reserve(&stable_id);
            self.entries[id.index()].from_catalog = Some(block);
        }
        self.states = names.map(|(name, states)| (name.clone(), states.clone())).collect();
        let successor = |stable_id: &StableBlockId| {
            let current = self.completed(stable_id).filter(|current| self.by_stable_id.get(stable_id) != Some(current));
            Some((stable_id.clone(), current?))
        };
        self.successors = self.by_stable_id.keys().filter_map(successor).collect();
        for index in 0..self.entries.len() {
            self.borrow_catalog_look(BlockId(index as u32));
        }
        let has_own_tiles =
            self.blocks().any(|(id, _)| self.own_definition(id).is_some_and(|own| own.tiles().next().is_some()));
        self.set_atlas(if has_own_tiles { self.atlas.clone() } else { atlas });
    }

    /// The id of the nameless block with this material. Equal materials get the same id.
    pub fn intern(&mut self, material: Material) -> BlockId {
        self.intern_twin(material, 0)
    }

    /// Like [`intern`](Self::intern), but each number gives another block: for a file's colours that look alike.
    pub(crate) fn intern_twin(&mut self, material: Material, number: u8) -> BlockId {
        let material = material.clamped();
        if let Some(&id) = self.by_material.get(&(material.key(), number)) {
            return id;
        }
        let id = self.push(None, Block::new("", material), true);
        self.entries[id.index()].twin_number = number;
        self.by_material.insert((material.key(), number), id);
        id
    }

    /// The number that a block was given by [`intern_twin`](Self::intern_twin), unless that is 0.
    pub(crate) fn twin_number(&self, id: BlockId) -> Option<u8> {
        self.entry(id).map(|entry| entry.twin_number).filter(|&number| number > 0)
    }

    /// Takes in the blocks of `other`, and returns the id here of each, by its index there.
    ///
    /// Where both define a block, this palette's definition stays. If the two have different atlases, the tiles that the
    /// new blocks show are added to this one, which becomes RGBA8. Should that pass the limits of an [`Atlas`], the new
    /// blocks show their mean colour instead, and a warning goes to the `log` crate.
    pub fn absorb(&mut self, other: &Palette) -> Vec<BlockId> {
        let moved = self.absorb_tiles(other);
        let absorb_entry = |entry: &Entry| {
            let entry = other.current(entry);
            let Some(stable_id) = &entry.stable_id else {
                return self.intern_twin(entry.block().material, entry.twin_number);
            };
            let id = self.reserve(stable_id);
            if entry.is_defined() && !self.is_defined(id) {
                let block = match &moved {
                    None => entry.block().clone(),
                    Some(moved) => entry.block().renumbered(other.atlas.as_deref(), |tile| moved.get(&tile).copied()),
                };
                self.define(stable_id, block);
            } else if !entry.is_defined() && entry.fallback.shape.is_some() {
                self.reserve_with_stand_in(stable_id, entry.fallback.clone());
            }
            id
        };
        other.entries.iter().map(absorb_entry).collect()
    }

    /// Takes in the tiles of the blocks that only `other` defines. Returns their new places, or `None` if none moves.
    fn absorb_tiles(&mut self, other: &Palette) -> Option<BTreeMap<u32, u32>> {
        if self.atlas.is_none() && other.atlas.is_some() {
            self.set_atlas(other.atlas.clone());
        }
        if self.atlas == other.atlas {
            return None;
        }
        let is_known =
            |id| other.stable_id(id).and_then(|id| self.id_of(id.as_str())).is_some_and(|id| self.is_defined(id));
        let wanted = other.tiles_shown_by(other.blocks().filter(|&(id, _)| !is_known(id)));
        let Some((own, foreign)) = self.atlas.as_ref().zip(other.atlas.as_deref()).filter(|_| !wanted.is_empty())
        else {
            return Some(BTreeMap::new());
        };
        let places = wanted.keys().copied().zip(own.tile_count()..).collect();
        if let Err(error) = self.append_tiles(wanted.iter().map(|(&tile, &visibility)| (foreign, tile, visibility))) {
            log::warn!("{} tiles of a merged palette were left out: {error}", wanted.len());
            return Some(BTreeMap::new());
        }
        Some(places)
    }

    /// The tiles of the atlas that some blocks show, each with the visibility that decides how its mips are made.
    fn tiles_shown_by<'a>(&self, blocks: impl Iterator<Item = (BlockId, &'a Block)>) -> BTreeMap<u32, Visibility> {
        let count = self.atlas.as_ref().map_or(0, |atlas| atlas.tile_count());
        let mut shown = BTreeMap::new();
        for (_, block) in blocks {
            for (tile, shown_as) in block.tiles().filter(|&(tile, _)| tile < count) {
                let visibility = shown.entry(tile).or_default();
                if shown_as == Visibility::Cutout {
                    *visibility = Visibility::Cutout;
                }
            }
        }
        shown
    }

    fn push(&mut self, stable_id: Option<StableBlockId>, fallback: Block, has_own_definition: bool) -> BlockId {
        self.entries.push(Entry {
            stable_id,
            fallback,
            has_own_definition,
            from_catalog: None,
            has_cover: false,
            twin_number: 0,
        });
        self.revision = PaletteRevision::default();
        BlockId(self.entries.len() as u32 - 1)
    }

    /// The entry that speaks for `entry`: itself, unless its id is a former one.
    fn current<'a>(&'a self, entry: &'a Entry) -> &'a Entry {
        let successor = entry.stable_id.as_ref().and_then(|stable_id| self.successors.get(stable_id));
        successor.map_or(entry, |id| &self.entries[id.index()])
    }

    fn entry(&self, id: BlockId) -> Option<&Entry> {
        self.entries.get(id.index()).map(|entry| self.current(entry))
    }

    /// Looks a block up by its stable id, such as `"core:stone"`, or by a former one. A state's properties may come in
    /// any order, and a catalog's block takes its defaults for those that are left out.
    pub fn id_of(&self, stable_id: &str) -> Option<BlockId> {
        let find = |text: &str| self.successors.get(text).or_else(|| self.by_stable_id.get(text)).copied();
        find(stable_id).or_else(|| {
            let parsed: StableBlockId = stable_id.parse().ok()?;
            find(parsed.as_str()).or_else(|| self.completed(&parsed))
        })
    }

    /// A block's current stable id. Nameless blocks have none, and after a rename two ids can have the same.
    pub fn stable_id(&self, id: BlockId) -> Option<&StableBlockId> {
        self.entry(id)?.stable_id.as_ref()
    }

    /// What a block looks like, or `None` for an id from another palette.
    pub fn block(&self, id: BlockId) -> Option<&Block> {
        self.entry(id).map(Entry::block)
    }

    /// The share of its cell that a block fills: 1 for a cube, 0 for air, and else [`BlockShape::filled_share`].
    pub fn filled_share(&self, id: BlockId) -> f32 {
        match self.block(id) {
            Some(block) if block.material.visibility == Visibility::Empty => 0.0,
            block => block.and_then(|block| block.shape.as_ref()).map_or(1.0, BlockShape::filled_share),
        }
    }

    /// Whether the block has a definition, and so shows no placeholder.
    pub fn is_defined(&self, id: BlockId) -> bool {
        self.entry(id).is_some_and(Entry::is_defined)
    }

    /// All blocks, in id order.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = (BlockId, &Block)> {
        self.entries.iter().enumerate().map(|(index, entry)| (BlockId(index as u32), self.current(entry).block()))
    }

    /// The tiles that the blocks' textures refer to.
    pub fn atlas(&self) -> Option<&Arc<Atlas>> {
        self.atlas.as_ref()
    }

    /// Replaces the tiles that the blocks' textures refer to.
    pub fn set_atlas(&mut self, atlas: Option<Arc<Atlas>>) {
        self.atlas = atlas;
        self.revision = PaletteRevision::default();
    }

    /// Adds the tiles of `more` after those of the atlas, which becomes RGBA8, and returns the number of the first.
    ///
    /// Each call copies the atlas, so add many tiles at once. Past the limits of an [`Atlas`], nothing changes.
    pub fn add_tiles(&mut self, more: &Atlas) -> Result<u32, AtlasError> {
        let first = self.atlas.as_ref().map_or(0, |atlas| atlas.tile_count());
        let added = (0..more.tile_count()).map(|tile| (more, tile, Visibility::Opaque));
        self.append_tiles(added).map(|()| first)
    }

    /// Every tile here keeps its place, so no block here changes.
    fn append_tiles<'a>(
        &mut self,
        added: impl Iterator<Item = (&'a Atlas, u32, Visibility)>,
    ) -> Result<(), AtlasError> {
        let shown = self.tiles_shown_by(self.blocks());
        let mut tiles: Vec<_> = added.collect();
        if let Some(own) = self.atlas.as_deref() {
            let kept = (0..own.tile_count()).map(|tile| (own, tile, shown.get(&tile).copied().unwrap_or_default()));
            tiles.splice(..0, kept);
        }
        let atlas = Atlas::gather(&tiles)?;
        self.set_atlas(Some(Arc::new(atlas)));
        Ok(())
    }

    /// A value that changes whenever the palette does.
    pub fn revision(&self) -> PaletteRevision {
        self.revision
    }
}
