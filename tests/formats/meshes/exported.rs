//! Readers of the meshes that voxcast writes, which share no code with it.

use std::collections::HashMap;
use std::fs;
use std::io::Cursor;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use voxcast::glam::{DMat4, DVec2, DVec3};

pub struct Triangle {
    pub corners: [DVec3; 3],
    /// With v running down.
    pub uvs: [DVec2; 3],
    pub normal: DVec3,
    /// The names of its node and of those above it, as `/outer/inner`.
    pub part: String,
    pub material: String,
}

impl Triangle {
    /// Twice as long as its area.
    pub fn cross(&self) -> DVec3 {
        (self.corners[1] - self.corners[0]).cross(self.corners[2] - self.corners[0])
    }
}

#[derive(Default)]
pub struct Exported {
    pub triangles: Vec<Triangle>,
    /// The side and the texels of each material's picture.
    pictures: HashMap<String, (u32, Vec<u8>)>,
    /// Of a GLB.
    pub json: Value,
}

impl Exported {
    pub fn open(path: &Path) -> Self {
        let mut mesh = Self::default();
        match path.extension().unwrap().eq_ignore_ascii_case("glb") {
            true => mesh.read_glb(&fs::read(path).unwrap()),
            false => mesh.read_obj(path),
        }
        assert!(mesh.triangles.iter().all(|it| it.cross().normalize().dot(it.normal) > 0.999), "a normal is wrong");
        mesh
    }

    /// By the divergence theorem. It is the same from any point only if the surface is closed.
    pub fn volume(&self) -> f64 {
        let near = self.triangles.first().map_or(DVec3::ZERO, |first| first.corners[0]);
        let from =
            |point: DVec3| self.triangles.iter().map(|it| (it.corners[0] - point).dot(it.cross())).sum::<f64>() / 6.0;
        let [one, other] = [near, near + DVec3::new(101.0, -37.0, 59.0)].map(from);
        assert!((one - other).abs() < 1e-3, "the surface is not closed: {one} and {other}");
        one
    }

    pub fn area(&self) -> f64 {
        self.triangles.iter().map(|triangle| triangle.cross().length() / 2.0).sum()
    }

    /// The first front face that a ray meets, its distance, and the texel there.
    pub fn hit(&self, origin: DVec3, direction: DVec3) -> Option<(&Triangle, f64, [u8; 4])> {
        let hits = self.triangles.iter().filter(|it| it.normal.dot(direction) < 0.0).filter_map(|triangle| {
            let [a, b, c] = triangle.corners.map(|corner| corner - origin);
            let weights = DVec3::from([b.cross(c), c.cross(a), a.cross(b)].map(|area| -area.dot(direction)));
            let distance = a.dot(triangle.cross()) / direction.dot(triangle.cross());
            (weights.min_element() >= 0.0 && distance > 0.0)
                .then(|| (triangle, distance, weights / weights.element_sum()))
        });
        let (triangle, distance, weights) = hits.min_by(|a, b| a.1.total_cmp(&b.1))?;
        let uv: DVec2 = (0..3).map(|corner| triangle.uvs[corner] * weights[corner]).sum();
        let (side, texels) = &self.pictures[&triangle.material];
        let texel = (uv.fract_gl() * f64::from(*side)).as_uvec2();
        Some((triangle, distance, texels.as_chunks().0[(texel.y * side + texel.x) as usize]))
    }

    fn add_picture(&mut self, material: &str, png: &[u8]) {
        let mut reader = png::Decoder::new(Cursor::new(png)).read_info().unwrap();
        let mut texels = vec![0; reader.output_buffer_size().unwrap()];
        let side = reader.next_frame(&mut texels).unwrap().width;
        assert!(self.pictures.insert(material.into(), (side, texels)).is_none(), "two materials are named {material}");
    }

