//! The list of every key and gesture.

use egui::{Align2, Id, ScrollArea, Sense, Ui, vec2};

use super::theme::{BODY, SMALL, TEXT, WELL};
use super::{dialogs, icons, widgets};
use crate::viewer::app::{
    Action, App, Binding, CAMERA_KEYS, EDITING_KEYS, FILE_KEYS, PART_KEYS, PICTURE_KEYS, WINDOW_KEYS,
};

const COLUMN_WIDTH: f32 = 270.0;
const COLUMN_GAP: f32 = 28.0;

const MOUSE: &[(&str, &str)] = &[
    ("Left drag", "Use the tool"),
    ("Right drag", "Turn, with any tool"),
    ("Middle drag", "Pan"),
    ("Shift+right drag", "Pan"),
    ("Wheel", "Zoom toward the cursor"),
    ("Alt+click", "Eyedropper, with any tool"),
];
const TOUCH: &[(&str, &str)] =
    &[("One finger", "Use the tool"), ("Two fingers", "Pan"), ("Pinch", "Zoom, or fly ahead")];
const FLIGHT: &[(&str, &str)] = &[
    ("W A S D", "Ahead, left, back, right"),
    ("Q E", "Down, up"),
    ("Shift", "Four times as fast"),
    ("Wheel", "Speed"),
];

type Section = (&'static str, Vec<(String, &'static str)>);

fn sections() -> [Vec<Section>; 3] {
    let applies = |binding: &&Binding| cfg!(not(web)) || !matches!(binding.action, Action::Quit);
    let keys = |bindings: &[Binding]| {
        bindings.iter().filter(applies).map(|binding| (binding.key_names(), binding.help)).collect()
    };
    let gestures = |rows: &[(&str, &'static str)]| rows.iter().map(|&(keys, help)| (keys.to_owned(), help)).collect();
    [
        vec![("Mouse", gestures(MOUSE)), ("Flying", gestures(FLIGHT)), ("Files", keys(FILE_KEYS))],
        vec![("Camera", keys(CAMERA_KEYS)), ("Parts", keys(PART_KEYS)), ("Window", keys(WINDOW_KEYS))],
        vec![("Editing", keys(EDITING_KEYS)), ("Picture", keys(PICTURE_KEYS)), ("Touch", gestures(TOUCH))],
    ]
}

pub fn show(ui: &Ui, app: &mut App) {
    if !app.shows_help {
        return;
    }
    let room = ui.content_rect().size() - vec2(72.0, 120.0);
    let columns = if room.x >= 3.0 * COLUMN_WIDTH + 2.0 * COLUMN_GAP { 3 } else { 1 };
    let modal = dialogs::modal(Id::new("help")).show(ui, |ui| {
        ui.set_width((COLUMN_WIDTH + COLUMN_GAP) * columns as f32 - COLUMN_GAP);
        let close = |ui: &mut Ui| widgets::tool_button(ui, icons::CLOSE, "", false).clicked();
        let (_, is_closed) = egui::Sides::new().height(30.0).show(ui, |ui| ui.heading("Keys and mouse"), close);
        ui.spacing_mut().item_spacing = vec2(COLUMN_GAP, 4.0);
        ScrollArea::vertical().max_height(room.y).min_scrolled_height(room.y).show(ui, |ui| {
            ui.columns(columns, |uis| {
                for (index, sections) in sections().iter().enumerate() {
                    sections.iter().for_each(|it| section(&mut uis[index % columns], it));
                }
            })
        });
        is_closed
    });
    app.shows_help = !modal.inner && !modal.should_close();
}

fn section(ui: &mut Ui, (title, rows): &Section) {
    widgets::heading(ui, title);
    for (keys, help) in rows {
        let (row, _) = ui.allocate_exact_size(vec2(ui.available_width(), 20.0), Sense::hover());
        ui.painter().text(row.left_center(), Align2::LEFT_CENTER, help, BODY, TEXT);
        let keys = ui.painter().layout_no_wrap(keys.clone(), SMALL, TEXT);
        let cap = row.with_min_x(row.right() - (keys.size().x + 12.0).max(22.0));
        ui.painter().rect_filled(cap, 4, WELL);
        ui.painter().galley(cap.center() - keys.size() / 2.0, keys, TEXT);
    }
}
