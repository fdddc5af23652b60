//! What a catalog needs to know about each PNG of a pack.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::blocks::{Oddity, Png};
use crate::formats::error::Result;
use crate::formats::limits;
use crate::warnings::Warnings;

/// How much of a texture is opaque.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Coverage {
    Full,
    Holes,
}

pub(super) struct Texture {
    pub file_name: String,
    pub width: u32,
    pub coverage: Coverage,
    pub is_grey: bool,
    /// The mean green of the texels that show.
    pub brightness: u8,
    oddities: Vec<Oddity>,
}

/// The PNGs of a folder, by file name in lower case and without the extension. A bad one is left out with a warning.
pub(super) fn read_folder(folder: &Path, warnings: &mut Warnings) -> Result<BTreeMap<String, Texture>> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    // macOS leaves a hidden twin of each file in the archives that it makes.
    let hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let is_png = |path: &Path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
    paths.retain(|path| is_png(path) && !hidden(path) && path.is_file());
    limits::BLOCK_NAMES.check(paths.len() as u64)?;
    paths.sort();

    let mut textures = BTreeMap::new();
    for (path, texture) in paths.par_iter().map(|path| (path, Texture::read(path))).collect::<Vec<_>>() {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        match texture {
            Ok(texture) => {
                texture.oddities.iter().for_each(|oddity| oddity.warn(path.display(), warnings));
                if let Some(twin) = textures.insert(name, texture) {
                    warnings.name("textures were left out for another whose name differs only in case", twin.file_name);
                }
            }
            Err(cause) => warnings.name("textures were left out", format_args!("{} ({cause})", path.display())),
        }
    }
    Ok(textures)
}

impl Texture {
    fn read(path: &Path) -> std::result::Result<Self, Box<dyn std::error::Error + Send + Sync>> {
        let file_name = path.file_name().and_then(|name| name.to_str()).ok_or("its name is not Unicode")?.to_owned();
        limits::FILE_BYTES.check(path.metadata()?.len())?;
        let bytes = fs::read(path)?;
        let png = Png::open(&bytes)?;
        let (width, oddities) = (png.width, png.oddities());
        let rgba = png.decode()?;
        let texels = rgba.as_chunks::<4>().0;
        let shown = || texels.iter().filter(|[.., alpha]| *alpha > 0);
        let mean = |value: fn(&[u8; 4]) -> u8| {
            shown().map(|texel| u64::from(value(texel))).sum::<u64>() / shown().count().max(1) as u64
        };
        let saturation = mean(|&[red, green, blue, _]| red.max(green).max(blue) - red.min(green).min(blue));
        Ok(Self {
            file_name,
            width,
            coverage: if texels.iter().all(|[.., alpha]| *alpha >= 240) { Coverage::Full } else { Coverage::Holes },
            is_grey: saturation < 16,
            brightness: mean(|texel| texel[1]) as u8,
            oddities,
        })
    }
}
