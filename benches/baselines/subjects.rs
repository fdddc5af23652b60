//! The scenes that are traced, and their cameras.

use std::path::Path;

use rayon::prelude::*;
use voxcast::bench::BenchView;
use voxcast::formats::{self, LoadOptions};
use voxcast::glam::{DVec2, DVec3, IVec2, IVec3, Vec3Swizzles};
use voxcast::terrain::{BUILTIN_SEED, Terrain};
use voxcast::{Camera, CellBox, Chunk, Grid, Palette, Transform, Voxel};

use crate::Result;

/// One grid of matte colours, which is all that every traversal can draw.
pub struct Subject {
    pub name: String,
    pub grid: Grid,
    pub bounds: CellBox,
}

impl Subject {
    fn new(name: &str, mut grid: Grid, palette: &Palette) -> Result<Self> {
        if palette.blocks().len() > 0 {
            let matte = |voxel: Voxel| voxel.material(palette).filter(|_| voxel.is_visible(palette));
            grid.remap(|voxel| matte(voxel).map_or(Voxel::EMPTY, |material| Voxel::color(material.color)));
        }
        Ok(Self { name: name.into(), bounds: grid.bounds().ok_or("it has no voxels")?, grid })
    }

    pub fn load(path: &Path) -> Result<Self> {
        let loaded = formats::load(path, &LoadOptions::new())?;
        loaded.warnings.iter().for_each(|warning| eprintln!("warning: {}: {warning}", path.display()));
        let (scene, name) = (loaded.scene, path.file_stem().unwrap_or_default().to_string_lossy());
        let subject = match Vec::from_iter(scene.objects())[..] {
            [(_, object)] if object.transform == Transform::IDENTITY => {
                Self::new(&name, scene[object.grid].clone(), scene.palette())
            }
            ref objects => Err(format!("it has {} objects, and the baselines draw one, unmoved", objects.len()).into()),
        };
        subject.map_err(|cause| format!("{}: {cause}", path.display()).into())
    }

    /// A patch of the built-in world.
    pub fn terrain() -> Result<Self> {
        let mut palette = Palette::new();
        let cells = CellBox::new([-128, 0, -128], [127, Terrain::HEIGHT - 1, 127]);
        Self::new("terrain", Terrain::new(BUILTIN_SEED, &mut palette).generate(cells), &palette)
    }

    /// The same mountains at any `side`, so that a larger world fills the picture in the same way with finer voxels.
    pub fn ridges(side: u32) -> Result<Self> {
        let last = side as i32 / Chunk::SIDE - 1;
        let feet = Vec::from_iter(CellBox::new(IVec3::ZERO, [last, 0, last]).cells());
        let chunks: Vec<_> = feet.into_par_iter().flat_map_iter(|foot| ridge_column(foot, side)).collect();
        Self::new("ridges", chunks.into_iter().collect(), &Palette::new())
    }

    /// Its cameras among `listed`, or else two that suit its bounds.
    pub fn views(&self, listed: &[BenchView]) -> Vec<BenchView> {
        let own: Vec<_> = listed.iter().filter(|view| view.scene == self.name).cloned().collect();
        if !own.is_empty() {
            return own;
        }
        if !listed.is_empty() {
            eprintln!("warning: no view of {:?} is listed, so it gets the default ones", self.name);
        }
        let (low, high) = self.bounds.span();
        let at = |share: [f64; 3]| low + (high - low) * DVec3::from(share);
        let above = at([-0.03, 1.0, -0.07]) + DVec3::Y * 0.3 * (high - low).max_element();
        vec![
            BenchView::new(&self.name, "low", Camera::looking_at(at([0.043, 1.07, 0.061]), at([0.6, 0.4, 0.53]))),
            BenchView::new(&self.name, "high", Camera::looking_at(above, at([0.45, 0.3, 0.4]))),
        ]
    }
}

/// The chunks over `foot`: a skin of ground, just thick enough to have no gaps on slopes.
fn ridge_column(foot: IVec3, side: u32) -> impl Iterator<Item = (IVec3, Chunk)> {
    const RIM: usize = Chunk::SIDE as usize + 2;
    let tallest = side as i32 / 16;
    let tops: [i32; RIM * RIM] = std::array::from_fn(|index| {
        let place = foot.xz() * Chunk::SIDE - 1 + IVec2::new((index % RIM) as i32, (index / RIM) as i32);
        (ridge_height((place.as_dvec2() + 0.5) / f64::from(side)) * f64::from(tallest)) as i32
    });
    let layers = tops.iter().fold([i32::MAX, 0], |[low, high], &top| [low.min(top), high.max(top)]);
    (layers[0] / Chunk::SIDE..=layers[1] / Chunk::SIDE).map(move |layer| {
        let voxel_at = |cell: IVec3| {
            let (here, y) = ((cell.z as usize + 1) * RIM + cell.x as usize + 1, layer * Chunk::SIDE + cell.y);
            let is_bare = || [here, here - 1, here + 1, here - RIM, here + RIM].iter().any(|&near| tops[near] <= y);
            let shade = || (y * 32 / tallest) as u8 * 5;
            if y <= tops[here] && is_bare() {
                Voxel::color([70 + shade(), 100 + shade(), 50 + shade()])
            } else {
                Voxel::EMPTY
            }
        };
        (foot.with_y(layer), Chunk::from_fn(voxel_at))
    })
}

/// In `0..1`, over the unit square: creased waves, each turned and about twice as fine as the last.
fn ridge_height(place: DVec2) -> f64 {
    let (mut wave, mut height) = (place * 11.0, 0.0);
    for octave in 1..=7 {
        height += (1.0 - (wave.x + wave.y.sin()).sin().abs()) / f64::from(1 << octave);
        wave = DVec2::new(0.9, 1.7).rotate(wave) + 1.3;
    }
    height
}
