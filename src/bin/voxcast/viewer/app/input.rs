//! Turns keys and the pointer into camera moves, strokes and actions.
//!
//! Events are taken one by one, in order, so a slow frame that gathers many of them ends as a fast one would.

use std::collections::{HashSet, VecDeque};

use egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, Pos2, Vec2};
use voxcast::glam::{DVec2, DVec3};
use voxcast::world::EditError;
use voxcast::{CellBox, Shape};

use super::editor::Stroke;
use super::parts::Grip;
use super::touch::Fingers;
use super::{Action, App, Target, Tool};
use crate::viewer::session::{Once, Prompt, Session};

const ORBIT_RADIANS_PER_POINT: f64 = 0.007;
const LOOK_RADIANS_PER_POINT: f64 = 0.003;
const ZOOM_PER_NOTCH: f64 = 1.2;
const POINTS_PER_NOTCH: f32 = 40.0;
/// A stroke's rays are this far apart on the screen.
const POINTS_PER_DAB: f32 = 2.0;
/// egui measures a dialog unseen before it shows it, and until then the dialog takes no input.
const FRAMES_TO_SHOW_A_DIALOG: u32 = 2;

/// By their place on the keyboard, whatever the layout.
const FLIGHT_KEYS: [(Key, DVec3); 6] = [
    (Key::W, DVec3::Z),
    (Key::S, DVec3::NEG_Z),
    (Key::D, DVec3::X),
    (Key::A, DVec3::NEG_X),
    (Key::E, DVec3::Y),
    (Key::Q, DVec3::NEG_Y),
];

/// What the panels claim of the input.
pub struct Claims<'a> {
    pub is_typing: bool,
    pub covers: &'a dyn Fn(Pos2) -> bool,
}

enum Drag {
    Turn,
    Pan { grip: DVec3 },
    Stroke(Box<Stroke>),
    Part(Grip),
}

#[derive(Default)]
pub struct Input {
    backlog: VecDeque<Event>,
    last_prompt: Option<Prompt>,
    frames_to_wait: u32,
    pointer: Pos2,
    is_over_picture: bool,
    drag: Option<(PointerButton, Drag)>,
    held: HashSet<Key>,
    /// Keys that went down since the last frame count for that frame, even if they are up again.
    tapped: HashSet<Key>,
    pub modifiers: Modifiers,
}

impl Input {
    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }

    pub fn has_backlog(&self) -> bool {
        !self.backlog.is_empty() || self.frames_to_wait > 0
    }

    /// Right, up and ahead.
    pub(super) fn take_heading(&mut self) -> DVec3 {
        let tapped = std::mem::take(&mut self.tapped);
        let pressed = FLIGHT_KEYS.iter().filter(|(key, _)| self.held.contains(key) || tapped.contains(key));
        pressed.map(|(_, direction)| direction).sum()
    }
}

impl App {
    /// Acts on the events that are meant for the picture, and returns those for the panels.
    pub fn take_input(&mut self, events: Vec<Event>, claims: &Claims) -> Vec<Event> {
        self.input.backlog.extend(events);
        let mut for_panels = Vec::new();
        loop {
            if self.input.last_prompt != self.session.prompt {
                self.input.last_prompt.clone_from(&self.session.prompt);
                self.input.frames_to_wait = FRAMES_TO_SHOW_A_DIALOG;
                self.let_go();
            }
            if self.input.frames_to_wait > 0 {
                self.input.frames_to_wait -= 1;
                return for_panels;
            }
            let Some(event) = self.input.backlog.pop_front() else { return for_panels };
            if self.session.prompt.is_none() && self.take_event(&event, claims) {
                continue;
            }
            // The panels have to answer these before it is known whom the next event is for.
            let may_change_panels = match event {
                Event::PointerButton { pressed, .. } => !pressed,
                Event::Key { key, pressed, .. } => pressed && matches!(key, Key::Enter | Key::Escape),
                _ => false,
            };
            for_panels.push(event);
            if may_change_panels {
                return for_panels;
            }
        }
    }

