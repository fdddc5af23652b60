//! The faces of a rotated element, cut off at the walls of its cell.

use glam::{Vec2, Vec3};

use super::form::LIFT;
use super::rect::CELL;
use super::{Facet, Vertex};
use crate::blocks::{Element, Face};

/// Above the rounding of a rotation, so that a face that lies in a wall is not cut away.
const SLACK: f32 = 1e-5;

/// Each comes with the side whose paint it shows. A closed element gets a cap wherever a wall cuts it.
pub fn facets(element: &Element, sides: impl Iterator<Item = Face>, is_closed: bool) -> Vec<(Face, Facet)> {
    let (cell_from_box, size) = (element.cell_from_box(), element.to - element.from);
    let box_from_cell = cell_from_box.inverse();
    let outward = |side: Face| element.rotation * side.normal().as_vec3();
    let in_cell = |side| square(side).map(|corner| cell_from_box.transform_point3(element.from + size * corner));
    let lift = if element.has_volume() { 0.0 } else { LIFT as f32 / CELL as f32 };
    let mut facets = Vec::new();
    let mut add = |side: Face, normal: Vec3, polygon: Vec<Vec3>| {
        let vertex = |&point: &Vec3| {
            let uv = element.uv_at(side, box_from_cell.transform_point3(point)).unwrap_or_default();
            Vertex { position: point + normal * lift, uv: uv.clamp(Vec2::ZERO, Vec2::ONE) }
        };
        facets.extend(fan(&Vec::from_iter(polygon.iter().map(vertex)), normal).map(|facet| (side, facet)));
    };
    for side in sides {
        add(side, outward(side), clipped(in_cell(side).into(), Vec3::ZERO, Vec3::ONE));
    }
    for wall in Face::ALL.into_iter().filter(|_| is_closed) {
        let normal = wall.normal().as_vec3();
        if Face::ALL.into_iter().flat_map(in_cell).any(|corner| (corner - 0.5).dot(normal) > 0.5 + SLACK) {
            let in_box = square(wall).map(|corner| box_from_cell.transform_point3(corner));
            let cap = clipped(in_box.into(), element.from, element.to);
            let likest =
                Face::ALL.into_iter().max_by(|&a, &b| outward(a).dot(normal).total_cmp(&outward(b).dot(normal)));
            add(likest.unwrap_or(wall), normal, cap.into_iter().map(|it| cell_from_box.transform_point3(it)).collect());
        }
    }
    facets
}

/// A side of the unit cube, counter-clockwise from outside.
fn square(side: Face) -> [Vec3; 4] {
    [3, 2, 1, 0].map(|corner| side.corner(corner))
}

/// What a box holds of a convex polygon, by Sutherland and Hodgman's method.
fn clipped(mut polygon: Vec<Vec3>, low: Vec3, high: Vec3) -> Vec<Vec3> {
    for side in Face::ALL {
        let wall = if side.is_positive() { high } else { low };
        let beyond = |point: Vec3| (point - wall).dot(side.normal().as_vec3());
        let mut kept = Vec::new();
        for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            let (start, end) = (beyond(from), beyond(to));
            kept.extend((start <= SLACK).then_some(from));
            if start.min(end) < -SLACK && start.max(end) > SLACK {
                kept.push(from.lerp(to, start / (start - end)));
            }
        }
        polygon = kept;
    }
    polygon
}

/// A convex polygon as quadrilaterals, and a triangle if one is left over.
fn fan(polygon: &[Vertex], normal: Vec3) -> impl Iterator<Item = Facet> {
    (1..polygon.len().saturating_sub(1)).step_by(2).map(move |second| {
        let last = (second + 2).min(polygon.len() - 1);
        let vertices = [0, second, second + 1, last].map(|corner| polygon[corner]);
        Facet { vertices, is_triangle: last == second + 1, normal }
    })
}
