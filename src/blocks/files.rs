//! Catalogs on the disk.

use std::path::PathBuf;
use std::sync::LazyLock;

use super::{Block, BlockCatalog, CatalogError, Material, Palette};

static BUILTIN: LazyLock<BlockCatalog> = LazyLock::new(|| {
    BlockCatalog::parse(include_bytes!("../../assets/blocks.ron"), "blocks.ron").expect("the built-in catalog is valid")
});

impl Palette {
    /// The built-in blocks. Only the first call costs more than a clone.
    pub fn builtin() -> Self {
        static PALETTE: LazyLock<Palette> = LazyLock::new(|| layered(std::slice::from_ref(&BUILTIN)));
        PALETTE.clone()
    }

    /// The built-in blocks with the catalogs at `paths` layered over them in order, and any warnings.
    pub fn from_catalogs(paths: &[PathBuf]) -> Result<(Self, Vec<String>), CatalogError> {
        let mut catalogs = vec![BUILTIN.clone()];
        for path in paths {
            let bytes = std::fs::read(path).map_err(|error| CatalogError::new(path, None, error))?;
            catalogs.push(BlockCatalog::parse(&bytes, path)?);
        }
        Ok((layered(&catalogs), Vec::new()))
    }
}

fn layered(catalogs: &[BlockCatalog]) -> Palette {
    let definitions = catalogs.iter().flat_map(|catalog| &catalog.blocks);
    let blocks = definitions.clone().map(|block| {
        (&block.id, Block::new(&block.name, Material { color: block.color.unwrap_or([200; 3]), ..block.material }))
    });
    let renames = definitions.flat_map(|block| block.former_ids.iter().map(|former| (former, &block.id)));
    let mut palette = Palette::new();
    palette.replace_catalog_blocks(blocks, renames, None);
    palette
}
