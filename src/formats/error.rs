//! Why a file could not be read or written.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

pub(super) type Result<T> = std::result::Result<T, FormatError>;

const DAMAGED: &str = "the file is damaged: ";

/// The broad cause of a [`FormatError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The system could not read or write the file.
    Io(io::ErrorKind),
    /// The format, or this version of it, is not one that voxcast handles.
    Unsupported,
    /// The file is cut short or contradicts itself.
    Damaged,
    /// The file or the scene is past one of the stated limits.
    TooLarge,
    /// The frame that was asked for lies past the last one.
    NoSuchFrame,
    /// No part and no layer has the name that was asked for.
    NoSuchPart,
}

/// Why a file could not be read or written. Its text is the whole message, with the file's name if there is one.
#[derive(Clone, Debug)]
pub struct FormatError {
    kind: ErrorKind,
    message: String,
    path: Option<PathBuf>,
}

impl FormatError {
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string(), path: None }
    }

    pub(crate) fn in_file(self, path: &Path) -> Self {
        Self { path: Some(path.to_owned()), ..self }
    }

    /// Names the part of the file that is at fault.
    pub(super) fn about(self, part: &str) -> Self {
        Self { message: format!("{}: {}", quoted(part), self.message), ..self }
    }

    /// Adds the next step.
    pub(super) fn advising(self, advice: &str) -> Self {
        Self { message: format!("{}; {advice}", self.message), ..self }
    }

    /// The message, for a fault that spoils only a part of a file.
    pub(super) fn cause(&self) -> &str {
        self.message.trim_start_matches(DAMAGED)
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for FormatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) => write!(f, "{}: {}", path.display(), self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for FormatError {}

impl From<io::Error> for FormatError {
    fn from(error: io::Error) -> Self {
        Self::new(ErrorKind::Io(error.kind()), error)
    }
}

pub(super) fn damaged(cause: impl fmt::Display) -> FormatError {
    FormatError::new(ErrorKind::Damaged, format_args!("{DAMAGED}{cause}"))
}

pub(super) fn unsupported(message: impl fmt::Display) -> FormatError {
    FormatError::new(ErrorKind::Unsupported, message)
}

/// Text from a file, fit for a message: short, in quotes and with control characters escaped.
pub(super) fn quoted(text: impl AsRef<[u8]>) -> String {
    const LONGEST: usize = 60;
    let text = text.as_ref();
    let ellipsis = if text.len() > LONGEST { "…" } else { "" };
    format!("{:?}{ellipsis}", String::from_utf8_lossy(&text[..text.len().min(LONGEST)]))
}