    /// Tells whether the event is used up.
    fn take_event(&mut self, event: &Event, claims: &Claims) -> bool {
        match *event {
            Event::Key { key, physical_key, pressed: false, .. } => {
                self.input.held.remove(&physical_key.unwrap_or(key));
            }
            Event::Key { key, physical_key, modifiers, .. } if !claims.is_typing => {
                return self.press_key(key, physical_key.unwrap_or(key), modifiers);
            }
            Event::Copy if !claims.is_typing => self.perform(Action::CopyCommand),
            Event::WindowFocused(false) => self.let_go(),
            Event::MouseMoved(delta) if self.has_mouse_look => {
                self.rig.turn(to_glam(delta) * LOOK_RADIANS_PER_POINT);
                self.stroke_through(self.viewport.rect.center());
            }
            Event::PointerMoved(_) if self.has_mouse_look => return true,
            Event::PointerMoved(position) => self.move_pointer(position, claims),
            Event::PointerGone => self.input.is_over_picture = false,
            Event::PointerButton { pos, button, pressed: true, modifiers } => {
                if !self.has_mouse_look {
                    self.move_pointer(pos, claims);
                }
                self.press_button(button, modifiers);
                return self.has_mouse_look;
            }
            Event::PointerButton { button, .. } if self.input.drag.as_ref().is_some_and(|drag| drag.0 == button) => {
                if let Some((shape, target)) = self.dragged_box() {
                    self.use_tool(shape, &target);
                }
                self.end_drag();
            }
            Event::MouseWheel { unit, delta, .. } => {
                self.turn_wheel(f64::from(
                    delta.y / if unit == MouseWheelUnit::Point { POINTS_PER_NOTCH } else { 1.0 },
                ));
            }
            Event::Touch { id, phase, pos, .. } => {
                self.touch(id, phase, pos, self.viewport.rect.contains(pos) && !(claims.covers)(pos))
            }
            Event::Zoom(factor) => self.turn_wheel(f64::from(factor).log(ZOOM_PER_NOTCH)),
            _ => {}
        }
        false
    }

    fn press_key(&mut self, key: Key, place: Key, modifiers: Modifiers) -> bool {
        let is_flight_key = FLIGHT_KEYS.iter().any(|&(key, _)| key == place);
        let action = Action::of_key(key, modifiers);
        let is_repeat = !self.input.held.insert(place);
        if is_flight_key && !modifiers.command && (self.rig.is_flying || action.is_none()) {
            self.input.tapped.insert(place);
            return true;
        }
        if is_flight_key {
            self.input.held.remove(&place);
        }
        if let Some(action) = action.filter(|action| !is_repeat || action.repeats()) {
            self.perform(action);
        }
        action.is_some()
    }

    /// Where the user points: the cursor if it is over the picture, or the crosshair.
    pub fn cursor(&self) -> Option<Pos2> {
        let crosshair = self.has_mouse_look.then(|| self.viewport.rect.center());
        let Input { pointer, is_over_picture, .. } = self.input;
        // The viewport can move from under a pointer that stays where it is.
        crosshair.or((is_over_picture && self.viewport.rect.contains(pointer)).then_some(pointer))
    }

    /// The cell to outline. There is none while a drag is under way.
    pub fn target(&self) -> Option<Target> {
        let (document, cursor) = (&self.session.document, self.cursor().filter(|_| !self.input.is_dragging())?);
        self.editor.target(document.shown(), document, self.ray_through(cursor))
    }

    /// The box that is being dragged, and the cell that it started on. Only the release of the button applies it.
    pub fn dragged_box(&self) -> Option<(Shape, Target)> {
        let Some((_, Drag::Stroke(stroke))) = &self.input.drag else { return None };
        stroke.corners.map(|corners| (self.editor.box_between(&corners), corners[0]))
    }

    fn use_tool(&mut self, shape: Shape, target: &Target) {
        if !self.session.is_opening() {
            let result = self.editor.apply(shape, target, &mut self.session.document);
            self.report_edit(result);
        }
    }

    /// The surface under a position, or else the point at the pivot's depth.
    pub(super) fn point_under(&self, position: Pos2) -> DVec3 {
        let ray = self.ray_through(position);
        let hit = self.session.document.shown().cast_ray(ray).filter(|hit| hit.distance > 0.0);
        hit.map_or_else(|| self.rig.at_pivot_depth(ray), |hit| ray.at(hit.distance))
    }

