//! Keeping one file from replacing another, and new files out of Minecraft worlds.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::ensure;

#[cfg(feature = "viewer")]
pub fn is_folder(path: &Path) -> bool {
    cfg_select! {
        web => { voxcast::disk::is_dir(path) }
        _ => { path.is_dir() }
    }
}

pub fn is_same_file(a: &Path, b: &Path) -> bool {
    if cfg!(web) {
        return a == b;
    }
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

pub fn has_any_extension(path: &Path, extensions: &[&str]) -> bool {
    extensions.iter().any(|extension| has_extension(path, extension))
}

/// The folder, or if that is part of a Minecraft world, the one that holds the world.
pub fn outside_worlds(folder: impl AsRef<Path>) -> PathBuf {
    let whole = folder.as_ref().canonicalize().unwrap_or_default();
    let world = whole.ancestors().filter(|folder| folder.join("level.dat").is_file()).last();
    world.and_then(Path::parent).unwrap_or(folder.as_ref()).to_owned()
}

/// `stem.extension` in `folder`, or the first of `stem-2`, `stem-3` and so on that is free.
pub fn unused_path(folder: &Path, stem: &str, extension: &str) -> PathBuf {
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    let mut paths =
        [stem.to_owned()].into_iter().chain(numbered).map(|stem| folder.join(format!("{stem}.{extension}")));
    paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

/// The whole path, unless the current folder is unknown.
pub fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

/// Keeps an output from replacing a file that the game has written.
pub fn check_spares_worlds(output: &Path) -> anyhow::Result<()> {
    let real = output.canonicalize().unwrap_or_default();
    let is_the_games = has_any_extension(&real, &["mca", "mcc", "dat"]);
    let is_in_world = real.parent().is_some_and(|folder| outside_worlds(folder) != folder);
    ensure!(
        !(is_the_games && is_in_world),
        "{}: this is part of a Minecraft world, which voxcast never changes",
        output.display()
    );
    Ok(())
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
