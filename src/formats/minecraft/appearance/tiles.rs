//! The images that blocks show, numbered apart from any palette until they go into its atlas.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, RwLock};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::image::Image;
use crate::blocks::{Atlas, AtlasError, Palette, Visibility, mips};
use crate::locks::{self, lock};
use crate::warnings::Warnings;

/// All tiles of an atlas have one size. A few large textures may raise it only until the atlas has this many texels.
const OUTLIER_TEXELS: u64 = 1 << 25;

#[derive(Default)]
pub(in crate::formats::minecraft) struct Tiles {
    images: RwLock<Vec<Arc<Image>>>,
    installed: Mutex<Installed>,
}

/// An atlas, and the places in it of the tiles that it has taken.
#[derive(Default)]
struct Installed {
    atlas: Option<Arc<Atlas>>,
    places: FxHashMap<u32, u32>,
}

impl Tiles {
    pub fn add(&self, image: Image) -> u32 {
        let mut images = locks::write(&self.images);
        images.push(Arc::new(image));
        images.len() as u32 - 1
    }

    pub fn image(&self, tile: u32) -> Arc<Image> {
        locks::read(&self.images)[tile as usize].clone()
    }

    /// Adds the tiles that a palette's atlas lacks, in the order given, and returns where each went.
    pub(super) fn install(
        &self,
        tiles: impl Iterator<Item = u32>,
        palette: &mut Palette,
        warnings: &mut Warnings,
    ) -> Result<FxHashMap<u32, u32>, AtlasError> {
        let mut installed = lock(&self.installed);
        let Installed { atlas, mut places } = std::mem::take(&mut *installed);
        if atlas.as_ref().map(Arc::as_ptr) != palette.atlas().map(Arc::as_ptr) {
            places.clear();
        }
        let mut images = Vec::new();
        for tile in tiles {
            places.entry(tile).or_insert_with(|| {
                images.push((tile, self.image(tile)));
                0
            });
        }
        let present = palette.atlas().map_or(0, |atlas| atlas.tile_count());
        let largest = largest_side(images.iter().map(|(_, image)| image.side).collect(), present);
        let shrunk = images.iter().filter(|(_, image)| image.side > largest).count();
        warnings.count(format_args!("textures were shrunk to {largest} × {largest}, so that all fit together"), shrunk);

        // Mips are made at each image's own size, and adding an atlas enlarges the smaller tiles.
        let mut by_side = BTreeMap::<u32, Vec<_>>::new();
        for (tile, image) in images {
            by_side.entry(image.side.min(largest)).or_default().push((tile, image));
        }
        for (side, group) in by_side {
            let texels: Vec<_> = group.par_iter().map(|(_, image)| fitted(image, side)).collect();
            let first = palette.add_tiles(&Atlas::from_rgba8(side, &texels)?)?;
            places.extend(group.iter().map(|(tile, _)| *tile).zip(first..));
        }
        *installed = Installed { atlas: palette.atlas().cloned(), places: places.clone() };
        Ok(places)
    }
}

/// The side of the largest tiles that the atlas can afford, with `present` tiles in it already.
fn largest_side(mut sides: Vec<u32>, present: u32) -> u32 {
    sides.sort_unstable();
    let count = (sides.len() as u64 + u64::from(present)).max(1);
    let affordable = |texels: u64| 1 << ((texels / count).max(1).ilog2() / 2);
    let usual = sides.get(sides.len() * 3 / 4).copied().unwrap_or(1);
    usual.max(affordable(OUTLIER_TEXELS)).min(affordable(Atlas::MAX_TEXELS))
}

fn fitted(image: &Image, side: u32) -> (Vec<u8>, Visibility) {
    let rgba = image.texels.as_flattened();
    let rgba = if image.side == side { rgba.to_vec() } else { mips::resample(rgba, image.side, image.side, side) };
    (rgba, image.visibility)
}
