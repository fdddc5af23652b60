//! What lies on the rock: turf, sand, scree or snow.

use super::biomes::SEA;
use super::blocks::Blocks;
use super::survey::Ground;
use crate::world::Voxel;

/// No soil reaches deeper than this.
pub(super) const SOIL_DEPTH: f32 = 4.0;

/// Desert rock shows its beds down to this depth. Below it all rock is stone, whose chunks cost nothing.
pub(super) const BEDS_DEPTH: f32 = 14.0;

#[derive(Clone, Copy)]
pub(super) struct Cover {
    /// The topmost cell, unless it is bare rock.
    pub top: Option<Voxel>,
    /// What lies under that, down to `soil_depth`.
    pub soil: Voxel,
    pub soil_depth: f32,
    /// Whether the rock is bedded sandstone and clay.
    pub bedded: bool,
    /// The topmost cell of the sea.
    pub sea_top: Voxel,
}

impl Ground {
    /// Above zero snow lies; trees thin out on the way there.
    pub fn chill(&self) -> f32 {
        (self.height - SEA) / 440.0 - 0.8 * self.land.warmth.max(-0.15) - 0.47
            + 0.05 * self.land.patches
            + 1.8 * (-0.35 - self.land.warmth).max(0.0)
    }

    pub fn is_desert(&self, grain: f32) -> bool {
        self.land.aridity + 0.25 * self.land.patches + 0.2 * grain > 0.5
    }
}

impl Cover {
    /// `grain` is white noise about zero, which dithers the borders.
    pub fn of(ground: &Ground, grain: f32, blocks: &Blocks) -> Self {
        let (patches, rise) = (ground.land.patches, ground.height - SEA);
        let (chill, desert) = (ground.chill() + 0.015 * grain, ground.is_desert(grain));
        let steepness = ground.slope + 0.2 * patches + 0.1 * grain;
        let sea_top = if chill - rise / 300.0 > 0.12 { blocks.ice } else { blocks.water };
        let bare = Self { top: None, soil: blocks.stone, soil_depth: 0.0, bedded: desert, sea_top };
        let layer = |top, soil, soil_depth| Self { top: Some(top), soil, soil_depth, ..bare };
        let loose = |block| layer(block, block, 3.0);

        if rise < -14.0 + 8.0 * patches {
            Self { bedded: false, ..loose(blocks.gravel) }
        } else if desert {
            if steepness > 0.9 { bare } else { loose(blocks.sand) }
        } else if chill > 0.0 && rise > 0.0 {
            if steepness > 1.05 + 4.0 * chill.min(0.3) { bare } else { layer(blocks.snow, blocks.snow, 3.0) }
        } else if steepness > 1.15 {
            bare
        } else if rise < 1.6 + 1.5 * patches {
            loose(if chill > -0.1 || steepness > 0.7 { blocks.gravel } else { blocks.sand })
        } else if chill > -0.07 && rise > 110.0 + 40.0 * patches {
            if patches > 0.1 { loose(blocks.gravel) } else { bare }
        } else if steepness > 0.5 || chill > -0.12 {
            // Grass shows its dirt from the side, which would turn every hillside brown.
            layer(blocks.moss, blocks.stone, 0.0)
        } else {
            layer(blocks.grass, blocks.dirt, SOIL_DEPTH - 2.5 * ground.slope)
        }
    }

    /// The block at height `y` and `depth` below the surface.
    #[inline]
    pub fn block(&self, y: i32, depth: f32, is_top: bool, blocks: &Blocks) -> Voxel {
        // One bit for each height: beds of clay, thick and thin, in the sandstone.
        const CLAY_BEDS: u64 = 0x3C1F_9C0F_B0FE_31F6;
        match self.top {
            Some(top) if is_top => top,
            _ if depth <= self.soil_depth => self.soil,
            _ if !self.bedded || depth > BEDS_DEPTH => blocks.stone,
            _ if CLAY_BEDS >> (y & 63) & 1 == 1 => blocks.clay,
            _ => blocks.sandstone,
        }
    }
}
