//! Why a picture was not made.

use glam::UVec2;

use crate::gpu::UploadError;

/// Why a picture was not made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// A setting of the frame is out of its range.
    #[error("{what} is {value}, and must be {expected}")]
    InvalidSetting {
        /// Which setting.
        what: &'static str,
        /// What it was.
        value: String,
        /// What it may be.
        expected: &'static str,
    },
    /// The picture has no pixels, or too many.
    #[error("the size is {} × {}, and each side must be from 1 to {limit} pixels", size.x, size.y)]
    InvalidSize {
        /// The size that was asked for.
        size: UVec2,
        /// The longest side allowed.
        limit: u32,
    },
    /// The machine has no usable GPU driver.
    #[error("no GPU driver was found; on Debian or Ubuntu install the package mesa-vulkan-drivers")]
    NoAdapter,
    /// No adapter has the name that was asked for.
    #[error("no adapter's name contains {wanted:?}; the adapters here are {found:?}")]
    UnknownAdapter {
        /// The text that was looked for.
        wanted: String,
        /// The names of all adapters.
        found: Vec<String>,
    },
    /// The device could not be opened, reported an error, or was lost.
    #[error("the GPU failed: {0}")]
    Device(String),
    /// The scene does not fit the device.
    #[error(transparent)]
    Upload(#[from] UploadError),
    /// A picture could not be written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl RenderError {
    pub(super) fn unless(
        valid: bool,
        what: &'static str,
        value: impl std::fmt::Display,
        expected: &'static str,
    ) -> Result<(), Self> {
        if valid { Ok(()) } else { Err(Self::InvalidSetting { what, value: value.to_string(), expected }) }
    }

    pub(super) fn check_size(size: UVec2, limit: u32) -> Result<(), Self> {
        if size.min_element() > 0 && size.max_element() <= limit {
            Ok(())
        } else {
            Err(Self::InvalidSize { size, limit })
        }
    }
}
