//! The files of a pack that a test builds.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

/// The letters that stand for colours in textures and in expected pictures.
pub const COLORS: [(char, [u8; 4]); 9] = [
    ('R', [200, 0, 0, 255]),
    ('G', [0, 200, 0, 255]),
    ('B', [0, 0, 200, 255]),
    ('Y', [200, 200, 0, 255]),
    ('W', [255; 4]),
    // The game's tints of birch leaves and of fully powered redstone, and one for a colour map.
    ('b', [0x80, 0xa7, 0x55, 255]),
    ('r', [255, 50, 0, 255]),
    ('m', [10, 120, 90, 255]),
    ('.', [0; 4]),
];

#[derive(Default)]
pub struct Files(pub Vec<(String, Vec<u8>)>);

impl Files {
    pub fn add(&mut self, path: &str, content: impl Into<Vec<u8>>) {
        self.0.push((path.into(), content.into()));
    }

    pub fn blockstate(&mut self, name: &str, content: Value) {
        self.add(&format!("assets/minecraft/blockstates/{name}.json"), content.to_string());
    }

    pub fn model(&mut self, name: &str, content: Value) {
        self.add(&format!("assets/minecraft/models/block/{name}.json"), content.to_string());
    }

    /// A block that always shows one model, of its own name.
    pub fn block(&mut self, name: &str, model: Value) {
        self.blockstate(name, json!({"variants": {"": {"model": format!("block/{name}")}}}));
        self.model(name, model);
    }

    /// `rows` has a letter for each square of `scale` pixels, and spaces between rows.
    pub fn texture(&mut self, name: &str, rows: &str, scale: usize) {
        let rows: Vec<_> = rows.split(' ').map(str::as_bytes).collect();
        let picture = png(rows[0].len() * scale, rows.len() * scale, |x, y| rows[y / scale][x / scale].into());
        self.add(&format!("assets/minecraft/textures/block/{name}.png"), picture);
    }

    pub fn to_folder(&self, folder: &Path) -> PathBuf {
        for (path, content) in &self.0 {
            fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
            fs::write(folder.join(path), content).unwrap();
        }
        folder.to_owned()
    }

    /// Without the `archives` feature, a folder stands in.
    pub fn to_zip(&self, path: &Path) -> PathBuf {
        if !cfg!(feature = "archives") {
            return self.to_folder(path);
        }
        fs::write(path, crate::build::zip::archive(&self.0, |_| None)).unwrap();
        path.to_owned()
    }
}

pub fn png(width: usize, height: usize, letter: impl Fn(usize, usize) -> char) -> Vec<u8> {
    let texel = |at: usize| COLORS.iter().find(|(sign, _)| *sign == letter(at % width, at / width)).unwrap().1;
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(&Vec::from_iter((0..width * height).flat_map(texel))).unwrap();
    bytes
}

/// An element whose six faces are all `face`.
pub fn element(from: [i32; 3], to: [i32; 3], face: Value) -> Value {
    let faces = ["north", "south", "east", "west", "up", "down"].map(|side| (side.to_owned(), face.clone()));
    json!({"from": from, "to": to, "faces": serde_json::Map::from_iter(faces)})
}

/// A model of one box, whose texture variable is `t`.
pub fn one_box(from: [i32; 3], to: [i32; 3], texture: &str) -> Value {
    json!({"textures": {"t": format!("block/{texture}")}, "elements": [element(from, to, json!({"texture": "#t"}))]})
}

pub fn cube(texture: &str) -> Value {
    one_box([0; 3], [16; 3], texture)
}
