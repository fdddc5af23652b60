//! Meshes in every format that is read.

use std::f32::consts::{PI, TAU};
use std::fmt::Write;

use serde_json::{Value, json};
use voxcast::glam::{BVec3, Vec2, Vec3};

/// Y is up, and triangles are counter-clockwise from outside.
#[derive(Clone, Default)]
pub struct Mesh {
    pub positions: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// None, or one for each position. Only pure colours mean the same in every format.
    pub colors: Vec<[u8; 3]>,
    /// None, or one for each position. Only glTF gets them.
    pub uvs: Vec<Vec2>,
}

impl Mesh {
    pub fn cuboid(low: [f32; 3], high: [f32; 3]) -> Self {
        let corner =
            |bits: u32| Vec3::select(BVec3::from([1, 2, 4].map(|bit| bits & bit != 0)), high.into(), low.into());
        let sides = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let triangles = sides.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
        Self { positions: (0..8).map(corner).collect(), triangles, ..Self::default() }
    }

    /// So many squares along u and v, which both run from 0 to 1. It faces along ∂u × ∂v.
    pub fn sheet([columns, rows]: [u32; 2], point: impl Fn(Vec2) -> Vec3) -> Self {
        let uv = |at: u32| {
            Vec2::new((at % (columns + 1)) as f32 / columns as f32, (at / (columns + 1)) as f32 / rows as f32)
        };
        let uvs = Vec::from_iter((0..(columns + 1) * (rows + 1)).map(uv));
        let corners = (0..columns * rows).map(|at| at + at / columns).map(|first| (first, first + columns + 1));
        let triangles = corners.flat_map(|(low, high)| [[low, low + 1, high + 1], [low, high + 1, high]]).collect();
        Self { positions: uvs.iter().copied().map(point).collect(), triangles, uvs, ..Self::default() }
    }

    /// A closed surface round the origin, with a radius for each direction.
    pub fn globe(rings: u32, radius: impl Fn(Vec3) -> f32) -> Self {
        Self::sheet([2 * rings, rings], |uv| {
            let ((sin, cos), girth) = ((uv.x.fract() * TAU).sin_cos(), (uv.y.fract() * PI).sin());
            let direction = Vec3::new(cos * girth, (uv.y * PI).cos(), sin * girth);
            direction * radius(direction)
        })
    }

    /// With no colours or texture coordinates.
    pub fn and(mut self, other: Self) -> Self {
        let first = self.positions.len() as u32;
        self.triangles.extend(other.triangles.iter().map(|corners| corners.map(|corner| first + corner)));
        self.positions.extend(other.positions);
        Self { colors: Vec::new(), uvs: Vec::new(), ..self }
    }

    pub fn inside_out(mut self) -> Self {
        self.triangles.iter_mut().for_each(|corners| corners.swap(1, 2));
        self
    }

    pub fn painted(self, color: impl Fn(Vec3) -> [u8; 3]) -> Self {
        Self { colors: self.positions.iter().copied().map(color).collect(), ..self }
    }

    pub fn obj(&self) -> Vec<u8> {
        let mut text = String::from("# A comment\no thing\n");
        for (at, Vec3 { x, y, z }) in self.positions.iter().enumerate() {
            let channels =
                self.colors.get(at).into_iter().flatten().map(|&it| format!(" {:.4}", f32::from(it) / 255.0));
            writeln!(text, "v {x} {y} {z}{}", String::from_iter(channels)).unwrap();
        }
        self.triangles.iter().for_each(|[a, b, c]| writeln!(text, "f {} {} {}", a + 1, b + 1, c + 1).unwrap());
        text.into()
    }

    /// The normal and the corners of each triangle, with Z up.
    fn facets(&self) -> impl Iterator<Item = [[f32; 3]; 4]> {
        self.triangles.iter().map(|corners| {
            let [a, b, c] = corners.map(|corner| self.positions[corner as usize]);
            [(b - a).cross(c - a).normalize_or_zero(), a, b, c].map(|it| [it.x, -it.z, it.y])
        })
    }

