//! Binary glTF. Its buffer holds all vertices, then all indices, then the pictures.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

use glam::{DAffine3, DMat4, Vec3};
use gltf_json::accessor::{FLOAT, UNSIGNED_INT};
use gltf_json::buffer::{ARRAY_BUFFER, ELEMENT_ARRAY_BUFFER};
use gltf_json::texture::{NEAREST, NEAREST_MIPMAP_LINEAR};
use serde_json::{Value, json};

use super::{REMEDY, pngs};
use crate::blocks::{Material, Visibility};
use crate::formats::error::Result;
use crate::formats::mesh::limits;
use crate::mesh::{Coat, Extract, Facet};
use crate::write_atomically;

/// A position, a normal and texture coordinates.
const VERTEX_BYTES: usize = 32;
const INDEX_BYTES: usize = 4;
/// Of the file, and of its two chunks.
const HEADER_BYTES: [usize; 2] = [12, 8];

pub fn write(path: &Path, extract: &Extract) -> Result<()> {
    let pngs = pngs(&extract.pictures)?;
    let (json, buffer_bytes) = document(extract, &pngs);
    let mut json = serde_json::to_vec(&json).map_err(io::Error::from)?;
    json.resize(json.len().next_multiple_of(4), b' ');
    let ([file_header, chunk_header], padded) = (HEADER_BYTES, buffer_bytes.next_multiple_of(4));
    let length = file_header + chunk_header + json.len() + if padded > 0 { chunk_header + padded } else { 0 };
    limits::GLB_BYTES.check(length as u64).map_err(|error| error.advising(REMEDY))?;

    let word = |number: usize| (number as u32).to_le_bytes();
    write_atomically(path, |file| {
        file.write_all([*b"glTF", word(2), word(length), word(json.len()), *b"JSON"].as_flattened())?;
        file.write_all(&json)?;
        if padded > 0 {
            file.write_all([word(padded), *b"BIN\0"].as_flattened())?;
            write_geometry(file, extract)?;
            pngs.iter().try_for_each(|png| file.write_all(png))?;
            file.write_all(&[0; 3][..padded - buffer_bytes])?;
        }
        Ok(())
    })
}

fn write_geometry(file: &mut impl Write, extract: &Extract) -> io::Result<()> {
    let primitives = || extract.meshes.values().flat_map(|mesh| mesh.values());
    for facet in primitives().flatten() {
        for vertex in facet.vertices() {
            let (([x, y, z], [u, v]), normal) = ((vertex.position.into(), vertex.uv.into()), facet.normal);
            file.write_all([x, y, z, normal.x, normal.y, normal.z, u, v].map(f32::to_le_bytes).as_flattened())?;
        }
    }
    for facets in primitives() {
        let mut first = 0;
        for count in facets.iter().map(|facet| facet.vertices().len() as u32) {
            for last in first + 2..first + count {
                file.write_all([first, last - 1, last].map(u32::to_le_bytes).as_flattened())?;
            }
            first += count;
        }
    }
    Ok(())
}

/// The JSON, and the length of the buffer that it describes.
fn document(extract: &Extract, pngs: &[Vec<u8>]) -> (Value, usize) {
    let mut geometry = Geometry::default();
    let meshes = extract.meshes.values().map(|mesh| {
        json!({ "primitives": Vec::from_iter(mesh.iter().map(|(&coat, facets)| geometry.primitive(facets, coat))) })
    });
    let meshes = Vec::from_iter(meshes);
    let Geometry { accessors, vertex_bytes, index_bytes } = geometry;
    let mut views = vec![
        json!({ "buffer": 0, "byteLength": vertex_bytes, "byteStride": VERTEX_BYTES, "target": ARRAY_BUFFER }),
        json!({ "buffer": 0, "byteOffset": vertex_bytes, "byteLength": index_bytes, "target": ELEMENT_ARRAY_BUFFER }),
    ];
    let (mut length, mut images, mut textures) = (vertex_bytes + index_bytes, Vec::new(), Vec::new());
    for (picture, png) in extract.pictures.iter().zip(pngs) {
        textures.push(json!({ "source": images.len(), "sampler": usize::from(picture.is_tile) }));
        images.push(json!({ "name": picture.name, "bufferView": views.len(), "mimeType": "image/png" }));
        views.push(json!({ "buffer": 0, "byteOffset": length, "byteLength": png.len() }));
        length += png.len();
    }

    let mut root = json!({
        "asset": { "version": "2.0", "generator": concat!("voxcast ", env!("CARGO_PKG_VERSION")) },
        "scene": 0,
        "scenes": [{}],
    });
    // glTF allows no empty list.
    if meshes.is_empty() {
        return (root, 0);
    }
    let materials = Vec::from_iter(extract.coats.iter().map(material));
    let extensions = materials.iter().filter_map(|material| material["extensions"].as_object());
    let extensions = BTreeSet::from_iter(extensions.flat_map(|used| used.keys()));
    if !extensions.is_empty() {
        root["extensionsUsed"] = json!(extensions);
    }
    let (nodes, tops) = nodes(extract);
    root["scenes"][0]["nodes"] = tops.into();
    let samplers = [NEAREST, NEAREST_MIPMAP_LINEAR].map(|far| json!({ "magFilter": NEAREST, "minFilter": far }));
    for (name, list) in [
        ("nodes", nodes),
        ("meshes", meshes),
        ("materials", materials),
        ("textures", textures),
        ("samplers", samplers.into()),
        ("images", images),
        ("accessors", accessors),
        ("bufferViews", views),
        ("buffers", vec![json!({ "byteLength": length })]),
    ] {
        root[name] = list.into();
    }
    (root, length)
}

