//! The sliders that cut a scene open.

use egui::Ui;

use super::widgets::{Scale, slider, switch};
use crate::viewer::app::App;

/// Each axis, with the names of its high and its low side.
const SIDES: [(usize, &str, &str); 3] = [(1, "Top", "Bottom"), (0, "Right", "Left"), (2, "Front", "Back")];

pub fn show(ui: &mut Ui, app: &mut App) {
    let (eye, document) = (app.camera().eye, &mut app.session.document);
    let mut is_on = document.clip.is_some();
    switch(ui, "Cut away", &mut is_on);
    match &mut document.clip {
        None if is_on => document.start_clipping(eye),
        Some(clip) if is_on => {
            for (axis, high_side, low_side) in SIDES {
                let (first, last) = (clip.range.min()[axis], clip.range.max()[axis]);
                let scale = || Scale::even(first..=last.max(first.saturating_add(1)), 1.0);
                let (low, high) = (&mut clip.low[axis], &mut clip.high[axis]);
                // Each side pushes the other along, which steps through one layer at a time.
                if slider(ui, high_side, high, scale(), |cell| cell.to_string()) {
                    *low = *high.min(low);
                }
                if slider(ui, low_side, low, scale(), |cell| cell.to_string()) {
                    *high = *low.max(high);
                }
            }
        }
        clip => *clip = None,
    }
}
