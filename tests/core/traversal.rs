//! Both traversals against the CPU, and on the rays that break others.

use voxcast::glam::{DVec3, IVec3};
use voxcast::render::{GpuHit, GpuRay, Traversal};
use voxcast::wgpu::{self, util::DeviceExt};
use voxcast::{Camera, CellBox, Face, Frame, Grid, Headless, Mode, Ray, Scene, Shape, Voxel};

use crate::common::{Random, gpu, render, upload};
use crate::scenes::{RED, WHITE, boxes, clutter};
use crate::truth::Tally;

/// The hits of both traversals, one after the other.
fn cast(headless: &Headless, rays: &[GpuRay]) -> Vec<GpuHit> {
    let (gpu, mut all) = (gpu(), Vec::new());
    let buffer = |contents: &[u8], usage| {
        gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    };
    let zeros = vec![0; rays.len() * size_of::<GpuHit>()];
    for traversal in [Traversal::Leap, Traversal::Plain] {
        let input = buffer(bytemuck::cast_slice(rays), wgpu::BufferUsages::STORAGE);
        let output = buffer(&zeros, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC);
        let mut encoder = gpu.encoder();
        gpu.renderer
            .cast_rays(&mut encoder, headless.resident(), &input, &output, rays.len() as u32, traversal)
            .unwrap();
        gpu.run(encoder).unwrap();
        all.extend(gpu.read_buffer::<GpuHit>(&output).unwrap());
    }
    all
}

fn ray(origin: impl Into<DVec3>, direction: impl Into<DVec3>) -> GpuRay {
    Ray::new(origin, direction).into()
}

#[test]
fn pictures_of_clutter_agree_with_the_cpu() {
    let mut tally = Tally::default();
    for (seed, reach) in [(1, 30.0), (2, 60.0), (3, 150.0)] {
        let (mut random, scene) = (Random(seed), Scene::from(clutter(seed, IVec3::ZERO, reach)));
        let headless = upload(&scene);
        for _ in 0..5 {
            let camera = Camera::looking_at(random.point(1.5 * reach), random.point(0.3 * reach));
            tally.compare(&headless, &scene, camera, [96, 64]);
            tally.compare(&headless, &scene, camera.orthographic(reach), [64, 48]);
        }
    }
    tally.finish();
}

#[test]
fn the_far_end_of_a_grid_16384_wide_is_exact_from_close_up_and_from_the_other_end() {
    let far = IVec3::new(16_340, 0, 16_340);
    let mut grid = clutter(4, far, 30.0);
    grid.set([0, 0, 0], RED);
    grid.set([16_383, 0, 16_383], RED);
    let (mut random, mut tally, scene) = (Random(4), Tally::default(), Scene::from(grid));
    let headless = upload(&scene);
    for _ in 0..6 {
        tally.compare(
            &headless,
            &scene,
            Camera::looking_at(far.as_dvec3() + random.point(45.0), far.as_dvec3()),
            [96, 64],
        );
    }
    tally.finish();
    // From 23,000 voxels away more rays are within tolerance of an edge, but each difference still has to be.
    let telescope = Camera::looking_at([1.3, 5.2, 2.1], far.as_dvec3()).perspective(0.1);
    Tally::default().compare(&headless, &scene, telescope, [48, 32]);
}

#[test]
fn axis_parallel_rays_and_negative_cells_have_their_known_distances() {
    let cases = [
        (0, [0.49, 0.49, -1.0], [0.0, 0.0, 1.0], 1.0, Face::NegZ),
        (0, [0.49, 0.49, -1.0], [-0.0, -0.0, 1.0], 1.0, Face::NegZ),
        (0, [0.0, 0.0, -1.0], [-0.0, 0.0, 1.0], 1.0, Face::NegZ),
        (0, [0.0, 3.0, 0.0], [0.0, -1.0, 0.0], 2.0, Face::PosY),
        (0, [1.0, 0.5, 0.5], [-1.0, 0.0, 0.0], 0.0, Face::PosX),
        (0, [0.0, 0.5, 0.5], [-1.0, 0.0, 0.0], 0.0, Face::PosX),
        (-1, [-0.5, 0.5, 5.0], [0.0, 0.0, -1.0], 4.0, Face::PosZ),
        (-1, [2.5, 0.5, 0.5], [-1.0, 0.0, 0.0], 2.5, Face::PosX),
    ];
    // Once from outside the grid's bounds, and once from within them.
    for corners in [&[][..], &[([-40; 3], [-40; 3], WHITE), ([40; 3], [40; 3], WHITE)]] {
        for (x, origin, direction, distance, face) in cases {
            let headless = upload(&boxes(&[corners, &[([x, 0, 0], [x, 0, 0], RED)]].concat()).into());
            let hits = cast(
                &headless,
                &[ray(origin, direction), ray([f64::from(x) + 1.0, 0.5, -1.0], DVec3::Z), ray(origin, DVec3::NAN)],
            );
            for [hit, beside, invalid] in hits.as_chunks().0 {
                assert_eq!(
                    (hit.cell, hit.distance, hit.face),
                    (IVec3::X * x, distance, face as u32),
                    "{origin:?} {direction:?}"
                );
                assert_eq!((beside.distance, invalid.distance), (f32::INFINITY, f32::INFINITY));
            }
        }
    }
}

