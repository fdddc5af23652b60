//! Why a catalog, an atlas or a shape was refused.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// A fault in a catalog, or in a texture or atlas that it needs. It displays as `file:line: cause`.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}{}: {cause}", file.display(), line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct CatalogError {
    file: PathBuf,
    line: Option<usize>,
    cause: String,
}

impl CatalogError {
    pub(super) fn new(file: &Path, line: Option<usize>, cause: impl Display) -> Self {
        Self { file: file.to_owned(), line, cause: cause.to_string() }
    }

    pub(super) fn followed_by(self, more: impl Display) -> Self {
        Self { cause: format!("{}; {more}", self.cause), ..self }
    }

    /// The file at fault.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// The line at fault, counted from 1, if the fault has one.
    pub fn line(&self) -> Option<usize> {
        self.line
    }
}

/// Why tiles or the bytes of a KTX2 file make no atlas.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct AtlasError(String);

impl AtlasError {
    pub(super) fn new(cause: impl Display) -> Self {
        Self(cause.to_string())
    }
}

/// Why elements make no shape.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct ShapeError(String);

impl ShapeError {
    pub(super) fn new(cause: String) -> Self {
        Self(cause)
    }
}
