//! The tabs for the view and the light.

use egui::Ui;
use voxcast::Mode;
use voxcast::glam::DVec3;
use voxcast::render::{Traversal, ViewPreset};
use voxcast::stream::Settings;

use super::color::ColorPicker;
use super::widgets::{Scale, buttons, choice, choose, explain, heading, note, slider, switch};
use crate::terminal::plain_text;
use crate::viewer::app::{Action, App, MODES, SPEEDS};
use crate::viewer::session::{Departure, Session};

const PLAIN_BACKGROUND: [u8; 3] = [32, 36, 44];
/// MagicaVoxel has ten.
const MAX_CAMERAS: usize = 100;

pub fn view(ui: &mut Ui, app: &mut App) {
    heading(ui, "Picture");
    choose(ui, &mut app.look.mode, &MODES[..3]);
    choose(ui, &mut app.look.mode, &MODES[3..]);
    if app.look.resting_mode() == Mode::Path {
        let mut doublings = app.look.path_samples.ilog2();
        if slider(ui, "Samples", &mut doublings, Scale::even(4..=14, 1.0), |it| (1 << it).to_string()) {
            app.look.path_samples = 1 << doublings;
        }
        slider(ui, "Bounces", &mut app.look.bounces, Scale::even(1..=16, 1.0), |it| it.to_string());
    }

    heading(ui, "Camera");
    let mut actions = vec![
        choice(ui, app.rig.is_flying, &[(false, "Orbit"), (true, "Fly")]).map(|_| Action::ToggleFlight),
        choice(ui, app.rig.is_orthographic, &[(false, "Perspective"), (true, "Orthographic")])
            .map(|_| Action::ToggleOrthographic),
    ];
    if !app.rig.is_orthographic {
        slider(ui, "Field of view", &mut app.rig.fov_degrees, Scale::even(10..=120, 1.0), |it| format!("{it}°"));
    }
    if app.rig.is_flying {
        slider(ui, "Speed", &mut app.rig.speed, Scale::curved(SPEEDS, 1.0), |it| format!("{it:.0} voxels/s"));
    }
    let endless = app.session.document.endless.as_ref().map(|endless| endless.driver.status());
    if let Some((status, streaming)) = endless.zip(app.streaming.as_mut()) {
        let view_distances = Scale::curved(128..=Settings::MAX_VIEW_DISTANCE, 64.0);
        slider(ui, "View distance", &mut streaming.view_distance, view_distances, |it| it.to_string());
        slider(ui, "Horizon", &mut streaming.horizon, Scale::curved(0..=Settings::MAX_HORIZON, 4096.0), |it| {
            if it == 0 { "None".into() } else { it.to_string() }
        });
        if let Some(limit) = status.limited_by {
            let horizon = (status.horizon < streaming.horizon).then(|| format!(" and {}", status.horizon));
            note(ui, format!("Held to {}{} by {limit}", status.view_distance, horizon.unwrap_or_default()));
        }
    }

    heading(ui, "Standard views");
    let presets = [
        [
            (ViewPreset::Front, "Front"),
            (ViewPreset::Back, "Back"),
            (ViewPreset::Left, "Left"),
            (ViewPreset::Right, "Right"),
        ],
        [
            (ViewPreset::Top, "Top"),
            (ViewPreset::Bottom, "Bottom"),
            (ViewPreset::Isometric, "Iso"),
            (ViewPreset::ThreeQuarter, "3/4"),
        ],
    ];
    actions.extend(presets.map(|row| buttons(ui, &row.map(|(preset, name)| (Action::Preset(preset), name)))));
    actions
        .push(buttons(ui, &[(Action::Frame, if endless.is_some() { "Back to the start" } else { "Frame the scene" })]));

    let cameras = app.session.document.parts.iter().flat_map(|parts| parts.cameras()).enumerate();
    let cameras = cameras.filter(|(_, camera)| camera.is_placed()).take(MAX_CAMERAS);
    let cameras: Vec<_> = cameras.map(|(place, camera)| (Action::LookThrough(place), camera.id.to_string())).collect();
    if !cameras.is_empty() {
        heading(ui, "The file's cameras");
    }
    for row in cameras.chunks(5) {
        actions.push(buttons(ui, &Vec::from_iter(row.iter().map(|(action, label)| (*action, label.as_str())))));
    }

    heading(ui, "Scene");
    if endless.is_none() {
        explain(switch(ui, "Ground grid", &mut app.shows_ground_grid), Action::ToggleGroundGrid);
    }
    super::clip::show(ui, app);
    dimensions(ui, &mut app.session);

    heading(ui, "Traversal");
    choose(ui, &mut app.look.traversal, &[(Traversal::Leap, "Leap"), (Traversal::Plain, "Plain")]);
    explain(switch(ui, "Chunk borders", &mut app.shows_chunk_borders), Action::ToggleChunkBorders);
    actions.into_iter().flatten().for_each(|action| app.perform(action));
}

fn dimensions(ui: &mut Ui, session: &mut Session) {
    let Some(world) = session.document.minecraft_world().filter(|world| world.dimensions().len() > 1) else { return };
    let labels = Vec::from_iter(world.dimensions().iter().map(|name| plain_text(name.trim_start_matches("the_"))));
    let choices =
        Vec::from_iter(world.dimensions().iter().zip(&labels).map(|(name, label)| (name.as_str(), label.as_str())));
    let chosen =
        choices.chunks(3).filter_map(|row| choice(ui, world.dimension(), row)).fold(None, |_, name| Some(name));
    if let Some(name) = chosen.map(str::to_owned) {
        session.dimension = Some(name);
        session.leave(Departure::Open(session.document.path.clone()));
    }
}

pub fn light(ui: &mut Ui, app: &mut App, background: &mut ColorPicker) {
    let (default, can_have_ground) = (app.default_light(), app.session.document.ground().is_some());
    let has_soft_shadows = app.look.resting_mode() == Mode::Path;
    let light = &mut app.look.light;
    let (degrees, percent) = (|it: f64| format!("{it:.0}°"), |it: f32| format!("{:.0}%", it * 100.0));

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

    heading(ui, "Sky");
    slider(ui, "Strength", &mut light.sky_strength, Scale::even(0..=3, 0.05), percent);
    slider(ui, "Fog", &mut light.fog_density, Scale::curved(0.0..=0.02, 0.0001), |it| format!("{it:.4}"));
    slider(ui, "Haze", &mut light.haze, Scale::curved(0.0..=0.002, 0.00001), |it| format!("{it:.5}"));
    if can_have_ground {
        switch(ui, "Shadow on the ground", &mut app.look.has_ground);
    }
    let mut is_plain = light.background.is_some();
    switch(ui, "Plain background", &mut is_plain);
    light.background = is_plain.then(|| light.background.unwrap_or(PLAIN_BACKGROUND));
    if let Some(color) = &mut light.background {
        background.show(ui, color, true);
    }

    heading(ui, "Film");
    slider(ui, "Exposure", &mut light.exposure, Scale::even(-4..=4, 0.1), |it| format!("{it:+.1} stops"));
    switch(ui, "Roll off highlights", &mut light.tone_mapping);

    ui.add_space(8.0);
    let reset = egui::Button::new("Reset the light");
    let is_changed = *light != default || !app.look.has_ground;
    if ui.add_enabled_ui(is_changed, |ui| ui.add_sized([ui.available_width(), 26.0], reset)).inner.clicked() {
        *light = default;
        app.look.has_ground = true;
    }
}
