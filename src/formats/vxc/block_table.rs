//! The blocks of a save, and the translation between its voxel codes and a palette's voxels.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::directory::{read_count, read_text, write_bytes};
use super::limits;
use super::shapes::{self, Form};
use crate::blocks::{Block, BlockId, Material, Palette, StableBlockId, Visibility};
use crate::formats::cursor::Cursor;
use crate::formats::error::{Result, damaged};
use crate::warnings::Warnings;
use crate::world::{Grid, Scene, Voxel};

const COLOR_CODE: u32 = 0x0100_0000;
const BLOCK_CODE: u32 = 0x8000_0000;

/// A block that a catalog defines, or that nothing does. Only its id is saved.
const NAMED: u8 = 0;
/// A named block that the program or a file's reader defined. No catalog can bring that back, so it is saved too.
const DEFINED: u8 = 1;
const NAMELESS: u8 = 2;
/// A catalog's block that has a shape. What it looks like is saved, to stand in for it while the catalog is missing.
const STAND_IN: u8 = 3;
/// A nameless block for a colour of a document that looks like an earlier one.
const TWIN: u8 = 4;

const VISIBILITIES: [Visibility; 4] =
    [Visibility::Empty, Visibility::Opaque, Visibility::Cutout, Visibility::Translucent];
/// In place of a visibility: translucent, with one number more.
const CLOUD: u8 = 4;

/// The blocks that a scene uses, ready for writing.
pub(super) struct BlockCodes {
    /// Sorted, so that the order of the palette leaves no trace.
    records: Vec<Record>,
    indices: FxHashMap<BlockId, u32>,
    pub needs_version_2: bool,
}

#[derive(Clone)]
struct Record {
    bytes: Vec<u8>,
    form: Option<Form>,
}

impl BlockCodes {
    pub fn of<'a>(scene: &Scene, grids: impl Iterator<Item = &'a Grid>) -> Result<Self> {
        let used: FxHashMap<_, _> =
            Grid::blocks_used(grids).into_iter().map(|id| (id, record(scene.palette(), id))).collect();
        let mut records: Vec<_> = used.values().cloned().collect();
        records.sort_unstable_by(|a, b| a.bytes.cmp(&b.bytes));
        // After a rename two ids stand for one block.
        records.dedup_by(|a, b| a.bytes == b.bytes);
        limits::BLOCKS.check(records.len() as u64)?;
        let index_of = |record: &Record| records.partition_point(|other| other.bytes < record.bytes) as u32;
        let has_states = used.keys().filter_map(|&id| scene.palette().stable_id(id)).any(|id| id.name() != id.as_str());
        let has_clouds = used.keys().filter_map(|&id| scene.palette().block(id)).any(|block| block.material.is_cloud());
        let needs_version_2 = has_states || has_clouds || records.iter().any(|record| record.bytes[0] == TWIN);
        Ok(Self {
            indices: used.iter().map(|(&id, record)| (id, index_of(record))).collect(),
            records,
            needs_version_2,
        })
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
        out.extend(self.records.iter().flat_map(|record| &record.bytes));
    }

    /// The section of shapes, if any block needs it.
    pub fn shapes(&self) -> Result<Option<Vec<u8>>> {
        let records = self.records.iter().enumerate();
        let forms: Vec<_> = records.filter_map(|(index, record)| Some((index, record.form.as_ref()?))).collect();
        (!forms.is_empty()).then(|| shapes::write(&forms)).transpose()
    }
}

/// A save names a catalog's blocks and spells out the others, but it holds no atlas.
pub(in crate::formats) fn warn_of_lost_textures(scene: &Scene, warnings: &mut Warnings) {
    let has_own_texture = |id| scene.palette().own_definition(id).is_some_and(|block| block.tiles().next().is_some());
    for id in scene.ids_in_use(has_own_texture) {
        warnings.name("a save holds no textures, so without a catalog these blocks will show their mean colour", id);
    }
}

pub(super) fn warn_of_undefined_blocks(scene: &Scene, warnings: &mut Warnings) {
    let palette = scene.palette();
    let (mut magenta, mut plain) = (BTreeSet::new(), BTreeSet::new());
    for id in scene.ids_in_use(|id| !palette.is_defined(id)) {
        let has_stand_in = palette.id_of(id.as_str()).and_then(|id| palette.stand_in(id)).is_some();
        if has_stand_in {
            plain.insert(id.name())
        } else {
            magenta.insert(id.name())
        };
    }
    for name in magenta {
        warnings.name("these blocks are drawn magenta until a catalog defines them", name);
    }
    for name in plain {
        warnings
            .name("these blocks are drawn as they were saved, with no textures, until a catalog defines them", name);
    }
}

