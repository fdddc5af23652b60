//! What the viewer knows and does, apart from its window and its device.

mod actions;
mod command;
mod editor;
mod input;
mod look;
mod parts;
mod rig;
mod target;
mod touch;

use std::time::Duration;

use egui::{Pos2, Rect};
use voxcast::glam::{DQuat, DVec3, UVec2};
use voxcast::render::{Fog, Traversal, ViewPreset};
use voxcast::{Camera, Frame, Mode, Ray};
use web_time::Instant;

#[cfg(test)]
pub use self::actions::bindings;
pub use self::actions::{Action, Binding, CAMERA_KEYS, EDITING_KEYS, FILE_KEYS, PART_KEYS, PICTURE_KEYS, WINDOW_KEYS};
pub use self::editor::{BRUSH_SIZES, Brush, Editor, Tool};
pub use self::input::Claims;
use self::input::{Input, to_glam};
pub use self::look::{Look, MODES, resting_mode};
pub use self::parts::{PartAction, Selection};
pub use self::rig::{Rig, SPEEDS};
pub use self::target::Target;
use self::touch::Fingers;
use super::session::{Admit, Departure, Prompt, Session, Streaming};
use crate::distances::Distances;
use crate::light::{BUILTIN_FOG, Light, Mood};

/// How far a flight goes in the frame that starts it, and at most in any other.
const FIRST_STEP: Duration = Duration::from_millis(16);
const LONGEST_STEP: Duration = Duration::from_millis(250);
const HURRY: f64 = 4.0;
/// Where the pivot stands when there is no scene to put it in.
const EMPTY_SCENE_DISTANCE: f64 = 40.0;

/// The part of the window that shows the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    /// In egui's points.
    pub rect: Rect,
    pub pixels: UVec2,
}

/// What the app asks of the window or the device.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Request {
    Screenshot,
    CopyCommand,
    RestartGpu,
}

pub struct App {
    pub session: Session,
    pub rig: Rig,
    pub look: Look,
    pub editor: Editor,
    pub input: Input,
    fingers: Fingers,
    pub viewport: Viewport,
    requests: Vec<Request>,
    /// The first device picks it.
    pub streaming: Option<Streaming>,
    /// What the command line has asked for.
    pub distances: Distances,
    /// The mode to start in, whatever the device would pick.
    pub first_mode: Option<Mode>,
    pub shows_panels: bool,
    pub shows_help: bool,
    pub shows_chunk_borders: bool,
    pub shows_ground_grid: bool,
    pub is_fullscreen: bool,
    pub has_mouse_look: bool,
    /// Whether the next click on the picture chooses what is sharp.
    pub is_focusing: bool,
    pub is_streaming: bool,
    /// The rig as framing left it. Until the user moves it, it is framed again when the viewport changes.
    framed: Option<Rig>,
    flew_at: Option<Instant>,
}

impl App {
    pub fn new(session: Session, traversal: Traversal) -> Self {
        Self {
            session,
            rig: Self::opening_rig(DQuat::IDENTITY),
            look: Look { traversal, ..Look::default() },
            editor: Editor::default(),
            input: Input::default(),
            fingers: Fingers::default(),
            viewport: Viewport { rect: Rect::ZERO, pixels: UVec2::ONE },
            requests: Vec::new(),
            streaming: None,
            distances: Distances::default(),
            first_mode: None,
            shows_panels: true,
            shows_help: false,
            shows_chunk_borders: false,
            shows_ground_grid: false,
            is_fullscreen: false,
            has_mouse_look: false,
            is_focusing: false,
            framed: None,
            flew_at: None,
            is_streaming: false,
        }
    }

    fn opening_rig(turn: DQuat) -> Rig {
        let mut camera = ViewPreset::default().camera().turned(turn);
        camera.eye = -camera.forward() * EMPTY_SCENE_DISTANCE;
        Rig::new(camera, EMPTY_SCENE_DISTANCE)
    }

