//! Turns the page's events into egui's, as winit's are on a desktop.

use std::time::Duration;

use egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, Pos2, RawInput, Rect, TouchPhase, Vec2};
use serde::Deserialize;
use web_time::Instant;

/// A finger is taken for the pointer only after this long, or this many points, unless a second one has joined it.
/// Otherwise each pinch would start with a stroke of the tool.
const TOUCH_DELAY: Duration = Duration::from_millis(150);
const TOUCH_SLACK: f32 = 10.0;

/// `web/page/messages.d.ts` has its twin. Positions are in CSS pixels.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum PageEvent {
    Resize { pixels: [u32; 2], pixel_ratio: f32 },
    Focus { has_focus: bool },
    Modifiers { alt: bool, ctrl: bool, shift: bool, meta: bool },
    Key { key: String, code: String, is_down: bool },
    Text { text: String },
    Paste { text: String },
    Copy,
    Cut,
    Move { at: [f32; 2] },
    LockedMove { by: [f32; 2] },
    Button { at: [f32; 2], button: u8, is_down: bool },
    Leave,
    Wheel { by: [f32; 2], is_in_lines: bool },
    Pinch { factor: f32 },
    Touch { id: u64, phase: Phase, at: [f32; 2] },
    HoverFiles { is_over: bool },
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Phase {
    Start,
    Move,
    End,
    Cancel,
}

/// What the fingers on the screen are to the pointer.
#[derive(Clone, Copy, Default)]
enum Touching {
    #[default]
    Nothing,
    Undecided(Pos2, Instant),
    Pointer(Pos2),
    Gesture,
}

pub struct Events {
    pub pixels: [u32; 2],
    pixel_ratio: f32,
    /// egui's own zoom, on top of the browser's.
    zoom: f32,
    input: RawInput,
    started: Instant,
    fingers: u32,
    touching: Touching,
}

impl Default for Events {
    fn default() -> Self {
        let (input, started, touching) = (RawInput::default(), Instant::now(), Touching::Nothing);
        Self { pixels: [0; 2], pixel_ratio: 1.0, zoom: 1.0, input, started, fingers: 0, touching }
    }
}

impl Events {
    pub fn take(&mut self, event: PageEvent) {
        let (modifiers, point) = (self.input.modifiers, |at| Pos2::from(at) / self.zoom);
        let event = match event {
            PageEvent::Resize { pixels, pixel_ratio } => {
                return (self.pixels, self.pixel_ratio) = (pixels, pixel_ratio);
            }
            PageEvent::Modifiers { alt, ctrl, shift, meta } => {
                return self.input.modifiers = Modifiers { alt, ctrl, shift, mac_cmd: meta, command: ctrl || meta };
            }
            PageEvent::HoverFiles { is_over } => {
                return self.input.hovered_files = Vec::from_iter(is_over.then(Default::default));
            }
            PageEvent::Touch { id, phase, at } => return self.touch(id, phase, point(at)),
            PageEvent::Focus { has_focus } => {
                self.input.focused = has_focus;
                Event::WindowFocused(has_focus)
            }
            PageEvent::Key { key, code, is_down } => {
                let physical_key = Key::from_name(code.strip_prefix("Key").unwrap_or(&code));
                // With a layout that has no Latin letters, keys go by their place.
                let Some(key) = Key::from_name(&key).or(physical_key) else { return };
                Event::Key { key, physical_key, pressed: is_down, repeat: false, modifiers }
            }
            PageEvent::Text { text } => Event::Text(text),
            PageEvent::Paste { text } => Event::Paste(text),
            PageEvent::Copy => Event::Copy,
            PageEvent::Cut => Event::Cut,
            PageEvent::Move { at } => Event::PointerMoved(point(at)),
            PageEvent::LockedMove { by } => Event::MouseMoved(by.into()),
            PageEvent::Button { at, button, is_down } => {
                let buttons = [PointerButton::Primary, PointerButton::Middle, PointerButton::Secondary];
                let Some(&button) = buttons.get(usize::from(button)) else { return };
                Event::PointerButton { pos: point(at), button, pressed: is_down, modifiers }
            }
            PageEvent::Leave => Event::PointerGone,
            PageEvent::Wheel { by, is_in_lines } => {
                let unit = if is_in_lines { MouseWheelUnit::Line } else { MouseWheelUnit::Point };
                Event::MouseWheel { unit, delta: -Vec2::from(by), phase: TouchPhase::Move, modifiers }
            }
            PageEvent::Pinch { factor } => Event::Zoom(factor),
        };
        self.input.events.push(event);
    }

    fn touch(&mut self, id: u64, phase: Phase, pos: Pos2) {
        let (phase, fingers) = match phase {
            Phase::Start => (TouchPhase::Start, self.fingers + 1),
            Phase::Move => (TouchPhase::Move, self.fingers),
            Phase::End => (TouchPhase::End, self.fingers.saturating_sub(1)),
            Phase::Cancel => (TouchPhase::Cancel, self.fingers.saturating_sub(1)),
        };
        self.fingers = fingers;
        let (device_id, id) = (egui::TouchDeviceId(0), egui::TouchId(id));
        self.input.events.push(Event::Touch { device_id, id, phase, pos, force: None });

        if let Touching::Undecided(from, _) = self.touching
            && (phase == TouchPhase::End || (phase == TouchPhase::Move && from.distance(pos) > TOUCH_SLACK))
        {
            self.press(from);
        }
        let rest = if fingers == 0 { Touching::Nothing } else { Touching::Gesture };
        self.touching = match (self.touching, phase) {
            (Touching::Nothing, TouchPhase::Start) => Touching::Undecided(pos, Instant::now()),
            (Touching::Undecided(..), TouchPhase::Move) => self.touching,
            (Touching::Pointer(_), TouchPhase::Move) => {
                self.input.events.push(Event::PointerMoved(pos));
                Touching::Pointer(pos)
            }
            (Touching::Pointer(last), _) => {
                self.input.events.extend([self.primary_button(last, false), Event::PointerGone]);
                rest
            }
            _ => rest,
        };
    }

    fn press(&mut self, pos: Pos2) {
        self.input.events.extend([Event::PointerMoved(pos), self.primary_button(pos, true)]);
        self.touching = Touching::Pointer(pos);
    }

    fn primary_button(&self, pos: Pos2, pressed: bool) -> Event {
        Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: self.input.modifiers }
    }

    /// When a finger that stays still becomes the pointer.
    pub fn due(&self) -> Option<Instant> {
        if let Touching::Undecided(_, since) = self.touching { Some(since + TOUCH_DELAY) } else { None }
    }

    /// All that has happened since the last frame.
    pub fn take_input(&mut self, zoom: f32, longest_side: u32) -> RawInput {
        if let Touching::Undecided(pos, since) = self.touching
            && since.elapsed() >= TOUCH_DELAY
        {
            self.press(pos);
        }
        self.zoom = zoom;
        let size = Vec2::from(self.pixels.map(|side| side as f32)) / (self.pixel_ratio * zoom);
        self.input.viewports.entry(egui::ViewportId::ROOT).or_default().native_pixels_per_point =
            Some(self.pixel_ratio);
        RawInput {
            screen_rect: Some(Rect::from_min_size(Pos2::ZERO, size)),
            max_texture_side: Some(longest_side as usize),
            time: Some(self.started.elapsed().as_secs_f64()),
            ..self.input.take()
        }
    }
}