fn record(palette: &Palette, id: BlockId) -> Record {
    let mut bytes = Vec::new();
    let Some(stable_id) = palette.stable_id(id) else {
        bytes.extend(palette.twin_number(id).map_or(vec![NAMELESS], |number| vec![TWIN, number]));
        write_material(palette.block(id).map_or(Palette::PLACEHOLDER, |block| block.material), &mut bytes);
        return Record { bytes, form: None };
    };
    let own = palette.own_definition(id).map(|block| (DEFINED, block));
    let saved = own.or(palette.block(id).filter(|block| block.shape.is_some()).map(|block| (STAND_IN, block)));
    bytes.push(saved.map_or(NAMED, |(kind, _)| kind));
    write_bytes(stable_id.as_str().as_bytes(), &mut bytes);
    let Some((_, block)) = saved else { return Record { bytes, form: None } };
    write_bytes(block.name.as_bytes(), &mut bytes);
    write_material(block.material, &mut bytes);
    Record { bytes, form: Form::of(&block.renumbered(palette.atlas().map(|atlas| &**atlas), |_| None)) }
}

pub(super) fn write_material(material: Material, out: &mut Vec<u8>) {
    let Material { color, visibility, emission, roughness, metal, opacity, absorption, ior, scattering } = material;
    let code = VISIBILITIES.iter().position(|&known| known == visibility).expect("every visibility is listed") as u8;
    out.extend(color);
    out.push(if material.is_cloud() { CLOUD } else { code });
    let numbers = [emission, roughness, metal, opacity, absorption, ior].into_iter();
    out.extend(numbers.chain(material.is_cloud().then_some(scattering)).flat_map(f32::to_le_bytes));
}

pub(super) fn read_material(cursor: &mut Cursor) -> Result<Material> {
    let [red, green, blue, visibility] = cursor.array()?;
    let unknown = || damaged(format_args!("a block has the unknown visibility {visibility}"));
    Ok(Material {
        color: [red, green, blue],
        visibility: match visibility {
            CLOUD => Visibility::Translucent,
            code => *VISIBILITIES.get(usize::from(code)).ok_or_else(unknown)?,
        },
        emission: cursor.f32()?,
        roughness: cursor.f32()?,
        metal: cursor.f32()?,
        opacity: cursor.f32()?,
        absorption: cursor.f32()?,
        ior: cursor.f32()?,
        scattering: if visibility == CLOUD { cursor.f32()? } else { 0.0 },
    })
}

/// The blocks of a save, as ids of the palette that they were read into.
#[derive(Debug)]
pub(super) struct BlockIds(Vec<BlockId>);

impl BlockIds {
    pub fn read(cursor: &mut Cursor, mut forms: FxHashMap<usize, Form>, palette: &mut Palette) -> Result<Self> {
        let count = read_count(cursor, 8, "blocks", limits::BLOCKS)?;
        let stable_id = |cursor: &mut Cursor| read_text(cursor)?.parse::<StableBlockId>().map_err(damaged);
        let read_block = |index| match cursor.array()? {
            [NAMED] => Ok(palette.reserve(&stable_id(cursor)?)),
            [kind @ (DEFINED | STAND_IN)] => {
                let (stable_id, name) = (stable_id(cursor)?, read_text(cursor)?);
                let mut block = Block::new(name, read_material(cursor)?);
                if let Some(Form { shape, solid }) = forms.remove(&index) {
                    block = Block { shape, solid, ..block };
                }
                match kind {
                    DEFINED => Ok(palette.define_fallback(&stable_id, block)),
                    _ if block.shape.is_some() => Ok(palette.reserve_with_stand_in(&stable_id, block)),
                    _ => Err(damaged(format_args!("the stand-in for {stable_id} has no shape"))),
                }
            }
            [NAMELESS] => Ok(palette.intern(read_material(cursor)?)),
            [TWIN] => {
                let [number] = cursor.array()?;
                Ok(palette.intern_twin(read_material(cursor)?, number))
            }
            [kind] => Err(damaged(format_args!("a block is of the unknown kind {kind}"))),
        };
        let ids = (0..count).map(read_block).collect::<Result<_>>()?;
        match forms.keys().min() {
            Some(index) => Err(damaged(format_args!("block {index} is given a shape, and has no saved definition"))),
            None => Ok(Self(ids)),
        }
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
