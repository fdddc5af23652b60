//! The one way in, for every format.

use std::fmt;
use std::io::Read;
use std::path::Path;
use std::sync::{Arc, Mutex};

use super::error::{ErrorKind, FormatError, Result};
use super::format::{not_recognised, refuse_folder};
#[cfg(feature = "meshes")]
use super::mesh;
use super::minecraft::anvil::Save;
use super::voxlap::{kv6, kvx, vxl};
use super::{Animation, Format, MeshOptions, Outline, ResourcePacks, limits, minecraft, parts, vox, vxc};
use crate::blocks::Palette;
use crate::disk::File;
use crate::warnings::Warnings;
use crate::world::{CellBox, Document, Grid, Scene};

type ProgressCallback = dyn Fn(f32) + Send + Sync;

/// Choices for [`load`](super::load()) and [`read`](super::read).
#[derive(Clone, Default)]
pub struct LoadOptions {
    pub(crate) palette: Palette,
    pub(super) frame: u32,
    pub(super) keeps_parts: bool,
    pub(super) hidden: Vec<String>,
    pub(super) only: Vec<String>,
    pub(crate) clip: Option<CellBox>,
    dimension: Option<String>,
    block_states: bool,
    pub(crate) packs: ResourcePacks,
    #[cfg_attr(not(feature = "meshes"), expect(dead_code))]
    pub(super) mesh: MeshOptions,
    progress: Option<Arc<ProgressCallback>>,
}

impl LoadOptions {
    /// The first frame, on an empty palette.
    pub fn new() -> Self {
        Self::default()
    }

    /// The palette that the scene starts from. Its definitions win over a file's own.
    pub fn palette(self, palette: Palette) -> Self {
        Self { palette, ..self }
    }

    /// The frame of an animation to load, counted from 0. One past the last is an error.
    pub fn frame(self, frame: u32) -> Self {
        Self { frame, ..self }
    }

    /// Whether a file that has parts keeps them: each model is then a grid, each part that shows one is an object, and
    /// [`Loaded::document`] holds the rest. Otherwise what is visible is flattened into one grid.
    pub fn parts(self, keeps_parts: bool) -> Self {
        Self { keeps_parts, ..self }
    }

    /// Hides the parts and the layers that have these names. A name that the file lacks is an error.
    pub fn hide(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { hidden: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// Shows the parts and the layers that have these names, and hides the rest. With no name it does nothing.
    pub fn only(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { only: names.into_iter().map(Into::into).collect(), ..self }
    }

    pub(super) fn needs_document(&self) -> bool {
        self.keeps_parts || !self.hidden.is_empty() || !self.only.is_empty()
    }

    /// Whether each state of a Minecraft block, such as `minecraft:oak_stairs[facing=east]`, is a block of its own
    /// with its shape. Otherwise there is one cube for each name.
    pub fn block_states(self, block_states: bool) -> Self {
        Self { block_states, ..self }
    }

    /// The packs that Minecraft's blocks take their models and textures from, in schematics and in saves. With any
    /// pack, [states](Self::block_states) are kept.
    pub fn resource_packs(self, packs: ResourcePacks) -> Self {
        Self { packs, ..self }
    }

    /// Keeps only these cells, and flattens any parts. Of a Minecraft world nothing else is read, so the world may have any size.
    pub fn clip(self, cells: CellBox) -> Self {
        Self { clip: Some(cells), ..self }
    }

    /// The dimension of a Minecraft world: `overworld`, `nether`, `end`, or a data pack's `namespace:name`.
    pub fn dimension(self, name: impl Into<String>) -> Self {
        Self { dimension: Some(name.into()), ..self }
    }

    /// How a mesh or a heightmap becomes voxels.
    pub fn mesh(self, mesh: MeshOptions) -> Self {
        Self { mesh, ..self }
    }

    /// Calls `report` now and then, from any thread, with the share of the work done. It rises to 1.
    pub fn progress(self, report: impl Fn(f32) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(report)), ..self }
    }

    pub(crate) fn find_world(&self, path: &Path) -> Result<Option<Save>> {
        let world = Save::find(path, self.dimension.as_deref())?;
        world.map(|world| check_frame(self.frame, 1).map(|()| world)).transpose()
    }

    pub(super) fn keeps_states(&self) -> bool {
        self.block_states || !self.packs.is_empty()
    }

    pub(crate) fn start_progress(&self) -> Progress<'_> {
        Progress { report: self.progress.as_deref(), done: Mutex::new(0) }
    }
}

impl fmt::Debug for LoadOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LoadOptions").field("frame", &self.frame).finish_non_exhaustive()
    }
}

/// Counts finished pieces of work for the caller's callback.
#[derive(Default)]
pub(crate) struct Progress<'a> {
    report: Option<&'a ProgressCallback>,
    done: Mutex<usize>,
}

impl Progress<'_> {
    /// Notes that one more of `total` pieces is finished.
    pub fn step(&self, total: usize) {
        // Reporting under the lock keeps the shares in order.
        if let (Some(report), Ok(mut done)) = (self.report, self.done.lock()) {
            *done += 1;
            report(*done as f32 / total as f32);
        }
    }
}

