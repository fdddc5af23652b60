//! Stanford's PLY, as text or binary, with vertex colours, face colours or a texture.

use std::borrow::Cow;

use glam::{DVec3, Vec2, Vec4, Vec4Swizzles};
use ply_rs_bw::parser::Parser;
use ply_rs_bw::ply::{ElementDef, Encoding, Header, Property, PropertyAccess, PropertyAccessResult};

use super::checks::{LOOSE_ELEMENTS, bad_index, finite, linear};
use super::files::Files;
use super::limits;
use super::pictures::{Content, Pictures, or_warn};
use super::{keyword, lines, text};
use crate::formats::error::{Result, damaged, quoted, unsupported};
use crate::mesh::{Alpha, Model, Primitive, Surface, Texture, Triangulator};
use crate::warnings::Warnings;

const END_OF_HEADER: &str = "end_header";

/// What is of use in a vertex or a face.
#[derive(Default)]
struct Record {
    position: DVec3,
    /// In sRGB.
    color: Option<Vec4>,
    uv: Option<Vec2>,
    indices: Vec<f64>,
    /// u and v for each corner of a face.
    corner_uvs: Vec<f64>,
    texture: usize,
}

impl PropertyAccess for Record {
    fn new() -> Self {
        Self::default()
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        let (value, white) = match property {
            Property::Double(value) => (value, 1.0),
            Property::Float(value) => (value.into(), 1.0),
            Property::Int(value) => (value.into(), 255.0),
            Property::UShort(value) => (value.into(), 65_535.0),
            _ => (property.to_f32_lossy().unwrap_or_default().into(), 255.0),
        };
        let mut set_channel = |channel: usize| self.color.get_or_insert(Vec4::ONE)[channel] = (value / white) as f32;
        match name.strip_prefix("diffuse_").unwrap_or(name) {
            "x" => self.position.x = value,
            "y" => self.position.y = value,
            "z" => self.position.z = value,
            "red" | "r" => set_channel(0),
            "green" | "g" => set_channel(1),
            "blue" | "b" => set_channel(2),
            "alpha" => set_channel(3),
            "s" | "u" | "texture_u" => self.uv.get_or_insert_default().x = value as f32,
            "t" | "v" | "texture_v" => self.uv.get_or_insert_default().y = 1.0 - value as f32,
            "vertex_indices" | "vertex_index" => self.indices = list(property),
            "texcoord" => self.corner_uvs = list(property),
            "texnumber" => self.texture = value as usize,
            _ => return PropertyAccessResult::Ignored,
        }
        PropertyAccessResult::Set
    }
}

fn list(property: Property) -> Vec<f64> {
    fn widened<T: Into<f64>>(values: Vec<T>) -> Vec<f64> {
        values.into_iter().map(T::into).collect()
    }
    match property {
        Property::ListChar(values) => widened(values),
        Property::ListUChar(values) => widened(values),
        Property::ListShort(values) => widened(values),
        Property::ListUShort(values) => widened(values),
        Property::ListInt(values) => widened(values),
        Property::ListUInt(values) => widened(values),
        Property::ListFloat(values) => widened(values),
        Property::ListDouble(values) => values,
        _ => Vec::new(),
    }
}

pub fn read(bytes: &[u8], files: &Files, warnings: &mut Warnings) -> Result<Model> {
    let end = bytes.windows(END_OF_HEADER.len()).position(|window| window == END_OF_HEADER.as_bytes());
    let body_start = end.and_then(|end| Some(end + 1 + bytes[end..].iter().position(|&byte| byte == b'\n')?));
    let (head, mut body) = bytes.split_at(body_start.unwrap_or(bytes.len()));
    let head = text(head);
    let header = read_header(&head)?;
    let whole = if header.encoding == Encoding::Ascii { text(bytes) } else { Cow::Borrowed("") };
    let mut rows = lines(&whole).skip_while(|&(_, line)| line != END_OF_HEADER).skip(1);

    let (parser, mut builder) = (Parser::<Record>::new(), Builder::new(&header, files, warnings));
    for element in header.elements.values().filter(|element| !element.properties.is_empty()) {
        let ElementDef { name, count, .. } = element;
        for index in 0..*count {
            let cut_short = || damaged(format_args!("it is cut short after {index} of {count} of {}", quoted(name)));
            let record = match header.encoding {
                Encoding::Ascii => {
                    let (number, line) = rows.next().ok_or_else(cut_short)?;
                    let unreadable = format_args!("line {number} is not the numbers that the header gives for");
                    let refusal = |_| damaged(format_args!("{unreadable} {}: {}", quoted(name), quoted(line)));
                    parser.read_ascii_element(line, element).map_err(refusal)?
                }
                Encoding::BinaryBigEndian => {
                    parser.read_big_endian_element(&mut body, element).map_err(|_| cut_short())?
                }
                Encoding::BinaryLittleEndian => {
                    parser.read_little_endian_element(&mut body, element).map_err(|_| cut_short())?
                }
            };
            match name.as_str() {
                "vertex" => builder.add_vertex(record, index)?,
                "face" => builder.add_face(record, index, warnings)?,
                "tristrips" => return Err(unsupported("the PLY holds triangle strips; save it with faces")),
                _ => {}
            }
        }
    }
    Ok(builder.finish())
}

