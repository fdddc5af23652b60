//! Tools, brushes and strokes.

use voxcast::blocks::{BlockId, Turn};
use voxcast::glam::{BVec3, DVec3, IVec3};
use voxcast::world::EditError;
use voxcast::{CellBox, Face, Palette, Ray, Scene, Shape, Voxel};

use super::{Selection, Target};
use crate::viewer::session::Document;

pub const BRUSH_SIZES: std::ops::RangeInclusive<i32> = 2..=128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Look,
    Select,
    Place,
    Erase,
    Paint,
    Fill,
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
    /// A box from the cell that is pressed to the one that is released.
    Drag,
}

/// The brush's path from a press to the release.
#[derive(Default)]
pub struct Stroke {
    last_dab: Option<Target>,
    /// Rays are cast at the scene as it was. Otherwise a stroke would pile up toward the eye, or bore a hole.
    scene_before: Option<Scene>,
    /// Those of a dragged box.
    pub corners: Option<[Target; 2]>,
}

pub struct Editor {
    pub tool: Tool,
    pub brush: Brush,
    /// The width of a box or a sphere, in voxels.
    pub size: i32,
    /// How many voxels a dragged box reaches from the face that it starts on, at least.
    pub depth: i32,
    /// The axes of the model on which every edit is mirrored.
    pub symmetry: [bool; 3],
    pub color: [u8; 3],
    /// It is used in place of the colour.
    pub block: Option<BlockId>,
    /// An index of the file's palette, which is used in place of both.
    pub swatch: Option<u8>,
    pub selection: Option<Selection>,
}

impl Default for Editor {
    fn default() -> Self {
        Self {
            tool: Tool::Look,
            brush: Brush::Voxel,
            size: 7,
            depth: 1,
            symmetry: [false; 3],
            color: [232, 93, 60],
            block: None,
            swatch: None,
            selection: None,
        }
    }
}

impl Editor {
    pub fn forget_document(&mut self) {
        let tool = if self.tool == Tool::Select { Tool::Look } else { self.tool };
        *self = Self { tool, block: None, swatch: None, selection: None, symmetry: [false; 3], ..*self };
    }

