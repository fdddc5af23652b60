//! The tab for light, lens and film.

use egui::Ui;
use voxcast::Mode;
use voxcast::glam::DVec3;

use super::color::ColorPicker;
use super::widgets::{Scale, buttons, choice, heading, note, slider, switch};
use crate::light::{Light, Mood};
use crate::viewer::app::{Action, App};
use crate::viewer::session::file_name;

const FIRST_HOUR: f32 = 17.0;
/// What the colours start as.
const SUN_COLOR: [u8; 3] = [255, 243, 223];
const SKY_COLOR: [u8; 3] = [176, 192, 216];
const BACKGROUND: [u8; 3] = [32, 36, 44];

#[derive(Default)]
pub struct LightTab {
    sun: ColorPicker,
    sky: ColorPicker,
    background: ColorPicker,
}

fn degrees(angle: f64) -> String {
    format!("{angle:.0}°")
}

fn percent(share: f32) -> String {
    format!("{:.0}%", share * 100.0)
}

/// A switch, and while it is on, its colour.
fn own_color(ui: &mut Ui, name: &str, color: &mut Option<[u8; 3]>, first: [u8; 3], picker: &mut ColorPicker) {
    let mut is_on = color.is_some();
    switch(ui, name, &mut is_on);
    *color = is_on.then(|| color.unwrap_or(first));
    color.iter_mut().for_each(|color| _ = picker.show(ui, color, true));
}

impl LightTab {
    pub fn show(&mut self, ui: &mut Ui, app: &mut App) {
        mood(ui, app);
        self.sun(ui, app.look.resting_mode() == Mode::Path, &mut app.look.light);
        self.sky(ui, app);
        lens_and_film(ui, app);

        ui.add_space(8.0);
        let (default, reset) = (app.default_light(Mood::Day), egui::Button::new("Reset the light"));
        let is_changed = app.look.light != default || !app.look.has_ground || app.look.aperture > 0.0;
        if ui.add_enabled_ui(is_changed, |ui| ui.add_sized([ui.available_width(), 26.0], reset)).inner.clicked() {
            (app.look.light, app.look.has_ground) = (default, true);
            (app.look.aperture, app.look.focus) = (0.0, None);
        }
    }

    fn sun(&mut self, ui: &mut Ui, has_soft_shadows: bool, light: &mut Light) {
        heading(ui, "Sun");
        let (mut bearing, mut height) =
            (light.sun.x.atan2(light.sun.z).to_degrees(), light.sun.normalize().y.asin().to_degrees());
        if slider(ui, "Direction", &mut bearing, Scale::even(-179..=180, 1.0), degrees)
            | slider(ui, "Height", &mut height, Scale::even(1..=89, 1.0), degrees)
        {
            let ((x, z), (y, level)) = (bearing.to_radians().sin_cos(), height.to_radians().sin_cos());
            light.sun = DVec3::new(x * level, y, z * level);
        }
        slider(ui, "Strength", &mut light.sun_strength, Scale::even(0..=3, 0.05), percent);
        ui.add_enabled_ui(has_soft_shadows, |ui| {
            slider(ui, "Softness", &mut light.sun_radius, Scale::curved(0..=30, 0.1), |it| format!("{it:.1}°"))
        })
        .response
        .on_disabled_hover_text("Only live light and path tracing have soft shadows");
        own_color(ui, "Own colour", &mut light.sun_color, SUN_COLOR, &mut self.sun);
    }

    fn sky(&mut self, ui: &mut Ui, app: &mut App) {
        let light = &mut app.look.light;
        heading(ui, "Sky");
        slider(ui, "Strength", &mut light.sky_strength, Scale::even(0..=3, 0.05), percent);
        slider(ui, "Fog", &mut light.fog_density, Scale::curved(0.0..=0.02, 0.0001), |it| format!("{it:.4}"));
        slider(ui, "Haze", &mut light.haze, Scale::curved(0.0..=0.002, 0.00001), |it| format!("{it:.5}"));
        let mut has_picture = light.sky_picture.is_some() || app.session.is_opening_sky();
        let is_clicked = switch(ui, "Picture", &mut has_picture).clicked();
        if is_clicked && !has_picture {
            (light.sky_picture, light.sun_strength) = (None, 1.0);
        }
        match &light.sky_picture {
            Some(picture) => {
                note(ui, file_name(&picture.path));
                slider(ui, "Turn", &mut light.sky_turn, Scale::even(-179..=180, 1.0), |it| degrees(it.into()));
            }
            None => own_color(ui, "Own colour", &mut light.sky_color, SKY_COLOR, &mut self.sky),
        }
        if app.session.document.ground().is_some() {
            switch(ui, "Shadow on the ground", &mut app.look.has_ground);
        }
        match &mut light.background {
            Some(color) if light.mood == Mood::Studio => _ = self.background.show(ui, color, true),
            background => own_color(ui, "Plain background", background, BACKGROUND, &mut self.background),
        }
        if is_clicked && has_picture {
            app.perform(Action::OpenSky);
        }
    }
}

fn mood(ui: &mut Ui, app: &mut App) {
    let before = app.look.light.mood;
    let mut hour = if let Mood::Hour(hour) = before { hour } else { FIRST_HOUR };
    ui.add_space(8.0);
    let moods = [(Mood::Day, "Day"), (Mood::Hour(hour), "By the hour"), (Mood::Studio, "Studio")];
    if let Some(mood) = choice(ui, before, &moods) {
        app.look.light = app.default_light(mood);
    }
    let clock = |hour: f32| format!("{}:{:02}", (hour * 60.0).round() as u32 / 60, (hour * 60.0).round() as u32 % 60);
    if matches!(app.look.light.mood, Mood::Hour(_)) && slider(ui, "Time", &mut hour, Scale::even(0..=24, 0.1), clock) {
        let Light { mood, sun, .. } = app.default_light(Mood::Hour(hour));
        (app.look.light.mood, app.look.light.sun) = (mood, sun);
    }
}

fn lens_and_film(ui: &mut Ui, app: &mut App) {
    heading(ui, "Lens and film");
    let size = |it: f64| if it == 0.0 { "Pinhole".into() } else { format!("{it:.2} voxels") };
    slider(ui, "Aperture", &mut app.look.aperture, Scale::curved(0..=40, 0.01), size);
    let label = if app.is_focusing { "Click what should be sharp" } else { "Focus with a click" };
    buttons(ui, &[(Action::Focus, label)]).into_iter().for_each(|action| app.perform(action));
    let light = &mut app.look.light;
    slider(ui, "Exposure", &mut light.exposure, Scale::even(-4..=4, 0.1), |it| format!("{it:+.1} stops"));
    slider(ui, "Bloom", &mut light.bloom, Scale::curved(0..=4, 0.01), percent);
    switch(ui, "Roll off highlights", &mut light.tone_mapping);
}
