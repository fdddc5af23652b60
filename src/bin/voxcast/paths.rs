//! Keeping one file from replacing another.

use std::collections::HashSet;
use std::path::Path;

use anyhow::ensure;

pub fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Keeps an output from replacing the input or the other output.
pub fn check_distinct<'a>(paths: impl Iterator<Item = &'a Path>) -> anyhow::Result<()> {
    let mut seen = HashSet::new();
    for path in paths {
        let name = if path.as_os_str() == "-" { Path::new("/dev/stdout") } else { path };
        let real = name.canonicalize().or_else(|_| std::path::absolute(name))?;
        ensure!(seen.insert(real), "{}: it is named twice, and one file would replace the other", path.display());
    }
    Ok(())
}
