//! Runs a real Bevy app with no window, and reads its pixels back.
//!
//! The truth is mostly Bevy itself: a scene with a voxel box must look like its twin with a mesh in that place.

mod assets;
mod cameras;
mod lighting;
mod objects;
mod picture;
mod stage;
mod streaming;
