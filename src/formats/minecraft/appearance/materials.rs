//! From painted elements to a block: what each is made of, what glows, and the water round it.

use glam::{Vec2, Vec3};

use super::image::Image;
use super::light::{self, Glow};
use super::{Appearances, Subject, cube, tints};
use crate::blocks::{Block, BlockShape, BlockTexture, Element, ElementFace, Material, Visibility};
use crate::color::{linear_to_rgb, rgb_to_linear};
use crate::formats::minecraft::looks::{Kind, Look};
use crate::formats::minecraft::names;

impl Appearances {
    /// An element that comes with a material keeps only its emission, and a translucent one keeps all.
    pub(super) fn finish(&self, subject: &Subject, mut elements: Vec<Element>) -> Block {
        let Subject { state, look, .. } = subject;
        let is_wet = tints::is_wet(state);
        let mut block = Block::new(names::state_label(&state.name), look.material());
        block.solid = subject.design.family.is_solid;
        match look.kind {
            Kind::Water => return self.water_block(subject, block, fluid_height(state.number("level"))),
            Kind::Invisible if is_wet => return self.water_block(subject, block, 1.0),
            Kind::Invisible => return block,
            _ => {}
        }

        let glow = Glow::of(state, *look);
        block.material = base_material(*look, glow);
        if look.kind != Kind::Glass {
            block.material.color = self.mean_color(&elements).unwrap_or(look.color);
        }
        let has_flame = elements.iter().any(|element| element.material.is_some_and(|own| own.emission > 0.0));
        for element in &mut elements {
            element.material = Some(self.material_of(element, block.material));
        }
        if let (Glow::Highlights(emission), false) = (glow, has_flame) {
            let overlays = Vec::from_iter(elements.iter().filter_map(|element| self.highlights(element, emission)));
            elements.extend(overlays);
        }
        elements.truncate(BlockShape::MAX_ELEMENTS);

        if let Some(texture) = self.as_cube(&elements).filter(|_| !is_wet) {
            block.material = elements[0].material.unwrap_or(block.material);
            block.texture = Some(texture);
            return block;
        }
        for element in &mut elements {
            element.material.take_if(|own| *own == block.material);
        }
        let shape = BlockShape::of_normalized(elements);
        let (water, surface) = self.water(subject);
        block.with_shape(if is_wet { shape.in_fluid(water, 1.0, surface) } else { shape })
    }

    fn material_of(&self, element: &Element, base: Material) -> Material {
        let shown = || element.faces.iter().flatten().filter_map(|face| Some((face, self.tiles.image(face.tile?))));
        let has = |visibility| shown().any(|(face, image)| image.visibility_on(face) == visibility);
        let material = match element.material {
            Some(own) if own.visibility == Visibility::Translucent => return own,
            Some(own) => {
                let color = self.mean_color(&[*element]).unwrap_or(base.color);
                Material::emissive(color, own.emission.max(base.emission))
            }
            None if base.visibility == Visibility::Translucent => {
                // Ice with no alpha in its texture is still seen through.
                let is_clear = shown().any(|(_, image)| image.visibility != Visibility::Opaque);
                return Material { opacity: if is_clear { 1.0 } else { 0.6 }, ..base };
            }
            None => base,
        };
        match () {
            () if has(Visibility::Translucent) => {
                Material { visibility: Visibility::Translucent, absorption: 0.0, ior: 1.0, ..material }
            }
            () if has(Visibility::Cutout) => Material { visibility: Visibility::Cutout, ..material },
            () => material,
        }
    }

    /// A glowing cut-out of an element's bright texels, to lie over it.
    fn highlights(&self, element: &Element, emission: f32) -> Option<Element> {
        let mask = |tile: u32| {
            let image = self.tiles.image(tile);
            let keep = |&texel: &[u8; 4]| if light::is_highlight(texel) { texel } else { [0; 4] };
            let mask = Image::new(image.side, image.texels.iter().map(keep).collect());
            mask.texels.iter().any(|&[.., alpha]| alpha > 0).then(|| self.tiles.add(mask))
        };
        let mut overlay = *element;
        for slot in &mut overlay.faces {
            let tile = slot.and_then(|face| face.tile).and_then(|tile| self.highlights.get(&tile, || mask(tile)));
            slot.take_if(|_| tile.is_none());
            slot.iter_mut().for_each(|face| face.tile = tile);
        }
        let material = Material::emissive(self.mean_color(&[overlay])?, emission);
        // Rays aim at the box of what glows, and a torch's flame is a small part of the planes that show it.
        let overlay =
            overlay.cropped(|face| face.tile.map_or([Vec2::ZERO, Vec2::ONE], |it| self.tiles.image(it).bounds()));
        Some(overlay.made_of(Material { visibility: Visibility::Cutout, ..material }))
    }

