//! Views: accumulation, resizing, tiles, cameras and the outputs that hosts use.

use voxcast::glam::{DMat4, DVec2, IVec3, UVec2};
use voxcast::render::{Output, Projection, ViewPreset};
use voxcast::{Camera, Frame, Headless, Material, Mode, Palette, Scene, View, Voxel, wgpu};

use crate::common::{draw, gpu, render, upload};
use crate::scenes::{RED, WHITE, assert_near, boxes, clutter, from_above, measuring_frame};
use crate::truth::Tally;

#[test]
fn samples_gather_until_the_frame_or_the_scene_changes_and_then_rest() {
    let mut scene = Scene::from(boxes(&[([0; 3], [5; 3], RED)]));
    let (mut headless, mut view) = (upload(&scene), View::new(&gpu().device, [16, 16]).unwrap());
    let mut frame = Frame::new(Camera::looking_at([12.0, 11.0, 15.0], [3.0; 3])).with_samples(3);
    let mut samples_after =
        |headless: &Headless, frame: &Frame| draw(headless, &mut view, frame).then_some(view.samples());
    assert_eq!([(); 4].map(|()| samples_after(&headless, &frame)), [Some(1), Some(2), Some(3), None]);

    headless.update(&scene).unwrap();
    assert_eq!(samples_after(&headless, &frame), None);
    frame.samples = Some(9);
    assert_eq!(samples_after(&headless, &frame), Some(4));
    frame.camera.eye.x += 0.01;
    assert_eq!([(); 2].map(|()| samples_after(&headless, &frame)), [Some(1), Some(2)]);
    let grid = scene.first_grid().unwrap();
    scene[grid].set([0, 0, 0], WHITE);
    headless.update(&scene).unwrap();
    assert_eq!(samples_after(&headless, &frame), Some(1));
}

#[test]
fn edges_are_smooth_from_the_first_sample() {
    let headless = upload(&boxes(&[([-99, 0, -99], [0, 0, 99], WHITE)]).into());
    let mut frame = measuring_frame(from_above(1.0, 0.0, 32.0), 0.0, 1.0).with_samples(16);
    frame.camera.rotation *= voxcast::glam::DQuat::from_rotation_z(0.3);
    frame.lighting.sun.direction = voxcast::glam::DVec3::Y;
    let mut view = View::new(&gpu().device, [32, 32]).unwrap();
    while draw(&headless, &mut view, &frame) {
        let picture = gpu().read_picture(&view).unwrap();
        let blended =
            picture.color.chunks(32).filter(|row| row.iter().any(|color| (16..240).contains(&color[0]))).count();
        assert!(blended >= 24 || (2..8).contains(&view.samples()), "{blended} rows at sample {}", view.samples());
    }
}

#[test]
fn a_view_survives_resizing_and_is_presented_unchanged() {
    let headless = upload(&clutter(15, IVec3::ZERO, 20.0).into());
    let frame = Frame::new(Camera::looking_at([40.0, 30.0, 50.0], [0.0; 3])).with_mode(Mode::Albedo);
    let mut view = View::new(&gpu().device, [8, 8]).unwrap();
    assert!(view.resize([0, 0]).is_err() && view.resize([9000, 1]).is_err());
    for size in [[1, 1], [81, 61], [8, 8]] {
        view.resize(size).unwrap();
        assert!(draw(&headless, &mut view, &frame));
        let picture = gpu().read_picture(&view).unwrap();
        assert_eq!(picture, headless.render(&frame, size).unwrap());
        for format in [wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureFormat::Rgba8UnormSrgb] {
            let target = gpu().device.create_texture(&wgpu::TextureDescriptor {
                label: None,
                size: view.output(Output::Color).texture().size(),
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
                view_formats: &[],
            });
            let mut encoder = gpu().encoder();
            gpu().renderer.present(&mut encoder, &view, &target.create_view(&Default::default()), format);
            gpu().run(encoder).unwrap();
            let shown: Vec<u8> = gpu().read_texture(&target).unwrap();
            assert!(shown.iter().zip(picture.color.as_flattened()).all(|(shown, drawn)| shown.abs_diff(*drawn) <= 1));
        }
    }
}

#[test]
fn a_still_in_tiles_equals_one_drawn_whole() {
    let headless = upload(&clutter(16, IVec3::ZERO, 20.0).into());
    for (size, fov) in [([2600, 3], 0.04), ([3, 1500], 50.0)] {
        let camera = Camera::looking_at([40.0, 30.0, 50.0], [0.0; 3]).perspective(fov);
        let (frame, mut view) =
            (Frame::new(camera).with_mode(Mode::Path).with_samples(2), View::new(&gpu().device, size).unwrap());
        while draw(&headless, &mut view, &frame) {}
        assert_eq!(headless.render(&frame, size).unwrap(), gpu().read_picture(&view).unwrap());
    }
}

