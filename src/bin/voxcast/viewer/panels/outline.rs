//! The tab for the parts and the layers.

use std::collections::HashSet;

use egui::{Align2, DragValue, Key, Rect, ScrollArea, Sense, TextEdit, Ui, vec2};
use voxcast::Face;
use voxcast::glam::IVec3;
use voxcast::world::PartId;

use super::icons::{self, Icon};
use super::theme::{ACCENT, BACKDROP, BODY, DIM, FAINT, ROUNDING, ROW_HEIGHT, TEXT, WELL};
use super::widgets::{buttons, choose, heading, note};
use crate::terminal;
use crate::viewer::app::{Action, App, PartAction, Selection};
use crate::viewer::session::Parts;

const LINE_HEIGHT: f32 = 22.0;
const INDENT: f32 = 12.0;
const MAX_INDENTS: usize = 8;
/// The room that the list leaves for the controls below it, and the least that it takes.
const CONTROLS_HEIGHT: f32 = 262.0;
const MIN_LIST_HEIGHT: f32 = 5.0 * LINE_HEIGHT;
/// As far as a file reaches.
const MAX_POSITION: i64 = 1 << 29;

#[derive(Default)]
pub struct OutlineTab {
    shows_layers: bool,
    folded: HashSet<PartId>,
    /// The list scrolls to a selection that is made elsewhere.
    last_selection: Option<Selection>,
    /// The name that is being typed, and what it is for.
    typed: Option<(Selection, String)>,
}

struct Line {
    subject: Selection,
    depth: usize,
}

impl OutlineTab {
    /// `height` is that of the room that it has.
    pub fn show(&mut self, ui: &mut Ui, app: &mut App, height: f32) {
        let selection = app.selection();
        let Some(parts) = &app.session.document.parts else { return };
        let is_new = std::mem::replace(&mut self.last_selection, selection) != selection;
        if let Some(Selection::Part(id)) = selection.filter(|_| is_new) {
            self.shows_layers = false;
            parts.ancestry(id).skip(1).for_each(|group| _ = self.folded.remove(&group));
        }
        ui.add_space(8.0);
        choose(ui, &mut self.shows_layers, &[(false, "Parts"), (true, "Layers")]);
        let height = (height - CONTROLS_HEIGHT).max(MIN_LIST_HEIGHT);
        let (chosen, toggled) = self.list(ui, parts, selection, is_new, height);
        let action = self.controls(ui, app, selection);
        if let Some(chosen) = chosen {
            app.editor.selection = Some(chosen).filter(|_| selection != Some(chosen));
            self.last_selection = app.editor.selection;
        }
        toggled.into_iter().for_each(|subject| app.toggle_hidden(subject));
        action.into_iter().for_each(|action| app.perform(action));
    }

    fn lines(&self, parts: &Parts) -> Vec<Line> {
        if self.shows_layers {
            return (0..parts.layers().len())
                .map(|place| Line { subject: Selection::Layer(place), depth: 0 })
                .collect();
        }
        // A root that only holds the others is not worth a line.
        let root = &parts[parts.root()];
        let is_plain = root.name.is_empty() && !root.hidden && root.models().is_none();
        let mut waiting =
            if is_plain { root.children().iter().rev().map(|&id| (id, 0)).collect() } else { vec![(parts.root(), 0)] };
        let mut lines = Vec::new();
        while let Some((id, depth)) = waiting.pop() {
            lines.push(Line { subject: Selection::Part(id), depth });
            if !self.folded.contains(&id) {
                waiting.extend(parts[id].children().iter().rev().map(|&child| (child, depth + 1)));
            }
        }
        lines
    }

