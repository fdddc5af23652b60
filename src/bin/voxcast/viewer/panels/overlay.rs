//! The outlines of the voxel under the cursor, the brush and the selection. They are lines over the picture, which goes on refining.

use std::f64::consts::TAU;

use egui::{Color32, CursorIcon, Painter, Pos2, Rect, Vec2, vec2};
use voxcast::glam::{DVec3, Vec3Swizzles};
use voxcast::render::Projection;
use voxcast::world::{GridId, Object};
use voxcast::{Camera, CellBox, Shape, Transform};

use super::theme::{DANGER, SERIES, WARNING};
use crate::viewer::app::{App, Selection, Target, Tool};
use crate::viewer::session::State;

/// Lines are cut off this near the eye.
const NEAR: f64 = 0.05;
const CIRCLE_STEPS: u32 = 48;

#[derive(Default)]
pub struct Overlay {
    /// What the box round the selection was found for: that, the state of the document, and the frame.
    measured: Option<(Selection, State, u32)>,
    selection: Option<CellBox>,
}

impl Overlay {
    pub fn show(&mut self, painter: &Painter, app: &App, target: Option<Target>) {
        self.measure(app);
        if let Some(cells) = self.selection {
            let mut pen = Pen::new(app, Object::new(GridId::default(), Transform::IDENTITY));
            pen.cuboid(cells);
            draw(painter, &pen.lines, WARNING);
        }
        show_tool(painter, app, target);
    }

    fn measure(&mut self, app: &App) {
        let (document, chosen) = (&app.session.document, app.selection());
        let key = chosen.zip(document.parts.as_ref()).map(|(it, parts)| (it, document.history.state(), parts.frame()));
        if std::mem::replace(&mut self.measured, key) == key {
            return;
        }
        self.selection = chosen.zip(document.parts.as_ref()).and_then(|(chosen, parts)| {
            let members = chosen.members(parts).into_iter().flat_map(|id| parts.parts_from(id));
            let objects = members.filter_map(|(id, _)| document.scene.object(parts.object_of(id)?));
            let spans = objects.filter_map(|it| Some(it.span_in_scene(document.scene.grid(it.grid)?.bounds()?)));
            CellBox::around(spans.flat_map(|(low, high)| [low.round().as_ivec3(), (high.round() - 1.0).as_ivec3()]))
        });
    }
}

fn show_tool(painter: &Painter, app: &App, target: Option<Target>) {
    if app.has_mouse_look {
        painter.ctx().set_cursor_icon(CursorIcon::None);
        let center = app.viewport.rect.center();
        let arms = [Vec2::X, Vec2::Y].map(|axis| ([center - axis * 6.0, center + axis * 6.0], true));
        draw(painter, &arms, Color32::WHITE);
    } else if (app.editor.tool != Tool::Look || app.is_focusing) && app.cursor().is_some() {
        painter.ctx().set_cursor_icon(CursorIcon::Crosshair);
    }
    let dragged = app.dragged_box();
    let Some(target) = dragged.map(|(_, start)| start).or(target).filter(|_| app.editor.tool != Tool::Select) else {
        return;
    };
    let (mut pen, canvas) = (Pen::new(app, target.object), app.session.document.canvas(target.object.grid));
    let shape = dragged.map(|(shape, _)| shape).or_else(|| app.editor.shape_at(&target));
    for (image, axes) in shape.into_iter().flat_map(|shape| app.editor.images(shape, canvas)) {
        let mut mirror_pen = Pen::new(app, target.object);
        let pen = if axes.any() { &mut mirror_pen } else { &mut pen };
        match image {
            Shape::Sphere { center, radius } => pen.sphere(center, radius),
            Shape::Box(cells) if cells.volume() > 1 || app.editor.tool == Tool::Place || axes.any() => {
                pen.cuboid(cells)
            }
            _ => {}
        }
        draw(painter, &mirror_pen.lines, SERIES[1]);
    }
    let is_one_new_voxel =
        app.editor.tool == Tool::Place && shape.and_then(|it| it.bounds()).is_some_and(|it| it.volume() == 1);
    if !target.voxel.is_empty() && dragged.is_none() {
        let first = pen.lines.len();
        pen.cuboid(CellBox::at(target.cell));
        // Two boxes that touch read as one, unless one of them steps back.
        pen.lines[first..].iter_mut().for_each(|(_, is_strong)| *is_strong &= !is_one_new_voxel);
    }
    draw(painter, &pen.lines, if app.editor.tool == Tool::Erase { DANGER } else { Color32::WHITE });
}

