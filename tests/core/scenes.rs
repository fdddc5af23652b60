//! Scenes that several tests use.

use voxcast::glam::IVec3;
use voxcast::render::Sky;
use voxcast::{Camera, CellBox, Frame, Grid, Material, Palette, Shape, Voxel, glam::Vec3};

use crate::common::Random;

pub const WHITE: Voxel = Voxel::color([255; 3]);
pub const RED: Voxel = Voxel::color([200, 30, 30]);

pub fn cell(random: &mut Random, reach: f64) -> IVec3 {
    random.point(reach).floor().as_ivec3()
}

pub fn color(random: &mut Random) -> Voxel {
    Voxel::color([(); 3].map(|()| random.below(256) as u8))
}

pub fn boxes(boxes: &[([i32; 3], [i32; 3], Voxel)]) -> Grid {
    let mut grid = Grid::new();
    boxes.iter().for_each(|&(low, high, voxel)| grid.fill(CellBox::new(low, high), voxel).unwrap());
    grid
}

/// Balls, slabs, dust and a chunk with a colour for every cell, within about `reach` of `center`.
pub fn clutter(seed: u64, center: IVec3, reach: f64) -> Grid {
    let (mut random, mut grid) = (Random(seed), Grid::new());
    for _ in 0..8 {
        let ball = Shape::sphere(center.as_dvec3() + random.point(reach), random.between(1.0, reach / 3.0));
        grid.fill(ball, color(&mut random)).unwrap();
        let corner = center + cell(&mut random, reach);
        grid.fill(CellBox::new(corner, corner + cell(&mut random, reach / 2.0)), color(&mut random)).unwrap();
    }
    for _ in 0..400 {
        grid.set(center + cell(&mut random, reach), color(&mut random));
    }
    let corner = center + cell(&mut random, reach / 2.0);
    for cell in CellBox::new(corner, corner + 19).cells() {
        if random.below(8) > 0 {
            grid.set(cell, color(&mut random));
        }
    }
    grid
}

/// A frame whose pixels are the light that arrives, with a uniform sky, a white sun and no tone mapping.
pub fn measuring_frame(camera: Camera, sky: f32, sun: f32) -> Frame {
    let mut frame = Frame::new(camera).with_samples(1);
    frame.tone_mapping = false;
    frame.lighting.sky = Sky::uniform(Vec3::splat(sky));
    (frame.lighting.sun.color, frame.lighting.sun.radius_degrees) = (Vec3::splat(sun), 0.0);
    frame
}

/// Looks straight down on a square of this side, with +X to the right and +Z downward.
pub fn from_above(x: f64, z: f64, side: f64) -> Camera {
    Camera::looking_at([x, 200.0, z], [x, 0.0, z]).orthographic(side)
}

pub fn linear(byte: u8) -> f64 {
    let encoded = f64::from(byte) / 255.0;
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

/// The mean linear value of one channel.
pub fn mean_light(colors: &[[u8; 4]], channel: usize) -> f64 {
    colors.iter().map(|color| linear(color[channel])).sum::<f64>() / colors.len() as f64
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "found {found}, expected {expected} ± {tolerance}");
}

/// Two materials that absorb nothing.
pub fn white_gloss_and_glass() -> (Material, Material) {
    let mut glass = Material::glass([255; 3]);
    glass.opacity = 0.0;
    let mut gloss = Material::matte([255; 3]);
    gloss.roughness = 0.3;
    (gloss, glass)
}

/// A ball with a hollow, in which light bounces many times.
pub fn dented_ball(material: Material) -> (Grid, Palette) {
    let (mut palette, mut grid) = (Palette::new(), Grid::new());
    grid.fill(Shape::sphere([0.0; 3], 7.0), Voxel::with_material(&mut palette, material)).unwrap();
    grid.carve(Shape::sphere([3.0, 4.0, 4.0], 4.0)).unwrap();
    (grid, palette)
}
