//! Colours, type and spacing.

use egui::{Color32, CornerRadius, FontId, Frame, Margin, Shadow, Stroke, TextStyle, vec2};

pub const BACKDROP: Color32 = Color32::from_rgb(17, 18, 22);
pub const PANEL: Color32 = Color32::from_rgb(27, 29, 35);
pub const WELL: Color32 = Color32::from_rgb(39, 42, 50);
pub const RAISED: Color32 = Color32::from_rgb(57, 62, 74);
pub const RAISED_HOT: Color32 = Color32::from_rgb(72, 78, 93);
pub const LINE: Color32 = Color32::from_rgb(46, 49, 58);
pub const TEXT: Color32 = Color32::from_rgb(236, 238, 243);
pub const DIM: Color32 = Color32::from_rgb(160, 166, 180);
pub const FAINT: Color32 = Color32::from_rgb(92, 98, 112);
pub const ACCENT: Color32 = Color32::from_rgb(58, 116, 232);
pub const WARNING: Color32 = Color32::from_rgb(240, 184, 72);
pub const DANGER: Color32 = Color32::from_rgb(244, 104, 96);
/// For the passes in the graph.
pub const SERIES: [Color32; 3] =
    [Color32::from_rgb(88, 146, 255), Color32::from_rgb(92, 208, 168), Color32::from_rgb(228, 170, 88)];

pub const ROUNDING: CornerRadius = CornerRadius::same(5);
pub const ROW_HEIGHT: f32 = 26.0;
pub const BODY: FontId = FontId::proportional(13.5);
pub const SMALL: FontId = FontId::proportional(12.0);

pub fn apply(egui: &egui::Context) {
    egui.set_theme(egui::Theme::Dark);
    // A slow frame between a press and its release must not spoil the click.
    egui.options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
    egui.global_style_mut(|style| {
        style.text_styles = [
            (TextStyle::Heading, FontId::proportional(18.0)),
            (TextStyle::Body, BODY),
            (TextStyle::Button, BODY),
            (TextStyle::Small, SMALL),
            (TextStyle::Monospace, FontId::monospace(12.0)),
        ]
        .into();
        style.spacing.item_spacing = vec2(6.0, 6.0);
        style.spacing.button_padding = vec2(12.0, 5.0);
        style.spacing.interact_size.y = 18.0;
        style.interaction.selectable_labels = false;
        // A fade would cost frames, which a slow GPU does not have.
        style.animation_time = 0.0;

        let visuals = &mut style.visuals;
        visuals.panel_fill = PANEL;
        visuals.window_fill = PANEL;
        visuals.extreme_bg_color = BACKDROP;
        visuals.window_stroke = Stroke::new(1.0, LINE);
        visuals.weak_text_color = Some(DIM);
        visuals.selection.bg_fill = ACCENT;
        visuals.selection.stroke = Stroke::new(1.0, TEXT);
        visuals.text_cursor.blink = false;
        let widgets = &mut visuals.widgets;
        for (widget, fill) in [
            (&mut widgets.noninteractive, PANEL),
            (&mut widgets.inactive, WELL),
            (&mut widgets.hovered, RAISED),
            (&mut widgets.active, RAISED_HOT),
            (&mut widgets.open, RAISED),
        ] {
            widget.bg_fill = fill;
            widget.weak_bg_fill = fill;
            widget.corner_radius = ROUNDING;
            widget.expansion = 0.0;
            widget.fg_stroke.color = TEXT;
            widget.bg_stroke = Stroke::NONE;
        }
        widgets.active.bg_stroke = Stroke::new(1.0, TEXT);
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, LINE);
    });
}

/// A panel at the window's edge.
pub fn docked(margin: Margin) -> Frame {
    Frame::new().fill(PANEL).inner_margin(margin)
}

/// A panel over the picture.
pub fn card(margin: impl Into<Margin>) -> Frame {
    let shadow = Shadow { offset: [0, 2], blur: 10, spread: 0, color: Color32::from_black_alpha(60) };
    docked(margin.into()).corner_radius(8).stroke(Stroke::new(1.0, LINE)).shadow(shadow)
}
