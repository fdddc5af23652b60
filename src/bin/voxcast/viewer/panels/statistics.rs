//! The tab of times and sizes.

use std::time::Duration;

use egui::{Align2, Rect, Sense, Ui, pos2, vec2};
use voxcast::Scene;
use voxcast::world::Revision;
use web_time::Instant;

use super::readings::{FRAMES_KEPT, Measurement, PANELS_PASS, Readings};
use super::theme::{BACKDROP, DIM, ROUNDING, SERIES, SMALL};
use super::widgets::{heading, note, reading};
use crate::terminal::{bytes, grouped};
use crate::viewer::session::Document;

/// Counting visits every chunk, so a scene that keeps changing is counted this seldom.
const COUNTING_INTERVAL: Duration = Duration::from_secs(1);
const SMOOTHING_PASS: &str = "smooth edges";

#[derive(Default)]
pub struct StatisticsTab {
    totals: Option<Totals>,
}

struct Totals {
    taken: Instant,
    revisions: Vec<Revision>,
    voxels: u64,
    chunks: u64,
    cpu_bytes: u64,
}

impl Totals {
    fn revisions_of(scene: &Scene) -> impl Iterator<Item = Revision> {
        scene.grids().map(|(_, grid)| grid.revision())
    }

    fn of(scene: &Scene) -> Self {
        let total = |count: fn(&voxcast::Grid) -> u64| scene.grids().map(|(_, grid)| count(grid)).sum();
        Self {
            taken: Instant::now(),
            revisions: Self::revisions_of(scene).collect(),
            voxels: total(|grid| grid.solid_count()),
            chunks: total(|grid| grid.chunk_count() as u64),
            cpu_bytes: total(|grid| grid.cpu_bytes()),
        }
    }
}

impl StatisticsTab {
    pub fn show(&mut self, ui: &mut Ui, document: &Document, readings: &Readings) {
        let Readings { statistics, scene_bytes, adapter_name, .. } = readings;
        heading(ui, "GPU time by pass");
        graph(ui, statistics.frames.iter());
        if let Some(last) = statistics.frames.back() {
            for &(pass, ms) in &last.passes {
                reading(ui, Some(color_of(pass)), pass, milliseconds(ms));
            }
            if last.is_by_wall_clock {
                note(ui, "By the wall clock, as the GPU gave no sound timestamps");
            }
            heading(ui, "Speed");
            let millions = last.camera_rays / last.tracing_ms() / 1e3;
            let decimals = if millions < 100.0 { 1 } else { 0 };
            reading(ui, None, "Camera rays", format_args!("{millions:.decimals$} million/s"));
            reading(ui, None, "CPU time a frame", milliseconds(statistics.cpu_ms));
        }

        let mut totals = self.totals.take().unwrap_or_else(|| Totals::of(&document.scene));
        if !Totals::revisions_of(&document.scene).eq(totals.revisions.iter().copied()) {
            match COUNTING_INTERVAL.checked_sub(totals.taken.elapsed()) {
                Some(wait) => ui.request_repaint_after(wait),
                None => totals = Totals::of(&document.scene),
            }
        }
        heading(ui, "Memory");
        reading(ui, None, "Scene on the GPU", bytes(*scene_bytes));
        reading(ui, None, "Scene on the CPU", bytes(totals.cpu_bytes));
        reading(ui, None, "Last upload", bytes(statistics.last_upload_bytes));
        reading(ui, None, "All uploads", bytes(statistics.uploaded_bytes));
        heading(ui, "Scene");
        reading(ui, None, "Voxels", grouped(totals.voxels));
        reading(ui, None, "Chunks", grouped(totals.chunks));
        heading(ui, "Adapter");
        ui.label(*adapter_name);
        self.totals = Some(totals);
    }
}

fn milliseconds(ms: f64) -> String {
    format!("{ms:.*} ms", if ms < 10.0 { 2 } else { 1 })
}

fn color_of(pass: &str) -> egui::Color32 {
    match pass {
        SMOOTHING_PASS => SERIES[1],
        PANELS_PASS => SERIES[2],
        _ => SERIES[0],
    }
}

/// A stacked bar for each frame, with the newest on the right.
fn graph<'a>(ui: &mut Ui, frames: impl DoubleEndedIterator<Item = &'a Measurement> + Clone) {
    let (whole, _) = ui.allocate_exact_size(vec2(ui.available_width(), 88.0), Sense::hover());
    ui.painter().rect_filled(whole, ROUNDING, BACKDROP);
    let plot = whole.shrink(6.0).with_min_y(whole.top() + 22.0);
    let longest = frames.clone().map(|frame| frame.passes.iter().map(|(_, ms)| ms).sum()).fold(0.0, f64::max);
    ui.painter().text(
        whole.min + vec2(7.0, 4.0),
        Align2::LEFT_TOP,
        format!("Peak {}", milliseconds(longest)),
        SMALL,
        DIM,
    );

    let (width, mut bars) = (plot.width() / FRAMES_KEPT as f32, egui::Mesh::default());
    for (age, frame) in frames.rev().enumerate() {
        let (right, mut bottom) = (plot.right() - width * age as f32, plot.bottom());
        for &(pass, ms) in &frame.passes {
            let top = bottom - plot.height() * (ms / longest.max(1e-6)) as f32;
            bars.add_colored_rect(Rect::from_min_max(pos2(right - width, top), pos2(right, bottom)), color_of(pass));
            bottom = top;
        }
    }
    ui.painter().add(bars);
}
