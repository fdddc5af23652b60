//! Textures as the renderer shows them.

use voxcast::blocks::BlockPack;
use voxcast::glam::{DVec3, IVec3, Vec3};
use voxcast::render::{Picture, Sky};
use voxcast::{Camera, CellBox, Face, Frame, Grid, Mode, Palette, Scene, Voxel};

use crate::common::{render, upload};
use crate::support::*;

/// A scene of boxes, each of one block from its lowest to its highest cell.
fn scene_of(palette: Palette, boxes: &[(&str, [i32; 3], [i32; 3])]) -> Scene {
    let mut grid = Grid::new();
    for &(id, low, high) in boxes {
        let voxel = Voxel::named(&palette, id).unwrap();
        for cell in CellBox::new(IVec3::from(low), IVec3::from(high)).cells() {
            grid.set(cell, voxel);
        }
    }
    Scene::from_grid(grid, palette)
}

/// Looks square on at the middle of a face, and sees `height` cells.
fn facing(middle: impl Into<DVec3>, face: Face, height: f64) -> Frame {
    let middle = middle.into();
    let camera = Camera::looking_at(middle + 3.0 * face.normal().as_dvec3(), middle).orthographic(height);
    Frame::new(camera).with_mode(Mode::Albedo)
}

fn largest_difference(a: Texel, b: Texel) -> u8 {
    (0..4).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap()
}

/// Allows one level, by which GPUs differ in decoding and encoding sRGB.
#[track_caller]
fn assert_shows(picture: &Picture, what: &str, expected: impl Fn(u32, u32) -> Texel) {
    for (index, &shown) in picture.color.iter().enumerate() {
        let (x, y) = (index as u32 % picture.size.x, index as u32 / picture.size.x);
        let expected = expected(x, y);
        assert!(largest_difference(shown, expected) <= 1, "{what}: {shown:?} for {expected:?} at {x}, {y}");
    }
}

