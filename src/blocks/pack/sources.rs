//! The PNG files of a catalog: whether a baked atlas still matches them, and the atlas that they make.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::BakedAtlas;
use super::image::Png;
use super::index::{Index, IndexEntry};
use crate::blocks::atlas::mips;
use crate::blocks::catalog::Definition;
use crate::blocks::{Atlas, BlockCatalog, CatalogError, Visibility};
use crate::warnings::Warnings;

/// The most bytes in all PNG files of one catalog.
const MAX_TOTAL_BYTES: usize = 1 << 30;
/// How many resampled textures get a warning of their own.
const MAX_NAMED_WARNINGS: usize = 10;

/// One texture that a catalog names.
struct Source<'a> {
    path: &'a str,
    first_user: &'a Definition,
    on_cutouts: bool,
    on_others: bool,
    /// An error here is always that the file is not found.
    png: io::Result<Vec<u8>>,
}

/// The textures of a catalog, sorted by path so that the order of its blocks does not matter.
pub struct Sources<'a> {
    catalog: &'a BlockCatalog,
    sources: Vec<Source<'a>>,
}

impl<'a> Sources<'a> {
    pub fn read(
        catalog: &'a BlockCatalog,
        mut read_png: impl FnMut(&str) -> io::Result<Vec<u8>>,
    ) -> Result<Self, CatalogError> {
        let mut by_path = BTreeMap::<&str, Source<'_>>::new();
        let mut total_bytes = 0;
        for block in &catalog.blocks {
            for (path, is_cutout) in block.textures() {
                let source = by_path.entry(path).or_insert_with(|| {
                    let png = read_png(path).inspect(|png| total_bytes += png.len());
                    Source { path, first_user: block, on_cutouts: false, on_others: false, png }
                });
                *if is_cutout { &mut source.on_cutouts } else { &mut source.on_others } = true;
                if let Some(error) = source.png.as_ref().err().filter(|error| error.kind() != io::ErrorKind::NotFound) {
                    return Err(source.fault(catalog, error));
                }
                if total_bytes > MAX_TOTAL_BYTES {
                    return Err(source.fault(catalog, format!("with it the textures pass {MAX_TOTAL_BYTES} bytes")));
                }
            }
        }
        Ok(Self { catalog, sources: by_path.into_values().collect() })
    }

    pub fn is_empty(&self) -> bool {
        self.sources.is_empty()
    }

    pub fn lacks_a_png(&self) -> bool {
        self.sources.iter().any(|source| source.png.is_err())
    }

    /// The first reason why `index` no longer describes these textures. An absent PNG is none: games ship without.
    pub fn change_since(&self, index: &Index) -> Option<String> {
        self.sources.iter().find_map(|source| {
            let path = source.path;
            let Some(entry) = index.textures.get(path) else { return Some(format!("it lacks {path}")) };
            let baked_crc = entry.crc32?;
            if source.png.as_ref().is_ok_and(|png| crc32fast::hash(png) != baked_crc) {
                return Some(format!("{path} has changed"));
            }
            let lacks_use =
                source.on_cutouts && entry.cutout_tile.is_none() || source.on_others && entry.tile.is_none();
            lacks_use.then(|| format!("a block that shows {path} has changed its visibility"))
        })
    }

    /// Makes the atlas, and warnings. A texture whose PNG is absent is taken from `stale` if that has it.
    pub fn bake(&self, stale: Option<&BakedAtlas>) -> Result<(BakedAtlas, Vec<String>), CatalogError> {
        let open = |source| Picture::open(source, stale).map_err(|cause| source.fault(self.catalog, cause));
        let (mut sizes, mut oddities) = (Vec::new(), Warnings::default());
        for source in &self.sources {
            let picture = open(source)?;
            sizes.push(picture.size());
            if let Picture::Png(png) = picture {
                png.oddities().iter().for_each(|oddity| oddity.warn(source.path, &mut oddities));
            }
        }
        let tile_size = self.catalog.tile_size.unwrap_or_else(|| commonest_size(&sizes));
        let too_large =
            |error| CatalogError::new(&self.catalog.file, None, format!("{error}; set a smaller tile_size"));
        Atlas::check_limits(tile_size, sizes.len()).map_err(too_large)?;

        // Collecting every result first makes the error reported the same on any number of threads.
        let to_tile = |source| open(source)?.into_tile(tile_size).map_err(|cause| source.fault(self.catalog, cause));
        let decoded: Vec<_> = self.sources.par_iter().map(to_tile).collect();
        let decoded = decoded.into_iter().collect::<Result<Vec<_>, _>>()?;

        let mut tiles = UniqueTiles::default();
        let mut textures = BTreeMap::new();
        for (source, rgba) in self.sources.iter().zip(&decoded) {
            let has_holes = rgba.chunks_exact(4).any(|texel| texel[3] < 255);
            let cutout = if has_holes { Visibility::Cutout } else { Visibility::Opaque };
            let entry = IndexEntry {
                tile: source.on_others.then(|| tiles.add(rgba, Visibility::Opaque)),
                cutout_tile: source.on_cutouts.then(|| tiles.add(rgba, cutout)),
                crc32: source.png.as_deref().ok().map(crc32fast::hash),
            };
            textures.insert(source.path.to_owned(), entry);
        }
        let index = Index { catalog: self.catalog.file_name(), textures };
        let baked = Atlas::from_rgba8(tile_size, &tiles.in_order).and_then(|atlas| BakedAtlas::new(atlas, index));
        let warnings = oddities.about(self.catalog.file.display()).chain(self.resampling_warnings(&sizes, tile_size));
        Ok((baked.map_err(too_large)?, warnings.collect()))
    }