/// What a file holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// The voxels, Y up. Unless [parts](LoadOptions::parts) are kept, every format but `.vxc` gives one grid, placed
    /// once where it is. So does a `.vxc` that has parts.
    pub scene: Scene,
    /// What was odd about the file, or could not be kept. Show these to the user.
    pub warnings: Vec<String>,
    /// What the file holds beside the scene, such as hidden objects. Show these when the scene is saved in its stead.
    pub left_out: Vec<String>,
    /// The format that the content turned out to have.
    pub format: Format,
    /// The other frames of a flattened file, if there is more than one.
    pub animation: Option<Animation>,
    /// The parts with all that goes with them, if they were [asked for](LoadOptions::parts) and the file has any.
    pub document: Option<Document>,
    /// The names of the parts and the layers, and the cameras.
    pub outline: Outline,
    /// What made the world, if it is a save of a generated one.
    pub generator: Option<vxc::Generator>,
    /// Set while one grid holds only the edits of an endless world.
    pub(crate) endless: Option<vxc::Endless>,
}

impl Loaded {
    /// The number of frames. A still file has one.
    pub fn frame_count(&self) -> u32 {
        let flattened = self.animation.as_ref().map(Animation::frame_count);
        flattened.or(self.document.as_ref().map(Document::frame_count)).unwrap_or(1)
    }

    pub(super) fn still(format: Format, grid: Grid, palette: Palette, warnings: Warnings) -> Self {
        Self::of_scene(format, Scene::from_grid(grid, palette), warnings)
    }

    pub(super) fn of_scene(format: Format, scene: Scene, warnings: Warnings) -> Self {
        let (warnings, left_out) = (warnings.into(), Vec::new());
        Self {
            scene,
            warnings,
            left_out,
            format,
            animation: None,
            document: None,
            outline: Outline::default(),
            generator: None,
            endless: None,
        }
    }
}

/// Reads what the file at `path` stores, which for an endless world is only its edits. Errors name the file.
pub(crate) fn load_stored(path: &Path, options: &LoadOptions) -> Result<Loaded> {
    let load = || match options.find_world(path)? {
        Some(world) => parts::select(world.load(options)?, options),
        None => read_stored(&read_file(path)?, Some(path), options),
    };
    load().map_err(|error| error.in_file(path))
}

/// `path` is where the bytes came from, for a mesh that refers to other files.
pub(crate) fn read_stored(bytes: &[u8], path: Option<&Path>, options: &LoadOptions) -> Result<Loaded> {
    let loaded = parts::select(dispatch(bytes, path, options)?, options)?;
    options.start_progress().step(1);
    Ok(loaded)
}

/// Formats with a signature come first, and the one that is hardest to tell comes last.
#[cfg_attr(not(feature = "meshes"), expect(unused_variables))]
fn dispatch(bytes: &[u8], path: Option<&Path>, options: &LoadOptions) -> Result<Loaded> {
    let mut warnings = Warnings::default();
    let (format, grid) = match bytes {
        _ if bytes.starts_with(vox::MAGIC) => return vox::read(bytes, options),
        // The rest of the signature is there to show a transfer as text, which the reader reports.
        _ if bytes.starts_with(&vxc::MAGIC[..4]) => return read_save(bytes, options),
        _ if bytes.starts_with(kv6::MAGIC) => (Format::Kv6, kv6::read(bytes, &mut warnings)?),
        #[cfg(feature = "meshes")]
        _ if let Some(format) = mesh::recognise(bytes) => return mesh::read(format, bytes, path, options),
        _ if kvx::is_kvx(bytes) => (Format::Kvx, kvx::read(bytes, &mut warnings)?),
        _ if minecraft::is_nbt(bytes) => return minecraft::read(bytes, options),
        _ if bytes.starts_with(vxl::MAGIC) || vxl::is_headerless_map(bytes) => {
            match vxl::read(bytes, &options.start_progress(), &mut warnings) {
                Ok(grid) => (Format::Vxl, grid),
                // A region that lists few columns starts as such a map does.
                Err(error) => return Save::of_region_bytes(bytes).ok_or(error)?.load(options),
            }
        }
        #[cfg(feature = "meshes")]
        _ if mesh::is_damaged_stl(bytes) => return mesh::read(Format::Stl, bytes, path, options),
        _ => return Save::of_region_bytes(bytes).ok_or_else(|| not_recognised(bytes))?.load(options),
    };
    Ok(Loaded::still(format, grid, options.palette.clone(), warnings))
}

/// A save holds no textures, so its Minecraft blocks get theirs again.
fn read_save(bytes: &[u8], options: &LoadOptions) -> Result<Loaded> {
    let mut loaded = vxc::read_scene(bytes, options)?;
    if options.keeps_states() {
        loaded.warnings.extend(options.packs.apply(&mut loaded.scene));
    }
    Ok(loaded)
}

pub(super) fn check_frame(frame: u32, frame_count: u32) -> Result<()> {
    let frames = match frame_count {
        _ if frame < frame_count => return Ok(()),
        1 => "the file is not animated, and has only frame 0".to_owned(),
        _ => format!("the file has {frame_count} frames, 0 to {}", frame_count - 1),
    };
    Err(FormatError::new(ErrorKind::NoSuchFrame, format_args!("there is no frame {frame}: {frames}")))
}

fn read_file(path: &Path) -> Result<Vec<u8>> {
    refuse_folder(path)?;
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    limits::FILE_BYTES.check(length)?;
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length as usize).map_err(std::io::Error::from)?;
    // A pipe tells no length, and may never end.
    file.take(limits::FILE_BYTES.most + 1).read_to_end(&mut bytes)?;
    limits::FILE_BYTES.check(bytes.len() as u64)?;
    Ok(bytes)
}