    fn read_glb(&mut self, bytes: &[u8]) {
        let end = 20 + u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
        let json: Value = serde_json::from_slice(&bytes[20..end]).unwrap();
        let number = |value: &Value| value.as_u64().unwrap_or(0) as usize;
        let item = |list: &str, index: &Value| &json[list][number(index)];
        let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
        let view = |index: &Value| &bytes[end + 8 + number(&item("bufferViews", index)["byteOffset"])..];
        let word = |accessor: &Value, element: usize, component: usize| {
            let accessor = item("accessors", accessor);
            let stride = number(&item("bufferViews", &accessor["bufferView"])["byteStride"]).max(4);
            let at = number(&accessor["byteOffset"]) + element * stride + 4 * component;
            u32::from_le_bytes(view(&accessor["bufferView"])[at..at + 4].try_into().unwrap())
        };
        for material in list(&json["materials"]) {
            let texture = item("textures", &material["pbrMetallicRoughness"]["baseColorTexture"]["index"]);
            self.add_picture(
                material["name"].as_str().unwrap(),
                view(&item("images", &texture["source"])["bufferView"]),
            );
        }
        let mut waiting = Vec::from_iter(
            list(&json["scenes"][0]["nodes"]).into_iter().map(|it| (it, DMat4::IDENTITY, String::new())),
        );
        while let Some((index, outer, path)) = waiting.pop() {
            let node = item("nodes", &index);
            let matrix = outer * serde_json::from_value(node["matrix"].clone()).unwrap_or(DMat4::IDENTITY);
            let part = node["name"].as_str().map_or(path.clone(), |name| format!("{path}/{name}"));
            waiting.extend(list(&node["children"]).into_iter().map(|child| (child, matrix, part.clone())));
            let order = if matrix.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
            for primitive in node.get("mesh").map(|mesh| list(&item("meshes", mesh)["primitives"])).unwrap_or_default()
            {
                let float = |name: &str, vertex, at| {
                    f64::from(f32::from_bits(word(&primitive["attributes"][name], vertex, at)))
                };
                let vector = |name, vertex| DVec3::from([0, 1, 2].map(|at| float(name, vertex, at)));
                for first in (0..number(&item("accessors", &primitive["indices"])["count"])).step_by(3) {
                    let vertices = order.map(|corner| word(&primitive["indices"], first + corner, 0) as usize);
                    self.triangles.push(Triangle {
                        corners: vertices.map(|vertex| matrix.transform_point3(vector("POSITION", vertex))),
                        uvs: vertices.map(|vertex| [0, 1].map(|at| float("TEXCOORD_0", vertex, at)).into()),
                        normal: matrix
                            .inverse()
                            .transpose()
                            .transform_vector3(vector("NORMAL", vertices[0]))
                            .normalize(),
                        part: part.clone(),
                        material: item("materials", &primitive["material"])["name"].as_str().unwrap().into(),
                    });
                }
            }
        }
        self.json = json;
    }

    fn read_obj(&mut self, path: &Path) {
        let (mut numbers, mut part, mut material) =
            (HashMap::<String, Vec<DVec3>>::new(), String::new(), String::new());
        let mut lines = Vec::from_iter(fs::read_to_string(path).unwrap().lines().rev().map(String::from));
        while let Some(line) = lines.pop() {
            let (word, rest) = line.split_once(' ').unwrap_or_default();
            let beside = || fs::read(path.with_file_name(rest)).unwrap();
            match word {
                "mtllib" => lines.extend(String::from_utf8(beside()).unwrap().lines().rev().map(String::from)),
                "map_Kd" => self.add_picture(&material, &beside()),
                "newmtl" | "usemtl" => material = rest.into(),
                "o" => part = format!("/{rest}"),
                "v" | "vt" | "vn" => {
                    let values = Vec::from_iter(rest.split(' ').map(|it| it.parse().unwrap()).chain([0.0]));
                    numbers.entry(word.into()).or_default().push(DVec3::from_slice(&values));
                }
                "f" => {
                    let value = |(index, kind): (&str, &str)| numbers[kind][index.parse::<usize>().unwrap() - 1];
                    let corner = |text: &str| Vec::from_iter(text.split('/').zip(["v", "vt", "vn"]).map(value));
                    let polygon = Vec::from_iter(rest.split(' ').map(corner));
                    for corners in (2..polygon.len()).map(|last| [0, last - 1, last].map(|at| &polygon[at])) {
                        let uvs = corners.map(|corner| DVec2::new(corner[1].x, 1.0 - corner[1].y));
                        let (normal, part, material) = (corners[0][2], part.clone(), material.clone());
                        self.triangles.push(Triangle { corners: corners.map(|it| it[0]), uvs, normal, part, material });
                    }
                }
                _ => {}
            }
        }
    }
}

/// The errors and warnings of Khronos's validator.
pub fn faults_of_glb(path: &Path) -> Vec<String> {
    const HELP: &str = "the validator needs Node.js, and `npm ci --prefix scripts/gltf`";
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/gltf/validate.js");
    let output = Command::new("node").arg(script).stdin(fs::File::open(path).unwrap()).output().expect(HELP);
    assert!(output.status.success(), "{}. {HELP}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}
