//! The controls for the state of the brush's block.

use egui::Ui;
use voxcast::Palette;
use voxcast::blocks::{BlockId, PaletteRevision, StableBlockId};

use super::widgets::{choice, heading};

/// As many letters fit in a row of choices.
const LETTERS_IN_A_ROW: usize = 32;

/// The states that the palette has of one block.
#[derive(Default)]
pub struct StatePicker {
    made_for: Option<(PaletteRevision, String)>,
    states: Vec<(BlockId, StableBlockId)>,
}

impl StatePicker {
    pub fn show(&mut self, ui: &mut Ui, chosen: &mut Option<BlockId>, palette: &Palette) {
        let Some(current) = chosen.and_then(|id| palette.stable_id(id)) else { return };
        self.stock(palette, current.name());
        for (key, value) in current.properties() {
            let mut values = Vec::new();
            for other in self.states.iter().filter_map(|(_, state)| state.property(key)) {
                if !values.contains(&(other, other)) {
                    values.push((other, other));
                }
            }
            if values.len() < 2 {
                continue;
            }
            heading(ui, key);
            let widest = values.iter().map(|(value, _)| value.len() + 2).max().unwrap_or(1);
            let rows = values.len().div_ceil((LETTERS_IN_A_ROW / widest).max(1));
            for row in values.chunks(values.len().div_ceil(rows)) {
                if let Some(wanted) = choice(ui, value, row) {
                    *chosen = self.nearest_with(key, wanted, current).or(*chosen);
                }
            }
        }
    }

    fn stock(&mut self, palette: &Palette, name: &str) {
        let key = Some((palette.revision(), name.to_owned()));
        if key != self.made_for {
            let states = palette.blocks().filter_map(|(id, _)| Some((id, palette.stable_id(id)?)));
            let of_block = states.filter(|&(id, state)| state.name() == name && palette.is_defined(id));
            self.states = of_block.map(|(id, state)| (id, state.clone())).collect();
            self.made_for = key;
        }
    }

    /// A file brings only the states that it uses, so other properties may have to change as well.
    fn nearest_with(&self, key: &str, value: &str, current: &StableBlockId) -> Option<BlockId> {
        let changes =
            |state: &StableBlockId| current.properties().filter(|&(key, own)| state.property(key) != Some(own)).count();
        let fitting = self.states.iter().filter(|(_, state)| state.property(key) == Some(value));
        fitting.min_by_key(|(_, state)| changes(state)).map(|&(id, _)| id)
    }
}
