//! The things that stand on the ground: trees, cacti, boulders and buildings.

use glam::{IVec3, Vec3, ivec3, vec3};
use rustc_hash::FxHashMap;

use super::blocks::Blocks;
use super::miniatures::Miniatures;
use super::noise::{Noise, Rng, wave};
use crate::world::{CellBox, Voxel};

/// No prop reaches further than this from its foot along X or Z.
pub(super) const REACH: i32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Oak,
    GreatOak,
    Birch,
    Pine,
    SnowyPine,
    Bush,
    Cactus,
    Boulder,
    Cottage,
    Lighthouse,
}

impl Kind {
    pub const ALL: [Self; 10] = {
        use Kind::*;
        [Oak, GreatOak, Birch, Pine, SnowyPine, Bush, Cactus, Boulder, Cottage, Lighthouse]
    };

    pub fn is_building(self) -> bool {
        matches!(self, Self::Cottage | Self::Lighthouse)
    }
}

/// A small model. Its cell (0, 0, 0) is the first above the ground.
#[derive(Debug)]
pub(super) struct Prop {
    pub kind: Kind,
    /// Sorted by height. An empty voxel clears the ground from a room.
    pub cells: Vec<(IVec3, Voxel)>,
    pub bounds: CellBox,
    pub miniatures: Miniatures,
}

impl Prop {
    /// Each `variant` grows differently, and four in a row face four ways.
    pub fn new(kind: Kind, variant: i32, noise: Noise, blocks: &Blocks) -> Self {
        let mut model = Model { cells: FxHashMap::default(), rng: noise.rng(ivec3(kind as i32, variant, 0)), blocks };
        match kind {
            Kind::Oak => model.oak(1.0),
            Kind::GreatOak => model.oak(1.7),
            Kind::Birch => model.birch(),
            Kind::Pine => model.pine(false),
            Kind::SnowyPine => model.pine(true),
            Kind::Bush => model.bush(),
            Kind::Cactus => model.cactus(),
            Kind::Boulder => model.boulder(),
            Kind::Cottage => model.cottage(),
            Kind::Lighthouse => model.lighthouse(),
        }
        let turned = |cell: IVec3| (0..variant % 4).fold(cell, |cell, _| ivec3(-cell.z, cell.y, cell.x));
        let mut cells: Vec<_> = model.cells.into_iter().map(|(cell, voxel)| (turned(cell), voxel)).collect();
        cells.retain(|(cell, _)| cell.x.abs().max(cell.z.abs()) <= REACH);
        cells.sort_unstable_by_key(|(cell, _)| (cell.y, cell.z, cell.x));
        let bounds = CellBox::around(cells.iter().map(|&(cell, _)| cell)).expect("every prop has cells");
        Self { kind, cells, bounds, miniatures: Miniatures::default() }
    }
}

struct Model<'a> {
    cells: FxHashMap<IVec3, Voxel>,
    rng: Rng,
    blocks: &'a Blocks,
}