    /// Over all faces, by their area.
    fn mean_color(&self, elements: &[Element]) -> Option<[u8; 3]> {
        let (mut sum, mut total_area) = (Vec3::ZERO, 0.0);
        for element in elements {
            let size = (element.to - element.from).abs();
            for (side, face) in element.faces.iter().enumerate().filter_map(|(side, face)| Some((side, (*face)?))) {
                let Some(color) = self.face_color(&face) else { continue };
                let area = size[(side + 1) % 3] * size[(side + 2) % 3];
                sum += color * area;
                total_area += area;
            }
        }
        (total_area > 0.0).then(|| linear_to_rgb(sum / total_area))
    }

    fn face_color(&self, face: &ElementFace) -> Option<Vec3> {
        face.tile.map(|tile| self.tiles.image(tile).mean_on(face)).or(face.color.map(rgb_to_linear))
    }

    /// The block with mean colours in place of its textures, as a save holds it.
    pub(super) fn untextured(&self, block: &Block) -> Block {
        let plain_material = |material: Material| match material.visibility {
            Visibility::Translucent => Material { opacity: material.opacity.min(0.3), ..material },
            _ => Material { visibility: Visibility::Opaque, ..material },
        };
        let plain_element = |element: &Element| {
            let mut plain = *element;
            plain.material = element.material.map(plain_material);
            for face in plain.faces.iter_mut().flatten().filter(|face| face.tile.is_some()) {
                face.color = self.face_color(face).map(linear_to_rgb);
                face.tile = None;
            }
            plain
        };
        // Without its holes, an overlay of highlights would hide what it lies on.
        let is_overlay = |element: &&Element| {
            element
                .material
                .is_some_and(|it| it.emission > block.material.emission && it.visibility == Visibility::Cutout)
        };
        let elements = block.shape.iter().flat_map(BlockShape::elements).filter(|it| !is_overlay(it));
        let elements: Vec<_> = elements.map(plain_element).collect();
        let is_cube = block.shape.is_none() || matches!(&elements[..], [only] if cube::fills_cell(only));
        let shape = (!is_cube).then(|| BlockShape::of_normalized(elements));
        Block { material: plain_material(block.material), texture: None, shape, ..block.clone() }
    }

    /// All water has one material, so that it makes one body.
    pub(super) fn water(&self, subject: &Subject) -> (Material, ElementFace) {
        let tile = self.named_texture(subject, "minecraft", "water_still");
        let surface = ElementFace { tile, color: tile.map(|_| subject.tints.water), ..ElementFace::default() };
        (Look { color: subject.tints.water, kind: Kind::Water }.material(), surface)
    }

    fn water_block(&self, subject: &Subject, mut block: Block, height: f32) -> Block {
        let (material, surface) = self.water(subject);
        block.material = material;
        block.texture = surface.tile.map(|tile| BlockTexture::new([tile; 6]));
        block.texture.iter_mut().for_each(|texture| texture.tint = subject.tints.water);
        block.shape = (height < 1.0 && !subject.state.is("waterlogged")).then(|| BlockShape::layer(height));
        block
    }
}

/// A state does not say what is above it, so a source fills its cell, as it must wherever water is deep.
fn fluid_height(level: u8) -> f32 {
    if (1..8).contains(&level) { f32::from(8 - level) / 9.0 } else { 1.0 }
}

fn base_material(look: Look, glow: Glow) -> Material {
    let material = match look.kind {
        Kind::Metal => look.material(),
        Kind::Glass => Material { absorption: 0.3, ..Material::glass(look.color) },
        _ => Material::matte(look.color),
    };
    Material { emission: if let Glow::Whole(emission) = glow { emission } else { 0.0 }, ..material }
}
