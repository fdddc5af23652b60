//! The ground that version 1 of the generator makes, on every machine and in a browser.

use std::collections::BTreeSet;

use voxcast::stream::ChunkSource;
use voxcast::terrain::{BUILTIN_SEED, Terrain};
use voxcast::{CellBox, Chunk, Palette, Voxel};

/// Places in the built-in seed's world that between them show every kind of ground.
pub const PLACES: [[i32; 2]; 7] =
    [[-160, -96], [192, 128], [-1920, -3840], [-1536, 3456], [-3456, 3840], [-3072, 384], [-768, 1152]];

pub fn builtin() -> (Terrain, Palette) {
    let mut palette = Palette::builtin();
    (Terrain::new(BUILTIN_SEED, &mut palette), palette)
}

pub fn square([x, z]: [i32; 2], side: i32) -> CellBox {
    CellBox::new([x, 0, z], [x + (side - 1), Terrain::HEIGHT - 1, z + (side - 1)])
}

pub fn name(voxel: Voxel, palette: &Palette) -> &str {
    voxel.as_block().map_or("", |id| palette.stable_id(id).unwrap().as_str())
}

/// Endless saves hold only their edits. If this fails, they would reopen on other ground: keep version 1 as it is.
pub fn check() {
    let (terrain, palette) = builtin();
    let (mut hasher, mut seen) = (crc32fast::Hasher::new(), BTreeSet::new());
    for place in PLACES {
        let grid = terrain.generate(square(place, 64));
        for position in square(place, 64).cells_to_chunks().cells() {
            for run in grid.chunk(position).unwrap_or(&Chunk::EMPTY).to_voxels().chunk_by(Voxel::eq) {
                hasher.update(format!("{} {}", name(run[0], &palette), run.len()).as_bytes());
                seen.insert(name(run[0], &palette));
            }
        }
    }
    assert_eq!(seen.len(), 24, "the places lack some block: {seen:?}");
    assert!(seen.iter().skip(1).all(|id| palette.is_defined(palette.id_of(id).unwrap())));
    assert_eq!((terrain.generator().unwrap().version, hasher.finalize()), (1, 3_592_735_977));
}
