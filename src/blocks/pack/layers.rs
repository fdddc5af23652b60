//! Layering packs into a palette.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::BlockPack;
use crate::blocks::catalog::Definition;
use crate::blocks::{
    Atlas, AtlasError, Block, BlockTexture, CatalogError, Material, Palette, StableBlockId, Visibility,
};
use crate::color::{linear_to_rgb, rgb_to_linear};

/// The colour of a block that has neither a colour nor textures.
const UNPAINTED: [u8; 3] = [200; 3];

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
        let Layered { blocks, renames } = Layered::of(packs);
        let tiles = Tiles::gather(packs, &blocks).map_err(|error| {
            let last = packs.iter().rfind(|pack| pack.textures.is_some()).expect("only textures can fail to fit");
            CatalogError::new(&last.catalog.file, None, format_args!("with the catalogs before it, {error}"))
        })?;
        let finished = blocks.iter().map(|&(layer, definition)| {
            let own_tiles = packs[layer].tiles_of(definition);
            let texture =
                own_tiles.map(|own| BlockTexture { tiles: tiles.renumber(layer, own), tint: definition.tint });
            let material = Material { color: packs[layer].color_of(definition), ..definition.material };
            (&definition.id, Block { texture, ..Block::new(&definition.name, material) })
        });
        self.replace_catalog_blocks(finished, renames.into_iter(), tiles.atlas.clone());
        Ok(())
    }
}

impl BlockPack {
    fn tiles_of(&self, block: &Definition) -> Option<[u32; 6]> {
        let index = &self.textures.as_ref()?.index;
        Some(block.faces.as_ref()?.each_ref().map(|path| index.textures[path].best_tile(block.is_cutout())))
    }

    fn color_of(&self, block: &Definition) -> [u8; 3] {
        let mean = || {
            let atlas = &self.textures.as_ref()?.atlas;
            Some(self.tiles_of(block)?.map(|tile| atlas.mean_color(tile)).iter().sum::<Vec3>() / 6.0)
        };
        let unpainted = if block.tint == [255; 3] { UNPAINTED } else { [255; 3] };
        let color = block.color.map(rgb_to_linear).or_else(mean).unwrap_or(rgb_to_linear(unpainted));
        linear_to_rgb(color * rgb_to_linear(block.tint))
    }
}

/// What is left when later packs have overridden earlier ones.
struct Layered<'a> {
    /// Each with the place of its pack.
    blocks: Vec<(usize, &'a Definition)>,
    /// Former ids, each with the id of one of `blocks`.
    renames: Vec<(&'a StableBlockId, &'a StableBlockId)>,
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
            renames: claims.keys().map(|&id| (id, current(id))).filter(|(id, current)| id != current).collect(),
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
            let tiles = packs[layer].tiles_of(block).into_iter().flatten().map(|tile| (layer, tile));
            used.extend(tiles.clone());
            on_cutouts.extend(tiles.filter(|_| block.is_cutout()));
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

    fn renumber(&self, layer: usize, tiles: [u32; 6]) -> [u32; 6] {
        tiles.map(|tile| self.moved.get(&(layer, tile)).copied().unwrap_or(tile))
    }
}
