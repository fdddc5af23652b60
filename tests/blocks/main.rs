//! Catalogs, palettes and atlases.

#[cfg(feature = "cli")]
mod bake;
mod catalog;
#[cfg(feature = "cli")]
mod corpus;
mod ktx2_files;
mod layers;
mod support;
mod tiles;
