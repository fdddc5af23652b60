//! Holds a device to the f64 ray caster, with no blocking call. It runs natively, and `web/tests` runs it in a browser.

#![allow(dead_code, reason = "it uses a part of what the other tests share")]

#[path = "../common/mod.rs"]
mod common;
#[path = "../core/scenes.rs"]
mod scenes;
#[path = "../worlds/terrain_version_1.rs"]
mod terrain_version_1;
#[path = "../core/truth.rs"]
mod truth;

use voxcast::glam::{DQuat, IVec3};
use voxcast::render::Traversal;
use voxcast::{Camera, Frame, Gpu, Headless, Mode, Scene, Transform, View, Voxel, wgpu};

use crate::common::Random;
use crate::scenes::{boxes, clutter, from_above, linear, mean_light, measuring_frame};
use crate::truth::Tally;

async fn hits_agree(headless: &mut Headless) -> String {
    let mut tally = Tally::default();
    for (seed, center, reach) in [(1, 0, 30.0), (2, 1 << 30, 60.0), (3, -999, 150.0)] {
        let (mut random, center) = (Random(seed), IVec3::splat(center));
        let mut scene = Scene::from(clutter(seed, center, reach));
        let (turned, center) = (scene.add_grid(clutter(seed + 9, IVec3::ZERO, 12.0)), center.as_dvec3());
        let rotation = DQuat::from_axis_angle(random.point(1.0).normalize(), 1.0);
        scene.place(turned, Transform { rotation, ..Transform::from_translation(center + random.point(reach)) });
        headless.update(&scene).unwrap();
        for _ in 0..5 {
            let camera = Camera::looking_at(center + random.point(1.5 * reach), center + random.point(0.3 * reach));
            for camera in [camera, camera.orthographic(reach)] {
                let mut pictures = Vec::new();
                for traversal in [Traversal::Leap, Traversal::Plain] {
                    let frame = Frame::new(camera).with_traversal(traversal);
                    pictures.push((traversal, headless.hits_async(&frame, [96, 64]).await.unwrap()));
                }
                tally.compare_hits(&scene, camera, [96, 64], pictures);
            }
        }
    }
    let summary = tally.to_string();
    tally.finish();
    summary
}

/// Under a uniform sky, an open floor gives back its albedo's share of the light.
async fn light_is_right(headless: &mut Headless) {
    const GREY: u8 = 180;
    headless.update(&boxes(&[([-40, -1, -40], [40, -1, 40], Voxel::color([GREY; 3]))]).into()).unwrap();
    for mode in [Mode::Lit, Mode::Live, Mode::Path] {
        let frame = measuring_frame(from_above(0.0, 0.0, 8.0), 0.8, 0.0).with_mode(mode);
        let mut view = View::new(&headless.gpu().device, [32, 32]).unwrap();
        (0..16).for_each(|_| headless.advance(&mut view, &frame).unwrap());
        let light = mean_light(&headless.gpu().read_picture_async(&view).await.unwrap().color, 1);
        assert!((light / (0.8 * linear(GREY)) - 1.0).abs() < 0.03, "{mode:?} gives {light}");
    }
}

/// Panics at the first fault, and otherwise returns the counts of pixels.
#[cfg_attr(web, wasm_bindgen::prelude::wasm_bindgen)]
pub async fn check() -> String {
    #[cfg(web)]
    std::panic::set_hook(Box::new(|panic| web_sys::console::error_1(&panic.to_string().into())));
    terrain_version_1::check();
    let adapter = Gpu::find_adapter_async(&Gpu::instance(), None, None).await.expect("the tests need a GPU driver");
    let gpu = Gpu::with_limits_async(adapter, wgpu::Features::empty(), wgpu::Limits::default()).await.unwrap();
    let mut headless = Headless::new(&gpu);
    light_is_right(&mut headless).await;
    hits_agree(&mut headless).await
}

fn main() {
    #[cfg(not(web))]
    println!("{}", pollster::block_on(check()));
}