#[test]
fn each_face_shows_its_own_tile_upright_unmirrored_and_crisp() {
    let names = ["west", "bottom", "north", "east", "top", "south"];
    let texel = |face: usize, x: u32, y: u32| [30 * x as u8, 30 * y as u8, 50 * face as u8, 255];
    let files: Vec<_> = (0..6).map(|face| (names[face], png(8, 8, |x, y| texel(face, x, y)))).collect();
    let faces = names.map(|name| format!("{name}: {name:?}")).join(", ");
    let die = pack(&format!(r#"(id: "a:die", faces: ({faces}))"#), &files);
    // Alone, and enlarged to share the built-in atlas.
    for (packs, cell) in [(vec![die.clone()], [0; 3]), (vec![BlockPack::builtin(), die], [-17, -1, 1_000_000])] {
        let headless = upload(&scene_of(palette_of(&packs), &[("a:die", cell, cell)]));
        for face in Face::ALL {
            // Straight down, the top of the picture is north. Straight up, it is south.
            let picture = headless.render(&facing(IVec3::from(cell).as_dvec3() + 0.5, face, 1.0), [64, 64]).unwrap();
            assert_shows(&picture, names[face as usize], |x, y| texel(face as usize, x / 8, y / 8));
        }
    }
}

#[test]
fn no_neighbouring_tile_bleeds_into_a_floor_at_any_distance() {
    // Tiles are numbered by path, so the red one lies amid green ones.
    let names: Vec<_> = (0..25).map(|index| format!("{index:02}")).collect();
    let texel = |index: u8| if index == 13 { RED } else { [0, 255, index, 255] };
    let files: Vec<_> = names.iter().zip(0..).map(|(name, index)| (name.as_str(), plain_png(texel(index)))).collect();
    let blocks: String = names.iter().map(|name| format!(r#"(id: "a:{name}", faces: (all: "{name}")),"#)).collect();
    let headless = upload(&scene_of(palette_of(&[pack(&blocks, &files)]), &[("a:13", [-20, 0, 0], [20, 0, 1500])]));
    for height in [1.05, 3.0, 60.0] {
        let frame =
            Frame::new(Camera::looking_at([0.3, height, 0.0], [0.0, 0.0, 4.0 * height])).with_mode(Mode::Albedo);
        let hits: Vec<_> = headless.render(&frame, [160, 160]).unwrap().color;
        let hits: Vec<_> = hits.into_iter().filter(|texel| texel[3] > 0).collect();
        assert!(hits.len() > 1000 && hits.iter().all(|&texel| texel == RED), "from a height of {height}");
    }
}

#[test]
fn a_distant_checker_fades_to_its_mean_in_linear_light() {
    let checker = png(8, 8, |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    let palette = palette_of(&[pack(r#"(id: "a:b", faces: (all: "t"))"#, &[("t", checker)])]);
    let headless = upload(&scene_of(palette, &[("a:b", [-40, -40, 0], [40, 40, 0])]));
    let flat = facing([0.0; 3], Face::PosZ, 11.3);
    let far = Frame::new(Camera::looking_at([0.0, 0.0, 50.0], [0.0; 3])).with_mode(Mode::Albedo);
    for (what, frame) in [("orthographic", flat), ("perspective", far)] {
        assert_shows(&headless.render(&frame, [32, 32]).unwrap(), what, |_, _| [188, 188, 188, 255]);
    }
}

#[test]
fn tinted_blocks_plain_blocks_true_colours_and_placeholders_share_a_grid() {
    let blocks = r#"(id: "a:tinted", faces: (all: "t"), tint: (255, 128, 0)), (id: "a:plain", color: (9, 8, 7))"#;
    let mut palette = palette_of(&[pack(blocks, &[("t", plain_png([100, 255, 255, 255]))])]);
    palette.reserve(&"a:missing".parse().unwrap());
    let mut scene = scene_of(
        palette,
        &[("a:tinted", [0; 3], [0; 3]), ("a:plain", [1, 0, 0], [1, 0, 0]), ("a:missing", [2, 0, 0], [2, 0, 0])],
    );
    let grid = scene.first_grid().unwrap();
    scene[grid].set([3, 0, 0], Voxel::color([40, 50, 60]));
    let expected = [[100, 128, 0, 255], [9, 8, 7, 255], [255, 0, 255, 255], [40, 50, 60, 255]];
    let picture = render(&scene, &facing([2.0, 0.5, 0.5], Face::PosZ, 1.0), [32, 8]);
    assert_shows(&picture, "the row", |x, _| expected[x as usize / 8]);
}

#[test]
fn a_reordered_or_reloaded_catalog_shows_the_same_world() {
    let files = [("r", plain_png(RED)), ("g", plain_png(GREEN)), ("b", plain_png(BLUE))];
    let catalog = |order: &str| {
        let entries = order.chars().map(|name| format!(r#"(id: "a:{name}", faces: (all: "{name}")),"#));
        [pack(&entries.collect::<String>(), &files)]
    };
    let world =
        |order| scene_of(palette_of(&catalog(order)), &[("a:r", [0; 3], [0; 3]), ("a:g", [1, 0, 0], [1, 0, 0])]);
    let frame = facing([1.0, 0.5, 0.5], Face::PosZ, 1.0);
    let halves = |right| move |x, _| if x < 8 { RED } else { right };
    assert_shows(&render(&world("bgr"), &frame, [16, 8]), "reordered", halves(GREEN));

    let mut scene = world("rg");
    let mut headless = upload(&scene);
    // A third texture renumbers the tiles under the voxels that are already on the device.
    for (order, right) in [("rg", GREEN), ("gbr", GREEN), ("br", [255, 0, 255, 255]), ("gr", GREEN)] {
        scene.palette_mut().apply_packs(&catalog(order)).unwrap();
        headless.update(&scene).unwrap();
        assert_shows(&headless.render(&frame, [16, 8]).unwrap(), order, halves(right));
    }
}

/// A green cut-out whose left half is a hole, with alpha just either side of one half.
fn grate_palette() -> Palette {
    let files = [("t", png(8, 8, |x, _| [0, 255, 0, if x < 4 { 127 } else { 128 }])), ("none", plain_png(CLEAR))];
    let blocks = r#"(id: "a:grate", visibility: Cutout, faces: (all: "none", top: "t", bottom: "t", south: "t")),
        (id: "a:solid", faces: (all: "t")), (id: "a:white", color: (255, 255, 255))"#;
    palette_of(&[pack(blocks, &files)])
}

#[test]
fn rays_pass_the_holes_of_a_cutout_and_of_nothing_else() {
    let boxes =
        [("a:grate", [0; 3], [1, 0, 0]), ("a:white", [0, 0, -20], [0, 0, -20]), ("a:solid", [2, 0, 0], [2, 0, 0])];
    let picture = render(&scene_of(grate_palette(), &boxes), &facing([1.5, 0.5, 0.5], Face::PosZ, 1.0), [48, 16]);
    assert_shows(&picture, "the grate", |x, _| [[255; 4], GREEN, CLEAR, GREEN, GREEN, GREEN][x as usize / 8]);
    assert!((picture.depth_at(4, 8) - picture.depth_at(12, 8) - 20.0).abs() < 1e-3);
}

#[test]
fn the_shadow_of_a_cutout_has_its_holes() {
    // The camera is between the floor and the roof, which has the sun straight above it.
    let scene = scene_of(grate_palette(), &[("a:white", [-3, 0, -3], [3, 0, 3]), ("a:grate", [-3, 6, -3], [3, 6, 3])]);
    let headless = upload(&scene);
    for mode in [Mode::Lit, Mode::Path] {
        let mut frame = facing([0.5, 1.0, 0.5], Face::PosY, 1.0).with_mode(mode).with_samples(4);
        frame.lighting.sun.direction = DVec3::Y;
        frame.lighting.sun.radius_degrees = 0.0;
        frame.lighting.sky = Sky::uniform(Vec3::ZERO);
        frame.bounces = 1;
        let picture = headless.render(&frame, [32, 32]).unwrap();
        for y in 0..32 {
            let (open, shaded) = (picture.color_at(8, y)[0], picture.color_at(24, y)[0]);
            assert!(open > 180 && shaded < 20, "{mode:?}: {open} under a hole, {shaded} under a bar");
        }
    }
}

#[test]
fn two_thousand_tiles_show_on_default_limits() {
    let texel = |index: u32| [(index % 50 * 5) as u8, (index / 50 * 5) as u8, 77, 255];
    let names: Vec<_> = (0..2000).map(|index| format!("a:{index}")).collect();
    let files: Vec<_> = names.iter().zip(0..).map(|(name, index)| (name.as_str(), plain_png(texel(index)))).collect();
    let blocks: String = names.iter().map(|name| format!("(id: {name:?}, faces: (all: {name:?})),")).collect();
    let cell = |index: i32| [index % 50, 39 - index / 50, 0];
    let wall: Vec<_> = names.iter().zip(0..).map(|(name, index)| (name.as_str(), cell(index), cell(index))).collect();
    let many = pack(&blocks, &files);
    // At 128 texels the tiles no longer fit one page of the device's texture.
    let large = pack(r#"(id: "b:large", faces: (all: "t"))"#, &[("t", png(128, 128, |_, _| RED))]);
    for packs in [vec![many.clone()], vec![large, many]] {
        let headless = upload(&scene_of(palette_of(&packs), &wall));
        for pixels in [1, 8] {
            let picture = headless.render(&facing([25.0, 20.0, 0.5], Face::PosZ, 40.0), [50 * pixels, 40 * pixels]);
            assert_shows(&picture.unwrap(), "the wall", |x, y| texel(y / pixels * 50 + x / pixels));
        }
    }
}

#[cfg(feature = "bake")]
#[test]
fn each_format_renders_like_its_source_whether_the_device_or_the_cpu_decodes_it() {
    use voxcast::blocks::AtlasFormat;
    use voxcast::{Gpu, Headless};

    let builtin = BlockPack::builtin();
    let ids = builtin.catalog().ids().map(|id| id.as_str()).filter(|&id| id != "core:air");
    let row: Vec<_> = ids.zip(0..).map(|(id, x)| (id, [x, 0, 0], [x, 0, 0])).collect();
    let frame = facing([row.len() as f64 / 2.0, 0.5, 0.5], Face::PosZ, 1.0);
    let capable = Gpu::open(None).unwrap();
    let draw = |gpu: &Gpu, format| {
        let baked = builtin.textures().unwrap().encoded(format).unwrap();
        let palette = palette_of(&[BlockPack::from_baked(builtin.catalog().clone(), &baked).unwrap()]);
        assert_eq!(palette.atlas().unwrap().format(), format);
        let mut headless = Headless::new(gpu);
        headless.update(&scene_of(palette, &row)).unwrap();
        // One size for each mip.
        let sizes = [32, 16, 8, 4, 2, 1].map(|side| [side * row.len() as u32, side]);
        sizes.map(|size| headless.render(&frame, size).unwrap().color)
    };
    let source = draw(crate::common::gpu(), AtlasFormat::Rgba8);
    for (format, most) in [(AtlasFormat::Bc7, 3.0), (AtlasFormat::Etc2, 8.0), (AtlasFormat::Astc, 3.0)] {
        for gpu in [crate::common::gpu(), &capable] {
            for (mip, (shown, source)) in draw(gpu, format).iter().zip(&source).enumerate() {
                let sum: f64 = shown.iter().zip(source).map(|(a, b)| f64::from(largest_difference(*a, *b))).sum();
                let mean = sum / shown.len() as f64;
                assert!(mean <= most, "{format:?}, mip {mip}: {mean} levels off with {:?}", gpu.device.features());
            }
        }
    }
}