/// Strong lines get a dark edge, so that they show on any colour.
fn draw(painter: &Painter, lines: &[([Pos2; 2], bool)], color: Color32) {
    for &(ends, is_strong) in lines {
        let under = if is_strong { (3.0, Color32::from_black_alpha(110)) } else { (1.0, color.gamma_multiply(0.35)) };
        painter.line(ends.into(), under);
    }
    for &(ends, _) in lines.iter().filter(|(_, is_strong)| *is_strong) {
        painter.line(ends.into(), (1.3, color));
    }
}

/// Takes lines from a grid to the screen.
struct Pen {
    camera: Camera,
    rect: Rect,
    object: Object,
    /// Each is strong if it faces the eye.
    lines: Vec<([Pos2; 2], bool)>,
}

impl Pen {
    fn new(app: &App, object: Object) -> Self {
        Self { camera: app.camera(), rect: app.viewport.rect, object, lines: Vec::new() }
    }

    fn line(&mut self, ends: [DVec3; 2], is_strong: bool) {
        let [a, b] = ends.map(|end| self.camera.rotation.inverse() * (self.object.to_scene(end) - self.camera.eye));
        if a.z.min(b.z) > -NEAR {
            return;
        }
        let ends = [(a, b), (b, a)].map(|(end, other)| {
            let end = if end.z > -NEAR { end.lerp(other, (end.z + NEAR) / (end.z - other.z)) } else { end };
            let height = match self.camera.projection {
                Projection::Perspective { fov_degrees } => -2.0 * end.z * (fov_degrees.to_radians() / 2.0).tan(),
                Projection::Orthographic { height } => height,
                _ => f64::INFINITY,
            };
            let offset = (end.xy() / height).as_vec2();
            self.rect.center() + vec2(offset.x, -offset.y) * self.rect.height()
        });
        self.lines.push((ends, is_strong));
    }

    /// The direction from a point of the grid toward the viewer.
    fn toward_eye(&self, point: DVec3) -> DVec3 {
        match self.camera.projection {
            Projection::Perspective { .. } => self.object.to_grid(self.camera.eye) - point,
            _ => self.object.transform.rotation.inverse() * -self.camera.forward() / self.object.stretch,
        }
    }

    fn cuboid(&mut self, cells: CellBox) {
        let (low, high) = cells.span();
        for (axis, corner) in (0..3).flat_map(|axis| (0..4).map(move |corner| (axis, corner))) {
            let sides = [((axis + 1) % 3, corner & 1 != 0), ((axis + 2) % 3, corner & 2 != 0)];
            let mut start = low;
            sides.iter().filter(|(_, is_high)| *is_high).for_each(|&(side, _)| start[side] = high[side]);
            let mut end = start;
            end[axis] = high[axis];
            let toward_eye = self.toward_eye(start);
            self.line([start, end], sides.iter().any(|&(side, is_high)| (toward_eye[side] > 0.0) == is_high));
        }
    }

    /// Its silhouette, and its equator.
    fn sphere(&mut self, center: DVec3, radius: f64) {
        let toward_eye = self.toward_eye(center);
        let is_perspective = matches!(self.camera.projection, Projection::Perspective { .. });
        let nearness = if is_perspective { radius / toward_eye.length() } else { 0.0 };
        if nearness < 1.0 {
            let axis = toward_eye.normalize();
            self.circle(center + axis * radius * nearness, axis, radius * (1.0 - nearness * nearness).sqrt(), true);
        }
        self.circle(center, DVec3::Y, radius, false);
    }

    fn circle(&mut self, center: DVec3, axis: DVec3, radius: f64, is_strong: bool) {
        let (u, v) = axis.any_orthonormal_pair();
        let point = |step: u32| {
            let (sin, cos) = (TAU * f64::from(step) / f64::from(CIRCLE_STEPS)).sin_cos();
            center + (u * cos + v * sin) * radius
        };
        (0..CIRCLE_STEPS).for_each(|step| self.line([point(step), point(step + 1)], is_strong));
    }
}
