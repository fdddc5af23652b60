//! The results, as JSON and as tables.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use voxcast::bench::{Timer, Timing};
use voxcast::glam::UVec2;

use crate::truth::DISTANCE_TOLERANCE;

/// One experiment.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Views,
    Bounces,
    Resolutions,
    Worlds,
}

/// The time of one frame.
#[derive(Clone, Copy, Serialize)]
pub struct Time {
    pub median_ms: f64,
    pub spread: f64,
    /// `None` for roxlap's difference of wall times.
    pub timer: Option<Timer>,
}

impl From<Timing> for Time {
    fn from(Timing { median_ms, spread, timer, .. }: Timing) -> Self {
        Self { median_ms, spread, timer: Some(timer) }
    }
}

/// One traversal's result in one race.
#[derive(Clone, Serialize)]
pub struct Row {
    pub scene: String,
    pub view: String,
    pub world_side: u32,
    pub size: UVec2,
    pub rays: u32,
    pub traversal: &'static str,
    #[serde(flatten)]
    pub time: Time,
    pub mismatch_fraction: f64,
    pub gpu_bytes: u64,
}

#[derive(Serialize)]
pub struct Report {
    adapter: String,
    size: UVec2,
    #[serde(flatten)]
    parts: BTreeMap<Part, Vec<Row>>,
}

impl Report {
    pub fn new(adapter: String, size: UVec2) -> Self {
        Self { adapter, size, parts: BTreeMap::new() }
    }

    pub fn add(&mut self, part: Part, rows: Vec<Row>) {
        self.parts.entry(part).or_default().extend(rows);
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let uses = |timer| self.parts.values().flatten().any(|row| row.time.timer == timer);
        let clock = if uses(Some(Timer::Wall)) { "wall time" } else { "GPU timestamps" };
        writeln!(f, "{}, {} × {}, {clock}", self.adapter, self.size.x, self.size.y)?;
        writeln!(
            f,
            "Each cell is the median ms a frame, then the share of sampled rays that differ from the CPU caster"
        )?;
        writeln!(f, "in colour, or by over {DISTANCE_TOLERANCE} voxels in distance. Means are geometric.")?;
        if uses(None) {
            writeln!(
                f,
                "roxlap submits and reads back each frame itself, so it runs straight after each race. Its figure"
            )?;
            writeln!(f, "is the wall time of a frame less that of a frame that looks away from the scene.")?;
        }
        let view = |row: &Row| format!("{} {}", row.scene, row.view).replace(char::is_control, " ");
        let mean = |_: &Row| "mean".to_owned();
        for (part, rows) in &self.parts {
            match part {
                Part::Views => {
                    table(f, "Primary rays", rows, &[&view, &mean], time_cell)?;
                    let scene = |row: &Row| row.scene.replace(char::is_control, " ");
                    table(f, "Memory", rows, &[&scene], |rows| format!("{:.1} MB", rows[0].gpu_bytes as f64 / 1e6))?;
                }
                Part::Bounces => table(f, "Diffuse bounces", rows, &[&view, &mean], time_cell)?,
                Part::Resolutions => {
                    let size = |row: &Row| format!("{} × {}", row.size.x, row.size.y);
                    table(f, "Mean by resolution", rows, &[&size], time_cell)?;
                }
                Part::Worlds => {
                    table(f, "Mean by world size", rows, &[&|row| format!("{} wide", row.world_side)], time_cell)?;
                }
            }
        }
        Ok(())
    }
}

/// Prints a column for each traversal, and a line for each name that a labelling gives to some rows.
fn table(
    f: &mut fmt::Formatter<'_>,
    title: &str,
    rows: &[Row],
    labellings: &[&dyn Fn(&Row) -> String],
    cell: fn(&[&Row]) -> String,
) -> fmt::Result {
    let traversals = distinct(rows.iter().map(|row| row.traversal));
    let mut lines = vec![(title.to_owned(), Vec::from_iter(traversals.iter().map(|&name| name.to_owned())))];
    for label_of in labellings {
        for label in distinct(rows.iter().map(label_of)) {
            let of = |name| Vec::from_iter(rows.iter().filter(|row| row.traversal == name && label_of(row) == label));
            // A mean over only some of the races could not be compared with its neighbours.
            let races = of(traversals[0]).len();
            let cells = traversals.iter().map(|&name| Some(of(name)).filter(|rows| rows.len() == races));
            let cells = cells.map(|rows| rows.map_or("-".into(), |rows| cell(&rows))).collect();
            lines.push((label, cells));
        }
    }
    let width = lines.iter().map(|(label, _)| label.chars().count()).fold(18, usize::max);
    writeln!(f)?;
    for (label, cells) in lines {
        writeln!(f, "{label:width$}{}", String::from_iter(cells.iter().map(|cell| format!("{cell:>20}"))))?;
    }
    Ok(())
}

fn time_cell(rows: &[&Row]) -> String {
    let mean = |of: fn(&Row) -> f64| rows.iter().map(|row| of(row)).sum::<f64>() / rows.len() as f64;
    format!("{:.3} {:6.3}%", mean(|row| row.time.median_ms.ln()).exp(), 100.0 * mean(|row| row.mismatch_fraction))
}

/// In the order of their first appearance.
fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.fold(Vec::new(), |mut seen, item| {
        if !seen.contains(&item) {
            seen.push(item);
        }
        seen
    })
}
