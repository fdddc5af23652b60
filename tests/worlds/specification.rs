//! A second writer, made from `docs/save-format.md` alone. It holds the reader to the specification, and makes files
//! that lie behind correct checksums.

use voxcast::blocks::Visibility;
use voxcast::formats::vxc::{self, World};
use voxcast::glam::{DQuat, DVec3, ivec3};
use voxcast::{CellBox, Material, Palette, Transform, Voxel};

use crate::{bytes_of, catalog};

/// Joins numbers, little-endian, and byte strings.
macro_rules! bytes {
    ($($part:expr),* $(,)?) => { [$(Part::bytes($part)),*].concat() };
}

pub trait Part {
    fn bytes(self) -> Vec<u8>;
}

macro_rules! numbers_are_parts {
    ($($number:ty)*) => { $(impl Part for $number {
        fn bytes(self) -> Vec<u8> {
            self.to_le_bytes().into()
        }
    })* };
}
numbers_are_parts!(u8 u32 i32 u64 f32 f64);

impl Part for &str {
    fn bytes(self) -> Vec<u8> {
        [&(self.len() as u32).to_le_bytes(), self.as_bytes()].concat()
    }
}

impl Part for Vec<u8> {
    fn bytes(self) -> Vec<u8> {
        self
    }
}

#[derive(Clone)]
pub struct Page {
    pub key: [i32; 3],
    pub present: u64,
    pub weight: u32,
    pub contents: Vec<u8>,
}

/// A save before compression.
#[derive(Clone)]
pub struct Draft {
    pub version: u32,
    /// From version 2 on, the sections come first.
    pub blocks: Vec<u8>,
    pub grids: Vec<Vec<Page>>,
    /// The objects, the generator and the endless part.
    pub rest: Vec<u8>,
    /// Whether frames are padded to the length that their weight calls for.
    pub pads: bool,
}

fn with_checksum(bytes: Vec<u8>) -> Vec<u8> {
    bytes![bytes.clone(), crc32fast::hash(&bytes)]
}

impl Draft {
    /// Appends a frame to the file and returns its description.
    fn frame(&self, file: &mut Vec<u8>, contents: &[u8], weight: u32) -> Vec<u8> {
        // One test makes half a million pages that are never unpacked.
        let mut stored = if contents.is_empty() { vec![0] } else { zstd::bulk::compress(contents, 1).unwrap() };
        if self.pads {
            let padding = (weight / 128).min(1 << 14);
            stored.extend(bytes![0x184D_2A50u32, padding, vec![0; padding as usize]]);
        }
        file.extend(&stored);
        bytes![stored.len() as u32, weight, crc32fast::hash(&stored)]
    }

    pub fn seal(&self) -> Vec<u8> {
        let mut file = with_checksum(bytes![b"\x89VXC\r\n\x1a\n".to_vec(), self.version]);
        let mut directory = bytes![self.blocks.clone(), self.grids.len() as u32];
        for pages in &self.grids {
            directory.extend(bytes![pages.len() as u32]);
            for Page { key: [x, y, z], present, weight, contents } in pages {
                directory.extend(bytes![*x, *y, *z, *present, self.frame(&mut file, contents, *weight)]);
            }
        }
        directory.extend(&self.rest);
        let trailer = bytes![file.len() as u64, self.frame(&mut file, &directory, directory.len() as u32)];
        bytes![file, with_checksum(trailer)]
    }

    /// One of everything.
    pub fn sample() -> Self {
        let (stone, wool, glass, red) = (0x8000_0000u32, 0x8000_0001u32, 0x8000_0002u32, 0x0100_00FFu32);
        let blocks = bytes![
            3u32,
            bytes![0u8, "t:stone"],
            bytes![1u8, "game:wool", "Wool", vec![200, 9, 8, 2], 0f32, 0.5f32, 0f32, 1f32, 0f32, 1.5f32],
            bytes![2u8, vec![10, 20, 30, 3], 2f32, 0.25f32, 0.125f32, 0.75f32, 3f32, 1.25f32],
        ];
        let uniform = bytes![1u8, stone];
        let one_bit = bytes![2u8, 1u8, 0u32, red, vec![0b0000_0010; 512]];
        let two_bits = bytes![2u8, 2u8, red, stone, wool, vec![0b0010_0100; 1024]];
        let runs = bytes![3u8, 2u8, 0u32, wool, glass, vec![1, 255, 2, 15, 0, 239], [0, 255].repeat(14)];
        let direct =
            bytes![0u8, (0..4096u32).flat_map(|cell| (0x0100_0000 + cell % 512).to_le_bytes()).collect::<Vec<_>>()];
        let page = |key, present, weight, contents| Page { key, present, weight, contents };
        let edits = vec![
            page([0, 0, -1], 1 << 1 | 1 << 4 | 1 << 16, 5 + 522 + 1038, bytes![uniform, one_bit, two_bits]),
            page([0, 0, 0], 0b11, 1038 + 5, bytes![runs, 1u8, 0u32]),
        ];
        let rest = bytes![
            2u32,
            bytes![0u32, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1u32, 1u8],
            bytes![1u32, 1.5, -2.0, 3e9, 0.0, 0.6, 0.0, 0.8, 0.5, 6u32, 0u8],
            bytes![1u8, "game:islands", 3u32, 0x0123_4567_89AB_CDEFu64, "rain"],
            bytes![1u8, 0u32, 8.5, 90.0, -4.25],
        ];
        Self {
            version: 1,
            blocks,
            grids: vec![edits, vec![page([-1, -1, -1], 1 << 63, 16385, direct)]],
            rest,
            pads: true,
        }
    }
}

