//! Orbiting, flying and framing.

use egui::TouchPhase::{End, Move, Start};
use voxcast::glam::DVec3;
use voxcast::render::ViewPreset;

use super::*;
use crate::viewer::app::{Action, bindings};

fn in_perspective() -> Desk {
    Desk::open(Desk::folder_with_slab(), Some("slab.vxc"), &[])
}

fn point_at(desk: &Desk, position: Pos2) -> DVec3 {
    let ray = desk.app.ray_through(position);
    ray.at(desk.grid().cast_ray(ray).unwrap_or_else(|| panic!("{ray:?} through {position} misses the slab")).distance)
}

#[test]
fn dragging_right_turns_the_scene_right_about_the_pivot() {
    let mut desk = in_perspective();
    let (before, pivot) = (desk.app.camera(), desk.app.rig.pivot());
    desk.drag(PointerButton::Primary, CENTER, CENTER + vec2(60.0, 0.0));
    let after = desk.app.camera();
    assert!((after.eye - before.eye).dot(before.rotation * DVec3::X) < -1.0, "the eye goes left");
    assert!((after.eye.distance(pivot) - before.eye.distance(pivot)).abs() < 1e-9);
    assert!(after.forward().abs_diff_eq((pivot - after.eye).normalize(), 1e-9));
    assert_eq!(*desk.grid(), slab());
}

#[test]
fn zooming_and_panning_keep_hold_of_what_is_under_the_cursor() {
    for keys in [&[][..], &[Key::O]] {
        let mut desk = Desk::with_slab();
        desk.drag(PointerButton::Primary, CENTER, CENTER + vec2(40.0, -60.0));
        desk.press(keys);
        let (cursor, other, moved) = (CENTER + vec2(40.0, 20.0), CENTER, CENTER + vec2(-30.0, 45.0));
        let (held, apart) = (point_at(&desk, cursor), point_at(&desk, cursor).distance(point_at(&desk, other)));
        desk.turn_wheel(cursor, 3.0);
        assert!(point_at(&desk, cursor).distance(held) < 1e-4);
        assert!(point_at(&desk, other).distance(held) < 0.7 * apart, "the picture is larger");
        desk.drag(PointerButton::Middle, cursor, moved);
        assert!(point_at(&desk, moved).distance(held) < 1e-4);
    }
}

fn touch(finger: u64, phase: egui::TouchPhase, pos: Pos2) -> Event {
    Event::Touch { device_id: egui::TouchDeviceId(0), id: egui::TouchId(finger), phase, pos, force: None }
}

#[test]
fn a_finger_that_lifts_behind_a_dialog_is_forgotten() {
    let mut desk = in_perspective();
    let eye = desk.app.camera().eye;
    desk.send([touch(0, Start, CENTER)]);
    desk.app.perform(Action::Open);
    desk.send([touch(0, End, CENTER)]);
    desk.app.session.cancel();
    desk.send([touch(1, Start, CENTER + vec2(20.0, 0.0)), touch(1, Move, CENTER + vec2(80.0, 0.0))]);
    assert_eq!(desk.app.camera().eye, eye, "one finger is no pinch");
}

#[test]
fn two_fingers_keep_hold_of_what_is_between_them() {
    let mut desk = in_perspective();
    let (held, to) = (point_at(&desk, CENTER), CENTER + vec2(25.0, -10.0));
    let distance = |desk: &Desk| desk.app.camera().eye.distance(desk.app.rig.pivot());
    let (before, half) = (distance(&desk), vec2(20.0, 0.0));
    desk.send([touch(0, Start, CENTER - half), touch(1, Start, CENTER + half)]);
    desk.send([touch(0, Move, to - 2.0 * half), touch(1, Move, to + 2.0 * half)]);
    assert!(point_at(&desk, to).distance(held) < 1e-3 && (distance(&desk) / before - 0.5).abs() < 1e-3);
}

#[test]
fn no_amount_of_wheel_or_drag_spoils_the_camera() {
    for keys in [&[][..], &[Key::O], &[Key::C]] {
        let mut desk = in_perspective();
        desk.press(keys);
        for amount in [500.0, -3000.0, f32::NAN, 1e30, -200.0] {
            desk.turn_wheel(pos2(1.0, 1.0), amount);
            desk.drag(PointerButton::Secondary, CENTER, CENTER + vec2(7e4, -7e4));
            desk.drag(PointerButton::Middle, CENTER, CENTER + vec2(7e8, 7e8));
            desk.app.frame().validate().unwrap();
        }
    }
}

#[test]
fn presets_and_framing_agree_with_the_library() {
    let mut desk = in_perspective();
    let presets =
        bindings().filter_map(|it| if let Action::Preset(preset) = it.action { Some((it.keys, preset)) } else { None });
    for (keys, preset) in presets.collect::<Vec<(_, ViewPreset)>>() {
        desk.press(&[keys.logical_key]);
        desk.turn_wheel(CENTER, -4.0);
        desk.press(&[Key::F]);
        let expected = preset.camera().framing(&Scene::from(slab()), 4.0 / 3.0).rays(UVec2::new(400, 300));
        for corner in [pos2(0.0, 0.0), pos2(400.0, 300.0)] {
            let (got, want) =
                (desk.app.ray_through(corner), expected.through([corner.x.into(), corner.y.into()].into()));
            assert!(got.direction.abs_diff_eq(want.direction, 1e-6), "{preset:?}");
            assert!((got.origin - want.origin).cross(want.direction).length() < 1e-4, "{preset:?}");
        }
    }
}

#[test]
fn flight_goes_at_its_speed_until_the_window_loses_focus() {
    let mut desk = in_perspective();
    desk.press(&[Key::C]);
    let (eye, speed, now) = (desk.app.camera().eye, desk.app.rig.speed, Instant::now());
    desk.drag(PointerButton::Primary, CENTER, CENTER + vec2(50.0, 10.0));
    desk.turn_wheel(CENTER, 2.0);
    assert!(desk.app.camera().eye.distance(eye) < 1e-9 && desk.app.rig.speed > speed);

    desk.send([key_event(Key::W, true, Modifiers::NONE)]);
    desk.advance(now);
    let before = desk.app.camera();
    desk.advance(now + Duration::from_millis(100));
    let expected = before.eye + before.forward() * desk.app.rig.speed / 10.0;
    assert!(desk.app.camera().eye.distance(expected) < 1e-9);

    desk.send([Event::WindowFocused(false)]);
    desk.advance(now + Duration::from_millis(200));
    assert!(desk.app.camera().eye.distance(expected) < 1e-9);
    assert_eq!(desk.app.picture_due(now), None);
}

#[test]
fn every_key_does_what_the_help_says() {
    for binding in bindings() {
        assert_eq!(Action::of_key(binding.keys.logical_key, binding.keys.modifiers), Some(binding.action));
    }
}

#[test]
fn a_click_focuses_on_a_voxel_which_stays_sharp_as_the_camera_turns_and_edits_nothing() {
    let mut desk = Desk::with_slab();
    desk.press(&[Key::B, Key::Z]);
    desk.click_above(3, 15);
    assert!(!desk.is_edited());
    for _ in 0..2 {
        let frame = desk.app.frame();
        let depth = (voxcast::glam::DVec3::new(3.5, 3.0, 15.5) - frame.camera.eye).dot(frame.camera.forward());
        assert!(frame.lens.is_some_and(|lens| lens.aperture > 0.0 && (lens.focus - depth).abs() < 0.01), "{frame:?}");
        desk.drag(PointerButton::Secondary, CENTER, CENTER + vec2(90.0, 10.0));
    }
}
