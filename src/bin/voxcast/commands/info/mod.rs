//! `voxcast info`.

mod census;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;

use voxcast::formats::Loaded;
use voxcast::glam::I64Vec3;
use voxcast::minecraft::MinecraftWorld;
use voxcast::world::StorageMode;

use self::census::Census;
use crate::excerpt::Excerpt;
use crate::input::{self, CatalogArgs, PartArgs};
use crate::terminal;

/// Describe a voxel file: its size, its parts, its blocks, and what it takes in memory. Needs no GPU
#[derive(clap::Args)]
pub struct Args {
    /// The file, or the Minecraft world, to describe
    file: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    catalogs: CatalogArgs,
    #[command(flatten)]
    parts: PartArgs,
    #[command(flatten)]
    excerpt: Excerpt,
}

#[derive(serde::Serialize)]
struct Info {
    file: String,
    solid_voxels: u64,
    min: [i64; 3],
    size: [i64; 3],
    grids: usize,
    objects: usize,
    frames: u32,
    /// The name of each part that has one.
    parts: Vec<String>,
    layers: Vec<String>,
    /// The number of each camera that has been placed.
    cameras: Vec<i32>,
    chunks: u64,
    cpu_bytes: u64,
    gpu_bytes: u64,
    cpu_bytes_per_voxel: f64,
    gpu_bytes_per_voxel: f64,
    /// The share of chunks in each mode.
    storage_modes: BTreeMap<String, f64>,
    /// The number of chunks with each count of distinct voxels.
    distinct_voxels_per_chunk: BTreeMap<usize, u64>,
    /// The number of cells of each named block. The states of a block count together.
    blocks: BTreeMap<String, u64>,
    #[serde(flatten)]
    world: Option<WorldInfo>,
}

#[derive(serde::Serialize)]
struct WorldInfo {
    dimension: String,
    dimensions: Vec<String>,
    /// It is null if the spawn is unknown, or in another dimension.
    spawn: Option<[i32; 3]>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let options = args.excerpt.apply(args.parts.apply(args.catalogs.load_options()?)).palette(args.catalogs.palette()?);
    let (file, mut census) = (args.file.display().to_string(), Census::default());
    let world = MinecraftWorld::find(&args.file, &input::with_progress(options.clone(), &args.file))?;
    let mut info = match world.as_ref().filter(|world| !world.is_small() && args.parts.is_empty()) {
        Some(world) => {
            terminal::warn_about(&args.file, &world.visit_regions(|region| census.add(region))?);
            Info::new(file, census)
        }
        None => {
            let loaded = input::load(&args.file, &options)?;
            census.add(&loaded.scene);
            Info::new(file, census).with_contents(&loaded)
        }
    };
    info.world = world.map(|world| WorldInfo {
        dimension: world.dimension().to_owned(),
        dimensions: world.dimensions().to_vec(),
        spawn: world.spawn().map(Into::into),
    });
    terminal::print(if args.json { serde_json::to_string_pretty(&info)? } else { info.to_text()? })
}

/// Each name once, with its count if it comes more often.
fn list(names: &[String]) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    names.iter().for_each(|name| *counts.entry(name).or_default() += 1);
    let entry = |name| match counts.remove(name)? {
        1 => Some(terminal::plain_text(name)),
        count => Some(format!("{} (×{count})", terminal::plain_text(name))),
    };
    names.iter().filter_map(entry).collect::<Vec<_>>().join(", ")
}

impl Info {
    /// For one grid that stands still.
    fn new(file: String, Census { stats, bounds, gpu_bytes, blocks, .. }: Census) -> Self {
        let corners = bounds.map(|(low, high)| (low.floor().as_i64vec3(), high.ceil().as_i64vec3()));
        let (low, high) = corners.unwrap_or((I64Vec3::ZERO, I64Vec3::ZERO));
        let per_voxel =
            |bytes: u64| if stats.solid_voxels == 0 { 0.0 } else { bytes as f64 / stats.solid_voxels as f64 };
        let share = |(mode, &count): (&StorageMode, &u64)| {
            let name = match mode {
                StorageMode::Paletted(bits) => format!("paletted_{bits}_bit"),
                other => format!("{other:?}").to_lowercase(),
            };
            (name, count as f64 / stats.chunks as f64)
        };
        Self {
            file,
            solid_voxels: stats.solid_voxels,
            min: low.to_array(),
            size: (high - low).to_array(),
            grids: 1,
            objects: 1,
            frames: 1,
            parts: Vec::new(),
            layers: Vec::new(),
            cameras: Vec::new(),
            chunks: stats.chunks,
            cpu_bytes: stats.cpu_bytes,
            gpu_bytes,
            cpu_bytes_per_voxel: per_voxel(stats.cpu_bytes),
            gpu_bytes_per_voxel: per_voxel(gpu_bytes),
            storage_modes: stats.storage_modes.iter().map(share).collect(),
            distinct_voxels_per_chunk: stats.distinct_voxels,
            blocks,
            world: None,
        }
    }