    pub fn stl(&self) -> Vec<u8> {
        let mut bytes = format!("{:80}", "solid, as some binary files start").into_bytes();
        bytes.extend((self.triangles.len() as u32).to_le_bytes());
        for facet in self.facets() {
            bytes.extend(facet.as_flattened().iter().flat_map(|number| number.to_le_bytes()).chain([0, 0]));
        }
        bytes
    }

    pub fn stl_text(&self) -> Vec<u8> {
        let facets = self.facets().map(|facet| {
            let [normal, a, b, c] = facet.map(|[x, y, z]| format!("{x:e} {y:e} {z:e}"));
            format!(" facet normal {normal}\n  outer loop\n   vertex {a}\n   vertex {b}\n   vertex {c}\n  endloop\n endfacet\n")
        });
        format!("solid thing\n{}endsolid thing\n", String::from_iter(facets)).into()
    }

    /// `encoding` is as the header spells it.
    pub fn ply(&self, encoding: &str) -> Vec<u8> {
        let channels = ["red", "green", "blue"].map(|name| format!("property uchar {name}\n")).concat();
        let mut bytes = Vec::from(format!(
            "ply\nformat {encoding} 1.0\ncomment A comment\nelement vertex {}\nproperty float x\nproperty float y\n\
             property float z\n{}element face {}\nproperty list uchar int vertex_indices\nend_header\n",
            self.positions.len(),
            if self.colors.is_empty() { "" } else { &channels },
            self.triangles.len()
        ));
        let word = |bits: u32| if encoding.contains("big") { bits.to_be_bytes() } else { bits.to_le_bytes() };
        for (at, &Vec3 { x, y, z }) in self.positions.iter().enumerate() {
            let color = self.colors.get(at).into_iter().flatten();
            match encoding {
                "ascii" => bytes
                    .extend(format!("{x} {y} {z}{}\n", String::from_iter(color.map(|it| format!(" {it}")))).bytes()),
                _ => bytes.extend([x, y, z].map(f32::to_bits).map(word).as_flattened().iter().chain(color)),
            }
        }
        for &[a, b, c] in &self.triangles {
            match encoding {
                "ascii" => bytes.extend(format!("3 {a} {b} {c}\n").bytes()),
                _ => bytes.extend([3].iter().chain([a, b, c].map(word).as_flattened())),
            }
        }
        bytes
    }

    pub fn gltf(&self) -> Gltf {
        let primitive = json!({ "attributes": { "POSITION": 0 }, "indices": 1 });
        let json = json!({
            "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [primitive] }], "accessors": [], "bufferViews": [],
        });
        let mut gltf = Gltf { json, buffer: Vec::new() };
        gltf.floats("VEC3", 3, self.positions.iter().flat_map(Vec3::to_array));
        let indices = self.triangles.as_flattened();
        gltf.accessor("SCALAR", 5125, indices.len(), indices.iter().flat_map(|index| index.to_le_bytes()));
        if !self.colors.is_empty() {
            let linear = self.colors.as_flattened().iter().map(|&channel| (f32::from(channel) / 255.0).powf(2.2));
            gltf.primitive()["attributes"]["COLOR_0"] = gltf.floats("VEC3", 3, linear).into();
        }
        if !self.uvs.is_empty() {
            gltf.primitive()["attributes"]["TEXCOORD_0"] =
                gltf.floats("VEC2", 2, self.uvs.iter().flat_map(Vec2::to_array)).into();
        }
        gltf
    }
}

pub struct Gltf {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Gltf {
    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Returns the number of the item in its list.
    fn push(&mut self, list: &str, item: Value) -> usize {
        let mut items = self.json[list].as_array().cloned().unwrap_or_default();
        items.push(item);
        let last = items.len() - 1;
        self.json[list] = items.into();
        last
    }

    fn view(&mut self, bytes: impl IntoIterator<Item = u8>) -> usize {
        let start = self.buffer.len();
        self.buffer.extend(bytes);
        let view = json!({ "buffer": 0, "byteOffset": start, "byteLength": self.buffer.len() - start });
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.json["buffers"] = json!([{ "byteLength": self.buffer.len() }]);
        self.push("bufferViews", view)
    }

    pub fn accessor(&mut self, kind: &str, component: u32, count: usize, bytes: impl IntoIterator<Item = u8>) -> usize {
        let view = self.view(bytes);
        self.push("accessors", json!({ "bufferView": view, "componentType": component, "count": count, "type": kind }))
    }

