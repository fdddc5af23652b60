//! Finished pictures: skies, the lens, EXR, and animations.

use exr::prelude::{FlatSamples, read_first_flat_layer_from_file, write_rgb_file};

use crate::Folder;
use crate::build::vox;

const FROM_THE_FRONT: &str = "--eye 0,3,24 --target 0,3,0";

fn channel(folder: &Folder, file: &str, name: &str) -> Vec<f32> {
    let channels = read_first_flat_layer_from_file(folder.path(file)).unwrap().layer_data.channel_data.list;
    match channels.into_iter().find(|channel| channel.name == *name).map(|channel| channel.sample_data) {
        Some(FlatSamples::F32(values)) => values,
        _ => panic!("{file} has no {name}"),
    }
}

/// A voxel that goes from left to right in three frames.
fn write_walker(folder: &Folder) {
    let keys: [vox::Pairs; 2] = [&[("_t", "-4 0 0")], &[("_f", "2"), ("_t", "4 0 0")]];
    let records =
        [vox::model([1; 3], &[[0, 0, 0, 1]]), vox::transform(0, 1, -1, &[], &keys), vox::shape(1, &[], &[(0, 0)])];
    std::fs::write(folder.path("walker.vox"), vox::file(&records)).unwrap();
}

#[test]
fn an_exr_holds_linear_light_past_one_and_its_layers() {
    let folder = Folder::new();
    let light = "--sun 0,0,1 --sun-color ffffff --sun-strength 10 --sky-strength 0 --transparent";
    folder.run(&format!(
        "render model.vxc -o a.EXR --size 9x300 --ortho 100 {FROM_THE_FRONT} {light} --layers normal,albedo,depth"
    ));
    let middle = |name| channel(&folder, "a.EXR", name)[150 * 9 + 4];
    let red = ((200.0 / 255.0 + 0.055) / 1.055f32).powf(2.4);
    for (name, truth) in [("albedo.R", red), ("R", 13.6 * red), ("A", 1.0), ("depth.Z", 20.0), ("normal.Z", 1.0)] {
        assert!((middle(name) / truth - 1.0).abs() < 0.003, "{name} is {}, not {truth}", middle(name));
    }
    let last = |name| channel(&folder, "a.EXR", name)[300 * 9 - 1];
    assert_eq!(["A", "R", "normal.Z", "depth.Z"].map(last), [0.0, 0.0, 0.0, f32::INFINITY]);

    folder.run(&format!("render model.vxc -o b.exr --size 9x9 {FROM_THE_FRONT} --adapter cpu --mode albedo"));
    assert!((channel(&folder, "b.exr", "R")[40] - red).abs() < 1e-4);
    folder.fails("render model.vxc -o a.png --layers depth", 1, "only an .exr");
}