    fn with_contents(self, loaded: &Loaded) -> Self {
        let Loaded { scene, outline, .. } = loaded;
        Self {
            grids: scene.grids().len(),
            objects: scene.objects().len(),
            frames: loaded.frame_count(),
            parts: outline.parts.clone(),
            layers: outline.layers.clone(),
            cameras: outline.cameras.iter().filter(|camera| camera.is_placed()).map(|camera| camera.id).collect(),
            ..self
        }
    }

    fn to_text(&self) -> Result<String, std::fmt::Error> {
        let Self { min: [x, y, z], size: [width, height, depth], .. } = self;
        let mut text = terminal::plain_text(&self.file);
        let mut row = |label: &str, value: String| write!(text, "\n  {label:<18}{value}");
        row("solid voxels", terminal::grouped(self.solid_voxels))?;
        row("size", format!("{width} × {height} × {depth}, from ({x}, {y}, {z})"))?;
        row("contents", format!("grids: {}, objects: {}, frames: {}", self.grids, self.objects, self.frames))?;
        let cameras = self.cameras.iter().map(i32::to_string).collect();
        for (label, names) in [("parts", &self.parts), ("layers", &self.layers), ("cameras", &cameras)] {
            if !names.is_empty() {
                row(label, list(names))?;
            }
        }
        if let Some(WorldInfo { dimension, dimensions, spawn }) = &self.world {
            row("dimension", format!("{}, of {}", terminal::plain_text(dimension), list(dimensions)))?;
            spawn.iter().try_for_each(|[x, y, z]| row("spawn", format!("({x}, {y}, {z})")))?;
        }
        row("chunks", terminal::grouped(self.chunks))?;
        row(
            "on the CPU",
            format!("{}, {:.2} bytes a voxel", terminal::bytes(self.cpu_bytes), self.cpu_bytes_per_voxel),
        )?;
        row(
            "on the GPU",
            format!("{}, {:.2} bytes a voxel", terminal::bytes(self.gpu_bytes), self.gpu_bytes_per_voxel),
        )?;
        if self.chunks == 0 {
            return Ok(text);
        }
        let modes =
            self.storage_modes.iter().map(|(mode, share)| format!("{} {:.1}%", mode.replace('_', " "), 100.0 * share));
        row("chunk storage", modes.collect::<Vec<_>>().join(", "))?;
        let bands = [(1, 1), (2, 2), (3, 4), (5, 16), (17, 256), (257, 4096)].into_iter().filter_map(|(low, high)| {
            let chunks: u64 = self.distinct_voxels_per_chunk.range(low..=high).map(|(_, chunks)| chunks).sum();
            let band = if low == high { low.to_string() } else { format!("{low} to {high}") };
            (chunks > 0).then(|| format!("{band} in {:.1}%", 100.0 * chunks as f64 / self.chunks as f64))
        });
        row("distinct voxels", format!("{} of chunks", bands.collect::<Vec<_>>().join(", ")))?;

        let mut blocks = Vec::from_iter(&self.blocks);
        blocks.sort_by_key(|&(_, count)| Reverse(count));
        let width = blocks.first().map_or(0, |&(_, &most)| terminal::grouped(most).chars().count());
        for (index, (name, &count)) in blocks.into_iter().enumerate() {
            let entry = format!("{:>width$}  {}", terminal::grouped(count), terminal::plain_text(name));
            row(if index == 0 { "blocks" } else { "" }, entry)?;
        }
        Ok(text)
    }
}
