//! The world that is shown when no file is given, and good places to look from.

use glam::{DVec2, DVec3, IVec3, dvec3};

use super::Terrain;
use super::biomes::{Land, SEA};
use crate::blocks::Palette;
use crate::world::{CellBox, Scene};

/// The seed of the built-in world.
pub const BUILTIN_SEED: u64 = 8779;

/// The built-in scene reaches this far from the origin along X and Z.
pub(crate) const BUILTIN_REACH: i32 = 512;

/// Where a camera stands and what it looks at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    /// Where it stands.
    pub eye: DVec3,
    /// What it looks at.
    pub target: DVec3,
}

/// The 1,024 × 1,024 cells round the origin of the built-in world.
///
/// Its blocks are those of `palette`: the built-in one, or one with other catalogs layered over that.
pub fn builtin_scene_with(mut palette: Palette) -> Scene {
    let reach = IVec3::splat(BUILTIN_REACH);
    let grid = Terrain::new(BUILTIN_SEED, &mut palette).generate(CellBox::new(-reach, reach - 1));
    Scene::from_grid(grid, palette)
}

/// The 1,024 × 1,024 cells round the origin of the built-in world, over the built-in catalog.
pub fn builtin_scene() -> Scene {
    builtin_scene_with(Palette::builtin())
}

/// A fine view of [`builtin_scene`], and the start of a flight through the endless world of [`BUILTIN_SEED`].
pub fn builtin_viewpoint() -> Viewpoint {
    Viewpoint { eye: dvec3(470.0, 125.0, 330.0), target: dvec3(-128.0, 150.0, -30.0) }
}

impl Terrain {
    /// A place to start a flight in any seed's world: over low ground, facing a summit near the origin.
    pub fn viewpoint(&self) -> Viewpoint {
        if self.seed == BUILTIN_SEED {
            return builtin_viewpoint();
        }
        let height = |at: DVec2| f64::from(Land::at(self.land, at, true).height.max(SEA));
        let best = |places: &[DVec2], score: &dyn Fn(DVec2) -> f64| {
            let scored = places.iter().map(|&at| (score(at), at));
            scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(DVec2::ZERO, |(_, at)| at)
        };
        let lattice = CellBox::new([-24, -24, 0], [24, 24, 0]).cells().map(|point| point.truncate().as_dvec2());
        let nearby: Vec<_> = lattice.clone().map(|point| point * 128.0).collect();
        let summit = best(&nearby, &|at| height(at) - 0.04 * at.length());
        let ring = lattice.filter(|point| point.abs().max_element() == 24.0);
        let ring: Vec<_> = ring.map(|point| summit + point / point.length() * 750.0).collect();
        let foot = best(&ring, &|at| -height(at) - 0.5 * height((at * 3.0 + summit) / 4.0));
        Viewpoint {
            eye: dvec3(foot.x, height(foot) + 70.0, foot.y),
            target: dvec3(summit.x, 0.5 * height(summit), summit.y),
        }
    }
}