    fn press_button(&mut self, button: PointerButton, modifiers: Modifiers) {
        let Some(cursor) = self.cursor().filter(|_| !self.input.is_dragging()) else { return };
        if self.is_focusing && button == PointerButton::Primary {
            return self.focus_at(cursor);
        }
        self.session.document.history.end_step();
        let tool = if modifiers.alt { Tool::Eyedropper } else { self.editor.tool };
        let drag = match (button, tool) {
            (PointerButton::Primary, Tool::Eyedropper) => {
                let voxel = self.target().map(|target| target.voxel).unwrap_or_default();
                return self.editor.take_up(voxel, &self.session.document);
            }
            (PointerButton::Primary, Tool::Fill) => {
                self.target().into_iter().for_each(|target| self.use_tool(CellBox::at(target.cell).into(), &target));
                return self.end_drag();
            }
            (PointerButton::Primary, Tool::Select) => {
                self.grip_part(self.ray_through(cursor)).map_or(Drag::Turn, Drag::Part)
            }
            (PointerButton::Primary, _) if tool.uses_brush() => Drag::Stroke(Box::default()),
            (PointerButton::Primary | PointerButton::Secondary, _) if !modifiers.shift => Drag::Turn,
            _ => Drag::Pan { grip: self.point_under(cursor) },
        };
        self.input.drag = Some((button, drag));
        self.stroke_through(cursor);
    }

    fn move_pointer(&mut self, position: Pos2, claims: &Claims) {
        let from = std::mem::replace(&mut self.input.pointer, position);
        self.input.is_over_picture = self.viewport.rect.contains(position) && !(claims.covers)(position);
        let moved = position - from;
        match self.input.drag {
            _ if moved == Vec2::ZERO => {}
            Some((_, Drag::Turn)) => {
                let rate = if self.rig.is_flying { LOOK_RADIANS_PER_POINT } else { ORBIT_RADIANS_PER_POINT };
                self.rig.turn(to_glam(moved) * rate);
            }
            Some((_, Drag::Pan { grip })) => self.rig.pan(to_glam(moved / self.viewport.rect.height().max(1.0)), grip),
            Some((_, Drag::Stroke(_))) => {
                let dabs = (moved.length() / POINTS_PER_DAB).ceil();
                (1..=dabs as u32).for_each(|dab| self.stroke_through(from.lerp(position, dab as f32 / dabs)));
            }
            Some((_, Drag::Part(_))) => self.drag_part(position),
            None => {}
        }
    }

    fn drag_part(&mut self, position: Pos2) {
        let ray = self.ray_through(position);
        if let Some((_, Drag::Part(grip))) = &mut self.input.drag
            && let Some((part, offset)) = grip.follow(ray)
        {
            self.move_part(part, offset);
        }
    }

    fn stroke_through(&mut self, position: Pos2) {
        let ray = self.ray_through(position);
        let Some((_, Drag::Stroke(stroke))) = &mut self.input.drag else { return };
        if !self.viewport.rect.contains(position) || self.session.is_opening() {
            return;
        }
        let result = self.editor.dab(stroke, &mut self.session.document, ray);
        self.report_edit(result);
    }

    fn report_edit(&mut self, result: Result<usize, EditError>) {
        let Session { document, notices, .. } = &mut self.session;
        match (result, &document.endless) {
            (Ok(left_out @ 1..), Some(endless)) => {
                let (floor, ceiling) = endless.driver.heights().into_inner();
                let text = format_args!(
                    "{left_out} of the brush's voxels were left out: this world holds heights {floor} to {ceiling}, \
                     and only where it is loaded"
                );
                notices.warn_once(Once::BrushClipped, text);
            }
            (Ok(_), _) => {}
            (Err(error), _) => notices.warn(error),
        }
    }

    fn turn_wheel(&mut self, notches: f64) {
        let factor = ZOOM_PER_NOTCH.powf(notches);
        match self.cursor().filter(|_| factor.is_normal()) {
            Some(_) if self.rig.is_flying => self.rig.scale_speed(factor),
            Some(cursor) => self.rig.zoom(1.0 / factor, self.point_under(cursor)),
            None => {}
        }
    }

    pub(super) fn end_drag(&mut self) {
        self.input.drag = None;
        self.session.document.history.end_step();
    }

    /// For when releases will go elsewhere.
    fn let_go(&mut self) {
        self.end_drag();
        self.input.held.clear();
        self.fingers = Fingers::default();
        self.has_mouse_look = false;
        self.input.is_over_picture = false;
    }
}

pub(super) fn to_glam(vector: Vec2) -> DVec2 {
    DVec2::new(vector.x.into(), vector.y.into())
}