    pub fn title(&self) -> String {
        let document = &self.session.document;
        let mark = if document.history.has_unsaved_edits() { "*" } else { "" };
        if self.session.has_document() { format!("{}{mark} - voxcast", document.name()) } else { "voxcast".into() }
    }

    pub fn camera(&self) -> Camera {
        self.rig.camera(self.session.document.extent)
    }

    pub fn frame(&self) -> Frame {
        let document = &self.session.document;
        // Chunks arrive nearest first, so the fog can hide the edge of what is there so far.
        let shown = document.endless.as_ref().map(|endless| endless.driver.status().shown_distance.max(1));
        self.look.frame(
            self.camera(),
            self.rig.pivot(),
            document.ground(),
            shown.or(self.distances.reach()).map(|cells| cells as f32),
        )
    }

    /// The light that the document has in a mood, before any change.
    pub fn default_light(&self, mood: Mood) -> Light {
        let (document, mut light) = (&self.session.document, Light::of(mood));
        light.sun = document.best_side * light.sun;
        match self.streaming.filter(|_| document.endless.is_some()) {
            Some(Streaming { view_distance, horizon, .. }) if horizon <= view_distance => {
                light.fog_density = BUILTIN_FOG
            }
            Some(Streaming { horizon, .. }) => light.haze = Fog::to_horizon(horizon as f32).haze,
            None => {}
        }
        light
    }

    /// The height of the ground grid, if it shows.
    pub fn ground_grid(&self) -> Option<f64> {
        self.session.document.ground().filter(|_| self.shows_ground_grid)
    }

    /// Whether any lines are to be drawn on the picture's surfaces.
    pub fn has_guides(&self) -> bool {
        self.shows_chunk_borders || self.ground_grid().is_some()
    }

    pub fn ray_through(&self, position: Pos2) -> Ray {
        let Viewport { rect, pixels } = self.viewport;
        let share = (position - rect.min) / rect.size().max(egui::Vec2::splat(1.0));
        self.camera().rays(pixels).through(to_glam(share) * pixels.as_dvec2())
    }

    pub fn set_viewport(&mut self, viewport: Viewport) {
        if std::mem::replace(&mut self.viewport, viewport).pixels != viewport.pixels && self.framed == Some(self.rig) {
            self.frame_scene();
        }
    }

    /// Moves time on: background work, flight, the animation and streaming.
    pub fn advance(&mut self, now: Instant, admit: Admit) {
        if self.session.poll(now, admit) {
            self.end_drag();
            let Light { sun, fog_density, haze, .. } = self.default_light(self.look.light.mood);
            self.look.focus = None;
            self.look.light.sun = sun;
            self.look.light.fog_density = fog_density;
            self.look.light.haze = haze;
            self.rig = Self::opening_rig(self.session.document.best_side);
            self.editor.forget_document();
            let document = &self.session.document;
            self.shows_ground_grid = document.parts.is_some() && document.extent.is_none();
            if self.shows_ground_grid {
                self.editor.tool = Tool::Place;
            }
            self.frame_scene();
        }
        if let Some(picture) = self.session.take_sky() {
            self.look.light = self.look.light.clone().under(picture);
        }
        let heading = self.input.take_heading();
        let flew_at = std::mem::replace(&mut self.flew_at, (heading != DVec3::ZERO).then_some(now));
        if heading != DVec3::ZERO {
            let step = flew_at.map_or(FIRST_STEP, |then| (now - then).min(LONGEST_STEP));
            self.rig.fly(heading, step.as_secs_f64() * if self.input.modifiers.shift { HURRY } else { 1.0 });
        }
        self.session.document.play(now);
        let eye = self.camera().eye;
        self.is_streaming = !self.session.is_reloading_blocks() && self.session.document.stream(eye, self.streaming);
    }

