//! Catalogs, palettes and atlases.

#[cfg(feature = "cli")]
mod bake;
mod catalog;
#[path = "../common/mod.rs"]
mod common;
#[cfg(feature = "cli")]
mod corpus;
mod ktx2_files;
mod layers;
mod metadata;
mod pixels;
mod shaped_catalogs;
mod shapes;
mod support;
mod tiles;
