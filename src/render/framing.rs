//! Placing a camera so that it sees a whole scene.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec2, DVec3, IVec3, UVec2, Vec3Swizzles};
use rayon::prelude::*;
use slotmap::SecondaryMap;

use super::{Camera, Frame, Projection};
use crate::world::{CellBox, Chunk, Grid, Scene};

/// The share of the picture's width or height that a framed scene takes.
const FILL: f64 = 0.88;
/// Up to this many placed chunks, framing follows each chunk's voxels rather than each grid's box.
const DETAILED_CHUNKS: usize = 8192;

/// Another side has to show this many times the front's detail to be chosen over it.
const CLEARLY_MORE: f64 = 1.8;

/// A standard direction to look from. The front of a model is its +Z side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum ViewPreset {
    /// In perspective, from the front, the right and above
    #[default]
    ThreeQuarter,
    /// Orthographic, with all three axes shortened alike
    #[cfg_attr(feature = "cli", value(alias = "iso"))]
    Isometric,
    /// Orthographic, from +Z
    Front,
    /// Orthographic, from −Z
    Back,
    /// Orthographic, from −X
    Left,
    /// Orthographic, from +X
    Right,
    /// Orthographic, from +Y
    Top,
    /// Orthographic, from −Y
    Bottom,
}

impl ViewPreset {
    /// A camera that looks the preset's way, to be placed by [`Camera::framing`].
    pub fn camera(self) -> Camera {
        let eye = match self {
            Self::ThreeQuarter => return Camera::looking_at([0.66, 0.6, 1.0], DVec3::ZERO),
            Self::Isometric => DVec3::ONE,
            Self::Front => DVec3::Z,
            Self::Back => DVec3::NEG_Z,
            Self::Left => DVec3::NEG_X,
            Self::Right => DVec3::X,
            Self::Top => DVec3::Y,
            Self::Bottom => DVec3::NEG_Y,
        };
        Camera::looking_at(eye, DVec3::ZERO).orthographic(1.0)
    }
}

impl Frame {
    /// A frame that shows a model off: framed from its [best side](Camera::best_side), with the sun turned to
    /// match and a ground under it.
    pub fn showing(scene: &Scene, aspect: f64) -> Self {
        let turn = Camera::best_side(scene);
        let mut frame = Self::new(ViewPreset::default().camera().turned(turn).framing(scene, aspect));
        frame.lighting.sun.direction = turn * frame.lighting.sun.direction;
        frame.lighting.ground = scene.bounds().map(|(low, _)| low.y);
        frame
    }
}

impl Camera {
    /// The camera swung round the origin.
    pub fn turned(self, turn: DQuat) -> Self {
        Self { eye: turn * self.eye, rotation: turn * self.rotation, ..self }
    }

    /// The quarter turn about Y that takes the default view to where there is clearly most to see, such as the
    /// open side of a room. For most models it is no turn at all.
    pub fn best_side(scene: &Scene) -> DQuat {
        const SIDE: u32 = 64;
        let outline = Self::outline_of(scene);
        // The number of neighbouring pixels that show different voxels or faces.
        let detail = |turn: DQuat| {
            let rays = ViewPreset::default()
                .camera()
                .turned(turn)
                .framing_points(outline.iter().copied(), 1.0)
                .rays(UVec2::splat(SIDE));
            let look = |pixel: u32| {
                scene
                    .cast_ray(rays.through_pixel(UVec2::new(pixel % SIDE, pixel / SIDE)))
                    .map(|hit| (hit.voxel, hit.face))
            };
            let seen: Vec<_> = (0..SIDE * SIDE).into_par_iter().map(look).collect();
            seen.windows(2).filter(|pair| pair[0].zip(pair[1]).is_some_and(|(left, right)| left != right)).count()
        };
        let enough = (detail(DQuat::IDENTITY) as f64 * CLEARLY_MORE) as usize + SIDE as usize;
        let others = [1.0, 2.0, 3.0]
            .map(|quarters| DQuat::from_rotation_y(quarters * FRAC_PI_2))
            .map(|turn| (detail(turn), turn));
        others
            .into_iter()
            .filter(|&(detail, _)| detail > enough)
            .max_by_key(|&(detail, _)| detail)
            .map_or(DQuat::IDENTITY, |(_, turn)| turn)
    }

