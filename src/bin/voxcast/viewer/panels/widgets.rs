//! The controls that the panels are made of. Each fills a row, with its name on the left and its value on the right.

use std::fmt::Display;
use std::ops::RangeInclusive;

use egui::emath::Numeric;
use egui::{Align2, Color32, CursorIcon, Rect, Response, RichText, Sense, Ui, vec2};

use super::icons::{self, Icon};
use super::theme::*;
use crate::viewer::app::Action;

const PADDING: f32 = 9.0;

fn row(ui: &mut Ui, height: f32, sense: Sense) -> (Rect, Response) {
    ui.allocate_exact_size(vec2(ui.available_width(), height), sense)
}

fn ink(ui: &Ui, rect: Rect, align: Align2, text: impl ToString, color: Color32) {
    ui.painter().text(align.pos_in_rect(&rect), align, text, BODY, color);
}

pub fn heading(ui: &mut Ui, text: &str) {
    let (rect, _) = row(ui, 24.0, Sense::hover());
    ui.painter().text(rect.left_bottom(), Align2::LEFT_BOTTOM, text, SMALL, DIM);
}

pub fn note(ui: &mut Ui, text: impl Into<String>) {
    ui.label(RichText::new(text).small().color(DIM));
}

/// A figure. A colour puts a dot before its name, for a graph's legend.
pub fn reading(ui: &mut Ui, dot: Option<Color32>, name: &str, value: impl Display) {
    let (mut rect, _) = row(ui, 15.0, Sense::hover());
    if let Some(color) = dot {
        ui.painter().circle_filled(rect.left_center() + vec2(4.0, 0.0), 4.0, color);
        rect.min.x += 14.0;
    }
    ink(ui, rect, Align2::LEFT_CENTER, name, DIM);
    ink(ui, rect, Align2::RIGHT_CENTER, value, TEXT);
}

/// Says what an action does, and its key.
pub fn explain(response: Response, action: Action) -> Response {
    let Some(binding) = action.binding() else { return response };
    response.on_hover_ui(|ui| {
        ui.horizontal(|ui| (ui.label(binding.help), ui.weak(binding.key_names())));
    })
}

/// A flat button with an icon, a label or both.
pub fn tool_button(ui: &mut Ui, icon: Icon, label: &str, is_chosen: bool) -> Response {
    const SIDE: f32 = 30.0;
    let text = ui.painter().layout_no_wrap(label.to_owned(), BODY, TEXT);
    let indent = if icon.is_empty() { PADDING } else { SIDE };
    let width = indent + if label.is_empty() { 0.0 } else { text.size().x + PADDING };
    let (rect, response) = ui.allocate_exact_size(vec2(width, SIDE), Sense::CLICK);
    if is_chosen || response.hovered() {
        ui.painter().rect_filled(rect, ROUNDING, if is_chosen { ACCENT } else { WELL });
    }
    icons::paint(ui.painter(), icon, rect.left_center() + vec2(SIDE / 2.0, 0.0), TEXT);
    ui.painter().galley(rect.left_center() + vec2(indent, -text.size().y / 2.0), text, TEXT);
    response
}

/// A row of equal cells. `each` gets the response of every one.
fn cells<T: Copy>(ui: &mut Ui, cells: &[(T, &str)], mut each: impl FnMut(&Ui, T, &str, Response)) {
    let (rect, whole) = row(ui, ROW_HEIGHT, Sense::hover());
    let size = vec2(rect.width() / cells.len() as f32, rect.height());
    for (index, &(value, label)) in cells.iter().enumerate() {
        let cell = Rect::from_min_size(rect.min + vec2(size.x * index as f32, 0.0), size);
        each(ui, value, label, ui.interact(cell, whole.id.with(index), Sense::CLICK));
    }
}

/// One of a few choices. It returns another that has been clicked.
pub fn choice<T: Copy + PartialEq>(ui: &mut Ui, current: T, choices: &[(T, &str)]) -> Option<T> {
    lit_cells(ui, choices, |value| value == current).filter(|&clicked| clicked != current)
}

/// Returns the value that has been clicked.
fn lit_cells<T: Copy>(ui: &mut Ui, choices: &[(T, &str)], is_lit: impl Fn(T) -> bool) -> Option<T> {
    let well = Rect::from_min_size(ui.cursor().min, vec2(ui.available_width(), ROW_HEIGHT));
    ui.painter().rect_filled(well, ROUNDING, WELL);
    let mut clicked = None;
    cells(ui, choices, |ui, value, label, cell| {
        if is_lit(value) {
            ui.painter().rect_filled(cell.rect.shrink(2.0), 4, ACCENT);
        }
        if cell.clicked() {
            clicked = Some(value);
        }
        ink(ui, cell.rect, Align2::CENTER_CENTER, label, if is_lit(value) || cell.hovered() { TEXT } else { DIM });
    });
    clicked
}

pub fn choose<T: Copy + PartialEq>(ui: &mut Ui, value: &mut T, choices: &[(T, &str)]) {
    *value = choice(ui, *value, choices).unwrap_or(*value);
}

