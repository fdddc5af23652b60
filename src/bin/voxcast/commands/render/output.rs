//! The options that say what is written.

use std::path::PathBuf;

use anyhow::ensure;
use voxcast::render::Aovs;

#[derive(clap::Args)]
pub struct OutputArgs {
    /// The picture to write (.png, .exr or .gif), a folder for it, or `-` for standard output. {name} stands for the file's stem, and {frame} for the frame's number
    #[arg(short, long, value_name = "OUT.png")]
    pub output: PathBuf,
    /// Also write each pixel's distance in voxels, as a one-channel PFM
    #[arg(long, value_name = "OUT.pfm")]
    pub depth: Option<PathBuf>,
    /// More layers for an .exr, with commas between them
    #[arg(long, value_name = "LAYERS", value_delimiter = ',')]
    pub layers: Vec<Layer>,
    /// Put all frames into one PNG. With both --animate and --turntable, each angle has a row of all the animation's frames
    #[arg(long, conflicts_with_all = ["depth", "frames"], requires = "numbered")]
    pub sheet: bool,
    /// The frames in each row of the sheet, from 1 to 65536 [default: one row for each angle, or else a square]
    #[arg(long, value_name = "N", requires = "sheet", value_parser = clap::value_parser!(u32).range(1..=65_536))]
    pub columns: Option<u32>,
    /// The frames a second of a .gif, from 1 to 50 [default: 10 with --animate, or else 25]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=50))]
    pub fps: Option<u8>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Layer {
    Albedo,
    Normal,
    Depth,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Png,
    Exr,
    Gif,
}

impl Encoding {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Exr => "exr",
            Self::Gif => "gif",
        }
    }
}

impl OutputArgs {
    pub fn encoding(&self) -> Encoding {
        let is_named =
            |it: &Encoding| self.output.extension().is_some_and(|own| own.eq_ignore_ascii_case(it.extension()));
        [Encoding::Exr, Encoding::Gif].into_iter().find(is_named).unwrap_or(Encoding::Png)
    }

    /// Whether all frames go into one file.
    pub fn is_reel(&self) -> bool {
        self.sheet || self.encoding() == Encoding::Gif
    }

    pub fn aovs(&self) -> Aovs {
        let mut aovs = Aovs::default();
        aovs.linear = self.encoding() == Encoding::Exr;
        aovs.albedo = self.layers.contains(&Layer::Albedo);
        aovs.normal = self.layers.contains(&Layer::Normal);
        aovs
    }

    pub fn check(&self, has_gpu: bool) -> anyhow::Result<()> {
        let (encoding, path, aovs) = (self.encoding(), self.output.display(), self.aovs());
        ensure!(self.layers.is_empty() || encoding == Encoding::Exr, "{path}: only an .exr holds --layers");
        ensure!(has_gpu || !(aovs.albedo || aovs.normal), "{path}: the layers albedo and normal need a GPU");
        ensure!(!self.sheet || encoding == Encoding::Png, "{path}: a --sheet is a PNG, so give it the extension .png");
        ensure!(self.fps.is_none() || encoding == Encoding::Gif, "{path}: only a .gif has --fps");
        ensure!(self.depth.is_none() || encoding != Encoding::Gif, "{path}: --depth goes with a .png or an .exr");
        Ok(())
    }
}