#[test]
fn a_sky_in_either_format_is_the_background_and_turns() {
    let folder = Folder::new();
    // The middle is green, and the ends are blue.
    let is_middle = |x: usize| (2..6).contains(&x);
    write_rgb_file(
        folder.path("sky.exr"),
        8,
        4,
        |x, _| if is_middle(x) { (0.0, 0.5, 0.0) } else { (0.0, 0.0, 0.5f32) },
    )
    .unwrap();
    let texels = (0..32).flat_map(|at| if is_middle(at % 8) { [0, 128, 0, 128] } else { [0, 0, 128, 128] });
    let radiance = Vec::from_iter(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 4 +X 8\n".iter().copied().chain(texels));
    std::fs::write(folder.path("SKY.HDR"), &radiance).unwrap();
    for (options, color) in [("sky.exr", [0, 188, 0, 255]), ("SKY.HDR --sky-turn 180", [0, 0, 188, 255])] {
        folder.run(&format!("render model.vxc -o a.png --size 9x9 --samples 1 {FROM_THE_FRONT} --sky {options}"));
        assert_eq!(folder.pixels("a.png")[4], color, "{options}");
    }

    std::fs::write(folder.path("cut.hdr"), &radiance[..60]).unwrap();
    std::fs::write(folder.path("cut.exr"), &std::fs::read(folder.path("sky.exr")).unwrap()[..340]).unwrap();
    std::fs::write(folder.path("huge.hdr"), b"#?RADIANCE\n\n-Y 30000 +X 30000\n").unwrap();
    for (file, cause) in
        [("cut.hdr", "damaged"), ("cut.exr", "damaged"), ("huge.hdr", "pixels"), ("model.vxc", "Radiance")]
    {
        for words in [file, cause] {
            folder.fails(&format!("render model.vxc -o a.png --adapter cpu --sky {file}"), 1, words);
        }
    }
    folder.fails("render model.vxc -o sky.exr --adapter cpu --sky sky.exr", 1, "sky.exr");
}

#[test]
fn an_animation_is_the_same_as_pictures_a_sheet_and_a_gif() {
    let folder = Folder::new();
    write_walker(&folder);
    let render =
        |options: &str| folder.run(&format!("render walker.vox --adapter cpu --mode albedo --size 24x8 {options}"));
    render("--view front --animate -o {frame}.png");
    let frames = [0, 1, 2].map(|number| folder.pixels(&format!("000{number}.png")));
    let columns = frames.each_ref().map(|frame| frame.iter().position(|pixel| pixel[3] > 0).unwrap() % 24);
    assert!(columns[0] + 5 < columns[1] && columns[1] + 5 < columns[2], "{columns:?}");
    render("--view front --frame 2 -o alone.png");
    assert_eq!(folder.pixels("alone.png"), frames[2]);

    render("--view front --animate --sheet -o sheet.png");
    let cell = |sheet: &[[u8; 4]], across: usize, x: usize, y: usize| -> Vec<_> {
        sheet.chunks(24).skip(8 * across * y + x).step_by(across).take(8).flatten().copied().collect()
    };
    let sheet = folder.pixels("sheet.png");
    assert_eq!([(0, 0), (1, 0), (0, 1)].map(|(x, y)| cell(&sheet, 2, x, y)), frames);
    assert_eq!(cell(&sheet, 2, 1, 1), [[0; 4]; 24 * 8]);
    render("--view front --animate --turntable 2 --sheet -o angles.png");
    render("--view front --animate --turntable 2 -o turn-{frame}.png");
    let angles = folder.pixels("angles.png");
    assert_eq!((angles.len(), cell(&angles, 3, 1, 1)), (6 * 24 * 8, folder.pixels("turn-0001.png")));

    render("--view front --animate --fps 20 -o walk.gif");
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let decoded = options.read_info(std::fs::File::open(folder.path("walk.gif")).unwrap()).unwrap().into_iter();
    let decoded = decoded.map(|frame| frame.map(|it| (it.delay, it.buffer.as_chunks::<4>().0.to_vec())).unwrap());
    assert_eq!(Vec::from_iter(decoded), frames.map(|frame| (5, frame)));

    folder.fails("render walker.vox --adapter cpu --animate --frames 1-3 -o x.png", 1, "last frame is 2");
    folder.fails("render walker.vox --adapter cpu --turntable 999 --size 4000x4000 -o x.gif", 1, "999 frames");
    assert!(!folder.path("x.gif").exists());
}

#[test]
fn a_files_camera_brings_its_sun_sky_and_exposure_and_options_go_over_them() {
    let folder = Folder::new();
    let camera = vox::dict(&[("_focus", "0 0 0"), ("_angle", "0 0 0"), ("_radius", "20"), ("_fov", "30")]);
    let settings: [vox::Pairs; 3] = [
        &[("_type", "_inf"), ("_i", "0.35"), ("_k", "255 128 0"), ("_angle", "45 0"), ("_area", "0")],
        &[("_type", "_uni"), ("_i", "0.25"), ("_k", "0 0 255")],
        &[("_type", "_film"), ("_expo", "0.5")],
    ];
    let mut records = vec![vox::model([3; 3], &[[1, 1, 1, 1]]), vox::record("rCAM", &[&[0; 4], &camera[..]].concat())];
    records.extend(settings.map(|pairs| vox::record("rOBJ", &vox::dict(pairs))));
    std::fs::write(folder.path("lit.vox"), vox::file(&records)).unwrap();
    let picture = |options: &str| {
        folder.run(&format!("render lit.vox -o a.png --size 48x48 --samples 1 {options}"));
        folder.pixels("a.png")
    };
    let by_hand = "--eye 0,0,20 --target 0,0,0 --fov 30 --sun 0,1,1 --sun-color ff8000 --sun-strength 0.5 \
        --sky-color 0000ff --sky-strength 0.25";
    let own = picture("--camera 0");
    assert!(own.iter().any(|pixel| pixel[0] > 100) && own == picture(&format!("{by_hand} --exposure -1")));
    assert!(picture("--camera 0 --exposure 0") == picture(by_hand));
}

#[test]
fn options_of_the_film_are_checked() {
    let folder = Folder::new();
    for (options, words) in [
        ("--denoise --mode lit", "--denoise filters --mode path"),
        ("--aperture=-1", "--aperture is -1"),
        ("--aperture 1 --focus 0", "--focus is 0"),
        ("--bloom nan", "bloom"),
        ("--time 25", "--time is 25"),
    ] {
        folder.fails(&format!("render model.vxc -o a.png {options}"), 1, words);
    }
}