    /// Tells whether something has been asked for, and forgets it.
    pub fn take_request(&mut self, request: Request) -> bool {
        let position = self.requests.iter().position(|&asked| asked == request);
        position.map(|index| self.requests.remove(index)).is_some()
    }

    /// When there will be something new to show, if there is no input before.
    pub fn picture_due(&self, now: Instant) -> Option<Instant> {
        let is_busy = self.flew_at.is_some() || self.is_streaming || self.input.has_backlog();
        let playback = self.session.document.playback.as_ref().and_then(|playback| playback.next_frame_at);
        [is_busy.then_some(now), playback, self.session.notices.due(now)].into_iter().flatten().min()
    }

    pub fn perform(&mut self, action: Action) {
        let (look, document) = (&mut self.look, &mut self.session.document);
        match action {
            Action::New => self.session.leave(Departure::New),
            Action::Open => self.session.prompt = Some(Prompt::FileToOpen),
            Action::Save => self.session.save(),
            Action::SaveAs => self.session.prompt = Some(Prompt::FileToSave),
            Action::Quit if cfg!(web) => {}
            Action::Quit => self.session.leave(Departure::Quit),
            Action::Screenshot => self.requests.push(Request::Screenshot),
            Action::CopyCommand => self.copy_command(),
            Action::Undo | Action::Redo => self.undo_or_redo(action == Action::Undo),
            Action::Use(Tool::Select) if document.parts.is_none() => {
                self.session.notices.inform("This file has no parts")
            }
            Action::Use(tool) => {
                self.end_drag();
                self.editor.tool = tool;
            }
            Action::NextBrush => {
                self.editor.brush = after(self.editor.brush, &[Brush::Voxel, Brush::Box, Brush::Sphere, Brush::Drag])
            }
            Action::ResizeBrush(steps) => self.editor.resize(steps),
            Action::TurnBlock => self.editor.turn_block(self.session.document.scene.palette_mut()),
            Action::FlipBlock => self.editor.flip_block(self.session.document.scene.palette_mut()),
            Action::Parts(action) => self.act_on_parts(action),
            Action::LookThrough(place) => self.look_through(place),
            Action::Focus => self.is_focusing ^= true,
            Action::OpenSky => self.session.prompt = Some(Prompt::SkyToOpen),
            Action::Frame => self.frame_scene(),
            Action::Preset(preset) => self.show_preset(preset),
            Action::ToggleFlight => self.set_flying(!self.rig.is_flying),
            Action::ToggleOrthographic => {
                self.set_flying(false);
                self.rig.is_orthographic ^= true;
            }
            Action::ToggleMouseLook => {
                self.set_flying(true);
                self.has_mouse_look ^= true;
            }
            Action::TogglePath => look.mode = if look.mode == Mode::Path { look.real_time_mode } else { Mode::Path },
            Action::NextMode => look.set_mode(after(look.mode, &MODES.map(|(mode, _)| mode))),
            Action::NextTraversal => look.traversal = after(look.traversal, &[Traversal::Leap, Traversal::Plain]),
            Action::ToggleChunkBorders => self.shows_chunk_borders ^= true,
            Action::ToggleGroundGrid => self.shows_ground_grid ^= true,
            Action::TogglePlaying => {
                document.set_playing(document.playback.as_ref().is_some_and(|it| !it.is_playing()))
            }
            Action::StepFrame(steps) => {
                let frame = document.playback.as_ref().map_or(0, |playback| playback.frame);
                self.pause_at(i64::from(frame) + steps);
            }
            Action::TogglePanels => self.shows_panels ^= true,
            Action::ToggleFullscreen => self.is_fullscreen ^= true,
            Action::ToggleHelp => self.shows_help ^= true,
            Action::RestartGpu => self.requests.push(Request::RestartGpu),
            Action::Escape if self.shows_help => self.shows_help = false,
            Action::Escape if self.is_focusing => self.is_focusing = false,
            Action::Escape if self.has_mouse_look => self.has_mouse_look = false,
            Action::Escape if self.session.is_opening() => self.session.stop_opening(),
            Action::Escape if self.editor.tool == Tool::Look => self.editor.selection = None,
            Action::Escape => self.perform(Action::Use(Tool::Look)),
        }
    }

