//! Runs a real Bevy app with no window, and reads its pixels back.
//!
//! The truth is mostly Bevy itself: a scene with a voxel box must look like its twin with a mesh in that place.

mod assets;
#[allow(dead_code)]
#[path = "../formats/build/mod.rs"]
mod build;
mod cameras;
mod changes;
mod collision;
mod compiling;
mod effects;
mod glass;
mod lamps;
mod lighting;
mod live_light;
mod objects;
mod parts;
#[cfg(feature = "avian")]
mod physics;
mod picking;
mod picture;
/// A program written against version 0.1.0. It needs only to compile, and is never changed.
#[allow(warnings)]
#[path = "../released/bevy_app.rs"]
mod released;
mod saves;
mod server;
mod shaders;
mod stage;
mod streaming;