/// Checks a world against [`Draft::sample`].
pub fn check_sample(world: &World) {
    let (scene, palette) = (&world.scene, world.scene.palette());
    let [(edits_id, edits), (model_id, model)] = scene.grids().collect::<Vec<_>>()[..] else { panic!("two grids") };
    let [stone, wool] = ["t:stone", "game:wool"].map(|id| Voxel::named(palette, id).unwrap());
    let red = Voxel::color([255, 0, 0]);

    let wool_block = palette.block(wool.as_block().unwrap()).unwrap();
    let Material { color, visibility, roughness, .. } = wool_block.material;
    assert_eq!((&*wool_block.name, color, visibility, roughness), ("Wool", [200, 9, 8], Visibility::Cutout, 0.5));
    let glass = edits.get([0, 1, 0]);
    let Material { color, visibility, emission, roughness, metal, opacity, absorption, ior, .. } =
        glass.material(palette).unwrap();
    assert_eq!((color, visibility), ([10, 20, 30], Visibility::Translucent));
    assert_eq!([emission, roughness, metal, opacity, absorption, ior], [2.0, 0.25, 0.125, 0.75, 3.0, 1.25]);

    assert_eq!((edits.chunk_count(), model.chunk_count()), (4, 1));
    for cell in CellBox::new([0, 0, 0], [15, 15, 15]).cells() {
        let (at, x) = (|chunk: [i32; 3]| cell + 16 * ivec3(chunk[0], chunk[1], chunk[2]), cell.x as usize);
        assert_eq!(edits.get(at([1, 0, -4])), stone);
        assert_eq!(edits.get(at([0, 0, -3])), if x % 8 == 1 { red } else { Voxel::EMPTY });
        assert_eq!(edits.get(at([0, 1, -4])), [red, stone, wool, red][x % 4]);
        let in_runs = match (cell.y, cell.z) {
            (0, _) => wool,
            (1, 0) => glass,
            _ => Voxel::EMPTY,
        };
        assert_eq!(edits.get(cell), in_runs);
        assert_eq!(model.get(at([-1, -1, -1])), Voxel::color([(cell.x + 16 * cell.z) as u8, cell.y as u8 % 2, 0]));
    }

    let objects: Vec<_> = scene.objects().map(|(_, it)| (it.grid, it.transform, it.layers, it.visible)).collect();
    let rotation = DQuat::from_xyzw(0.0, 0.6, 0.0, 0.8);
    let placed = Transform { translation: DVec3::new(1.5, -2.0, 3e9), rotation, scale: 0.5 };
    assert_eq!(objects, [(edits_id, Transform::IDENTITY, 1, true), (model_id, placed, 6, false)]);

    let (generator, endless) = (world.generator.as_ref().unwrap(), world.endless.as_ref().unwrap());
    assert_eq!((&*generator.name, generator.version, generator.seed), ("game:islands", 3, 0x0123_4567_89AB_CDEF));
    assert_eq!(generator.settings, b"rain");
    assert_eq!((endless.grid, endless.eye), (edits_id, DVec3::new(8.5, 90.0, -4.25)));
    assert_eq!(endless.cleared, [ivec3(1, 0, 0)]);
}

#[test]
fn a_file_made_from_the_specification_reads_and_saves() {
    let world = vxc::read(&Draft::sample().seal(), catalog(&[r#"id: "t:stone", color: (9, 9, 9)"#])).unwrap();
    check_sample(&world);
    check_sample(&vxc::read(&bytes_of(&world), Palette::new()).unwrap());
}