    fn resampling_warnings(&self, sizes: &[[u32; 2]], tile_size: u32) -> Vec<String> {
        let mut resampled = self.sources.iter().zip(sizes).filter(|(_, size)| **size != [tile_size; 2]);
        let warn = |(source, [width, height]): (&Source<'_>, &[u32; 2])| {
            let change = format!("resampled from {width} × {height} to the atlas's {tile_size} × {tile_size}");
            source.fault(self.catalog, change).to_string()
        };
        let mut warnings: Vec<_> = resampled.by_ref().take(MAX_NAMED_WARNINGS).map(warn).collect();
        if let more @ 1.. = resampled.count() {
            warnings.push(format!("{}: {more} more textures were resampled", self.catalog.file.display()));
        }
        warnings
    }
}

impl Source<'_> {
    fn fault(&self, catalog: &BlockCatalog, cause: impl Display) -> CatalogError {
        catalog.fault(self.first_user, format_args!("texture {}: {cause}", catalog.resolve(self.path).display()))
    }
}

/// Where the texels of a texture come from.
enum Picture<'a> {
    Png(Box<Png<'a>>),
    Baked(&'a Atlas, u32),
}

impl<'a> Picture<'a> {
    fn open(source: &'a Source<'_>, stale: Option<&'a BakedAtlas>) -> Result<Self, String> {
        match &source.png {
            Ok(bytes) => Ok(Self::Png(Box::new(Png::open(bytes)?))),
            Err(absent) => stale
                .and_then(|baked| Some(Self::Baked(&baked.atlas, baked.tile_of(source.path)?)))
                .ok_or_else(|| absent.to_string()),
        }
    }

    fn size(&self) -> [u32; 2] {
        match self {
            Self::Png(png) => [png.width, png.height],
            Self::Baked(atlas, _) => [atlas.tile_size(); 2],
        }
    }

    fn into_tile(self, tile_size: u32) -> Result<Vec<u8>, String> {
        let [width, height] = self.size();
        let rgba = match self {
            Self::Png(png) => png.decode()?,
            Self::Baked(atlas, tile) => atlas.decoded_tile(tile, 0),
        };
        Ok(if [width, height] == [tile_size; 2] { rgba } else { mips::resample(&rgba, width, height, tile_size) })
    }
}

/// Numbers tiles as they come, giving equal ones the same number.
#[derive(Default)]
struct UniqueTiles<'a> {
    in_order: Vec<(&'a [u8], Visibility)>,
    numbers: FxHashMap<(&'a [u8], Visibility), u32>,
}

impl<'a> UniqueTiles<'a> {
    fn add(&mut self, rgba: &'a [u8], visibility: Visibility) -> u32 {
        *self.numbers.entry((rgba, visibility)).or_insert_with(|| {
            self.in_order.push((rgba, visibility));
            self.in_order.len() as u32 - 1
        })
    }
}

/// The power of two that most textures round up to, or the larger of a tie.
fn commonest_size(sizes: &[[u32; 2]]) -> u32 {
    let mut votes = BTreeMap::<u32, usize>::new();
    for &[width, height] in sizes {
        *votes.entry(width.max(height).next_power_of_two().min(Atlas::MAX_TILE_SIZE)).or_default() += 1;
    }
    votes.into_iter().max_by_key(|&(_, count)| count).map_or(1, |(size, _)| size)
}
