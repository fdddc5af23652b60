//! The path of each picture of a batch or a turntable.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::ensure;

/// An output option, as a pattern.
pub struct Names {
    pattern: PathBuf,
    /// What follows the pattern's stem, for the placeholders that it needs and lacks.
    suffix: String,
}

impl Names {
    pub fn new(given: &Path, extension: &str, stems: &[String], is_sequence: bool) -> anyhow::Result<Self> {
        let is_folder = given.is_dir()
            || (given.extension().is_none()
                && (stems.len() > 1 || is_sequence)
                && !given.to_string_lossy().contains('{'))
            || given.to_string_lossy().ends_with(std::path::is_separator);
        let pattern = if is_folder { given.join(format!("{{name}}.{extension}")) } else { given.to_owned() };
        let has_extension = pattern.extension().is_none_or(|found| found.eq_ignore_ascii_case(extension));
        ensure!(
            has_extension,
            "{}: this is written as {}, so give it the extension .{extension}",
            given.display(),
            extension.to_uppercase()
        );

        let mut seen = HashSet::new();
        if let Some(stem) = stems.iter().find(|stem| !seen.insert(stem.to_lowercase())) {
            anyhow::bail!(
                "{}: two files are named {stem}, and one's picture would replace the other's",
                given.display()
            );
        }
        let needs = [("{name}", stems.len() > 1), ("{frame}", is_sequence)];
        let lacks = needs
            .into_iter()
            .filter(|&(placeholder, needed)| needed && !pattern.to_string_lossy().contains(placeholder));
        let suffix = lacks.map(|(placeholder, _)| format!("-{placeholder}")).collect();
        Ok(Self { pattern, suffix })
    }

    pub fn path(&self, stem: &str, frame: u32) -> PathBuf {
        // The stem goes in last, so that braces in a file's name stay as they are.
        let fill = |text: &str| text.replace("{frame}", &format!("{frame:04}")).replace("{name}", stem);
        let path = self.pattern.to_str().map_or(self.pattern.clone(), |pattern| fill(pattern).into());
        let mut name = OsString::from(path.file_stem().unwrap_or_default());
        name.push(fill(&self.suffix));
        if let Some(extension) = path.extension() {
            name.extend([".".as_ref(), extension]);
        }
        path.with_file_name(name)
    }
}
