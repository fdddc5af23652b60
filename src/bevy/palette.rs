//! The one palette that all models share.

use bevy::prelude::*;

use super::VoxelModel;
use crate::blocks::BlockPack;
use crate::{Palette, Scene};

/// The [`Palette`] of every [`VoxelModel`]: the built-in blocks, those of added catalogs, and those that files bring.
#[derive(Resource, Debug, Deref, DerefMut)]
pub struct VoxelPalette {
    #[deref]
    pub(super) palette: Palette,
    packs: Vec<Handle<BlockPack>>,
    /// Whether `packs` has changed since it was applied.
    is_stale: bool,
}

impl Default for VoxelPalette {
    fn default() -> Self {
        Self { palette: Palette::builtin(), packs: Vec::new(), is_stale: false }
    }
}

impl VoxelPalette {
    /// Lays a catalog over those before it, once it has loaded and again whenever it reloads.
    ///
    /// Its blocks can be used before then through [`Palette::reserve`].
    pub fn add_catalog(&mut self, catalog: Handle<BlockPack>) {
        self.packs.push(catalog);
        self.is_stale = true;
    }
}

pub(super) fn apply_packs(
    mut palette: ResMut<VoxelPalette>,
    mut events: MessageReader<AssetEvent<BlockPack>>,
    packs: Res<Assets<BlockPack>>,
) {
    let concerns_palette = |event: &&AssetEvent<BlockPack>| {
        palette.packs.iter().any(|pack| event.is_added(pack) || event.is_modified(pack) || event.is_removed(pack))
    };
    if events.read().filter(concerns_palette).count() == 0 && !palette.is_stale {
        return;
    }
    let loaded = palette.packs.iter().filter_map(|pack| packs.get(pack).cloned());
    let layers: Vec<_> = std::iter::once(BlockPack::builtin()).chain(loaded).collect();
    palette.is_stale = false;
    if let Err(error) = palette.apply_packs(&layers) {
        error!("{error}");
    }
}

/// Renumbers the blocks of models that have just loaded, before any other system can see them.
pub(super) fn adopt_models(mut palette: ResMut<VoxelPalette>, mut models: ResMut<Assets<VoxelModel>>) {
    let arrived: Vec<_> = models.iter().filter(|(_, model)| model.file_palette.is_some()).map(|(id, _)| id).collect();
    for id in arrived {
        if let Some(model) = models.get_mut_untracked(id)
            && let Some(file_palette) = model.file_palette.take()
        {
            let mut scene = Scene::with_palette(std::mem::take(&mut palette.palette));
            let imported = scene.import_grid(&model.grid, &file_palette);
            model.grid = std::mem::take(&mut scene[imported]);
            palette.palette = std::mem::take(scene.palette_mut());
        }
    }
}
