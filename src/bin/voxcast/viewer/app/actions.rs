//! All that a key or a button can do. One table binds the keys, and fills the tooltips and the help.

use egui::{Key, KeyboardShortcut, Modifiers};
use voxcast::render::ViewPreset;

use super::{PartAction, Tool};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    New,
    Open,
    Save,
    SaveAs,
    Quit,
    Screenshot,
    CopyCommand,
    Undo,
    Redo,
    Use(Tool),
    NextBrush,
    ResizeBrush(i32),
    TurnBlock,
    FlipBlock,
    Parts(PartAction),
    Focus,
    OpenSky,
    Frame,
    Preset(ViewPreset),
    /// One of the file's cameras, by its place in the list.
    LookThrough(usize),
    ToggleFlight,
    ToggleOrthographic,
    ToggleMouseLook,
    TogglePath,
    NextMode,
    NextTraversal,
    ToggleChunkBorders,
    ToggleGroundGrid,
    TogglePlaying,
    StepFrame(i64),
    TogglePanels,
    ToggleFullscreen,
    ToggleHelp,
    RestartGpu,
    Escape,
}

pub struct Binding {
    pub keys: KeyboardShortcut,
    pub action: Action,
    pub help: &'static str,
}

const fn bind(modifiers: Modifiers, key: Key, action: Action, help: &'static str) -> Binding {
    Binding { keys: KeyboardShortcut::new(modifiers, key), action, help }
}

const PLAIN: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

pub const CAMERA_KEYS: &[Binding] = &[
    bind(PLAIN, Key::F, Action::Frame, "Frame the scene"),
    bind(PLAIN, Key::Z, Action::Focus, "Focus with the next click"),
    bind(PLAIN, Key::C, Action::ToggleFlight, "Orbit or fly"),
    bind(PLAIN, Key::L, Action::ToggleMouseLook, "Fly with the mouse locked"),
    bind(PLAIN, Key::O, Action::ToggleOrthographic, "Perspective or orthographic"),
    bind(PLAIN, Key::Num1, Action::Preset(ViewPreset::ThreeQuarter), "Three-quarter view"),
    bind(PLAIN, Key::Num2, Action::Preset(ViewPreset::Isometric), "Isometric view"),
    bind(PLAIN, Key::Num3, Action::Preset(ViewPreset::Front), "Front view"),
    bind(PLAIN, Key::Num4, Action::Preset(ViewPreset::Back), "Back view"),
    bind(PLAIN, Key::Num5, Action::Preset(ViewPreset::Left), "Left view"),
    bind(PLAIN, Key::Num6, Action::Preset(ViewPreset::Right), "Right view"),
    bind(PLAIN, Key::Num7, Action::Preset(ViewPreset::Top), "Top view"),
    bind(PLAIN, Key::Num8, Action::Preset(ViewPreset::Bottom), "Bottom view"),
];

pub const EDITING_KEYS: &[Binding] = &[
    bind(PLAIN, Key::V, Action::Use(Tool::Look), "Look around"),
    bind(PLAIN, Key::B, Action::Use(Tool::Place), "Place"),
    bind(PLAIN, Key::X, Action::Use(Tool::Erase), "Erase"),
    bind(PLAIN, Key::G, Action::Use(Tool::Paint), "Paint"),
    bind(PLAIN, Key::J, Action::Use(Tool::Fill), "Flood fill"),
    bind(PLAIN, Key::I, Action::Use(Tool::Eyedropper), "Eyedropper"),
    bind(PLAIN, Key::N, Action::NextBrush, "Next brush"),
    bind(PLAIN, Key::OpenBracket, Action::ResizeBrush(-1), "Smaller brush"),
    bind(PLAIN, Key::CloseBracket, Action::ResizeBrush(1), "Larger brush"),
    bind(PLAIN, Key::R, Action::TurnBlock, "Turn the block"),
    bind(PLAIN, Key::U, Action::FlipBlock, "Turn it upside down"),
    bind(CTRL, Key::Z, Action::Undo, "Undo"),
    bind(CTRL, Key::Y, Action::Redo, "Redo"),
    bind(CTRL_SHIFT, Key::Z, Action::Redo, "Redo"),
];

