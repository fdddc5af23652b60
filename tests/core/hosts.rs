//! What a host with its own frame loop relies on: linear colour, shadow flags, and calls that never wait.

use std::time::Duration;

use voxcast::glam::DVec3;
use voxcast::render::Output;
use voxcast::{Gpu, Mode, Renderer, Scene, Transform, View};

use crate::common::{draw, gpu, render, upload};
use crate::scenes::{RED, WHITE, assert_near, boxes, from_above, linear, measuring_frame};

fn floor() -> Scene {
    boxes(&[([-20, -1, -20], [19, -1, 19], WHITE)]).into()
}

#[test]
fn linear_colour_is_exposed_but_not_tone_mapped() {
    let (headless, mut view) = (upload(&floor()), View::new(&gpu().device, [4, 4]).unwrap());
    for mode in [Mode::Lit, Mode::Path] {
        let mut frame = measuring_frame(from_above(0.0, 0.0, 4.0), 0.0, 10.0).with_mode(mode).with_samples(3);
        frame.lighting.sun.direction = DVec3::Y;
        frame.exposure = 1.0;
        frame.tone_mapping = true;
        while draw(&headless, &mut view, &frame) {
            let halves: Vec<u16> = gpu().read_texture(view.output(Output::Linear).texture()).unwrap();
            for (half, expected) in halves.into_iter().zip([20.0, 20.0, 20.0, 1.0].into_iter().cycle()) {
                let value = (1.0 + f64::from(half & 1023) / 1024.0) * 2f64.powi(i32::from(half >> 10) - 15);
                assert_near(value, expected, 0.04);
            }
        }
    }
}

#[test]
fn warming_up_compiles_elsewhere_all_that_a_frame_needs() {
    let (renderer, headless) = (Renderer::new(&gpu().device), upload(&floor()));
    let (mut view, frame) =
        (View::new(&gpu().device, [4, 4]).unwrap(), measuring_frame(from_above(0.0, 0.0, 4.0), 0.5, 0.0));
    assert!(!renderer.warm_up(headless.resident(), &view, &frame));
    let is_ready = |_: &u32| {
        std::thread::sleep(Duration::from_millis(10));
        renderer.warm_up(headless.resident(), &view, &frame)
    };
    assert!((0..30_000).any(|attempt| is_ready(&attempt)));

    // Rendering compiles on the spot, so a mode that has been drawn is ready too.
    let albedo = frame.with_mode(Mode::Albedo);
    renderer.render(&mut gpu().encoder(), headless.resident(), &mut view, &albedo).unwrap();
    assert!(renderer.warm_up(headless.resident(), &view, &albedo));
    assert!(!renderer.warm_up(headless.resident(), &view, &albedo.with_mode(Mode::ShadowDepth)));
}

#[test]
fn a_picture_read_without_waiting_is_of_the_frame_before_the_call() {
    assert!(pollster::block_on(Gpu::open_async(Some("no such adapter"))).is_err());
    let (headless, mut view) = (upload(&floor()), View::new(&gpu().device, [4, 4]).unwrap());
    let pictures = [0.25, 0.75].map(|sky| {
        draw(&headless, &mut view, &measuring_frame(from_above(0.0, 0.0, 4.0), sky, 0.0));
        (sky, gpu().read_picture_async(&view))
    });
    for (sky, picture) in pictures {
        assert_near(linear(pollster::block_on(picture).unwrap().color_at(1, 1)[0]), sky.into(), 0.005);
    }
}

#[test]
fn objects_can_opt_out_of_casting_and_of_receiving_shadows() {
    let mut scene = floor();
    let (ground, _) = scene.objects().next().unwrap();
    let slab = scene.add_grid(boxes(&[([6, 10, -4], [13, 10, 3], RED)]));
    let roof = scene.place(slab, Transform::IDENTITY);
    let mut frame = measuring_frame(from_above(0.0, 0.0, 1.0), 0.0, 1.0);
    frame.lighting.sun.direction = DVec3::new(1.0, 1.0, 0.0);
    for (casts, receives) in [(true, true), (false, true), (true, false)] {
        scene[roof].casts_shadows = casts;
        scene[ground].receives_shadows = receives;
        let expected = if casts && receives { 0.0 } else { 0.5f64.sqrt() };
        assert_near(linear(render(&scene, &frame, [1, 1]).color[0][1]), expected, 0.005);

        let mut from_the_sun = frame.clone().with_mode(Mode::ShadowDepth);
        from_the_sun.camera = from_above(10.0, 0.0, 1.0);
        assert_eq!(render(&scene, &from_the_sun, [1, 1]).depth, [if casts { 189.0 } else { 200.0 }]);
    }
}

#[test]
fn light_too_strong_to_compute_is_refused_with_its_range() {
    let error = measuring_frame(from_above(0.0, 0.0, 1.0), 1e38, 0.0).validate().unwrap_err().to_string();
    assert!(error.contains("from 0 to 10¹⁵"), "{error}");
}
