//! The benchmark's results, as JSON and as tables.

use std::fmt;

use serde::Serialize;
use voxcast::Gpu;
use voxcast::bench::{Timer, Timing};
use voxcast::glam::UVec2;
use voxcast::render::{Quality, Traversal};

use crate::terminal::{bytes, plain_text};

#[derive(Serialize)]
pub struct Report {
    adapter: String,
    timer: Timer,
    size: UVec2,
    pub results: Vec<VisibilityRow>,
    pub shading: Vec<ShadingRow>,
    pub edits: Vec<EditRow>,
    pub objects: Vec<ObjectsRow>,
}

#[derive(Serialize)]
pub struct VisibilityRow {
    pub scene: String,
    pub view: String,
    pub traversal: Traversal,
    pub median_ms: f64,
    pub spread: f64,
    pub rays_per_second: f64,
    pub steps_per_ray: f64,
    pub gpu_bytes: u64,
    pub mismatch_fraction: f64,
}

#[derive(Serialize)]
pub struct ShadingRow {
    pub scene: String,
    pub view: String,
    pub mode: &'static str,
    /// These two are given for live light.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quality: Option<Quality>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub view_bytes: Option<u64>,
    pub median_ms: f64,
    pub spread: f64,
}

#[derive(Serialize)]
pub struct EditRow {
    pub scene: String,
    pub name: &'static str,
    pub median_ms: f64,
    pub median_bytes: u64,
}

#[derive(Serialize)]
pub struct ObjectsRow {
    pub scene: String,
    pub view: String,
    pub count: u32,
    pub median_ms: f64,
    pub spread: f64,
    pub cpu_ms: f64,
    pub bytes_per_frame: u64,
    pub mismatch_fraction: f64,
}

impl Report {
    pub fn new(gpu: &Gpu, size: UVec2) -> Self {
        let (results, shading, edits, objects) = Default::default();
        Self { adapter: gpu.adapter.get_info().name, timer: Timer::Timestamps, size, results, shading, edits, objects }
    }

    /// One fall back to the wall clock is enough for the report to say so.
    pub fn note_timer(&mut self, timings: &[Timing]) {
        self.timer = timings.iter().map(|timing| timing.timer).fold(self.timer, Timer::max);
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let timer = if self.timer == Timer::Timestamps {
            "GPU timestamps"
        } else {
            "wall time, as this adapter has no reliable timestamps"
        };
        write!(f, "{}, {} × {}, timed with {timer}", self.adapter, self.size.x, self.size.y)?;
        let name = |traversal: Traversal| format!("{traversal:?}").to_lowercase();
        let (ms, percent) =
            (|ms: f64| format!("{ms:.4}"), |share: f64, digits: usize| format!("{:.digits$}%", 100.0 * share));

        let rows = self.results.iter().map(|row| {
            let figures = [
                ms(row.median_ms),
                percent(row.spread, 1),
                format!("{:.0}", row.rays_per_second / 1e6),
                format!("{:.1}", row.steps_per_ray),
            ];
            [
                &[row.scene.clone(), row.view.clone(), name(row.traversal)][..],
                &figures,
                &[bytes(row.gpu_bytes), percent(row.mismatch_fraction, 4)],
            ]
            .concat()
        });
        table(
            f,
            "Primary visibility",
            3,
            &["scene", "view", "traversal", "ms", "spread", "Mrays/s", "steps", "memory", "mismatch"],
            rows,
        )?;
        geometric_means(f, self.results.iter().map(|row| (name(row.traversal), row.median_ms)))?;

        let rows = self.shading.iter().map(|row| {
            vec![row.scene.clone(), row.view.clone(), row.mode.into(), ms(row.median_ms), percent(row.spread, 1)]
        });
        table(
            f,
            "A whole lit frame, one path sample of three bounces, and a whole live frame in motion",
            3,
            &["scene", "view", "mode", "ms", "spread"],
            rows,
        )?;
        geometric_means(f, self.shading.iter().map(|row| (row.mode.into(), row.median_ms)))?;

        let rows = self
            .edits
            .iter()
            .map(|row| vec![row.scene.clone(), row.name.into(), ms(row.median_ms), bytes(row.median_bytes)]);
        table(
            f,
            "Edits, in wall time from the call until the GPU is done",
            2,
            &["scene", "edit", "ms", "uploaded"],
            rows,
        )?;

        let rows = self.objects.iter().map(|row| {
            let figures = [
                row.count.to_string(),
                ms(row.median_ms),
                percent(row.spread, 1),
                ms(row.cpu_ms),
                bytes(row.bytes_per_frame),
                percent(row.mismatch_fraction, 4),
            ];
            [&[row.scene.clone(), row.view.clone()][..], &figures].concat()
        });
        table(
            f,
            "Moving objects",
            2,
            &["scene", "view", "objects", "GPU ms", "spread", "CPU ms", "uploaded", "mismatch"],
            rows,
        )
    }
}

/// The first `labels` columns are set to the left, and the figures after them to the right.
fn table(
    f: &mut fmt::Formatter<'_>,
    title: &str,
    labels: usize,
    heads: &[&str],
    rows: impl Iterator<Item = Vec<String>>,
) -> fmt::Result {
    let mut lines: Vec<Vec<_>> = vec![heads.iter().map(plain_text).collect()];
    lines.extend(rows.map(|row| row.iter().map(plain_text).collect()));
    if lines.len() == 1 {
        return Ok(());
    }
    write!(f, "\n\n{title}")?;
    for line in &lines {
        writeln!(f)?;
        for (column, cell) in line.iter().enumerate() {
            let width = lines.iter().map(|line| line[column].chars().count()).max().unwrap_or_default();
            if column < labels { write!(f, "  {cell:<width$}") } else { write!(f, "  {cell:>width$}") }?;
        }
    }
    Ok(())
}

fn geometric_means(f: &mut fmt::Formatter<'_>, times: impl Iterator<Item = (String, f64)>) -> fmt::Result {
    let mut logs = std::collections::BTreeMap::<_, Vec<f64>>::new();
    times.for_each(|(name, ms)| logs.entry(name).or_default().push(ms.ln()));
    logs.iter().try_for_each(|(name, logs)| {
        write!(f, "\n  geometric mean of {name}: {:.4} ms", (logs.iter().sum::<f64>() / logs.len() as f64).exp())
    })
}
