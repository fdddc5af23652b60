//! What stands in the world at the start: a cottage with a door that opens, a water tower, and stairs down to a cave.

use std::f32::consts::FRAC_PI_2;

use bevy::prelude::*;
use voxcast::bevy::{VoxelModel, VoxelObject};
use voxcast::terrain::Terrain;
use voxcast::{CellBox, Grid, Palette, Shape, Voxel};

/// Where the player's feet start, from the site.
pub const START: Vec3 = vec3(4.5, 0.1, 11.5);

pub fn plugin(app: &mut App) {
    app.add_systems(Update, swing);
}

/// The cell over the middle of the yard. It is on the left shore of the bay that the terrain's viewpoint looks over.
pub fn site(terrain: &Terrain) -> IVec3 {
    let view = terrain.viewpoint();
    let ahead = (view.target - view.eye).as_vec3().with_y(0.0).normalize();
    let shore = (view.eye.as_vec3() + (ahead - ahead.cross(Vec3::Y)) * 55.0).as_ivec3();
    shore.with_y(terrain.ground_level(shore.x, shore.z).max(Terrain::SEA_LEVEL) + 1)
}

/// Fills boxes that are given from the site.
struct Builder<'a> {
    grid: &'a mut Grid,
    palette: &'a Palette,
    site: IVec3,
}

impl Builder<'_> {
    fn fill(&mut self, low: [i32; 3], high: [i32; 3], name: &str) -> Result {
        let voxel = match name {
            "air" => Voxel::EMPTY,
            _ => Voxel::named(self.palette, &format!("core:{name}")).ok_or(format!("there is no block {name}"))?,
        };
        Ok(self.grid.fill(CellBox::new(self.site + IVec3::from(low), self.site + IVec3::from(high)), voxel)?)
    }

    fn set(&mut self, cell: [i32; 3], name: &str) -> Result {
        self.fill(cell, cell, name)
    }

    fn yard(&mut self) -> Result {
        self.fill([-12, 0, -12], [12, 24, 13], "air")?;
        self.fill([-12, -16, -12], [12, -3, 13], "stone")?;
        self.fill([-12, -2, -12], [12, -2, 13], "dirt")?;
        self.fill([-12, -1, -12], [12, -1, 13], "grass")?;
        self.fill([0, -1, 4], [0, -1, 13], "gravel")
    }

    fn cottage(&mut self) -> Result {
        self.fill([-3, 0, -4], [3, 0, 2], "cobblestone")?;
        self.fill([-3, 1, -4], [3, 3, 2], "planks")?;
        self.fill([-2, 1, -3], [2, 3, 1], "air")?;
        for [x, z] in [[-3, -4], [-3, 2], [3, -4], [3, 2]] {
            self.fill([x, 1, z], [x, 3, z], "log")?;
        }
        for rise in 0..4 {
            let (x, y) = (4 - rise, 4 + rise);
            self.fill([1 - x, y, -4], [x - 1, y, 2], "planks")?;
            self.fill([-x, y, -5], [-x, y, 3], "cobblestone_stairs[facing=east]")?;
            self.fill([x, y, -5], [x, y, 3], "cobblestone_stairs[facing=west]")?;
        }
        self.fill([0, 8, -5], [0, 8, 3], "cobblestone_slab")?;
        self.fill([3, 2, -2], [3, 2, 0], "glass_pane")?;
        self.fill([0, 1, 2], [0, 2, 2], "air")?;
        self.set([0, 0, 3], "cobblestone_stairs[facing=north]")?;
        self.set([-1, 2, 3], "wall_torch[facing=south]")?;
        self.set([0, 4, -1], "lamp")
    }

    /// It has one leg, to be blasted away.
    fn water_tower(&mut self) -> Result {
        self.fill([-8, 0, 2], [-8, 6, 2], "log")?;
        self.fill([-9, 7, 1], [-7, 9, 3], "planks")?;
        self.fill([-9, 10, 1], [-7, 10, 3], "plank_slab")
    }

    fn cave(&mut self) -> Result {
        for (center, radius) in [([7, -7, -6], 4.2), ([2, -7, -7], 3.4), ([-3, -7, -5], 4.2)] {
            self.grid.carve(Shape::sphere(self.site + IVec3::from(center), radius))?;
        }
        self.fill([-8, -12, -11], [11, -9, 0], "stone")?;
        self.fill([-4, -9, -6], [-2, -9, -3], "water")?;
        for depth in 1..=8 {
            let (y, z) = (-depth, 6 - depth);
            self.fill([7, y, z], [8, (y + 3).min(-1), z], "air")?;
            self.fill([7, y, z], [8, y, z], "cobblestone_stairs[facing=south]")?;
        }
        self.fill([7, -8, -4], [8, -6, -3], "air")?;
        self.set([5, -8, -7], "torch")?;
        self.set([-5, -8, -7], "torch")?;
        self.fill([8, -8, -9], [9, -8, -8], "gold")
    }
}

pub fn build(grid: &mut Grid, palette: &Palette, site: IVec3) -> Result {
    let mut builder = Builder { grid, palette, site };
    builder.yard()?;
    builder.cottage()?;
    builder.water_tower()?;
    builder.cave()
}

#[derive(Component, Default)]
pub struct Door {
    pub is_open: bool,
}

/// An object of small voxels, whose origin is its hinge.
pub fn door(models: &mut Assets<VoxelModel>, site: IVec3) -> Result<impl Bundle + use<>> {
    let plank = |cell: IVec3| (cell, Voxel::color(if cell.x % 4 == 3 { [35, 70, 80] } else { [50, 105, 120] }));
    let mut leaf: Grid = CellBox::new([0, 0, -1], [15, 31, 0]).cells().map(plank).collect();
    leaf.carve(CellBox::new([5, 21, -1], [10, 26, 0]))?;
    leaf.fill(CellBox::new([12, 14, -2], [13, 15, 1]), Voxel::color([225, 180, 70]))?;
    let hinge = Transform::from_translation(site.as_vec3() + vec3(0.0, 1.0, 2.5));
    Ok((Door::default(), VoxelObject(models.add(leaf)), hinge.with_scale(Vec3::splat(1.0 / 16.0))))
}

fn swing(mut doors: Query<(&Door, &mut Transform)>, time: Res<Time>) {
    for (door, mut transform) in &mut doors {
        let goal = Quat::from_rotation_y(if door.is_open { FRAC_PI_2 } else { 0.0 });
        let rotation = transform.rotation.rotate_towards(goal, 4.0 * time.delta_secs());
        transform.set_if_neq(transform.with_rotation(rotation));
    }
}
