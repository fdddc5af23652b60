//! The crosshair, the list of keys and a line of status.

use bevy::prelude::*;

const KEYS: &str = "Click: take the mouse   Esc: free it   WASD, Space: walk, jump
Left: dig, open a door   Right: build   1-5: block   T: torch
Q: throw   E: blast   N: four hours on   F5: save";

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_hud);
}

#[derive(Component)]
pub struct Status;

fn spawn_hud(mut commands: Commands) {
    let pinned = Node { position_type: PositionType::Absolute, ..default() };
    let label = |text: &str| (Text::new(text), TextFont::from_font_size(13.0));
    let backing = BackgroundColor(Color::BLACK.with_alpha(0.6));
    commands.spawn((label(KEYS), backing, Node { bottom: px(0), padding: px(8).all(), ..pinned.clone() }));
    commands.spawn((label(""), backing, Status, pinned.clone()));
    let dot = Node { width: px(4), height: px(4), margin: auto().all(), ..default() };
    commands.spawn((
        Node { width: percent(100), height: percent(100), ..pinned },
        children![(dot, BackgroundColor(Color::WHITE))],
    ));
}