    /// Changes the size by about a quarter for each step, and picks a brush that has one.
    pub fn resize(&mut self, steps: i32) {
        let (size, least) =
            if self.brush == Brush::Drag { (&mut self.depth, 1) } else { (&mut self.size, *BRUSH_SIZES.start()) };
        *size = (*size + steps * (*size / 4).max(1)).clamp(least, *BRUSH_SIZES.end());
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

    pub fn take_up(&mut self, voxel: Voxel, document: &Document) {
        if !voxel.is_empty() {
            self.swatch =
                document.parts.as_ref().and_then(|it| it.swatches().index_of(voxel, document.scene.palette()));
            self.color = voxel.as_color().unwrap_or(self.color);
            self.block = voxel.as_block().filter(|_| self.swatch.is_none());
        }
    }

    fn width(&self) -> i32 {
        if matches!(self.brush, Brush::Voxel | Brush::Drag) { 1 } else { self.size }
    }

    /// What a ray points at in `scene`, which is that of the document or an earlier state of it.
    pub fn target(&self, scene: &Scene, document: &Document, ray: Ray) -> Option<Target> {
        let selected = match (self.selection, &document.parts) {
            (Some(Selection::Part(id)), Some(parts)) => parts.object_of(id),
            _ => None,
        };
        Target::find(scene, document, selected, ray)
    }

    /// The cells of a dragged box. A placed one rests on the faces, and the others go into them.
    pub fn box_between(&self, [first, second]: &[Target; 2]) -> Shape {
        let is_placing = self.tool == Tool::Place;
        let cell = |end: &Target| if is_placing { end.cell.saturating_add(end.face.normal()) } else { end.cell };
        let reach = first.face.normal() * (self.depth - 1) * if is_placing { 1 } else { -1 };
        CellBox::new(cell(first), cell(second)).union(CellBox::at(cell(first).saturating_add(reach))).into()
    }

    /// A shape and its mirror images about the middle of `canvas`, each with the axes that it is mirrored on.
    pub fn images(&self, shape: Shape, canvas: CellBox) -> Vec<(Shape, BVec3)> {
        let (low, high) = canvas.span();
        let all = (0..8).map(|bits| BVec3::from([1, 2, 4].map(|bit| bits & bit != 0)));
        let image = |axes: BVec3| {
            let mirrored = |point: DVec3| DVec3::select(axes, low + high - point, point);
            let cell = |cell: IVec3| mirrored(cell.as_dvec3() + 0.5).floor().as_ivec3();
            match shape {
                Shape::Sphere { center, radius } => Some((Shape::sphere(mirrored(center), radius), axes)),
                _ => shape.bounds().map(|cells| (CellBox::new(cell(cells.min()), cell(cells.max())).into(), axes)),
            }
        };
        all.filter(|&axes| axes & BVec3::from(self.symmetry) == axes).filter_map(image).collect()
    }

    /// The cells that the tool would work on. A placed box rests on the face, and all else is centred on its cell.
    pub fn shape_at(&self, target: &Target) -> Option<Shape> {
        let (width, is_placing) = (self.width(), self.tool == Tool::Place);
        if !self.tool.uses_brush() || (target.voxel.is_empty() && !is_placing) {
            return None;
        }
        if self.brush == Brush::Drag {
            return Some(self.box_between(&[*target; 2]));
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
        if self.brush == Brush::Drag {
            self.stretch_box(stroke, document, ray);
            return Ok(0);
        }
        if let Some(step) = document.history.open_step().filter(|_| stroke.scene_before.is_none()) {
            let before = stroke.scene_before.insert(document.scene.clone());
            step.edits.iter().for_each(|(&grid, edit)| before[grid].undo(edit));
            document.clip.iter().for_each(|clip| before.clip(clip.cells()));
        }
        let scene = stroke.scene_before.as_ref().unwrap_or(document.shown());
        let Some(target) = self.target(scene, document, ray) else { return Ok(0) };
        let is_too_near = |last: Target| {
            let moved = (last.cell.as_dvec3() - target.cell.as_dvec3()).abs().max_element();
            last == target || moved < f64::from(self.width() / 6)
        };
        let is_skipped =
            stroke.last_dab.is_some_and(|last| last.object.grid != target.object.grid || is_too_near(last));
        let Some(shape) = self.shape_at(&target).filter(|_| !is_skipped) else { return Ok(0) };
        stroke.last_dab = Some(target);
        self.apply(shape, &target, document)
    }

    /// The far corner follows the voxels of the same object, and elsewhere the plane that the box starts on.
    fn stretch_box(&self, stroke: &mut Stroke, document: &mut Document, ray: Ray) {
        document.set_playing(false);
        let target = self.target(document.shown(), document, ray);
        match &mut stroke.corners {
            None => stroke.corners = target.filter(|it| self.shape_at(it).is_some()).map(|first| [first; 2]),
            Some([first, second]) => {
                let on_model = target.filter(|it| it.object == first.object && !it.voxel.is_empty());
                *second = on_model.or_else(|| first.in_same_plane(ray)).unwrap_or(*second);
            }
        }
    }

    /// Uses the tool on a shape in the target's grid and on its images, and counts as [`dab`](Self::dab) does.
    pub fn apply(
        &self,
        shape: Shape,
        Target { object, .. }: &Target,
        document: &mut Document,
    ) -> Result<usize, EditError> {
        if document.scene.grid(object.grid).is_none() {
            return Ok(0);
        }
        let mut left_out = 0;
        // The shape itself comes last, so that a block keeps its direction where an image overlaps it.
        for (shape, axes) in self.images(shape, document.canvas(object.grid)).into_iter().rev() {
            let Some(cells) = shape.bounds() else { continue };
            let voxel = self.voxel(axes, document);
            left_out += document.change(object.grid, |grid| match self.tool {
                Tool::Place => grid.fill(shape, voxel),
                Tool::Paint => grid.paint(shape, voxel),
                Tool::Fill => grid.flood(cells.min(), voxel),
                _ => grid.carve(shape),
            })?;
            if self.tool == Tool::Place {
                document.extend_to(object.span_in_scene(cells));
            }
        }
        Ok(left_out)
    }

    /// What the brush leaves in an image that is mirrored on some axes.
    fn voxel(&self, axes: BVec3, Document { scene, parts, .. }: &mut Document) -> Voxel {
        if let Some((index, parts)) = self.swatch.zip(parts.as_ref()) {
            return parts.swatches().voxel(index, scene.palette_mut());
        }
        let Some(block) = self.block else { return Voxel::color(self.color) };
        let sides = [Face::PosX, Face::PosY, Face::PosZ].into_iter().filter(|side| axes.test(side.axis()));
        Voxel::block(sides.fold(block, |id, side| scene.palette_mut().turned(id, Turn::mirror(side))))
    }
}
