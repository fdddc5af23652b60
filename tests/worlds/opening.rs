//! Opening by content, and streaming for a device.

use voxcast::formats::vxc::{self, World};
use voxcast::formats::{ErrorKind, LoadOptions};
use voxcast::glam::{DVec3, dvec3};
use voxcast::stream::{Limit, Settings};
use voxcast::{CellBox, Gpu, Grid, Headless, Palette, Scene, Transform, Voxel, open, wgpu};

fn small_device(bytes: u64) -> Headless {
    let limits = wgpu::Limits { max_storage_buffer_binding_size: bytes, ..Default::default() };
    Headless::new(&Gpu::with_limits(Gpu::open(None).unwrap().adapter, Default::default(), limits).unwrap())
}

/// About 16 KiB for each chunk, as every voxel has a colour of its own.
fn noise(chunks: i32) -> Grid {
    let cells = CellBox::new([0; 3], [16 * chunks - 1, 15, 15]).cells();
    cells.map(|cell| (cell, Voxel::color(cell.to_array().map(|at| at as u8)))).collect()
}

#[test]
fn a_file_opens_as_what_it_holds_whatever_its_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("world.bin");
    let settings = Settings::new().view_distance(32);
    let reopen = || open::file(&path, &LoadOptions::new(), settings);
    World::new(Scene::from(noise(1))).save(&path).unwrap();
    let opened = reopen().unwrap();
    assert!(opened.endless.is_none() && *crate::only_grid(&opened.scene) == noise(1));

    let open::Opened { mut scene, endless, .. } = open::builtin(Palette::new(), settings);
    let mut endless = endless.unwrap();
    scene.objects_mut().for_each(|(_, object)| object.transform = Transform::from_translation([5000.0, 0.0, 0.0]));
    let eye = dvec3(5010.0, 80.0, 0.0);
    endless.load(&mut scene, eye);
    assert!(endless.driver.is_loaded([10, 80, 0]));
    let mut world = endless.driver.snapshot(&scene, endless.grid);
    world.save(&path).unwrap();
    assert_eq!(reopen().unwrap().endless.unwrap().start, eye);

    world.generator = Some(vxc::Generator::new("other:land", 1, 0));
    world.save(&path).unwrap();
    let error = reopen().unwrap_err();
    assert!(error.kind() == ErrorKind::Unsupported && error.to_string().contains("world.bin: it was made by \"other"));
}

#[test]
fn the_view_gives_way_to_the_rest_of_the_scene_and_says_so_once() {
    let load_beside = |chunks| {
        let mut opened = open::builtin(Palette::new(), Settings::new().view_distance(1024));
        let other = opened.scene.add_grid(noise(chunks));
        opened.scene.place(other, Transform::IDENTITY);
        let mut endless = opened.endless.unwrap();
        let status = endless.load_onto(&mut small_device(1 << 20), &mut opened.scene, DVec3::ZERO);
        (status, endless.driver)
    };
    let alone = load_beside(1).0.unwrap();
    let (crowded, mut driver) = load_beside(62);
    let crowded = crowded.unwrap();
    assert!(crowded.view_distance < alone.view_distance && crowded.limited_by == Some(Limit::Device), "{crowded:?}");
    let warnings = driver.take_warnings();
    let numbers = format!("is {} cells instead of 1024", crowded.view_distance);
    assert!(warnings.len() == 1 && warnings[0].contains(&numbers) && warnings[0].contains("1048576"), "{warnings:?}");
    assert!(driver.take_warnings().is_empty());

    assert!(load_beside(70).0.unwrap_err().to_string().contains("the device allows 1048576"));
}
