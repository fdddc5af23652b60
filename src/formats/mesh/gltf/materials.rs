//! The materials and textures of a glTF file.

use std::sync::Arc;

use glam::{Affine2, Vec3};
use gltf_json::material::AlphaMode;
use gltf_json::mesh::Semantic;
use gltf_json::texture::{Info, MagFilter, WrappingMode};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Index, Material};
use rustc_hash::FxHashMap;

use super::document::{Document, Uri, item};
use crate::formats::error::Result;
use crate::formats::mesh::pictures::{Content, Pictures, or_warn};
use crate::mesh::{Alpha, Image, Surface, Texture, Wrap};
use crate::warnings::Warnings;

pub struct Materials<'a> {
    document: &'a Document<'a>,
    pictures: Pictures,
    images: FxHashMap<(usize, Content), Option<Arc<Image>>>,
}

impl<'a> Materials<'a> {
    pub fn new(document: &'a Document<'a>) -> Self {
        Self { document, pictures: Pictures::default(), images: FxHashMap::default() }
    }

    /// glTF's default material is a rough metal, which nobody who leaves the material out has in mind.
    pub fn surface(&mut self, primitive: &gltf_json::mesh::Primitive, warnings: &mut Warnings) -> Result<Surface> {
        match primitive.material {
            Some(index) => self.of_material(item(&self.document.root.materials, index, "material")?, warnings),
            None if primitive.attributes.contains_key(&Valid(Semantic::Colors(0))) => Ok(Surface::default()),
            None => Ok(Surface::unpainted()),
        }
    }

    fn of_material(&mut self, material: &Material, warnings: &mut Warnings) -> Result<Surface> {
        let (pbr, extensions) = (&material.pbr_metallic_roughness, material.extensions.clone().unwrap_or_default());
        let mut texture = |info: &Option<Info>, content| match info {
            Some(info) => self.texture(info, content, warnings),
            None => Ok(None),
        };
        let mut surface = Surface {
            alpha: match material.alpha_mode {
                Valid(AlphaMode::Mask) => Alpha::Mask(material.alpha_cutoff.unwrap_or_default().0),
                Valid(AlphaMode::Blend) => Alpha::Blend,
                _ => Alpha::Ignored,
            },
            transmission: extensions.transmission.map_or(0.0, |it| it.transmission_factor.0),
            ior: extensions.ior.map(|it| it.ior.0),
            ..Surface::default()
        };
        // A factor is meant to scale its texture. Alone, it would make the whole surface glow, or turn it to metal.
        surface.emission_texture = texture(&material.emissive_texture, Content::Color)?;
        if surface.emission_texture.is_some() == material.emissive_texture.is_some() {
            let strength = extensions.emissive_strength.map_or(1.0, |it| it.emissive_strength.0);
            surface.emission = Vec3::from(material.emissive_factor.0) * strength;
        }
        if let Some(older) = &extensions.pbr_specular_glossiness {
            surface.color = older.diffuse_factor.0.into();
            surface.color_texture = texture(&older.diffuse_texture, Content::Color)?;
            return Ok(surface);
        }
        surface.color = pbr.base_color_factor.0.into();
        surface.color_texture = texture(&pbr.base_color_texture, Content::Color)?;
        if extensions.unlit.is_none() {
            surface.metal_roughness_texture = texture(&pbr.metallic_roughness_texture, Content::Numbers)?;
            if surface.metal_roughness_texture.is_some() == pbr.metallic_roughness_texture.is_some() {
                surface.metal = pbr.metallic_factor.0;
                surface.roughness = pbr.roughness_factor.0;
            }
        }
        Ok(surface)
    }

    fn texture(&mut self, info: &Info, content: Content, warnings: &mut Warnings) -> Result<Option<Texture>> {
        let root = &self.document.root;
        let source = item(&root.textures, info.index, "texture")?;
        // This is how `gltf-json` marks a texture whose picture only an extension gives.
        if source.source.value() == u32::MAX as usize {
            warnings.add("textures that have no PNG or JPEG picture were left off");
            return Ok(None);
        }
        let Some(image) = self.image(source.source, content, warnings)? else { return Ok(None) };
        let mut texture = Texture { uv_set: info.tex_coord as usize, ..Texture::new(image) };
        if let Some(index) = source.sampler {
            let sampler = item(&root.samplers, index, "sampler")?;
            texture.is_crisp = sampler.mag_filter == Some(Valid(MagFilter::Nearest));
            texture.wrap = [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
                Valid(WrappingMode::ClampToEdge) => Wrap::Clamp,
                Valid(WrappingMode::MirroredRepeat) => Wrap::Mirror,
                _ => Wrap::Repeat,
            });
        }
        if let Some(moved) = info.extensions.as_ref().and_then(|it| it.texture_transform.as_ref()) {
            let (scale, offset) = (moved.scale.0.into(), moved.offset.0.into());
            // The angle is counter-clockwise with v running down.
            texture.transform = Affine2::from_scale_angle_translation(scale, -moved.rotation.0, offset);
            texture.uv_set = moved.tex_coord.unwrap_or(info.tex_coord) as usize;
        }
        Ok(Some(texture))
    }

    fn image(
        &mut self,
        index: Index<gltf_json::Image>,
        content: Content,
        warnings: &mut Warnings,
    ) -> Result<Option<Arc<Image>>> {
        if let Some(known) = self.images.get(&(index.value(), content)) {
            return Ok(known.clone());
        }
        let (source, mut name) = (item(&self.document.root.images, index, "image")?, format!("image {index}"));
        let image = match (source.buffer_view, source.uri.as_deref().map(Uri::parse)) {
            (Some(view), _) => self.pictures.decode(self.document.view(view)?.0, content),
            (_, Some(Uri::Data(bytes))) => bytes.and_then(|bytes| self.pictures.decode(&bytes, content)),
            (_, Some(Uri::File(file))) => {
                name = file.into();
                self.pictures.open(self.document.files, &name, content)
            }
            _ => Err("it has no data".into()),
        };
        let image = or_warn(image, &name, warnings);
        self.images.insert((index.value(), content), image.clone());
        Ok(image)
    }
}
