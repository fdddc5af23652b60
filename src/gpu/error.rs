//! Why a scene does not go onto the device.

use glam::UVec3;

/// A scene that the device cannot hold. What was resident before is untouched.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum UploadError {
    /// One buffer would pass the device's limit.
    #[error("the scene needs {needed} bytes for its {what}, and the device allows {allowed}")]
    TooLarge {
        /// What the buffer holds.
        what: &'static str,
        /// Bytes that it would take.
        needed: u64,
        /// Bytes that one buffer may take.
        allowed: u64,
    },
    /// A grid's voxels lie too far apart.
    #[error("a grid spans {} × {} × {} cells, and the limit on each axis is {limit}", size.x, size.y, size.z)]
    TooWide {
        /// Cells on each axis.
        size: UVec3,
        /// The most cells on one axis.
        limit: u32,
    },
    /// The device has no memory left.
    #[error("the device ran out of memory while making room for {needed} bytes")]
    OutOfMemory {
        /// Bytes that the scene's buffers would take.
        needed: u64,
    },
}

impl UploadError {
    /// Passes if `needed` bytes are within `allowed`.
    pub(super) fn check(what: &'static str, needed: u64, allowed: u64) -> Result<(), Self> {
        if needed <= allowed { Ok(()) } else { Err(Self::TooLarge { what, needed, allowed }) }
    }
}