fn read_header(head: &str) -> Result<Header> {
    let (parser, mut plain) = (Parser::<Record>::new(), String::new());
    for (number, line) in lines(head) {
        let refusal = |_| damaged(format_args!("line {number} is no line of a PLY header: {}", quoted(line)));
        parser.read_header_line(line).map_err(refusal)?;
        plain.extend([line, "\n"]);
        if line == END_OF_HEADER {
            break;
        }
    }
    let header = parser.read_ply_header(&mut plain.as_bytes());
    let header = header.map_err(|error| damaged(error.to_string().lines().next().unwrap_or_default()))?;
    let lacks = |axis: &&str| header.elements.get("vertex").is_none_or(|it| !it.properties.contains_key(*axis));
    match ["x", "y", "z"].into_iter().find(lacks) {
        Some(axis) => Err(damaged(format_args!("the header gives the vertices no {axis}"))),
        None => Ok(header),
    }
}

struct Builder {
    /// The file's vertices, and the faces that use them as they are.
    shared: Primitive,
    /// For each texture, the faces that have a colour or coordinates of their own, and so need their own vertices.
    apart: Vec<Primitive>,
    triangulator: Triangulator,
    corners_apart: u64,
}

impl Builder {
    fn new(header: &Header, files: &Files, warnings: &mut Warnings) -> Self {
        let primitive = |image: Option<_>| Primitive {
            uv_sets: vec![Vec::new()],
            surface: Surface { color_texture: image.map(Texture::new), ..Surface::default() },
            ..Primitive::default()
        };
        let mut pictures = Pictures::default();
        // MeshLab's convention.
        let names = header.comments.iter().map(|comment| keyword(comment)).filter(|(word, _)| *word == "TextureFile");
        let mut images: Vec<_> =
            names.map(|(_, name)| or_warn(pictures.open(files, name, Content::Color), name, warnings)).collect();
        images.resize(images.len().max(1), None);
        let (shared, apart) = (primitive(images[0].clone()), images.into_iter().map(primitive).collect());
        Self { shared, apart, triangulator: Triangulator::default(), corners_apart: 0 }
    }

    fn add_vertex(&mut self, vertex: Record, index: usize) -> Result<()> {
        limits::MESH_VERTICES.check(index as u64 + 1)?;
        self.shared.positions.push(finite(vertex.position, format_args!("vertex {index}"))?);
        self.shared.colors.extend(vertex.color.map(linear_with_alpha));
        self.shared.uv_sets[0].extend(vertex.uv);
        Ok(())
    }

    fn add_face(&mut self, face: Record, number: usize, warnings: &mut Warnings) -> Result<()> {
        let (count, shared) = (self.shared.positions.len(), &mut self.shared);
        if let Some(index) = face.indices.iter().find(|index| !(0.0..count as f64).contains(index)) {
            return Err(bad_index(format_args!("face {number}"), "vertex", index, count));
        }
        limits::POLYGON_CORNERS.check(face.indices.len() as u64)?;
        limits::MESH_TRIANGLES.check(shared.triangles.len() as u64)?;
        warnings.count(LOOSE_ELEMENTS, usize::from(face.indices.len() < 3));
        let mut polygon: Vec<_> = face.indices.iter().map(|&index| index as u32).collect();
        let has_uvs = face.corner_uvs.len() == 2 * polygon.len();
        if face.color.is_none() && !has_uvs {
            self.triangulator.add(&polygon, &shared.positions, &mut shared.triangles);
            return Ok(());
        }
        self.corners_apart += polygon.len() as u64;
        limits::MESH_VERTICES.check(self.corners_apart)?;
        let textures = self.apart.len();
        let no_texture = || bad_index(format_args!("face {number}"), "texture", face.texture, textures);
        let own = self.apart.get_mut(face.texture).ok_or_else(no_texture)?;
        for (corner, vertex) in polygon.iter_mut().enumerate() {
            let index = std::mem::replace(vertex, own.positions.len() as u32) as usize;
            own.positions.push(shared.positions[index]);
            own.colors.extend(face.color.map(linear_with_alpha).or(shared.colors.get(index).copied()));
            own.uv_sets[0].push(match has_uvs {
                true => Vec2::new(face.corner_uvs[2 * corner] as f32, 1.0 - face.corner_uvs[2 * corner + 1] as f32),
                false => shared.uv_sets[0].get(index).copied().unwrap_or_default(),
            });
        }
        self.triangulator.add(&polygon, &own.positions, &mut own.triangles);
        Ok(())
    }

    fn finish(self) -> Model {
        let mut primitives: Vec<_> = [self.shared].into_iter().chain(self.apart).collect();
        primitives.retain(|primitive| !primitive.triangles.is_empty());
        for Primitive { colors, surface, .. } in &mut primitives {
            // Scanners write an alpha of zero where they mean none.
            let has_alpha = colors.iter().any(|color| color.w < 1.0) && colors.iter().any(|color| color.w > 0.0);
            if surface.color_texture.is_some() {
                // Colours beside a texture are a coarse copy of it.
                colors.clear();
            } else if colors.is_empty() {
                *surface = Surface::unpainted();
            } else if has_alpha {
                surface.alpha = Alpha::Blend;
            }
        }
        Model::of(primitives)
    }
}

fn linear_with_alpha(color: Vec4) -> Vec4 {
    linear(color.xyz()).extend(color.w)
}