    /// The camera moved, without turning, so that the scene fills a picture whose width is `aspect` times its
    /// height. An orthographic camera also gets the height that fits.
    pub fn framing(self, scene: &Scene, aspect: f64) -> Self {
        self.framing_points(Self::outline_of(scene), aspect)
    }

    /// Points whose convex hull holds all that is drawn of a scene.
    pub fn outline_of(scene: &Scene) -> Vec<DVec3> {
        let detailed = scene.shown_objects().map(|(.., grid)| grid.chunk_count()).sum::<usize>() <= DETAILED_CHUNKS;
        let boxes_of = |grid: &Grid| -> Vec<CellBox> {
            let of_chunk = |(position, chunk): (IVec3, &Chunk)| chunk.bounds()?.translated(position * Chunk::SIDE);
            if detailed { grid.chunks().filter_map(of_chunk).collect() } else { grid.bounds().into_iter().collect() }
        };
        let (mut boxes, mut points) = (SecondaryMap::new(), Vec::new());
        for (_, object, grid) in scene.shown_objects() {
            let Some(entry) = boxes.entry(object.grid) else { continue };
            for (low, high) in entry.or_insert_with(|| boxes_of(grid)).iter().map(|cells| cells.span()) {
                let corners =
                    CellBox::new(IVec3::ZERO, IVec3::ONE).cells().map(|at| low + (high - low) * at.as_dvec3());
                points.extend(corners.map(|corner| object.to_scene(corner)));
            }
        }
        points
    }

    /// Like [`framing`](Self::framing), for any points. With none the camera stays as it is.
    pub fn framing_points(self, points: impl IntoIterator<Item = DVec3>, aspect: f64) -> Self {
        // How far the sides of the picture spread for each unit of depth.
        let spread = match self.projection {
            Projection::Perspective { fov_degrees } => {
                DVec2::new(aspect, 1.0) * (fov_degrees.to_radians() / 2.0).tan() * FILL
            }
            _ => DVec2::ZERO,
        };
        let to_view = self.axes().transpose();
        let points: Vec<_> = points.into_iter().map(|point| to_view * point).collect();
        // Where the sides of a picture with this spread, laid against the points, cross the plane z = 0.
        let extent = |spread: DVec2| {
            let sides = |point: &DVec3| {
                ((point.xy() - spread * point.z).extend(point.z), (point.xy() + spread * point.z).extend(point.z))
            };
            points.iter().map(sides).fold((DVec3::MAX, DVec3::MIN), |a, b| (a.0.min(b.0), a.1.max(b.1)))
        };
        if points.is_empty() {
            return self;
        }
        let (low, high) = extent(spread);
        let (middle, size) = ((low + high).xy() / 2.0, high - low);
        if spread != DVec2::ZERO {
            let back = (size.xy() / (2.0 * spread)).max_element();
            // One axis has room to spare. Narrowing its spread until it too just fits centres the scene on it.
            let (mut narrow, mut wide) = (DVec2::ZERO, spread);
            for _ in 0..16 {
                let between = narrow.midpoint(wide);
                let (low, high) = extent(between);
                let fits = (high - low).xy().cmple(2.0 * back * between);
                (narrow, wide) = (DVec2::select(fits, narrow, between), DVec2::select(fits, between, wide));
            }
            let (low, high) = extent(wide);
            return Self { eye: self.axes() * low.midpoint(high).with_z(back), ..self };
        }
        // Far enough back that the ground round the scene is in front of the rays' origins too.
        let eye = self.axes() * middle.extend(high.z + size.max_element());
        Self { eye, ..self }.orthographic(size.y.max(size.x / aspect) / FILL)
    }
}
