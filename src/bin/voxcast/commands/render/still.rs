//! Renders one picture into its files, a band at a time.

use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use voxcast::glam::UVec2;
use voxcast::render::{CpuRenderer, Picture, PngWriter, RenderError};
use voxcast::{Frame, Gpu, Headless, Scene, View, write_atomically};

use super::openexr;
use super::output::{Encoding, OutputArgs};
use crate::terminal;

const PROGRESS_STEPS: u64 = 1000;

pub type TakeBand<'a> = &'a mut dyn FnMut(&Picture) -> io::Result<()>;
type File<'a> = io::BufWriter<&'a std::fs::File>;

/// One picture to take.
#[derive(Clone, Copy)]
pub struct Exposure<'a> {
    pub frame: &'a Frame,
    pub size: UVec2,
    /// The view of a live flight, which has the picture already.
    pub drawn: Option<&'a View>,
}

/// A GPU, or none.
pub struct Device(Option<Gpu>);

/// A scene that is ready to be drawn.
pub enum Stage<'a> {
    Gpu(&'a Headless),
    Cpu(CpuRenderer<'a>),
}

impl Device {
    pub fn open(adapter: Option<&str>) -> anyhow::Result<Self> {
        if adapter.is_some_and(|name| name.eq_ignore_ascii_case("cpu")) {
            return Ok(Self(None));
        }
        match Gpu::open(adapter) {
            Err(error @ RenderError::NoAdapter) => {
                terminal::warn(format_args!("{error}. Until then pictures are drawn on the CPU, with simple shading"));
                Ok(Self(None))
            }
            opened => Ok(Self(Some(opened?))),
        }
    }

    pub fn gpu(&self) -> Option<&Gpu> {
        self.0.as_ref()
    }
}

impl<'a> Stage<'a> {
    /// With no device the scene is drawn on the CPU.
    pub fn new(scene: &'a Scene, uploaded: Option<&'a Headless>) -> Self {
        uploaded.map_or_else(|| Self::Cpu(CpuRenderer::new(scene)), Self::Gpu)
    }

    /// Hands over what has been `drawn`, or else draws a still.
    pub fn draw(
        &self,
        Exposure { frame, size, drawn }: Exposure,
        name: &Path,
        take_band: TakeBand,
    ) -> Result<(), RenderError> {
        let bar = terminal::progress_bar(name.display(), PROGRESS_STEPS);
        let progress = |share: f64| bar.set_position((share * PROGRESS_STEPS as f64) as u64);
        let result = match self {
            Self::Gpu(headless) if let Some(view) = drawn => {
                headless.read_picture(view, frame).and_then(|picture| Ok(take_band(&picture)?))
            }
            Self::Gpu(headless) => headless.render_bands(frame, size, progress, take_band),
            Self::Cpu(cpu) => cpu.render_bands(frame, size, progress, take_band),
        };
        bar.finish_and_clear();
        result
    }

    /// Both files are opened before any ray is cast, so a path that cannot be written fails at once.
    pub fn write(
        &self,
        exposure: Exposure,
        args: &OutputArgs,
        picture: &Path,
        depth: Option<&Path>,
    ) -> anyhow::Result<()> {
        let (size, is_exr) = (exposure.size, args.encoding() == Encoding::Exr);
        Picture::check_size(size)?;
        exposure.frame.validate()?;
        // The picture is whole on the disk before the depth replaces anything.
        let write_both = |file: &mut File, add_depth: TakeBand| {
            let mut depth_fault = None;
            let mut draw = |add_color: TakeBand| {
                self.draw(exposure, picture, &mut |band| {
                    add_color(band).and_then(|()| add_depth(band).inspect_err(|_| depth_fault = depth))
                })
            };
            let written = match is_exr {
                true => openexr::write(&mut *file, size, &args.layers, draw),
                false => {
                    PngWriter::write(&mut *file, size, |png| draw(&mut |band| png.add_rows(band))).map_err(Into::into)
                }
            };
            written.and_then(|()| Ok(file.flush()?)).map_err(|error| blame(depth_fault.unwrap_or(picture), error))
        };
        let with_depth = |file: &mut File| match depth {
            None => write_both(file, &mut |_| Ok(())),
            Some(path) => write_seeking(path, |depths| {
                let mut pfm = PfmWriter::new(depths, size)?;
                write_both(file, &mut |band| pfm.add_rows(band))
            }),
        };
        if is_exr { write_seeking(picture, with_depth) } else { write_file(picture, with_depth) }
    }
}

/// A stream cannot be written backward, so its bytes wait in a file that has no name.
fn write_seeking(path: &Path, write: impl FnOnce(&mut File) -> anyhow::Result<()>) -> anyhow::Result<()> {
    write_file(path, |file| {
        if !voxcast::is_stream(path) {
            return write(file);
        }
        let mut spool = &tempfile::tempfile().context("no temporary file can be made for its rows")?;
        let mut buffered = io::BufWriter::new(spool);
        write(&mut buffered)?;
        buffered.flush()?;
        spool.rewind()?;
        io::copy(&mut spool, file)?;
        Ok(())
    })
}

pub fn write_file(path: &Path, write: impl FnOnce(&mut File) -> anyhow::Result<()>) -> anyhow::Result<()> {
    let folder = path.parent().filter(|folder| !folder.exists());
    let made = folder.map_or(Ok(()), std::fs::create_dir_all);
    made.map_err(anyhow::Error::from).and_then(|()| write_atomically(path, write)).map_err(|error| blame(path, error))
}

/// The file that an error is about.
#[derive(Debug)]
struct Blamed(PathBuf);

impl std::fmt::Display for Blamed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.display().fmt(f)
    }
}

/// Names a file in an error, unless the other one is named already.
fn blame(path: &Path, error: anyhow::Error) -> anyhow::Error {
    if error.is::<Blamed>() { error } else { error.context(Blamed(path.to_owned())) }
}

/// A PFM's rows run from the bottom, so bands are written from the end of the file backward.
struct PfmWriter<W> {
    file: W,
    /// Where the rows that are already written begin.
    written_from: u64,
}

impl<W: Write + Seek> PfmWriter<W> {
    fn new(mut file: W, size: UVec2) -> io::Result<Self> {
        let header = format!("Pf\n{} {}\n-1.0\n", size.x, size.y);
        file.write_all(header.as_bytes())?;
        Ok(Self { file, written_from: header.len() as u64 + 4 * size.as_u64vec2().element_product() })
    }

    fn add_rows(&mut self, band: &Picture) -> io::Result<()> {
        self.written_from -= 4 * band.depth.len() as u64;
        self.file.seek(SeekFrom::Start(self.written_from))?;
        band.depth
            .chunks_exact(band.size.x as usize)
            .rev()
            .flatten()
            .try_for_each(|depth| self.file.write_all(&depth.to_le_bytes()))
    }
}
