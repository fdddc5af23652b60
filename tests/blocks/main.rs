//! Catalogs, palettes and atlases.

#[test]
fn the_builtin_catalog_loads() {
    assert_eq!(voxcast::Palette::builtin().blocks().len(), 24);
}