#[test]
fn a_thin_wall_across_chunk_borders_has_one_normal_and_no_holes() {
    let mut random = Random(5);
    for axis in 0..3 {
        let wall =
            CellBox::new(IVec3::splat(-200) + IVec3::AXES[axis] * 216, IVec3::splat(200) - IVec3::AXES[axis] * 184);
        let mut grid = boxes(&[([-210; 3], [-210; 3], WHITE)]);
        grid.fill(wall, RED).unwrap();
        let on_wall = |point: DVec3| point + DVec3::AXES[axis] * (16.0 - point[axis]);
        let mut rays = Vec::new();
        for _ in 0..1500 {
            // At corners of cells: exactly diagonally, from anywhere, and grazing.
            let corner = on_wall(random.point(60.0).round());
            let diagonal = (random.point(1.0).signum().abs().copysign(random.point(1.0)) * (1.0 - DVec3::AXES[axis]))
                + DVec3::AXES[axis];
            rays.push(ray(corner - diagonal * f64::from(1 + random.below(100)), diagonal));
            for height in [random.between(1.0, 100.0), random.between(0.001, 0.05)] {
                let origin = on_wall(random.point(100.0)) - DVec3::AXES[axis] * height;
                rays.push(ray(origin, corner - origin));
            }
        }
        for hit in cast(&upload(&grid.into()), &rays) {
            assert_eq!((hit.cell[axis], hit.face), (16, axis as u32), "{hit:?}");
        }
    }
}

#[test]
fn no_ray_escapes_a_closed_shell() {
    for center in [IVec3::ZERO, IVec3::new(16_350, -7, 16_350)] {
        // The cells of this octahedron meet only along edges, so a ray that stepped diagonally would slip out.
        let near = CellBox::new([-21; 3], [21; 3]).cells();
        let shell: Vec<_> = near.filter(|cell| cell.abs().element_sum() == 21).map(|cell| cell + center).collect();
        let grid: Grid = shell.iter().map(|&cell| (cell, RED)).chain([(IVec3::splat(-30), WHITE)]).collect();
        let (mut random, mut rays) = (Random(6), Vec::new());
        for cell in &shell {
            let corner = cell.as_dvec3() + (random.point(0.5) + 0.5).round();
            let origins = [DVec3::splat(0.5), random.point(5.0).round(), random.point(5.0)]
                .map(|offset| center.as_dvec3() + offset);
            rays.extend(
                origins.into_iter().flat_map(|origin| [ray(origin, corner - origin), ray(origin, random.point(1.0))]),
            );
        }
        assert!(
            cast(&upload(&grid.into()), &rays)
                .iter()
                .all(|hit| (hit.cell - center).abs().element_sum() == 21 && hit.distance < 32.0)
        );
    }
}

#[test]
fn moving_scene_and_camera_far_from_the_origin_changes_no_pixel() {
    let pictures = |shift: i32| {
        let (mut grid, shift) = (Grid::new(), IVec3::new(shift, -shift, shift));
        grid.paste(&clutter(7, IVec3::ZERO, 30.0), shift).unwrap();
        let (headless, camera) = (
            upload(&grid.into()),
            Camera::looking_at(shift.as_dvec3() + DVec3::new(50.25, 40.5, 70.125), shift.as_dvec3()),
        );
        [Mode::Albedo, Mode::Lit]
            .map(|mode| headless.render(&Frame::new(camera).with_mode(mode).with_samples(2), [80, 60]).unwrap())
    };
    assert_eq!(pictures(0), pictures(1 << 21));
    assert_eq!(pictures(0), pictures(1 << 30));
}

#[test]
fn an_orthographic_view_from_outside_shows_the_whole_model() {
    let scene = Scene::from(boxes(&[([-5, -3, -40], [4, 2, 40], RED)]));
    for (eye, pixels) in [([0.0, 0.0, 900.0], 10 * 6), ([0.0, 900.0, 0.0], 10 * 81), ([0.0, -900.0, 0.0], 10 * 81)] {
        let frame = Frame::new(Camera::looking_at(eye, [0.0; 3]).orthographic(100.0)).with_mode(Mode::Albedo);
        assert_eq!(render(&scene, &frame, [100, 100]).color.iter().filter(|color| color[3] == 255).count(), pixels);
    }
}

#[test]
fn albedo_is_the_voxels_own_bytes_and_an_eye_inside_sees_it_at_distance_zero() {
    let ramp: Grid =
        (0..=255).map(|level| (IVec3::X * i32::from(level), Voxel::color([level, 128, 255 - level]))).collect();
    let frame =
        Frame::new(Camera::looking_at([128.0, 0.0, 9.0], [128.0, 0.0, 0.0]).orthographic(2.0)).with_mode(Mode::Albedo);
    let picture = render(&ramp.into(), &frame, [256, 2]);
    for level in 0..=255 {
        let x = level.into();
        assert_eq!((picture.color_at(x, 0), picture.depth_at(x, 0)), ([level, 128, 255 - level, 255], 8.0));
        assert_eq!((picture.color_at(x, 1), picture.depth_at(x, 1)), ([0; 4], f32::INFINITY));
    }

    let mut ball = Grid::new();
    ball.fill(Shape::sphere([0.0; 3], 30.0), RED).unwrap();
    let inside =
        render(&ball.into(), &Frame::new(Camera::looking_at([1.5; 3], [9.0; 3])).with_mode(Mode::Albedo), [8, 8]);
    assert_eq!((inside.color, inside.depth), (vec![[200, 30, 30, 255]; 64], vec![0.0; 64]));
}

#[test]
fn leaps_take_fewer_steps_than_the_plain_traversal() {
    let headless = upload(&clutter(8, IVec3::ZERO, 200.0).into());
    let frame = Frame::new(Camera::looking_at([190.0, 120.0, 170.0], [0.0; 3]));
    let [leap, plain] = [Traversal::Leap, Traversal::Plain].map(|traversal| {
        headless.steps(&frame.clone().with_traversal(traversal), [64, 48]).unwrap().iter().sum::<u32>()
    });
    assert!(leap > 0 && 2 * leap < plain, "{leap} against {plain}");
}
