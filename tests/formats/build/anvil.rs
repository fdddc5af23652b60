//! The regions of Minecraft's worlds.

use std::io::Write;

use super::gzip;
use super::nbt::{Tag, bytes, compound, document, int, ints, list, longs, state, string};

/// How a version of the game lays a column out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    /// 1.8 to 1.12.
    Numbered,
    /// 1.13 and 1.14.
    Straddling,
    /// 1.16 and 1.17.
    Padded,
    /// The snapshots before 1.18.
    ContainersUnderLevel,
    /// From 1.18.
    Containers,
    /// From 26.3.
    BareNames,
}

use Layout::*;
pub const LAYOUTS: [Layout; 6] = [Numbered, Straddling, Padded, ContainersUnderLevel, Containers, BareNames];

/// A block, as a state and as its id and data value in 1.12.
pub type Block<'a> = (&'a str, u16, u8);
pub const AIR: Block = ("minecraft:air", 0, 0);
pub const STONE: Block = ("minecraft:stone", 1, 0);

/// A biome's name and number.
pub type Biome<'a> = (&'a str, u8);
pub const PLAINS: Biome = ("minecraft:plains", 1);

/// The distinct items, and the place among them of each.
fn numbered<T: Copy + PartialEq>(items: impl Iterator<Item = T>) -> (Vec<T>, Vec<usize>) {
    let mut distinct = Vec::new();
    let place = |item| {
        distinct.iter().position(|&other| other == item).unwrap_or_else(|| {
            distinct.push(item);
            distinct.len() - 1
        })
    };
    let places = items.map(place).collect();
    (distinct, places)
}

fn packed(places: &[usize], entries: usize, least_bits: usize, straddles: bool) -> Tag {
    let bits = (least_bits..).find(|bits| 1 << bits >= entries).unwrap();
    let first_bit =
        |cell: usize| if straddles { cell * bits } else { cell / (64 / bits) * 64 + cell % (64 / bits) * bits };
    let mut words = vec![0_u64; (first_bit(places.len() - 1) + bits).div_ceil(64)];
    for (cell, place) in places.iter().enumerate() {
        for bit in (0..bits).filter(|bit| place >> bit & 1 == 1).map(|bit| first_bit(cell) + bit) {
            words[bit / 64] |= 1 << (bit % 64);
        }
    }
    longs(&words)
}

fn container(entries: Vec<Tag>, places: &[usize], least_bits: usize) -> Tag {
    let data = (entries.len() > 1).then(|| ("data", packed(places, entries.len(), least_bits, false)));
    compound(&Vec::from_iter([("palette", list(&entries))].into_iter().chain(data)))
}

/// Cells are counted from the column's corner at height 0.
pub struct Column<'a> {
    pub layout: Layout,
    pub position: [i32; 2],
    pub sections: std::ops::Range<i32>,
    pub block: &'a dyn Fn([i32; 3]) -> Block<'a>,
    pub biome: &'a dyn Fn([i32; 3]) -> Biome<'a>,
    pub status: Option<&'a str>,
}

impl<'a> Column<'a> {
    pub fn new(layout: Layout, position: [i32; 2], block: &'a dyn Fn([i32; 3]) -> Block<'a>) -> Self {
        let status = match layout {
            Numbered => None,
            Straddling => Some("postprocessed"),
            Padded | ContainersUnderLevel => Some("full"),
            Containers | BareNames => Some("minecraft:full"),
        };
        Self { layout, position, sections: 0..1, block, biome: &|_| PLAINS, status }
    }

