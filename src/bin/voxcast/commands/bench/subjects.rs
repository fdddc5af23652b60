//! The scenes that are timed, and their cameras.

use std::fmt;
use std::path::{Path, PathBuf};

use voxcast::bench::BenchView;
use voxcast::formats::LoadOptions;
use voxcast::glam::{DVec3, IVec3};
use voxcast::render::ViewPreset;
use voxcast::{Camera, CellBox, Chunk, Grid, Palette, Scene, Voxel, terrain};

use crate::distances::Distances;
use crate::scenery::Scenery;
use crate::{input, terminal};

#[derive(Clone, Copy)]
pub enum Source<'a> {
    File(&'a Path),
    Terrain,
    Menger,
}

pub struct Subject {
    pub name: String,
    pub scenery: Scenery,
    pub views: Vec<BenchView>,
}

impl<'a> Source<'a> {
    pub fn all(files: &'a [PathBuf], distances: Distances) -> Vec<Self> {
        match files {
            [] if distances.settings().is_some() => vec![Self::Terrain],
            [] => vec![Self::Terrain, Self::Menger],
            files => files.iter().map(|path| Self::File(path)).collect(),
        }
    }

    pub fn load(
        self,
        palette: &Palette,
        options: &LoadOptions,
        listed: Option<&[BenchView]>,
        distances: Distances,
    ) -> anyhow::Result<Subject> {
        let open = |file| Scenery::open(file, palette.clone(), options.clone(), distances, Default::default());
        let (name, scenery) = match self {
            Self::File(path) => (input::stem(path), open(Some(path))?),
            Self::Terrain => ("terrain".into(), open(None)?),
            Self::Menger => ("menger".into(), Scenery::of(menger_sponge().into())),
        };
        let mut views: Vec<_> = listed.unwrap_or_default().iter().filter(|view| view.scene == name).cloned().collect();
        if views.is_empty() {
            if listed.is_some() {
                terminal::warn(format_args!("the list has no view of {name}, so it gets the default ones"));
            }
            views = self.default_cameras(&scenery).map(|(view, camera)| BenchView::new(&name, view, camera)).into();
        }
        Ok(Subject { name, scenery, views })
    }

    fn default_cameras(self, scenery: &Scenery) -> [(&'static str, Camera); 2] {
        let Some(endless) = &scenery.endless else {
            let overview = ViewPreset::default().camera().framing(&scenery.scene, 16.0 / 9.0);
            return [("overview", overview), ("close", self.close_camera(&scenery.scene))];
        };
        let (builtin, aloft) = (terrain::builtin_viewpoint(), endless.start.with_y(3000.0));
        let ahead = builtin.target - builtin.eye;
        // From the air the horizon is a fifth of the way down the picture.
        let downward = ahead.with_y(-0.35 * ahead.length());
        [
            ("ground", Camera::looking_at(endless.start, endless.start + ahead)),
            ("air", Camera::looking_at(aloft, aloft + downward)),
        ]
    }

    /// From just over a corner, looking across the scene.
    fn close_camera(self, scene: &Scene) -> Camera {
        if let Self::Terrain = self {
            let view = terrain::builtin_viewpoint();
            return Camera::looking_at(view.eye, view.target);
        }
        let (low, high) = scene.bounds().unwrap_or((DVec3::ZERO, DVec3::ONE));
        let at = |share: [f64; 3]| low + (high - low) * DVec3::from(share);
        Camera::looking_at(at([0.93, 1.07, 1.04]), at([0.4, 0.5, 0.45]))
    }
}

impl fmt::Display for Source<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Terrain | Self::Menger => f.write_str("a built-in scene"),
        }
    }
}

/// Five levels, 243 cells wide: holes at every scale.
fn menger_sponge() -> Grid {
    let cells = CellBox::new(IVec3::ZERO, IVec3::splat(242));
    let voxel_at = |cell: IVec3| {
        let is_hole =
            [1, 3, 9, 27, 81].into_iter().any(|scale| (cell / scale % 3).cmpeq(IVec3::ONE).bitmask().count_ones() > 1);
        let color = (cell / 27 * 14 + 110).to_array().map(|part| part as u8);
        if is_hole || !cells.contains(cell) { Voxel::EMPTY } else { Voxel::color(color) }
    };
    cells
        .cells_to_chunks()
        .cells()
        .map(|position| (position, Chunk::from_fn(|cell| voxel_at(position * Chunk::SIDE + cell))))
        .collect()
}