/// A row of switches that look like choices. Any number of them may be on.
pub fn toggles(ui: &mut Ui, values: &mut [bool], labels: &[&str]) {
    let choices: Vec<_> = labels.iter().copied().enumerate().collect();
    if let Some(index) = lit_cells(ui, &choices, |index| values[index]) {
        values[index] ^= true;
    }
}

pub fn tabs<T: Copy + PartialEq>(ui: &mut Ui, current: &mut T, tabs: &[(T, &str)]) {
    let line = ui.cursor().top() + ROW_HEIGHT + 4.0;
    ui.painter().hline(ui.max_rect().x_range(), line, (1.0, LINE));
    cells(ui, tabs, |ui, value, label, cell| {
        if cell.clicked() {
            *current = value;
        }
        if value == *current {
            ui.painter().hline(cell.rect.x_range(), line, (2.0, ACCENT));
        }
        ink(ui, cell.rect, Align2::CENTER_CENTER, label, if value == *current || cell.hovered() { TEXT } else { DIM });
    });
}

/// A row of buttons. It returns the action that has been clicked.
pub fn buttons(ui: &mut Ui, buttons: &[(Action, &str)]) -> Option<Action> {
    let (gap, whole) = (2.0, ui.max_rect());
    let mut clicked = None;
    cells(ui, buttons, |ui, action, label, cell| {
        let mut rect = cell.rect;
        rect.min.x += if rect.left() > whole.left() + gap { gap } else { 0.0 };
        rect.max.x -= if rect.right() < whole.right() - gap { gap } else { 0.0 };
        ui.painter().rect_filled(rect, ROUNDING, if cell.hovered() { RAISED } else { WELL });
        ink(ui, rect, Align2::CENTER_CENTER, label, TEXT);
        clicked = clicked.or(explain(cell, action).clicked().then_some(action));
    });
    clicked
}

pub fn switch(ui: &mut Ui, name: &str, is_on: &mut bool) -> Response {
    let (rect, response) = row(ui, 22.0, Sense::CLICK);
    *is_on ^= response.clicked();
    ink(ui, rect, Align2::LEFT_CENTER, name, TEXT);
    let track = Align2::RIGHT_CENTER.align_size_within_rect(vec2(30.0, 16.0), rect);
    ui.painter().rect_filled(track, 8, if *is_on { ACCENT } else { RAISED });
    let knob = track.center() + vec2(if *is_on { 7.0 } else { -7.0 }, 0.0);
    ui.painter().circle_filled(knob, 6.0, if *is_on || response.hovered() { TEXT } else { DIM });
    response
}

/// How a slider spreads its values.
pub struct Scale {
    range: RangeInclusive<f64>,
    step: f64,
    /// Above 1 the small values get more of the length.
    power: f64,
}

impl Scale {
    pub fn even(range: RangeInclusive<impl Numeric>, step: f64) -> Self {
        Self { range: range.start().to_f64()..=range.end().to_f64(), step, power: 1.0 }
    }

    pub fn curved(range: RangeInclusive<impl Numeric>, step: f64) -> Self {
        Self { power: 2.5, ..Self::even(range, step) }
    }
}

/// A bar to drag. It tells whether the value has changed.
pub fn slider<T: Numeric>(ui: &mut Ui, name: &str, value: &mut T, scale: Scale, show: impl Fn(T) -> String) -> bool {
    let (rect, response) = row(ui, ROW_HEIGHT, Sense::CLICK | Sense::DRAG);
    let (before, low, length) = (*value, *scale.range.start(), scale.range.end() - scale.range.start());
    if let Some(pointer) = response.interact_pointer_pos() {
        let share = f64::from((pointer.x - rect.left()) / rect.width()).clamp(0.0, 1.0).powf(scale.power);
        // Dividing last gives the number that prints shortest.
        let per_unit = 1.0 / scale.step;
        *value = T::from_f64(((low + share * length) * per_unit).round() / per_unit + 0.0);
    }
    let share = ((value.to_f64() - low) / length).clamp(0.0, 1.0).powf(1.0 / scale.power);
    let filled = rect.with_max_x(rect.left() + (rect.width() * share as f32).max(4.0));
    let fill = if response.hovered() || response.dragged() { RAISED_HOT } else { RAISED };
    ui.painter().rect_filled(rect, ROUNDING, WELL);
    ui.painter().with_clip_rect(filled).rect_filled(rect, ROUNDING, fill);
    let inside = rect.shrink2(vec2(PADDING, 0.0));
    ink(ui, inside, Align2::LEFT_CENTER, name, TEXT);
    ink(ui, inside, Align2::RIGHT_CENTER, show(*value), TEXT);
    response.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
    *value != before
}

pub fn progress_bar(ui: &mut Ui, width: f32, share: f32) {
    let (rect, _) = ui.allocate_exact_size(vec2(width, 4.0), Sense::hover());
    ui.painter().rect_filled(rect, 2, RAISED);
    ui.painter().rect_filled(rect.with_max_x(rect.left() + width * share.clamp(0.0, 1.0)), 2, SERIES[0]);
}