    fn biome_cubes(&self, floor: i32, count: i32) -> impl Iterator<Item = Biome<'a>> {
        (0..count).map(move |cube| (self.biome)([cube % 4 * 4, floor + cube / 16 * 4, cube / 4 % 4 * 4]))
    }

    fn section(&self, y: i32) -> Tag {
        let cells =
            Vec::from_iter((0..4096).map(|cell| (self.block)([cell % 16, 16 * y + cell / 256, cell / 16 % 16])));
        let (blocks, places) = numbered(cells.iter().copied());
        let nibbles =
            |of: fn(&Block) -> u8| bytes(&Vec::from_iter(cells.chunks(2).map(|two| of(&two[0]) | of(&two[1]) << 4)));
        let entry = |&(text, ..): &Block| match self.layout {
            BareNames if blocks.iter().all(|block| !block.0.contains('[')) => string(text),
            BareNames if !text.contains('[') => compound(&[("", string(text))]),
            _ => state(text),
        };
        let entries = Vec::from_iter(blocks.iter().map(entry));
        let mut fields = match self.layout {
            Numbered => vec![
                ("Blocks", bytes(&Vec::from_iter(cells.iter().map(|block| block.1 as u8)))),
                ("Data", nibbles(|block| block.2)),
                ("Add", nibbles(|block| (block.1 >> 8) as u8)),
            ],
            Straddling | Padded => vec![
                ("BlockStates", packed(&places, entries.len(), 4, self.layout == Straddling)),
                ("Palette", list(&entries)),
            ],
            _ => {
                let (biomes, cubes) = numbered(self.biome_cubes(16 * y, 64));
                let names = biomes.iter().map(|biome| string(biome.0)).collect();
                vec![("block_states", container(entries, &places, 4)), ("biomes", container(names, &cubes, 1))]
            }
        };
        fields.push(("Y", Tag(1, vec![y as u8])));
        compound(&fields)
    }

    pub fn to_nbt(&self) -> Vec<u8> {
        let sections = list(&Vec::from_iter(self.sections.clone().map(|y| self.section(y))));
        let mut fields = vec![("xPos", int(self.position[0])), ("zPos", int(self.position[1]))];
        fields.extend(self.status.map(|status| ("Status", string(status))));
        let flat = Vec::from_iter((0..256).map(|cell| (self.biome)([cell % 16, 0, cell / 16]).1));
        let version = match self.layout {
            Numbered => {
                fields.extend([("Sections", sections), ("Biomes", bytes(&flat))]);
                return document("", &[("Level", compound(&fields))]);
            }
            Straddling => {
                fields.push(("Biomes", ints(&Vec::from_iter(flat.into_iter().map(i32::from)))));
                1631
            }
            Padded => {
                let cubes = self.biome_cubes(16 * self.sections.start.min(0), 1536);
                fields.push(("Biomes", ints(&Vec::from_iter(cubes.map(|biome| biome.1.into())))));
                2730
            }
            ContainersUnderLevel => 2838,
            Containers | BareNames => {
                let version = int(if self.layout == Containers { 3955 } else { 5023 });
                return document("", &[fields, vec![("sections", sections), ("DataVersion", version)]].concat());
            }
        };
        fields.push(("Sections", sections));
        document("", &[("DataVersion", int(version)), ("Level", compound(&fields))])
    }
}

/// The kind of compression, and then the data.
pub fn compressed(kind: u8, nbt: &[u8]) -> Vec<u8> {
    let mut out = vec![kind];
    match kind {
        1 => out.extend(gzip(nbt)),
        2 => {
            let mut encoder = flate2::write::ZlibEncoder::new(&mut out, flate2::Compression::fast());
            encoder.write_all(nbt).and_then(|()| encoder.finish()).unwrap();
        }
        4 => {
            let mut encoder = lz4_java_wrc::Lz4BlockOutput::new(&mut out);
            encoder.write_all(nbt).and_then(|()| encoder.flush()).unwrap();
        }
        _ => out.extend(nbt),
    }
    out
}

/// A region of what [`compressed`] gives for each column.
pub fn region(columns: impl IntoIterator<Item = ([i32; 2], Vec<u8>)>) -> Vec<u8> {
    let mut file = vec![0; 8192];
    for ([x, z], data) in columns {
        let (start, slot) = (file.len(), 4 * (x.rem_euclid(32) + 32 * z.rem_euclid(32)) as usize);
        file.extend((data.len() as u32).to_be_bytes().into_iter().chain(data));
        file.resize(file.len().next_multiple_of(4096), 0);
        let word = (start / 4096) << 8 | ((file.len() - start) / 4096);
        file[slot..slot + 4].copy_from_slice(&(word as u32).to_be_bytes());
    }
    file
}

/// A column of each layout, left uncompressed for the fuzzer to reach, and one in each compression.
pub fn sample() -> Vec<u8> {
    let blocks = [AIR, STONE, ("minecraft:oak_fence", 85, 0), ("minecraft:water[level=0]", 9, 0)];
    let block = |[x, y, z]: [i32; 3]| if y < 2 { blocks[(x + z) as usize % 4] } else { AIR };
    let biome = |[x, ..]: [i32; 3]| if x < 8 { PLAINS } else { ("minecraft:swamp", 6) };
    let column = |layout, position| Column { biome: &biome, ..Column::new(layout, position, &block) }.to_nbt();
    let plain = (0..).zip(LAYOUTS).map(|(x, layout)| ([x, 0], compressed(3, &column(layout, [x, 0]))));
    region(plain.chain([1, 2, 4].map(|kind| ([kind, 1], compressed(kind as u8, &column(Containers, [kind, 1]))))))
}