    /// Returns what has been clicked, and what is to be hidden or shown. Only the lines in sight are drawn.
    fn list(
        &mut self,
        ui: &mut Ui,
        parts: &Parts,
        selection: Option<Selection>,
        reveals: bool,
        height: f32,
    ) -> (Option<Selection>, Option<Selection>) {
        let (lines, mut chosen, mut toggled) = (self.lines(parts), None, None);
        let mut scroller = ScrollArea::vertical()
            .id_salt(self.shows_layers)
            .max_height(height)
            .min_scrolled_height(height)
            .auto_shrink(false);
        if let Some(place) = lines.iter().position(|line| reveals && Some(line.subject) == selection) {
            let furthest = (lines.len() as f32 * LINE_HEIGHT - height).max(0.0);
            scroller =
                scroller.vertical_scroll_offset((place as f32 * LINE_HEIGHT - height / 2.0).clamp(0.0, furthest));
        }
        egui::Frame::new().fill(BACKDROP).corner_radius(ROUNDING).inner_margin(3).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.visuals_mut().clip_rect_margin = 0.0;
            scroller.show_rows(ui, LINE_HEIGHT, lines.len(), |ui, range| {
                for line in &lines[range] {
                    let (is_chosen, is_toggled) = self.line(ui, parts, line, selection == Some(line.subject));
                    chosen = chosen.or(is_chosen.then_some(line.subject));
                    toggled = toggled.or(is_toggled.then_some(line.subject));
                }
            })
        });
        (chosen, toggled)
    }

    /// Tells whether the line has been clicked, and whether its eye has.
    fn line(&mut self, ui: &mut Ui, parts: &Parts, &Line { subject, depth }: &Line, is_selected: bool) -> (bool, bool) {
        let (rect, row) = ui.allocate_exact_size(vec2(ui.available_width(), LINE_HEIGHT), Sense::CLICK);
        let Some((name, is_hidden)) = subject.find(parts) else { return (false, false) };
        if is_selected || row.contains_pointer() {
            ui.painter().rect_filled(rect, 4, if is_selected { ACCENT } else { WELL });
        }
        let button = |x: f32, icon: Icon, color| {
            let place = Rect::from_center_size([x, rect.center().y].into(), vec2(LINE_HEIGHT, LINE_HEIGHT));
            let response = ui.interact(place, row.id.with(x as i32), Sense::CLICK);
            icons::paint(
                ui.painter(),
                icon,
                place.center(),
                if response.hovered() || is_selected { TEXT } else { color },
            );
            response
        };
        let left = rect.left() + INDENT * depth.min(MAX_INDENTS) as f32;
        let (is_shown, stand_in) = match subject {
            Selection::Part(id) if parts[id].models().is_none() => {
                let icon = if self.folded.contains(&id) { icons::FOLDED } else { icons::UNFOLDED };
                if button(left + 10.0, icon, DIM).clicked() && !self.folded.remove(&id) {
                    self.folded.insert(id);
                }
                (parts.is_shown(id), "group")
            }
            Selection::Part(id) => (parts.is_shown(id), "model"),
            Selection::Layer(_) => (!is_hidden, "layer"),
        };
        let label = if name.is_empty() { format!("({stand_in})") } else { terminal::plain_text(name) };
        let color = if is_selected || is_shown { TEXT } else { FAINT };
        let room = rect.with_min_x(left + if self.shows_layers { 8.0 } else { 21.0 }).with_max_x(rect.right() - 36.0);
        ui.painter_at(room).text(room.left_center(), Align2::LEFT_CENTER, label, BODY, color);
        let eye = button(
            rect.right() - 22.0,
            if is_hidden { icons::EYE_SHUT } else { icons::EYE },
            if is_hidden { DIM } else { FAINT },
        );
        (row.clicked(), eye.on_hover_text(if is_hidden { "Show" } else { "Hide" }).clicked())
    }

    fn controls(&mut self, ui: &mut Ui, app: &mut App, selection: Option<Selection>) -> Option<Action> {
        let row = |ui: &mut Ui, app: &App, actions: &[(PartAction, &str)]| {
            let cells: Vec<_> = actions.iter().map(|&(action, label)| (Action::Parts(action), label)).collect();
            ui.add_enabled_ui(actions.iter().any(|&(action, _)| app.can(action)), |ui| buttons(ui, &cells)).inner
        };
        let mut clicked = row(ui, app, &[(PartAction::Isolate, "Isolate"), (PartAction::ShowAll, "Show all")]);
        if let Some((subject, name)) = self.typed.take_if(|(subject, _)| Some(*subject) != selection) {
            app.rename(subject, &name);
        }
        let Some(selection) = selection else {
            note(ui, "Click a line, or a part in the picture with the Select tool.");
            return clicked;
        };
        heading(ui, if matches!(selection, Selection::Part(_)) { "Selected part" } else { "Selected layer" });
        self.name_field(ui, app, selection);
        if let Selection::Part(id) = selection {
            position(ui, app, id);
            let [x, y, z] = [Face::PosX, Face::PosY, Face::PosZ];
            for actions in [
                &[(PartAction::Turn(x), "Turn X"), (PartAction::Turn(y), "Turn Y"), (PartAction::Turn(z), "Turn Z")][..],
                &[
                    (PartAction::Mirror(x), "Mirror X"),
                    (PartAction::Mirror(y), "Mirror Y"),
                    (PartAction::Mirror(z), "Mirror Z"),
                ],
                &[(PartAction::Duplicate, "Duplicate"), (PartAction::Delete, "Delete")],
            ] {
                clicked = clicked.or(row(ui, app, actions));
            }
        }
        clicked
    }

    /// The name changes once the field is left, so that it is undone as a whole.
    fn name_field(&mut self, ui: &mut Ui, app: &mut App, subject: Selection) {
        let saved = app.session.document.parts.as_ref().and_then(|parts| subject.find(parts)).unwrap_or_default().0;
        let mut name = self.typed.take().map_or_else(|| saved.to_owned(), |(_, typed)| typed);
        let field = TextEdit::singleline(&mut name).id_salt(subject).hint_text("Name").margin(vec2(9.0, 5.0));
        let field = ui.add(field.desired_width(f32::INFINITY));
        if field.has_focus() {
            self.typed = Some((subject, name));
        } else if field.lost_focus() && !ui.input(|input| input.key_pressed(Key::Escape)) {
            app.rename(subject, &name);
        }
    }
}

/// Where a part's pivot is in the scene.
fn position(ui: &mut Ui, app: &mut App, id: PartId) {
    let Some(before) = app.session.document.parts.as_ref().map(|parts| parts.pose_in_scene(id).translation) else {
        return;
    };
    let mut after = before;
    ui.spacing_mut().item_spacing.x = 4.0;
    ui.columns(3, |uis| {
        for ((ui, value), axis) in uis.iter_mut().zip(after.as_mut()).zip(["X  ", "Y  ", "Z  "]) {
            let field = DragValue::new(value).range(-MAX_POSITION..=MAX_POSITION).clamp_existing_to_range(false);
            ui.add_sized(
                [ui.available_width(), ROW_HEIGHT],
                field.speed(0.25).prefix(axis).update_while_editing(false),
            )
            .on_hover_text("Drag to move the part, or click to type");
        }
    });
    app.move_part(id, IVec3::try_from(after - before).unwrap_or_default());
}
