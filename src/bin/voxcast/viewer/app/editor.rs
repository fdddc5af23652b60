//! Tools, brushes and strokes.

use voxcast::blocks::{BlockId, Turn};
use voxcast::glam::{DVec3, IVec3};
use voxcast::world::{EditError, GridId};
use voxcast::{CellBox, Face, Palette, Ray, Scene, Shape, Transform, Voxel};

use crate::viewer::session::Document;

pub const BRUSH_SIZES: std::ops::RangeInclusive<i32> = 2..=128;
/// The ground is built on no further than this from the scene, so that a click near the horizon does nothing.
const GROUND_REACH: f64 = 256.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Look,
    Place,
    Erase,
    Paint,
    Eyedropper,
}

impl Tool {
    pub fn uses_brush(self) -> bool {
        matches!(self, Self::Place | Self::Erase | Self::Paint)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Brush {
    Voxel,
    Box,
    Sphere,
}

/// The cell that a ray points at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    pub grid: GridId,
    pub transform: Transform,
    pub cell: IVec3,
    pub face: Face,
    /// It is empty for a cell of the ground.
    pub voxel: Voxel,
}

impl Target {
    /// The first voxel along the ray, or else the cell below where it comes down on the document's ground.
    pub fn find(scene: &Scene, document: &Document, ray: Ray) -> Option<Self> {
        if let Some(hit) = scene.cast_ray(ray) {
            let object = document.scene.object(hit.object)?;
            let (grid, transform) = (object.grid, object.transform);
            return Some(Self { grid, transform, cell: hit.cell, face: hit.face, voxel: hit.voxel });
        }
        let distance = (document.ground()? - ray.origin.y) / ray.direction.y;
        let (point, (low, high)) = (ray.at(distance), document.extent.unwrap_or_default());
        let is_near = point.distance(point.clamp(low, high)) <= GROUND_REACH;
        let (_, object) =
            document.scene.objects().next().filter(|_| ray.direction.y < 0.0 && distance > 0.0 && is_near)?;
        let (grid, transform) = (object.grid, object.transform);
        let cell = transform.to_grid(point - DVec3::Y * transform.scale / 2.0).floor().as_ivec3();
        let face = Face::ALL.into_iter().find(|face| face.normal() == IVec3::Y)?;
        Some(Self { grid, transform, cell, face, voxel: Voxel::EMPTY })
    }
}

/// The brush's path from a press to the release.
#[derive(Default)]
pub struct Stroke {
    last_dab: Option<Target>,
    /// Rays are cast at the scene as it was. Otherwise a stroke would pile up toward the eye, or bore a hole.
    scene_before: Option<Scene>,
}

pub struct Editor {
    pub tool: Tool,
    pub brush: Brush,
    /// The width of a box or a sphere, in voxels.
    pub size: i32,
    pub color: [u8; 3],
    /// It is used in place of the colour.
    pub block: Option<BlockId>,
}

impl Default for Editor {
    fn default() -> Self {
        Self { tool: Tool::Look, brush: Brush::Voxel, size: 7, color: [232, 93, 60], block: None }
    }
}

impl Editor {
    /// Changes the size by about a quarter for each step, and picks a brush that has one.
    pub fn resize(&mut self, steps: i32) {
        self.size = (self.size + steps * (self.size / 4).max(1)).clamp(*BRUSH_SIZES.start(), *BRUSH_SIZES.end());
        if self.brush == Brush::Voxel {
            self.brush = Brush::Sphere;
        }
    }

    /// A quarter turn to the right, seen from above.
    pub fn turn_block(&mut self, palette: &mut Palette) {
        self.block = self.block.map(|id| palette.turned(id, Turn::clockwise(Face::PosY, 1)));
    }

    /// Upside down. A block that this would not change, such as a beam, is tipped over instead.
    pub fn flip_block(&mut self, palette: &mut Palette) {
        let Some(id) = self.block else { return };
        let lies_on_x = palette.stable_id(id).and_then(|state| state.property("axis")) == Some("x");
        let tip = Turn::clockwise(if lies_on_x { Face::PosZ } else { Face::PosX }, 1);
        self.block = [Turn::mirror(Face::PosY), tip]
            .into_iter()
            .map(|turn| palette.turned(id, turn))
            .find(|&it| it != id)
            .or(Some(id));
    }

    pub fn take_up(&mut self, voxel: Voxel) {
        if !voxel.is_empty() {
            self.color = voxel.as_color().unwrap_or(self.color);
            self.block = voxel.as_block();
        }
    }

    fn width(&self) -> i32 {
        if self.brush == Brush::Voxel { 1 } else { self.size }
    }

    /// The cells that the tool would work on. A placed box rests on the face, and all else is centred on its cell.
    pub fn shape_at(&self, target: &Target) -> Option<Shape> {
        let (width, is_placing) = (self.width(), self.tool == Tool::Place);
        if !self.tool.uses_brush() || (target.voxel.is_empty() && !is_placing) {
            return None;
        }
        let normal = if is_placing { target.face.normal() } else { IVec3::ZERO };
        let mut low = normal - (width - 1) / 2;
        if is_placing && self.brush == Brush::Box {
            low[target.face.axis()] = if normal.element_sum() > 0 { 1 } else { -width };
        }
        let cells = CellBox::new(low, low + (width - 1)).translated(target.cell)?;
        let (low, high) = cells.span();
        let ball = Shape::sphere(low.midpoint(high), f64::from(width) / 2.0 - 0.1);
        Some(if self.brush == Brush::Sphere { ball } else { cells.into() })
    }

    /// Carries a stroke on to where `ray` points, and counts the voxels that the world had no room for.
    pub fn dab(&self, stroke: &mut Stroke, document: &mut Document, ray: Ray) -> Result<usize, EditError> {
        if let Some(step) = document.history.open_step().filter(|_| stroke.scene_before.is_none()) {
            let before = stroke.scene_before.insert(document.scene.clone());
            before[step.grid].undo(&step.edit);
            document.clip.iter().for_each(|clip| before.clip(clip.cells()));
        }
        let scene = stroke.scene_before.as_ref().unwrap_or(document.shown());
        let Some(target) = Target::find(scene, document, ray) else { return Ok(0) };
        let is_too_near = |last: Target| {
            let moved = (last.cell.as_dvec3() - target.cell.as_dvec3()).abs().max_element();
            last == target || moved < f64::from(self.width() / 6)
        };
        let is_skipped = stroke.last_dab.is_some_and(|last| last.grid != target.grid || is_too_near(last));
        let is_gone = document.scene.grid(target.grid).is_none();
        let Some(shape) = self.shape_at(&target).filter(|_| !is_skipped && !is_gone) else { return Ok(0) };

        stroke.last_dab = Some(target);
        let voxel = self.block.map_or(Voxel::color(self.color), Voxel::block);
        let left_out = document.change(target.grid, |grid| match self.tool {
            Tool::Place => grid.fill(shape, voxel),
            Tool::Paint => grid.paint(shape, voxel),
            _ => grid.carve(shape),
        })?;
        if let Some(cells) = shape.bounds().filter(|_| self.tool == Tool::Place) {
            document.extend_to(target.transform.span_in_scene(cells));
        }
        Ok(left_out)
    }
}
