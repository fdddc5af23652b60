//! Triangles, as every reader hands them over.

use glam::{DAffine3, DVec3, Vec2, Vec4};

use super::Surface;

/// Triangles that share their vertices and their surface.
#[derive(Default)]
pub struct Primitive {
    pub positions: Vec<DVec3>,
    /// Counter-clockwise from outside. Every index is that of a position.
    pub triangles: Vec<[u32; 3]>,
    /// Sets of texture coordinates, with v running down. Each is empty, or has one for each position.
    pub uv_sets: Vec<Vec<Vec2>>,
    /// Linear colour and alpha: none, or one for each position.
    pub colors: Vec<Vec4>,
    pub surface: Surface,
}

/// One appearance of a primitive.
#[derive(Clone, Copy)]
pub struct Instance {
    pub primitive: usize,
    pub transform: DAffine3,
}

/// All that a mesh file shows.
#[derive(Default)]
pub struct Model {
    pub primitives: Vec<Primitive>,
    pub instances: Vec<Instance>,
}

impl Model {
    /// Each primitive once, where it is.
    pub fn of(primitives: Vec<Primitive>) -> Self {
        let instances = (0..primitives.len()).map(|primitive| Instance { primitive, transform: DAffine3::IDENTITY });
        Self { instances: instances.collect(), primitives }
    }

    /// Stands up a model that has Z up.
    pub fn turn_z_to_y(&mut self) {
        let turn = DAffine3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y, DVec3::ZERO);
        self.instances.iter_mut().for_each(|instance| instance.transform = turn * instance.transform);
    }
}
