//! The path of each picture of a batch or a turntable.
//!
//! Paths need not be Unicode, so nothing here turns one into a `String` that is then used as a name.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::ensure;

/// An output option, as a pattern.
pub struct Names {
    pattern: PathBuf,
    /// A named pipe's reader would take the end of the first picture for the end of all.
    _held_open: Option<File>,
}

impl Names {
    pub fn new(given: &Path, extension: &str, stems: &[&OsStr], is_sequence: bool) -> anyhow::Result<Self> {
        let is_several = stems.len() > 1 || is_sequence;
        if voxcast::is_stream(given) {
            // It takes the pictures one after another.
            let held = (is_several && cfg!(unix)).then(|| File::options().append(true).open(given).ok());
            return Ok(Self { pattern: given.to_owned(), _held_open: held.flatten() });
        }
        let text = given.to_string_lossy();
        let is_folder = given.is_dir()
            || (given.extension().is_none() && is_several && !text.contains('{'))
            || text.ends_with(std::path::is_separator);
        let pattern = if is_folder { given.join(format!("{{name}}.{extension}")) } else { given.to_owned() };
        ensure!(
            pattern.extension().is_none_or(|found| found.eq_ignore_ascii_case(extension)),
            "{text}: this is written as {}, so give it the extension .{extension}{}",
            extension.to_uppercase(),
            if extension == "png" { ", or else .exr or .gif" } else { "" }
        );

        let mut seen = HashSet::new();
        let without_case = |stem: &OsStr| stem.to_str().map_or(stem.to_ascii_lowercase(), |s| s.to_lowercase().into());
        if let Some(stem) = stems.iter().find(|stem| !seen.insert(without_case(stem))) {
            anyhow::bail!(
                "{text}: two files are named {}, and one's picture would replace the other's",
                stem.display()
            );
        }

        // The placeholders that the pattern needs and lacks go after its stem.
        let mut name = pattern.file_stem().unwrap_or_default().to_owned();
        for (placeholder, is_needed) in [("{name}", stems.len() > 1), ("{frame}", is_sequence)] {
            if is_needed && !pattern.to_string_lossy().contains(placeholder) {
                name.push(format!("-{placeholder}"));
            }
        }
        if let Some(extension) = pattern.extension() {
            name.extend([".".as_ref(), extension]);
        }
        Ok(Self { pattern: pattern.with_file_name(name), _held_open: None })
    }

    pub fn path(&self, stem: &OsStr, frame: u32) -> PathBuf {
        // The stem goes in last, so that braces in a file's name stay as they are.
        let numbered = replace(self.pattern.as_os_str(), "{frame}", format!("{frame:04}").as_ref());
        replace(&numbered, "{name}", stem).into()
    }
}

#[expect(unsafe_code)]
fn replace(text: &OsStr, placeholder: &str, value: &OsStr) -> OsString {
    // SAFETY: each piece is cut from an `OsStr` right before or after `placeholder`, which is UTF-8 and not empty.
    let piece = |bytes| unsafe { OsStr::from_encoded_bytes_unchecked(bytes) };
    let mut rest = text.as_encoded_bytes();
    let mut filled = OsString::new();
    while let Some(at) = rest.windows(placeholder.len()).position(|bytes| bytes == placeholder.as_bytes()) {
        filled.extend([piece(&rest[..at]), value]);
        rest = &rest[at + placeholder.len()..];
    }
    filled.push(piece(rest));
    filled
}