#[test]
fn a_hosts_matrix_gives_rays_that_project_back_to_their_pixels() {
    let (scene, mut tally) = (Scene::from(clutter(17, IVec3::ZERO, 20.0)), Tally::default());
    let (headless, mut camera) = (upload(&scene), Camera::looking_at([30.0, 20.0, 35.0], [0.0; 3]));
    let (mut jittered, parallel) = (
        DMat4::perspective_infinite_reverse_rh(1.0, 1.5, 0.7),
        DMat4::orthographic_rh(-30.0, 21.0, -9.0, 20.0, 500.0, -3.0),
    );
    jittered.z_axis.x += 0.013;
    for matrix in [jittered, parallel] {
        camera.projection = Projection::Matrix(matrix);
        let ray = camera.rays(UVec2::new(40, 20)).through(DVec2::new(30.0, 15.0));
        let in_clip = |distance| matrix.project_point3(camera.rotation.inverse() * (ray.at(distance) - camera.eye));
        assert!(
            in_clip(0.0).abs_diff_eq([0.5, -0.5, 1.0].into(), 1e-9)
                && in_clip(9.0).truncate().abs_diff_eq([0.5, -0.5].into(), 1e-9)
        );
        tally.compare(&headless, &scene, camera, [60, 40]);
    }
    tally.finish();
}

#[test]
fn framing_shows_the_whole_scene_and_fills_the_picture() {
    let scene = Scene::from(clutter(18, IVec3::splat(500), 20.0));
    let headless = upload(&scene);
    for preset in [ViewPreset::ThreeQuarter, ViewPreset::Isometric, ViewPreset::Top, ViewPreset::Left] {
        for size in [[90, 60], [40, 90]] {
            let camera = preset.camera().framing(&scene, f64::from(size[0]) / f64::from(size[1]));
            let picture = headless.render(&Frame::new(camera).with_mode(Mode::Albedo), size).unwrap();
            let seen = (0..size[0] * size[1]).filter(|&index| picture.depth[index as usize].is_finite());
            let from_middle = |index: u32| {
                (DVec2::new((index % size[0]).into(), (index / size[0]).into()) + 0.5) / UVec2::from(size).as_dvec2()
                    - 0.5
            };
            let reach = seen.map(|index| from_middle(index).abs().max_element()).fold(0.0, f64::max);
            assert!((0.33..0.46).contains(&reach), "{preset:?}: {reach}");
        }
    }
}

#[test]
fn layers_and_shadow_depth_tell_the_opaque_surface_from_the_glass_before_it() {
    let mut palette = Palette::new();
    let pane = Voxel::with_material(&mut palette, Material::glass([255, 200, 100]));
    let scene = Scene::from_grid(boxes(&[([-9, 0, -9], [9, 0, 9], WHITE), ([-9, 9, -9], [9, 9, 9], pane)]), palette);
    let (headless, mut view) = (upload(&scene), View::new(&gpu().device, [1, 1]).unwrap());
    let frame = measuring_frame(from_above(0.0, 0.0, 1.0), 0.25, 0.5);
    let words = |view: &View, output| gpu().read_texture::<u32>(view.output(output).texture()).unwrap();
    for mode in [Mode::ShadowDepth, Mode::Layers] {
        draw(&headless, &mut view, &frame.clone().with_mode(mode));
        assert_near(f32::from_bits(words(&view, Output::Depth)[0]).into(), 199.0, 1e-3);
    }
    let (surface, veil) = (words(&view, Output::Surface), words(&view, Output::Veil));
    assert_eq!((surface[3], f32::from_bits(veil[3])), (511 | 1022 << 10 | 511 << 20, 190.0));
    assert_eq!(
        headless.resident().object_with_number(words(&view, Output::Object)[0]),
        scene.objects().map(|(id, _)| id).next()
    );

    let half = |bits: u32| f64::from(1024 + (bits & 1023)) * 2f64.powi((bits >> 10 & 31) as i32 - 25);
    let lit = render(&scene, &frame, [1, 1]).color;
    for channel in 0..3 {
        let mixed =
            half(veil[channel]) + half(veil[channel] >> 16) * (half(surface[channel]) + half(surface[channel] >> 16));
        assert_near(mixed, crate::scenes::mean_light(&lit, channel), 0.005);
    }
}

#[test]
fn a_flat_scene_is_framed_in_the_middle_of_the_picture() {
    let scene = Scene::from(boxes(&[([0; 3], [19, 2, 19], RED)]));
    let picture = render(&scene, &Frame::showing(&scene, 1.0).with_mode(Mode::Albedo), [64, 64]);
    let is_seen = |row: &[f32]| row.iter().any(|depth| depth.is_finite());
    let (above, below) = (picture.depth.chunks(64).position(is_seen), picture.depth.chunks(64).rev().position(is_seen));
    assert!(above.unwrap().abs_diff(below.unwrap()) <= 1, "{above:?} rows above and {below:?} below");
}
