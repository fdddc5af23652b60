//! The faces of one kind of voxel, less those that it hides itself.

use glam::I64Vec3;

use super::Facet;
use super::paints::{PaintId, Paints};
use super::rect::{CELL, Rect, in_plane, in_steps};
use super::slanted;
use crate::blocks::{Block, BlockShape, Element, Face, Material, MaterialKey, Visibility};

/// How far a plane or an overlay is lifted off what lies under it. Other programs flicker where faces coincide.
pub const LIFT: i64 = CELL / 512;

/// What a face bounds.
#[derive(Clone, Copy, PartialEq)]
pub enum Body {
    Opaque,
    Translucent(MaterialKey),
    Cutout,
    /// Nothing: it is part of a plane, or of a box that lacks a side.
    Open,
}

impl Body {
    fn of(element: &Element, material: Material) -> Self {
        let has_tiles = element.faces.iter().flatten().any(|face| face.tile.is_some());
        match material.visibility {
            _ if !element.has_volume() => Self::Open,
            Visibility::Translucent => Self::Translucent(material.key()),
            _ if element.faces.contains(&None) => Self::Open,
            Visibility::Cutout if has_tiles => Self::Cutout,
            _ => Self::Opaque,
        }
    }

    /// Whether a face of `other` is dropped where it lies against this. Only bodies of one kind join, so that each
    /// stays closed: glass keeps its face toward a wall.
    pub fn hides(self, other: Self) -> bool {
        match self {
            Self::Opaque => matches!(other, Self::Opaque | Self::Open),
            Self::Translucent(_) => self == other,
            Self::Cutout | Self::Open => false,
        }
    }
}

/// A face that is square to an axis, in steps from the low corner of its cell.
#[derive(Clone, Copy)]
pub struct Panel {
    pub side: Face,
    pub depth: i64,
    pub rect: Rect,
    pub paint: PaintId,
    pub body: Body,
    is_fluid: bool,
}

#[derive(Default)]
pub struct Form {
    /// For each wall of the cell, the faces that lie in it and look out. The neighbour may hide them.
    pub outer: [Vec<Panel>; 6],
    /// For each wall, where bodies touch it.
    pub covers: [Vec<(Body, Rect)>; 6],
    pub inner: Vec<Panel>,
    pub slanted: Vec<(PaintId, Facet)>,
}

/// An element with no rotation, in steps.
struct Cuboid {
    body: Body,
    low: I64Vec3,
    high: I64Vec3,
}

impl Cuboid {
    fn rect(&self, side: Face) -> Rect {
        Rect { low: in_plane(side, self.low), high: in_plane(side, self.high) }
    }

    fn depth(&self, side: Face) -> i64 {
        if side.is_positive() { self.high[side.axis()] } else { self.low[side.axis()] }
    }

    fn hides(&self, panel: &Panel) -> bool {
        let in_front = panel.depth - i64::from(!panel.side.is_positive());
        self.body.hides(panel.body) && (self.low[panel.side.axis()]..self.high[panel.side.axis()]).contains(&in_front)
    }
}

fn wall(side: Face) -> i64 {
    if side.is_positive() { CELL } else { 0 }
}

impl Form {
    pub fn new<'a>(block: &Block, name: &'a str, paints: &mut Paints<'a>) -> Self {
        let cube = || block.texture.map_or_else(BlockShape::cube, |texture| BlockShape::cube().textured(texture));
        let shape = block.textured_shape().unwrap_or_else(cube);
        let (mut form, mut cuboids, mut panels) = (Self::default(), Vec::new(), Vec::new());
        for element in shape.elements() {
            let material = element.material.unwrap_or(block.material);
            if [material, block.material].iter().any(|material| material.visibility == Visibility::Empty) {
                continue;
            }
            let body = Body::of(element, material);
            let sides =
                Face::ALL.into_iter().filter(|&side| body != Body::Open || element.faces[side as usize].is_some());
            if element.is_rotated() {
                let facets = slanted::facets(element, sides, body != Body::Open).into_iter();
                form.slanted.extend(facets.map(|(side, facet)| (paints.add(element, side, material, name), facet)));
                continue;
            }
            let cuboid = Cuboid { body, low: in_steps(element.from), high: in_steps(element.to) };
            for side in sides {
                let (paint, is_fluid) = (paints.add(element, side, material, name), element.is_fluid);
                let panel = Panel { side, depth: cuboid.depth(side), rect: cuboid.rect(side), paint, body, is_fluid };
                panels.push((panel, !element.has_volume()));
                if body != Body::Open && panel.depth == wall(side) {
                    form.covers[side as usize].push((body, panel.rect));
                }
            }
            cuboids.push(cuboid);
        }
        form.add_what_shows(&panels, &cuboids);
        form
    }

    /// Each panel comes with whether it belongs to a plane.
    fn add_what_shows(&mut self, panels: &[(Panel, bool)], cuboids: &[Cuboid]) {
        let mut pieces = Vec::new();
        for (index, &(panel, is_plane)) in panels.iter().enumerate() {
            let coincides = |other: &&Panel| {
                (other.side, other.depth) == (panel.side, panel.depth) && other.rect.overlaps(panel.rect)
            };
            let [earlier, later] =
                [&panels[..index], &panels[index + 1..]].map(|some| some.iter().map(|it| &it.0).filter(coincides));
            // A fluid fills only what the rest of the shape leaves.
            let displaces = |other: &&Panel| panel.is_fluid && other.body == Body::Opaque;
            let on_top = later.filter(|other| other.body.hides(panel.body)).chain(earlier.clone().filter(displaces));
            let in_front = cuboids.iter().filter(|cuboid| cuboid.hides(&panel)).map(|cuboid| cuboid.rect(panel.side));
            panel.rect.subtract(in_front.chain(on_top.map(|other| other.rect)), &mut pieces);

            let under = earlier.filter(|other| !panel.body.hides(other.body) && !displaces(other)).count();
            let lift = LIFT * (under.min(8) as i64 + i64::from(is_plane));
            let depth = panel.depth + if panel.side.is_positive() { lift } else { -lift };
            let list =
                if panel.depth == wall(panel.side) { &mut self.outer[panel.side as usize] } else { &mut self.inner };
            list.extend(pieces.iter().map(|&rect| Panel { rect, depth, ..panel }));
        }
    }
}
