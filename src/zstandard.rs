//! Zstandard. Its C library needs a compiler of its own to build for a browser, so there a smaller one in Rust stands
//! in. That packs less tightly, and each reads what the other writes.

use std::io::{self, Read};

#[cfg(not(web))]
pub(crate) use zstd::bulk::{compress, decompress};

/// Unpacks one frame, which may look back as far as `most_window` bytes.
#[cfg(not(web))]
pub(crate) fn decoder(frame: &[u8], most_window: usize) -> io::Result<impl Read> {
    let mut decoder = zstd::Decoder::with_buffer(frame)?;
    decoder.window_log_max(most_window.ilog2())?;
    Ok(decoder)
}

#[cfg(web)]
pub(crate) fn compress(contents: &[u8], _level: i32) -> io::Result<Vec<u8>> {
    Ok(ruzstd::encoding::compress_to_vec(contents, ruzstd::encoding::CompressionLevel::Fastest))
}

#[cfg(web)]
pub(crate) fn decompress(frames: &[u8], most: usize) -> io::Result<Vec<u8>> {
    let mut contents = Vec::with_capacity(most);
    ruzstd::decoding::FrameDecoder::new().decode_all_to_vec(frames, &mut contents).map_err(io::Error::other)?;
    Ok(contents)
}

#[cfg(web)]
pub(crate) fn decoder(frame: &[u8], _most_window: usize) -> io::Result<impl Read> {
    // Its window grows only as bytes arrive, so the caller's limit on those bounds it.
    ruzstd::decoding::StreamingDecoder::new(frame).map_err(io::Error::other)
}