    pub fn pause_at(&mut self, frame: i64) {
        self.session.document.set_playing(false);
        self.session.document.show_frame(frame);
    }

    /// The rig is upright, so a camera's roll is not shown.
    fn look_through(&mut self, place: usize) {
        let Some(parts) = &self.session.document.parts else { return };
        let (Some(&saved), look) = (parts.cameras().get(place), parts.look()) else { return };
        // A picture that the user has chosen stands for the one that the file can only name.
        let (light, picture) = (Light::of_file(look), self.look.light.sky_picture.take());
        self.look.light = picture.into_iter().fold(light, Light::under);
        (self.look.aperture, self.look.focus) = (look.aperture.unwrap_or(0.0) * saved.distance, None);
        let speed = self.rig.speed;
        self.rig = Rig::new(saved.into(), saved.distance.max(1.0));
        self.rig.fov_degrees = saved.fov_degrees;
        self.rig.speed = speed;
        self.rig.stay_in_reach();
    }

    /// Opens the lens too if it is shut, so that the click shows.
    fn focus_at(&mut self, position: Pos2) {
        let point = self.point_under(position);
        (self.look.focus, self.is_focusing) = (Some(point), false);
        if self.look.aperture == 0.0 {
            self.look.aperture = (point.distance(self.rig.eye()) * 3.0).round().max(1.0) / 100.0;
        }
    }

    /// An endless world cannot be framed, so the camera goes back to where it started.
    fn frame_scene(&mut self) {
        match self.session.document.endless.as_ref().map(|endless| (endless.start, endless.gaze)) {
            Some((start, gaze)) => {
                self.rig = Rig::new(Camera::looking_at(start, start + gaze), EMPTY_SCENE_DISTANCE);
                self.rig.is_flying = true;
            }
            None => {
                let pixels = self.viewport.pixels.as_dvec2();
                self.rig.frame(self.session.document.outline(), pixels.x / pixels.y);
                self.framed = Some(self.rig);
            }
        }
    }

    fn show_preset(&mut self, preset: ViewPreset) {
        self.set_flying(false);
        self.rig.look_like(preset.camera());
        if self.session.document.endless.is_none() {
            self.frame_scene();
        }
    }

    /// A flight ends in orbit round what is in the middle of the picture.
    fn set_flying(&mut self, is_flying: bool) {
        if self.rig.is_flying && !is_flying {
            self.rig.focus_on(self.point_under(self.viewport.rect.center()));
        }
        self.rig.is_flying = is_flying;
        self.rig.is_orthographic &= !is_flying;
        self.has_mouse_look &= is_flying;
    }

    fn undo_or_redo(&mut self, is_undo: bool) {
        self.end_drag();
        let Session { document, notices, .. } = &mut self.session;
        let step = if is_undo { document.history.next_undo() } else { document.history.next_redo() };
        match step.map(|step| document.reaches(step)) {
            Some(true) => document.undo_or_redo(is_undo),
            Some(false) => notices.inform("That edit is beyond the view distance. Fly back to it first"),
            None => {}
        }
    }

    fn copy_command(&mut self) {
        self.requests.push(Request::CopyCommand);
        self.session.notices.inform(if self.session.document.history.has_unsaved_edits() {
            "Copied the render command. It reads the file, so save and copy again to include your edits"
        } else {
            "Copied the render command"
        });
    }
}

/// The choice that follows `current`, in a ring.
fn after<T: Copy + PartialEq>(current: T, choices: &[T]) -> T {
    choices[choices.iter().position(|&choice| choice == current).map_or(0, |index| (index + 1) % choices.len())]
}
