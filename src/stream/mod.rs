//! Streaming an endless world through a window of chunks.
