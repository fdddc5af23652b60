//! A catalog together with its textures.

mod color_space;
mod files;
pub(super) mod image;
mod index;
mod layers;
mod painter;
mod sources;

use std::io;
use std::sync::{Arc, LazyLock};

pub use self::index::BakedAtlas;
use self::sources::Sources;
use super::{BlockCatalog, CatalogError};

/// A catalog with a tile for each of its textures, ready for [`Palette::apply_packs`](super::Palette::apply_packs).
///
/// Clones share their data.
#[derive(Clone, Debug)]
pub struct BlockPack {
    catalog: Arc<BlockCatalog>,
    /// Has every texture of the catalog, and is absent only if that names none.
    textures: Option<BakedAtlas>,
    warnings: Vec<String>,
}

impl BlockPack {
    /// The `core:` blocks that are embedded in the library.
    pub fn builtin() -> Self {
        static BUILTIN: LazyLock<BlockPack> = LazyLock::new(|| {
            let catalog = BlockCatalog::parse(include_bytes!("../../../assets/blocks.ron"), "blocks.ron");
            let baked = BakedAtlas::from_ktx2(include_bytes!("../../../assets/blocks.ktx2"));
            BlockPack::from_baked(catalog.expect("the catalog is valid"), &baked.expect("the atlas is valid"))
                .expect("the atlas has every texture")
        });
        BUILTIN.clone()
    }

    /// Gives a catalog its textures, without touching the file system.
    ///
    /// `read_png` is called once for each of [`BlockCatalog::texture_paths`], and answers
    /// [`io::ErrorKind::NotFound`] for a file that is not there. `baked` is used as it is if it has every texture and
    /// no PNG has changed since. Otherwise the PNGs are used, with a [warning](Self::warnings) if `baked` was given.
    ///
    /// ```
    /// use voxcast::blocks::{BlockCatalog, BlockPack, Palette};
    ///
    /// let text = r#"(blocks: [(id: "mod:crate", faces: (all: "crate.png"))])"#;
    /// let catalog = BlockCatalog::parse(text.as_bytes(), "mod.ron")?;
    /// let pack = BlockPack::new(catalog, None, |_path| std::fs::read("assets/textures/planks.png"))?;
    /// let mut palette = Palette::new();
    /// palette.apply_packs(&[BlockPack::builtin(), pack])?;
    /// assert!(palette.id_of("mod:crate").is_some());
    /// # Ok::<(), voxcast::blocks::CatalogError>(())
    /// ```
    pub fn new(
        catalog: BlockCatalog,
        baked: Option<&BakedAtlas>,
        read_png: impl FnMut(&str) -> io::Result<Vec<u8>>,
    ) -> Result<Self, CatalogError> {
        let catalog = Arc::new(catalog);
        let sources = Sources::read(&catalog, read_png)?;
        Self::assemble(&catalog, &sources, baked, "its baked atlas")
    }

    /// Gives a catalog the textures of its baked atlas, as a game that ships no PNGs does.
    pub fn from_baked(catalog: BlockCatalog, baked: &BakedAtlas) -> Result<Self, CatalogError> {
        Self::new(catalog, Some(baked), |_| Err(io::Error::new(io::ErrorKind::NotFound, "the baked atlas lacks it")))
    }

    fn assemble(
        catalog: &Arc<BlockCatalog>,
        sources: &Sources<'_>,
        baked: Option<&BakedAtlas>,
        baked_name: impl std::fmt::Display,
    ) -> Result<Self, CatalogError> {
        let pack = |textures, warnings| Ok(Self { catalog: catalog.clone(), textures, warnings });
        if sources.is_empty() {
            return pack(None, Vec::new());
        }
        let mut warnings = Vec::new();
        if let Some(baked) = baked {
            let resized = catalog.tile_size.is_some_and(|size| size != baked.atlas.tile_size());
            let change = sources.change_since(&baked.index).or(resized.then(|| "tile_size has changed".into()));
            let file = catalog.file.display();
            if change.is_none() || sources.lacks_a_png() {
                warnings.extend(baked.warnings.about(format_args!("{file}: {baked_name}")));
            }
            let Some(change) = change else { return pack(Some(baked.clone()), warnings) };
            warnings.push(format!("{file}: {baked_name} is stale ({change}); using the PNGs until it is baked again"));
        }
        let (textures, resampled) = sources.bake(baked)?;
        warnings.extend(resampled);
        pack(Some(textures), warnings)
    }

    /// `path` is one of the catalog's.
    fn tile_of(&self, path: &str, is_cutout: bool) -> u32 {
        self.textures.as_ref().expect("the pack has every texture").index.textures[path].best_tile(is_cutout)
    }

    /// The definitions.
    pub fn catalog(&self) -> &BlockCatalog {
        &self.catalog
    }

    /// The textures, unless every block is a plain colour.
    pub fn textures(&self) -> Option<&BakedAtlas> {
        self.textures.as_ref()
    }

    /// What the author should know: a stale atlas, resampled textures, or a declared colour space that is not
    /// obeyed. Each names its file.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
