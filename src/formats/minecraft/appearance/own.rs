//! Painting our own shapes: with a pack's textures where it has them by name, and else with our own patterns.

use super::image::Image;
use super::{Appearances, Subject};
use crate::blocks::{Element, ElementFace, Face, Material};
use crate::formats::minecraft::families::{Drawing, Paint, Surface};
use crate::formats::minecraft::names;
use crate::formats::minecraft::packs::Model;

impl Appearances {
    /// Our shape for a state, and whether a pack's texture is on it. `orphan` is a pack's model that lacks its parent.
    pub(super) fn own_elements(&self, subject: &Subject, orphan: Option<&Model>) -> (Vec<Element>, bool) {
        let mut has_texture = false;
        let elements = subject.design.family.elements(&subject.state, false, &mut |paint, side, face| {
            let surface = subject.design.surface(paint, &subject.state, side);
            let from_pack = self.pack_face(subject, &surface, orphan, side);
            has_texture |= from_pack.is_some();
            self.paint(subject, paint, &surface, from_pack, face)
        });
        (elements, has_texture)
    }

    /// What the game draws with its code beside a block's model, such as the body of a bell.
    pub(super) fn extra_elements(&self, subject: &Subject) -> Vec<Element> {
        subject.design.family.elements(&subject.state, true, &mut |paint, side, face| {
            let surface = subject.design.surface(paint, &subject.state, side);
            self.paint(subject, paint, &surface, self.pack_face(subject, &surface, None, side), face)
        })
    }

    /// Our own surface for a side of the block.
    pub(super) fn own_tile(&self, subject: &Subject, side: Face) -> u32 {
        self.drawn(subject, subject.design.main_surface(&subject.state, side).drawing)
    }

    fn paint(
        &self,
        subject: &Subject,
        paint: &Paint,
        surface: &Surface,
        from_pack: Option<ElementFace>,
        face: &mut ElementFace,
    ) -> Option<Material> {
        let (material, look) = matches!(paint, Paint::Water).then(|| self.water(subject)).unzip();
        let look = look.or(from_pack);
        face.tile = look.map_or_else(|| Some(self.drawn(subject, surface.drawing)), |look| look.tile);
        face.color = look.and_then(|look| look.color);
        if subject.state.name == "redstone_wire" {
            face.color = subject.tints.color(&subject.state, 0);
        }
        material
    }

    /// The tile and tint of a pack's texture that fits a surface.
    fn pack_face(
        &self,
        subject: &Subject,
        surface: &Surface,
        orphan: Option<&Model>,
        side: Face,
    ) -> Option<ElementFace> {
        let (state, block) = (&subject.state, surface.texture.as_deref().filter(|_| subject.uses_packs)?);
        let variable = orphan.and_then(|model| variables(side).iter().find_map(|&name| model.textures.get(name)));
        let by_name = || {
            let mut files = names::textures(block, state, side).into_iter();
            files.find_map(|file| self.named_texture(subject, &state.namespace, &file))
        };
        let tile = variable.and_then(|texture| self.texture(&texture.texture_path())).or_else(by_name)?;
        let is_tinted = state.name.ends_with(block) && (block != "grass_block" || side == Face::PosY);
        let color = subject.tints.color(state, 0).filter(|_| is_tinted);
        Some(ElementFace { tile: Some(tile), color, ..ElementFace::default() })
    }

    /// A block texture of the packs. Before 1.13 their folder was `blocks`.
    pub(super) fn named_texture(&self, subject: &Subject, namespace: &str, name: &str) -> Option<u32> {
        let mut folders = ["block", "blocks"].into_iter().filter(|_| subject.uses_packs);
        folders.find_map(|folder| self.texture(&format!("{namespace}/textures/{folder}/{name}.png")))
    }

    fn drawn(&self, subject: &Subject, mut drawing: Drawing) -> u32 {
        // The soil under grass keeps its colour.
        if drawing.color == subject.look.color {
            drawing.color = subject.tints.shift(&subject.state, drawing.color);
        }
        self.drawings.get(&drawing, || self.tiles.add(Image::from_fn(Drawing::SIDE, |x, y| drawing.texel(x, y))))
    }
}

/// The texture variables that the game's parent models give a side, the most specific first.
fn variables(side: Face) -> Vec<&'static str> {
    let own: &[&str] = match side {
        Face::PosY => &["top", "end"],
        Face::NegY => &["bottom", "end", "top"],
        Face::NegZ => &["front", "side"],
        _ => &["side"],
    };
    [&[side.name()], own, &["all", "texture", "cross", "crop", "wall", "wool", "pattern", "particle"]].concat()
}