    pub fn floats(&mut self, kind: &str, width: usize, numbers: impl IntoIterator<Item = f32>) -> usize {
        let bytes = Vec::from_iter(numbers.into_iter().flat_map(f32::to_le_bytes));
        self.accessor(kind, 5126, bytes.len() / 4 / width, bytes)
    }

    /// Adds a texture whose texels stay square, and returns what a material names it by.
    pub fn texture(&mut self, png: Vec<u8>) -> Value {
        let view = self.view(png);
        let image = self.push("images", json!({ "bufferView": view, "mimeType": "image/png" }));
        self.json["samplers"] = json!([{ "magFilter": 9728 }]);
        json!({ "index": self.push("textures", json!({ "source": image, "sampler": 0 })) })
    }

    pub fn made_of(mut self, material: Value) -> Self {
        self.primitive()["material"] = self.push("materials", material).into();
        self
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let [total, text, data] =
            [28 + json.len() + self.buffer.len(), json.len(), self.buffer.len()].map(|it| super::words(&[it as i32]));
        [&b"glTF\x02\0\0\0"[..], &total, &text, b"JSON", &json, &data, b"BIN\0", &self.buffer].concat()
    }

    /// The JSON, with its buffer at `uri`.
    pub fn text(&self, uri: &str) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"][0]["uri"] = uri.into();
        format!("{json:#}").into()
    }

    /// The JSON, with its buffer inside it.
    pub fn embedded(&self) -> Vec<u8> {
        const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        let digits = self.buffer.chunks(3).flat_map(|bytes| {
            let bits = (0..3).fold(0, |bits, at| bits << 8 | usize::from(*bytes.get(at).unwrap_or(&0)));
            (0..4).map(move |at| if at <= bytes.len() { DIGITS[bits >> (18 - 6 * at) & 63] as char } else { '=' })
        });
        self.text(&format!("data:application/octet-stream;base64,{}", String::from_iter(digits)))
    }
}

/// The size of the samples tells their depth, which is 8 or 16 bits.
pub fn png([width, height]: [u32; 2], color: png::ColorType, samples: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(color);
    let is_deep = samples.len() > (width * height) as usize * color.samples();
    encoder.set_depth(if is_deep { png::BitDepth::Sixteen } else { png::BitDepth::Eight });
    encoder.write_header().unwrap().write_image_data(samples).unwrap();
    bytes
}

/// A small, valid file of each kind, with its extension.
pub fn samples() -> Vec<(&'static str, Vec<u8>)> {
    let mut mesh = Mesh::cuboid([-1.0, 0.0, 2.0], [3.0, 2.5, 3.0]).painted(|point| [(point.y * 99.0) as u8, 200, 9]);
    mesh.uvs = mesh.positions.iter().map(|point| point.truncate()).collect();
    let mut gltf = mesh.gltf();
    let texture = gltf.texture(png([2, 1], png::ColorType::Rgba, &[9, 9, 9, 255, 200, 0, 0, 99]));
    let pbr = json!({ "baseColorTexture": texture, "metallicRoughnessTexture": texture });
    let mut gltf =
        gltf.made_of(json!({ "pbrMetallicRoughness": pbr, "alphaMode": "BLEND", "emissiveFactor": [1, 0, 0] }));
    gltf.json["nodes"] = json!([{ "children": [1], "rotation": [0, 0.6, 0, 0.8] }, { "mesh": 0, "scale": [1, -2, 1] }]);
    let polygons = "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 4 0 0\nv 1 1 0\nv 0 4 1\nvt 0 1\nf 2/1 3/1 -1/-1 1/1\nl 1 2\n";
    vec![
        ("glb", gltf.glb()),
        ("gltf", gltf.embedded()),
        ("obj", mesh.obj()),
        ("obj", polygons.into()),
        ("stl", mesh.stl()),
        ("stl", mesh.stl_text()),
        ("ply", mesh.ply("ascii")),
        ("ply", mesh.ply("binary_little_endian")),
        ("png", png([3, 2], png::ColorType::Grayscale, &[0, 9, 200, 30, 255, 4])),
    ]
}
