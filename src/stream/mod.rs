//! Endless worlds: a window of chunks that follows the camera.

mod source;

pub use source::ChunkSource;
