//! The blocks of a save, and the translation between its voxel codes and a palette's voxels.

use rustc_hash::FxHashMap;

use super::directory::{read_count, read_text, write_bytes};
use super::limits;
use crate::blocks::{Block, BlockId, Material, Palette, StableBlockId, Visibility};
use crate::formats::cursor::Cursor;
use crate::formats::error::{Result, damaged};
use crate::warnings::Warnings;
use crate::world::{Scene, Voxel};

const COLOR_CODE: u32 = 0x0100_0000;
const BLOCK_CODE: u32 = 0x8000_0000;

/// A block that a catalog defines, or that nothing does. Only its id is saved.
const NAMED: u8 = 0;
/// A named block that the program or a file's reader defined. No catalog can bring that back, so it is saved too.
const DEFINED: u8 = 1;
const NAMELESS: u8 = 2;

const VISIBILITIES: [Visibility; 4] =
    [Visibility::Empty, Visibility::Opaque, Visibility::Cutout, Visibility::Translucent];

/// The blocks that a scene uses, ready for writing.
pub(super) struct BlockCodes {
    /// Sorted, so that the order of the palette leaves no trace.
    records: Vec<Vec<u8>>,
    indices: FxHashMap<BlockId, u32>,
}

impl BlockCodes {
    pub fn of(scene: &Scene) -> Result<Self> {
        let used: FxHashMap<_, _> =
            scene.blocks_used().into_iter().map(|id| (id, record(scene.palette(), id))).collect();
        let mut records: Vec<_> = used.values().cloned().collect();
        records.sort_unstable();
        // After a rename two ids stand for one block.
        records.dedup();
        limits::BLOCKS.check(records.len() as u64)?;
        let index_of = |record: &Vec<u8>| records.partition_point(|other| other < record) as u32;
        Ok(Self { indices: used.iter().map(|(&id, record)| (id, index_of(record))).collect(), records })
    }

    pub fn code_of(&self, voxel: Voxel) -> u32 {
        match (voxel.as_block(), voxel.as_color()) {
            (Some(id), _) => BLOCK_CODE | self.indices[&id],
            (_, Some([red, green, blue])) => COLOR_CODE | u32::from_le_bytes([red, green, blue, 0]),
            _ => 0,
        }
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        out.extend((self.records.len() as u32).to_le_bytes());
        out.extend(self.records.iter().flatten());
    }
}

/// A save names a catalog's blocks and spells out the others, but it holds no atlas.
pub(in crate::formats) fn warn_of_lost_textures(scene: &Scene, warnings: &mut Warnings) {
    let has_own_texture = |id| scene.palette().own_definition(id).is_some_and(|block| block.texture.is_some());
    for id in scene.ids_in_use(has_own_texture) {
        warnings.name("a save holds no textures, so without a catalog these blocks will show their mean colour", id);
    }
}

pub(super) fn warn_of_undefined_blocks(scene: &Scene, warnings: &mut Warnings) {
    for id in scene.ids_in_use(|id| !scene.palette().is_defined(id)) {
        warnings.name("these blocks are drawn magenta until a catalog defines them", id);
    }
}

fn record(palette: &Palette, id: BlockId) -> Vec<u8> {
    let mut out = Vec::new();
    let Some(stable_id) = palette.stable_id(id) else {
        out.push(NAMELESS);
        write_material(palette.block(id).map_or(Palette::PLACEHOLDER, |block| block.material), &mut out);
        return out;
    };
    let definition = palette.own_definition(id);
    out.push(if definition.is_some() { DEFINED } else { NAMED });
    write_bytes(stable_id.as_str().as_bytes(), &mut out);
    if let Some(block) = definition {
        write_bytes(block.name.as_bytes(), &mut out);
        write_material(block.material, &mut out);
    }
    out
}

fn write_material(material: Material, out: &mut Vec<u8>) {
    let Material { color, visibility, emission, roughness, metal, opacity, absorption, ior } = material;
    out.extend(color);
    out.push(VISIBILITIES.iter().position(|&known| known == visibility).expect("every visibility is listed") as u8);
    out.extend([emission, roughness, metal, opacity, absorption, ior].map(f32::to_le_bytes).as_flattened());
}

fn read_material(cursor: &mut Cursor) -> Result<Material> {
    let [red, green, blue, visibility] = cursor.array()?;
    let unknown = || damaged(format_args!("a block has the unknown visibility {visibility}"));
    Ok(Material {
        color: [red, green, blue],
        visibility: *VISIBILITIES.get(usize::from(visibility)).ok_or_else(unknown)?,
        emission: cursor.f32()?,
        roughness: cursor.f32()?,
        metal: cursor.f32()?,
        opacity: cursor.f32()?,
        absorption: cursor.f32()?,
        ior: cursor.f32()?,
    })
}

/// The blocks of a save, as ids of the palette that they were read into.
#[derive(Debug)]
pub(super) struct BlockIds(Vec<BlockId>);

impl BlockIds {
    pub fn read(cursor: &mut Cursor, palette: &mut Palette) -> Result<Self> {
        let count = read_count(cursor, 8, "blocks", limits::BLOCKS)?;
        let stable_id = |cursor: &mut Cursor| read_text(cursor)?.parse::<StableBlockId>().map_err(damaged);
        let read_block = |_| match cursor.array()? {
            [NAMED] => Ok(palette.reserve(&stable_id(cursor)?)),
            [DEFINED] => {
                let (stable_id, name) = (stable_id(cursor)?, read_text(cursor)?);
                Ok(palette.define_fallback(&stable_id, Block::new(name, read_material(cursor)?)))
            }
            [NAMELESS] => Ok(palette.intern(read_material(cursor)?)),
            [kind] => Err(damaged(format_args!("a block is of the unknown kind {kind}"))),
        };
        (0..count).map(read_block).collect::<Result<_>>().map(Self)
    }

    pub fn voxel_of(&self, code: u32) -> Result<Voxel> {
        let voxel = match code.to_le_bytes() {
            [0, 0, 0, 0] => Some(Voxel::EMPTY),
            [red, green, blue, 1] => Some(Voxel::color([red, green, blue])),
            _ => code.checked_sub(BLOCK_CODE).and_then(|index| self.0.get(index as usize)).copied().map(Voxel::block),
        };
        voxel.ok_or_else(|| {
            damaged(format_args!("the voxel {code:#010x} is no colour and none of {} blocks", self.0.len()))
        })
    }
}
