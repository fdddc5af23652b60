//! `voxcast info`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;

use voxcast::Scene;
use voxcast::formats::Loaded;
use voxcast::glam::I64Vec3;
use voxcast::gpu::GridUpload;
use voxcast::world::{GridStats, StorageMode};

use crate::input::{self, CatalogArgs, PartArgs};
use crate::terminal;

/// Describe a voxel file: its size, its parts, and what it takes in memory. Needs no GPU
#[derive(clap::Args)]
pub struct Args {
    /// The file to describe
    file: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    catalogs: CatalogArgs,
    #[command(flatten)]
    parts: PartArgs,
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
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let options = args.parts.apply(args.catalogs.load_options()?).palette(args.catalogs.palette()?);
    let info = Info::new(&input::load(&args.file, &options)?, args.file.display().to_string());
    terminal::print(if args.json { serde_json::to_string_pretty(&info)? } else { info.to_text()? })
}

fn count_blocks(scene: &Scene) -> BTreeMap<String, u64> {
    let mut by_name = BTreeMap::<&str, u64>::new();
    for (voxel, count) in scene.grids().flat_map(|(_, grid)| grid.chunks()).flat_map(|(_, chunk)| chunk.counts()) {
        if let Some(id) = voxel.as_block().and_then(|block| scene.palette().stable_id(block)) {
            *by_name.entry(id.name()).or_default() += count as u64;
        }
    }
    by_name.into_iter().map(|(name, count)| (name.to_owned(), count)).collect()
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
    fn new(loaded: &Loaded, file: String) -> Self {
        let Loaded { scene, outline, .. } = loaded;
        let stats: GridStats = scene.grids().map(|(_, grid)| grid).collect();
        let gpu_bytes = GridUpload::gpu_bytes_of(scene);
        let corners = scene.bounds().map(|(low, high)| (low.floor().as_i64vec3(), high.ceil().as_i64vec3()));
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
            grids: scene.grids().len(),
            objects: scene.objects().len(),
            frames: loaded.frame_count(),
            parts: outline.parts.clone(),
            layers: outline.layers.clone(),
            cameras: outline.cameras.iter().filter(|camera| camera.is_placed()).map(|camera| camera.id).collect(),
            chunks: stats.chunks,
            cpu_bytes: stats.cpu_bytes,
            gpu_bytes,
            cpu_bytes_per_voxel: per_voxel(stats.cpu_bytes),
            gpu_bytes_per_voxel: per_voxel(gpu_bytes),
            storage_modes: stats.storage_modes.iter().map(share).collect(),
            distinct_voxels_per_chunk: stats.distinct_voxels,
            blocks: count_blocks(scene),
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
        Ok(text)
    }
}
