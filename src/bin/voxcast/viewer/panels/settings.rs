//! The tab for the view.

use egui::Ui;
use voxcast::Mode;
use voxcast::render::{Traversal, ViewPreset};
use voxcast::stream::Settings;

use super::widgets::{Scale, buttons, choice, choose, explain, heading, note, slider, switch};
use crate::terminal::plain_text;
use crate::viewer::app::{Action, App, MODES, SPEEDS};
use crate::viewer::session::{Departure, Session};

/// MagicaVoxel has ten.
const MAX_CAMERAS: usize = 100;

pub fn view(ui: &mut Ui, app: &mut App) {
    heading(ui, "Picture");
    for row in MODES.chunks(3) {
        choice(ui, app.look.mode, row).into_iter().for_each(|mode| app.look.set_mode(mode));
    }
    if app.look.resting_mode() == Mode::Path {
        let mut doublings = app.look.path_samples.ilog2();
        if slider(ui, "Samples", &mut doublings, Scale::even(4..=14, 1.0), |it| (1 << it).to_string()) {
            app.look.path_samples = 1 << doublings;
        }
        slider(ui, "Bounces", &mut app.look.bounces, Scale::even(1..=16, 1.0), |it| it.to_string());
        switch(ui, "Denoise", &mut app.look.denoises);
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
