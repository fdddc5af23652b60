//! Bad input, and scenes that do not fit.

use voxcast::glam::{DVec3, IVec3};
use voxcast::gpu::UploadError;
use voxcast::render::{Background, RenderError};
use voxcast::{Camera, Frame, Grid, Headless, Mode, Scene, Shape, wgpu};

use crate::common::{gpu_with, render, upload};
use crate::scenes::{RED, WHITE, boxes};

#[test]
fn a_scene_past_the_devices_limit_is_refused_and_the_picture_stays() {
    const ALLOWED: u64 = 64 << 10;
    let small = gpu_with(wgpu::Limits { max_storage_buffer_binding_size: ALLOWED, ..Default::default() });
    let mut scene = Scene::from(boxes(&[([0; 3], [20; 3], RED)]));
    let (grid, mut headless) = (scene.first_grid().unwrap(), Headless::new(&small));
    let frame = Frame::new(Camera::looking_at([60.3, 50.1, 70.2], [0.0; 3])).with_mode(Mode::Albedo);
    headless.update(&scene).unwrap();
    let before = headless.render(&frame, [32, 24]).unwrap();

    for too_much in [Shape::sphere([0.0; 3], 120.0), Shape::sphere([1500.0; 3], 1.0)] {
        let (_, edit) = scene[grid].record(|grid| grid.fill(too_much, WHITE));
        for target in [&mut Headless::new(&small), &mut headless] {
            for _ in 0..2 {
                let Err(RenderError::Upload(error @ UploadError::TooLarge { needed, allowed, .. })) =
                    target.update(&scene)
                else {
                    panic!("it fits")
                };
                assert!(
                    needed > ALLOWED && allowed == ALLOWED && error.to_string().contains(&needed.to_string()),
                    "{error}"
                );
            }
        }
        assert_eq!(headless.render(&frame, [32, 24]).unwrap(), before);
        scene[grid].undo(&edit);
    }
    scene[grid].fill(Shape::sphere([20.0; 3], 9.0), WHITE).unwrap();
    headless.update(&scene).unwrap();
    assert_eq!(headless.render(&frame, [32, 24]).unwrap(), render(&scene, &frame, [32, 24]));
}

#[test]
fn a_voxel_a_million_cells_away_is_drawn_exactly() {
    let pair = |far: IVec3| Scene::from(Grid::from_iter([(IVec3::ZERO, WHITE), (far, RED)]));
    let frame = Frame::new(Camera::looking_at([3.5, 0.5, 0.5], [9.0, 0.5, 0.5])).with_mode(Mode::Albedo);
    let picture = render(&pair(IVec3::X * 1_000_000), &frame, [1, 1]);
    assert_eq!((picture.color[0], picture.depth[0]), ([200, 30, 30, 255], 999_996.5));
}

#[test]
fn bad_settings_are_named() {
    let (headless, good) = (upload(&Scene::new()), Frame::new(Camera::looking_at([1.0; 3], [0.0; 3])));
    type Spoil = fn(&mut Frame);
    let cases: [(Spoil, &str); 9] = [
        (|frame| frame.camera = Camera::looking_at(DVec3::NAN, [0.0; 3]), "eye is [NaN"),
        (|frame| frame.camera = Camera::looking_at([1.0; 3], [1.0; 3]), "direction"),
        (|frame| frame.camera.eye.x = 1e12, "eye is [1000000000000"),
        (|frame| frame.camera = frame.camera.perspective(180.0), "field of view is 180"),
        (|frame| frame.camera = frame.camera.orthographic(0.0), "height is 0"),
        (|frame| frame.lighting.sun.direction = DVec3::ZERO, "sun's direction"),
        (|frame| frame.lighting.fog.density = -1.0, "density is -1"),
        (|frame| frame.exposure = f32::NAN, "exposure is NaN"),
        (|frame| frame.samples = Some(0), "samples is 0"),
    ];
    for (spoil, words) in cases {
        let mut frame = good.clone();
        spoil(&mut frame);
        let message = headless.render(&frame, [4, 4]).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    for size in [[0, 4], [4, 0], [70_000, 1]] {
        assert!(matches!(headless.render(&good, size), Err(RenderError::InvalidSize { .. })));
    }
}

#[test]
fn an_empty_scene_shows_the_background() {
    let mut frame = Frame::new(Camera::looking_at([1.0; 3], [0.0; 3])).with_samples(2);
    for scene in [Scene::new(), Grid::new().into()] {
        for (mode, background, color) in [
            (Mode::Albedo, Background::Sky, [0; 4]),
            (Mode::Lit, Background::Transparent, [0; 4]),
            (Mode::Lit, Background::Color([10, 130, 255]), [10, 130, 255, 255]),
            (Mode::Path, Background::Color([10, 130, 255]), [10, 130, 255, 255]),
        ] {
            (frame.mode, frame.background) = (mode, background);
            let picture = render(&scene, &frame, [5, 3]);
            assert_eq!((picture.color, picture.depth), (vec![color; 15], vec![f32::INFINITY; 15]));
        }
    }
}
