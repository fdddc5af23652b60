//! Layering packs into a palette.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use super::BlockPack;
use super::painter::Painter;
use crate::blocks::catalog::Definition;
use crate::blocks::{Atlas, AtlasError, CatalogError, Palette, StableBlockId, Visibility};

impl Palette {
    /// The built-in blocks. Only the first call costs more than a clone.
    pub fn builtin() -> Self {
        static BUILTIN: LazyLock<Palette> = LazyLock::new(|| {
            let mut palette = Palette::new();
            palette.apply_packs(&[BlockPack::builtin()]).expect("one pack always fits");
            palette
        });
        BUILTIN.clone()
    }

    /// Makes `packs` this palette's catalogs, in place of any applied before. Later packs override earlier ones.
    ///
    /// No [`BlockId`](crate::blocks::BlockId) moves. A block that no pack defines any more goes back to what
    /// [`define`](Self::define) gave it, or else to the placeholder. The atlas is replaced, so blocks from `define`
    /// lose their textures. It stays compressed if all textures come from one pack, and is RGBA8 otherwise.
    ///
    /// This fails, and changes nothing, only if the packs together pass the limits of an [`Atlas`].
    pub fn apply_packs(&mut self, packs: &[BlockPack]) -> Result<(), CatalogError> {
        let Layered { blocks, names } = Layered::of(packs);
        let tiles = Tiles::gather(packs, &blocks).map_err(|error| {
            let last = packs.iter().rfind(|pack| pack.textures.is_some()).expect("only textures can fail to fit");
            CatalogError::new(&last.catalog.file, None, format_args!("with the catalogs before it, {error}"))
        })?;
        let cubes: FxHashMap<_, _> = blocks
            .iter()
            .map(|&(layer, definition)| (&definition.id, (definition, tiles.of(packs, layer).cube(definition))))
            .collect();
        let cube_named = |id| cubes.get(*names.get(id)?);
        let finished = blocks.iter().flat_map(|&(layer, definition)| {
            let fluid = cube_named(&definition.fluid).map(|(_, block)| block);
            tiles.of(packs, layer).states(definition, &cubes[&definition.id].1, fluid)
        });
        let states = names.iter().map(|(&name, current)| (name, &cubes[current].0.states));
        self.replace_catalog_blocks(finished, states, tiles.atlas.clone());
        Ok(())
    }
}

/// What is left when later packs have overridden earlier ones.
struct Layered<'a> {
    /// Each with the place of its pack.
    blocks: Vec<(usize, &'a Definition)>,
    /// Every id, former ones too, with the id of one of `blocks`.
    names: FxHashMap<&'a StableBlockId, &'a StableBlockId>,
}

impl<'a> Layered<'a> {
    fn of(packs: &'a [BlockPack]) -> Self {
        let layers = packs.iter().enumerate();
        let all = layers.flat_map(|(layer, pack)| pack.catalog.blocks.iter().map(move |block| (layer, block)));
        // The last block to claim an id, as its own or as a former one, has it.
        let mut claims = FxHashMap::default();
        for (_, block) in all.clone() {
            claims.extend(std::iter::once(&block.id).chain(&block.former_ids).map(|id| (id, block)));
        }
        // Each step leads to a later pack, so this ends.
        let current = |mut id: &'a StableBlockId| {
            while claims[id].id != *id {
                id = &claims[id].id;
            }
            id
        };
        Self {
            blocks: all.filter(|&(_, block)| std::ptr::eq(claims[&block.id], block)).collect(),
            names: claims.keys().map(|&id| (id, current(id))).collect(),
        }
    }
}

/// The one atlas of several packs.
struct Tiles {
    atlas: Option<Arc<Atlas>>,
    /// The new place of each pack's tiles. Empty if the atlas is one pack's own.
    moved: BTreeMap<(usize, u32), u32>,
}

impl Tiles {
    fn gather(packs: &[BlockPack], blocks: &[(usize, &Definition)]) -> Result<Self, AtlasError> {
        let (mut used, mut on_cutouts) = (BTreeSet::new(), BTreeSet::new());
        for &(layer, block) in blocks {
            for (path, is_cutout) in block.textures() {
                let tile = (layer, packs[layer].tile_of(path, is_cutout));
                used.insert(tile);
                on_cutouts.extend(is_cutout.then_some(tile));
            }
        }
        let atlas_of = |layer: usize| &packs[layer].textures.as_ref().expect("the pack has tiles").atlas;
        let Some((&(first, _), &(last, _))) = used.first().zip(used.last()) else {
            return Ok(Self { atlas: None, moved: BTreeMap::new() });
        };
        if first == last && atlas_of(first).has_every_mip() {
            return Ok(Self { atlas: Some(atlas_of(first).clone()), moved: BTreeMap::new() });
        }
        let visibility = |tile| if on_cutouts.contains(&tile) { Visibility::Cutout } else { Visibility::Opaque };
        let picks: Vec<_> =
            used.iter().map(|&(layer, tile)| (&**atlas_of(layer), tile, visibility((layer, tile)))).collect();
        Ok(Self { atlas: Some(Arc::new(Atlas::gather(&picks)?)), moved: used.into_iter().zip(0..).collect() })
    }

    fn of<'a>(&'a self, packs: &'a [BlockPack], layer: usize) -> Painter<'a> {
        Painter { pack: &packs[layer], layer, moved: &self.moved }
    }
}
