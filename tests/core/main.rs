//! The world on the CPU, its copy on the GPU, and the pictures made from it.

#[path = "../common/mod.rs"]
mod common;

mod chunks;
mod clipping;
mod collision;
mod film;
mod glass;
mod grids;
mod hosts;
mod large_scenes;
mod light;
mod limits;
mod live;
mod live_edits;
mod look;
mod motion;
mod objects;
mod pieces;
mod queries;
mod scenes;
mod shape_queries;
mod shapes;
mod skies;
mod stretching;
mod traversal;
mod truth;
mod views;
