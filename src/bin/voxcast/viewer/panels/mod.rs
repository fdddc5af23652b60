//! The window's layout: bars above and below, settings on the right, and the picture in what is left.

mod bars;
mod block_states;
mod brush;
mod cards;
#[cfg_attr(web, path = "page_chooser.rs")]
mod chooser;
mod clip;
mod color;
mod dialogs;
mod help;
mod icons;
mod light;
#[cfg(not(web))]
mod offer;
mod outline;
mod overlay;
pub mod readings;
mod settings;
mod statistics;
mod swatches;
mod theme;
mod widgets;

use egui::emath::GuiRounding;
use egui::{Color32, Margin, Panel, Rect, ScrollArea, Ui, pos2};
use voxcast::glam::Vec2;

use self::brush::BrushTab;
use self::dialogs::Dialogs;
use self::light::LightTab;
use self::outline::OutlineTab;
use self::overlay::Overlay;
use self::readings::Readings;
use self::statistics::StatisticsTab;
pub use self::theme::BACKDROP;
use super::app::{App, Tool, Viewport};

const SIDE_WIDTH: f32 = 272.0;
/// In a narrower window the settings would leave no room for the picture.
const MIN_WIDTH_FOR_SETTINGS: f32 = 520.0;
const MIN_SIZE_FOR_BARS: egui::Vec2 = egui::vec2(320.0, 260.0);

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    View,
    Light,
    Brush,
    Parts,
    Statistics,
}

pub struct Panels {
    tab: Tab,
    last_tool: Tool,
    light: LightTab,
    brush: BrushTab,
    outline: OutlineTab,
    overlay: Overlay,
    statistics: StatisticsTab,
    dialogs: Dialogs,
}

impl Panels {
    pub fn new(egui: &egui::Context) -> Self {
        theme::apply(egui);
        Self {
            tab: Tab::View,
            last_tool: Tool::Look,
            light: LightTab::default(),
            brush: BrushTab::default(),
            outline: OutlineTab::default(),
            overlay: Overlay::default(),
            statistics: StatisticsTab::default(),
            dialogs: Dialogs::default(),
        }
    }

    pub fn show(&mut self, ui: &mut Ui, app: &mut App, readings: &Readings) {
        match (std::mem::replace(&mut self.last_tool, app.editor.tool), app.editor.tool) {
            (last, tool) if last == tool || tool == Tool::Look => {}
            (_, Tool::Select) => self.tab = Tab::Parts,
            (Tool::Look | Tool::Select, _) => self.tab = Tab::Brush,
            _ => {}
        }
        let (room, target) = (ui.available_size(), app.target());
        let has_bars = app.shows_panels && room.min(MIN_SIZE_FOR_BARS) == MIN_SIZE_FOR_BARS;
        let bar = |panel: Panel, height, margin| panel.exact_size(height).frame(theme::docked(margin));
        if has_bars {
            bar(Panel::top("tools"), 42.0, Margin::same(6)).show(ui, |ui| bars::top(ui, app));
            bar(Panel::bottom("status"), 26.0, Margin::symmetric(12, 3))
                .show(ui, |ui| bars::status(ui, app, target, readings.refinement));
        }
        if has_bars && room.x >= MIN_WIDTH_FOR_SETTINGS {
            let side = Panel::right("settings").exact_size(SIDE_WIDTH).resizable(false);
            side.frame(theme::docked(Margin::symmetric(0, 8))).show(ui, |ui| self.show_settings(ui, app, readings));
        }

        if has_bars && app.session.document.playback.is_some() {
            bar(Panel::bottom("timeline"), 42.0, Margin::same(6)).show(ui, |ui| bars::timeline(ui, app));
        }

        // On whole pixels the picture reaches the window unchanged.
        let rect = ui.available_rect_before_wrap().round_to_pixels(ui.pixels_per_point());
        let pixels = (Vec2::new(rect.width(), rect.height()) * ui.pixels_per_point()).round().as_uvec2();
        if pixels.min_element() > 0 {
            app.set_viewport(Viewport { rect, pixels });
        }
        let painter = ui.painter_at(rect);
        if let Some(picture) = readings.picture {
            painter.image(picture, rect, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
        }
        if app.has_guides() {
            painter.add((readings.guides)(rect));
        }
        self.overlay.show(&painter, app, target);

        if has_bars {
            cards::tools(ui, app);
            #[cfg(not(web))]
            offer::show(ui, app);
        }
        cards::messages(ui, app, readings.is_compiling);
        help::show(ui, app);
        self.dialogs.show(ui, app);
        // What one drag of a slider does is undone at once.
        if !app.input.is_dragging() && !ui.input(|input| input.pointer.any_down()) {
            app.session.document.history.end_step();
        }
    }

    fn show_settings(&mut self, ui: &mut Ui, app: &mut App, readings: &Readings) {
        let mut tabs = vec![
            (Tab::View, "View"),
            (Tab::Light, "Light"),
            (Tab::Brush, "Brush"),
            (Tab::Parts, "Parts"),
            (Tab::Statistics, "Stats"),
        ];
        if app.session.document.parts.is_none() {
            tabs.retain(|(tab, _)| *tab != Tab::Parts);
            self.tab = if self.tab == Tab::Parts { Tab::View } else { self.tab };
        }
        // The scroll bar lies in this margin, clear of the controls.
        let inset = egui::Frame::new().inner_margin(Margin::symmetric(14, 0));
        inset.show(ui, |ui| widgets::tabs(ui, &mut self.tab, &tabs));
        let scroller = ScrollArea::vertical().id_salt(self.tab as u8).auto_shrink(false);
        let height = ui.available_height();
        let controls = |ui: &mut Ui| match self.tab {
            Tab::View => settings::view(ui, app),
            Tab::Light => self.light.show(ui, app),
            Tab::Brush => self.brush.show(ui, app),
            Tab::Parts => self.outline.show(ui, app, height),
            Tab::Statistics => self.statistics.show(ui, &app.session.document, readings),
        };
        scroller.show(ui, |ui| inset.show(ui, controls));
    }
}