/// All nodes, and the numbers of those that have no parent.
fn nodes(extract: &Extract) -> (Vec<Value>, Vec<usize>) {
    let grids = Vec::from_iter(extract.meshes.keys());
    let (mut children, mut tops) = (vec![Vec::new(); extract.nodes.len()], Vec::new());
    for (number, node) in extract.nodes.iter().enumerate() {
        node.parent.map_or(&mut tops, |parent| &mut children[parent]).push(number);
    }
    let nodes = extract.nodes.iter().zip(children).map(|(node, children)| {
        let matrix = DMat4::from(node.transform).to_cols_array();
        let fields = [
            ("name", (!node.name.is_empty()).then(|| json!(node.name))),
            ("matrix", (node.transform != DAffine3::IDENTITY).then(|| json!(matrix))),
            ("mesh", node.grid.and_then(|grid| grids.binary_search(&&grid).ok()).map(Value::from)),
            ("children", (!children.is_empty()).then(|| children.into())),
        ];
        fields.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    });
    (nodes.collect(), tops)
}

#[derive(Default)]
struct Geometry {
    accessors: Vec<Value>,
    vertex_bytes: usize,
    index_bytes: usize,
}

impl Geometry {
    fn primitive(&mut self, facets: &[Facet], coat: usize) -> Value {
        let positions = || facets.iter().flat_map(Facet::vertices).map(|vertex| vertex.position);
        let (vertices, first) = (positions().count(), self.accessors.len());
        let indices = 3 * (vertices - 2 * facets.len());
        let accessor = |view: usize, offset: usize, component: u32, count: usize, kind: &str| json!({ "bufferView": view, "byteOffset": offset, "componentType": component, "count": count, "type": kind });
        let attributes = [(0, "VEC3"), (12, "VEC3"), (24, "VEC2")];
        self.accessors.extend(attributes.map(|(at, kind)| accessor(0, self.vertex_bytes + at, FLOAT, vertices, kind)));
        self.accessors.push(accessor(1, self.index_bytes, UNSIGNED_INT, indices, "SCALAR"));
        self.accessors[first]["min"] = json!(positions().fold(Vec3::MAX, Vec3::min).as_dvec3().to_array());
        self.accessors[first]["max"] = json!(positions().fold(Vec3::MIN, Vec3::max).as_dvec3().to_array());
        self.vertex_bytes += vertices * VERTEX_BYTES;
        self.index_bytes += indices * INDEX_BYTES;
        let attributes = json!({ "POSITION": first, "NORMAL": first + 1, "TEXCOORD_0": first + 2 });
        json!({ "attributes": attributes, "indices": first + 3, "material": coat })
    }
}

fn material(coat: &Coat) -> Value {
    let Material { visibility, emission, roughness, metal, opacity, ior, .. } = coat.material;
    let texture = json!({ "index": coat.picture });
    let pbr = json!({ "baseColorTexture": texture, "metallicFactor": metal, "roughnessFactor": roughness });
    let mut material = json!({ "name": coat.name, "pbrMetallicRoughness": pbr });
    match visibility {
        Visibility::Cutout => material["alphaMode"] = "MASK".into(),
        // An engine that lacks the extension for transmission would show glass as opaque. All can blend.
        Visibility::Translucent => {
            material["alphaMode"] = "BLEND".into();
            material["pbrMetallicRoughness"]["baseColorFactor"] = json!([1.0, 1.0, 1.0, opacity]);
            material["extensions"]["KHR_materials_ior"] = json!({ "ior": ior });
        }
        _ => {}
    }
    // In glTF even the roughest surface has a sheen, which would wash out dark colours.
    if roughness == 1.0 && metal == 0.0 {
        material["extensions"]["KHR_materials_specular"] = json!({ "specularFactor": 0 });
    }
    if emission > 0.0 {
        material["emissiveTexture"] = texture;
        material["emissiveFactor"] = vec![emission.min(1.0); 3].into();
    }
    if emission > 1.0 {
        material["extensions"]["KHR_materials_emissive_strength"] = json!({ "emissiveStrength": emission });
    }
    material
}