pub const PART_KEYS: &[Binding] = &[
    bind(PLAIN, Key::H, Action::Use(Tool::Select), "Select and move parts"),
    bind(CTRL, Key::D, Action::Parts(PartAction::Duplicate), "Duplicate the part"),
    bind(PLAIN, Key::Delete, Action::Parts(PartAction::Delete), "Delete the part"),
];

pub const PICTURE_KEYS: &[Binding] = &[
    bind(PLAIN, Key::P, Action::TogglePath, "Path tracing"),
    bind(PLAIN, Key::M, Action::NextMode, "Next mode"),
    bind(PLAIN, Key::T, Action::NextTraversal, "Leap or plain traversal"),
    bind(PLAIN, Key::K, Action::ToggleChunkBorders, "Chunk borders"),
    bind(PLAIN, Key::Y, Action::ToggleGroundGrid, "Ground grid"),
    bind(PLAIN, Key::Space, Action::TogglePlaying, "Play or pause"),
    bind(PLAIN, Key::Comma, Action::StepFrame(-1), "Previous frame"),
    bind(PLAIN, Key::Period, Action::StepFrame(1), "Next frame"),
];

pub const FILE_KEYS: &[Binding] = &[
    bind(CTRL, Key::N, Action::New, "New model"),
    bind(CTRL, Key::O, Action::Open, "Open"),
    bind(CTRL, Key::S, Action::Save, "Save"),
    bind(CTRL_SHIFT, Key::S, Action::SaveAs, "Save as"),
    bind(PLAIN, Key::F12, Action::Screenshot, "Screenshot"),
    bind(CTRL, Key::C, Action::CopyCommand, "Copy the render command"),
    bind(CTRL, Key::Q, Action::Quit, "Quit"),
];

pub const WINDOW_KEYS: &[Binding] = &[
    bind(PLAIN, Key::Tab, Action::TogglePanels, "Hide or show the panels"),
    bind(PLAIN, Key::F11, Action::ToggleFullscreen, "Full screen"),
    bind(PLAIN, Key::F1, Action::ToggleHelp, "Help"),
    bind(PLAIN, Key::F9, Action::RestartGpu, "Restart the GPU"),
    bind(PLAIN, Key::Escape, Action::Escape, "Let go, or cancel"),
];

pub fn bindings() -> impl Iterator<Item = &'static Binding> {
    [CAMERA_KEYS, EDITING_KEYS, PART_KEYS, PICTURE_KEYS, FILE_KEYS, WINDOW_KEYS].into_iter().flatten()
}

impl Action {
    /// Shift counts only where it tells two actions apart, since some layouts need it for digits.
    pub fn of_key(key: Key, held: Modifiers) -> Option<Self> {
        let fits = |keys: KeyboardShortcut| {
            keys.logical_key == key && keys.modifiers.command == held.command && keys.modifiers.shift <= held.shift
        };
        let best = bindings().filter(|binding| fits(binding.keys)).max_by_key(|binding| binding.keys.modifiers.shift);
        best.map(|binding| binding.action)
    }

    pub fn binding(self) -> Option<&'static Binding> {
        bindings().find(|binding| binding.action == self)
    }

    /// Whether holding its key down does it again and again.
    pub fn repeats(self) -> bool {
        matches!(self, Self::Undo | Self::Redo | Self::ResizeBrush(_) | Self::StepFrame(_))
    }
}

impl Binding {
    /// Such as `Ctrl+Shift+S`.
    pub fn key_names(&self) -> String {
        let KeyboardShortcut { modifiers, logical_key } = self.keys;
        let command = if cfg!(target_os = "macos") { "Cmd" } else { "Ctrl" };
        let key = match logical_key {
            Key::Comma => ",",
            Key::Period => ".",
            Key::Escape => "Esc",
            key => key.symbol_or_name(),
        };
        let names = [(modifiers.command, command), (modifiers.shift, "Shift"), (true, key)];
        names.into_iter().filter_map(|(is_held, name)| is_held.then_some(name)).collect::<Vec<_>>().join("+")
    }
}