impl Model<'_> {
    fn fill(&mut self, from: [i32; 3], to: [i32; 3], voxel: Voxel) {
        self.cells.extend(CellBox::new(from, to).cells().map(|cell| (cell, voxel)));
    }

    /// An ellipsoid with a ragged rim, behind whatever is there already.
    fn blob(&mut self, center: Vec3, radius: f32, half_height: f32, voxel: Voxel) {
        let radii = vec3(radius, half_height, radius);
        for cell in CellBox::new((center - radii).floor().as_ivec3(), (center + radii).ceil().as_ivec3()).cells() {
            if ((cell.as_vec3() - center) / radii).length_squared() < self.rng.between(0.72, 1.08) {
                self.cells.entry(cell).or_insert(voxel);
            }
        }
    }

    /// A level disc.
    fn disc(&mut self, y: i32, radius: f32, voxel: Voxel) {
        let cells = CellBox::new([-REACH, y, -REACH], [REACH, y, REACH]).cells();
        let inside = cells.filter(|cell| ((cell.x * cell.x + cell.z * cell.z) as f32) < radius * radius);
        self.cells.extend(inside.map(|cell| (cell, voxel)));
    }

    fn oak(&mut self, size: f32) {
        let Blocks { log, leaves, .. } = *self.blocks;
        let height = size * self.rng.between(6.0, 9.5);
        let girth = i32::from(size > 1.5);
        self.fill([0, -3, 0], [girth, height as i32, girth], log);
        let (boughs, first_turn) = (3 + 3 * girth + self.rng.below(2), self.rng.unit());
        for bough in 0..boughs {
            let turn = first_turn + bough as f32 / boughs as f32;
            let fork = Vec3::Y * (height * self.rng.between(0.45, 0.8));
            let tip = fork + vec3(wave(turn), 0.8, wave(turn + 0.25)) * (size * self.rng.between(1.9, 2.7));
            self.cells
                .extend((0..=8).map(|step| ((fork + (tip - fork) * (step as f32 / 8.0)).round().as_ivec3(), log)));
            let radius = self.rng.between(2.2, 2.8) + 0.7 * size - 0.3;
            self.blob(tip + Vec3::Y * 0.6, radius, 0.72 * radius, leaves);
        }
        self.blob(Vec3::Y * (height + 0.7 * size), 1.5 + 1.9 * size, 1.2 + 1.3 * size, leaves);
    }

    fn birch(&mut self) {
        let height = 10 + self.rng.below(5);
        self.fill([0, -3, 0], [0, height, 0], self.blocks.birch_log);
        let radius = self.rng.between(2.4, 3.2);
        self.blob(Vec3::Y * (height as f32 - 1.0), radius, 0.36 * height as f32, self.blocks.leaves);
    }

    fn pine(&mut self, snowy: bool) {
        let Blocks { log, pine_leaves, snow, .. } = *self.blocks;
        let height = 12 + self.rng.below(11);
        let (lowest, spread) = (2 + height / 8, self.rng.between(0.17, 0.22));
        for y in lowest..=height {
            let from_tip = height - y;
            // Each whorl of branches is widest at its foot.
            let whorl = [0.55, 0.75, 1.0][(from_tip % 3) as usize];
            self.disc(y, 0.7 + (0.5 + spread * from_tip as f32) * whorl, pine_leaves);
        }
        self.fill([0, -3, 0], [0, height - 4, 0], log);
        self.fill([0, height, 0], [0, height + 1, 0], pine_leaves);
        if snowy {
            let is_exposed = |cell: &IVec3| (1..4).all(|up| !self.cells.contains_key(&(cell + IVec3::Y * up)));
            let tops: Vec<_> = self.cells.keys().copied().filter(is_exposed).collect();
            let laden = tops.into_iter().filter(|top| (top.x * 3 + top.z * 5 + top.y) % 4 != 0);
            self.cells.extend(laden.map(|top| (top + IVec3::Y, snow)));
        }
    }

    fn bush(&mut self) {
        let radius = self.rng.between(1.5, 2.7);
        self.blob(Vec3::ZERO, radius, 0.8 * radius, self.blocks.leaves);
    }

    fn cactus(&mut self) {
        let (cactus, height) = (self.blocks.cactus, 3 + self.rng.below(5));
        self.fill([0, -2, 0], [0, height, 0], cactus);
        for side in [-2, 2].into_iter().take((height as usize - 3).min(2)) {
            let elbow = 1 + self.rng.below(height - 3);
            self.fill([0, elbow, 0], [side, elbow, 0], cactus);
            self.fill([side, elbow, 0], [side, elbow + 2, 0], cactus);
        }
    }

    fn boulder(&mut self) {
        let radius = self.rng.between(1.8, 3.6);
        self.blob(Vec3::ZERO, radius, 0.9 * radius, self.blocks.stone);
        self.blob(vec3(0.7 * radius, -0.5, 0.5), 0.7 * radius, 0.6 * radius, self.blocks.cobblestone);
    }

    fn cottage(&mut self) {
        let Blocks { cobblestone, planks, log, bricks, glass, lamp, .. } = *self.blocks;
        let end = 4 + self.rng.below(3);
        self.fill([-end, -4, -3], [end, 0, 3], cobblestone);
        self.fill([-end, 1, -3], [end, 4, 3], planks);
        for rise in 0..5 {
            self.fill([-end - 1, 4 + rise, rise - 4], [end + 1, 4 + rise, rise - 4], bricks);
            self.fill([-end - 1, 4 + rise, 4 - rise], [end + 1, 4 + rise, 4 - rise], bricks);
            if rise < 4 {
                self.fill([-end, 4 + rise, rise - 3], [end, 4 + rise, 3 - rise], planks);
            }
        }
        for side in [-1, 1] {
            self.fill([side * end, 1, -3], [side * end, 4, -3], log);
            self.fill([side * end, 1, 3], [side * end, 4, 3], log);
            self.fill([side * 2, 2, -3], [side * 3, 3, 3], glass);
        }
        self.fill([-end, 2, -1], [-end, 3, 1], glass);
        self.fill([1 - end, 1, -2], [end - 1, 4, 2], Voxel::EMPTY);
        self.fill([0, 1, 3], [0, 2, 4], Voxel::EMPTY);
        self.fill([0, 4, 0], [0, 4, 0], lamp);
        self.fill([end, -4, 0], [end + 1, 10, 1], cobblestone);
    }

    fn lighthouse(&mut self) {
        let Blocks { cobblestone, bricks, snow, glass, lamp, gold, .. } = *self.blocks;
        let height = 27 + 5 * self.rng.below(2);
        for y in -8..2 {
            self.disc(y, 5.9, cobblestone);
        }
        for y in 2..height {
            let radius = 4.7 - 1.6 * y as f32 / height as f32;
            self.disc(y, radius, if (y - 2) / 5 % 2 == 0 { bricks } else { snow });
            self.disc(y, radius - 1.5, Voxel::EMPTY);
        }
        self.fill([0, 2, 2], [0, 4, 5], Voxel::EMPTY);
        self.disc(height, 4.7, cobblestone);
        for y in height + 1..height + 5 {
            self.disc(y, 2.9, glass);
            self.disc(y, 1.5, lamp);
        }
        for (rise, radius) in [(5, 3.9), (6, 2.9), (7, 1.5)] {
            self.disc(height + rise, radius, bricks);
        }
        self.fill([0, height + 8, 0], [0, height + 9, 0], gold);
    }
}
