//! A [`Patch`] as bytes. It codes chunks and materials as a save does. `docs/games.md` specifies the rest.

use std::borrow::Cow;
use std::io::Read;

use glam::{DVec3, IVec3};
use rustc_hash::FxHashMap;

use super::block_table::{read_material, write_material};
use super::{chunk_coding, short_ids};
use crate::blocks::{BlockId, Material, Palette, StableBlockId};
use crate::formats::cursor::Cursor;
use crate::formats::error::{ErrorKind, FormatError, Result, damaged, unsupported};
use crate::world::{CellBox, EditError, Operation, Patch, Shape, Voxel};
use crate::zstandard;

const MAGIC: u8 = 0xD7;
const VERSION: u8 = 1;
const PLAIN: u8 = 0;
const COMPRESSED: u8 = 1;
/// A shorter body gains nothing by compression.
const SHORT_BODY: usize = 48;

const MAX_BODY_BYTES: usize = 1 << 26;
const MAX_BLOCKS: usize = 1 << 16;
const MAX_OPERATIONS: usize = 1 << 20;

const SET: u8 = 0;
const FILL: u8 = 1;
const PAINT: u8 = 2;
const CHUNK: u8 = 3;
const BOX: u8 = 0;
const SPHERE: u8 = 1;

const EMPTY_CODE: u32 = 0;
const KEEP_CODE: u32 = 1;
const FIRST_BLOCK_CODE: u32 = 2;
const COLOR_CODE: u32 = 1 << 24;

impl Patch {
    /// The patch as compact, versioned and checksummed bytes, which name its blocks by their stable ids in `palette`.
    ///
    /// It fails for a patch that [`from_bytes`](Self::from_bytes) would refuse.
    pub fn to_bytes(&self, palette: &Palette) -> Result<Vec<u8>> {
        self.check().map_err(refused)?;
        check_limit(self.operations.len(), MAX_OPERATIONS, "edits")?;
        let mut writer = Writer::default();
        self.operations.iter().for_each(|operation| writer.operation(operation, palette));
        check_limit(writer.codes.len(), MAX_BLOCKS, "blocks")?;
        let mut body = Vec::new();
        write_number(writer.codes.len() as u32, &mut body);
        body.extend(writer.blocks.iter().chain(&writer.operations));
        check_limit(body.len(), MAX_BODY_BYTES, "bytes before compression")?;

        let compressed = (body.len() > SHORT_BODY).then(|| zstandard::compress(&body, 6)).transpose()?;
        let mut bytes = match compressed.filter(|compressed| compressed.len() < body.len()) {
            Some(compressed) => [&[MAGIC, VERSION, COMPRESSED], &compressed[..]].concat(),
            None => [&[MAGIC, VERSION, PLAIN], &body[..]].concat(),
        };
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        Ok(bytes)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote, into the blocks of `palette`, whatever their order.
    ///
    /// A block that the palette lacks is [reserved](Palette::reserve). After an error the palette is as it was.
    pub fn from_bytes(bytes: &[u8], palette: &mut Palette) -> Result<Self> {
        // The readers that it shares with saves speak of a file.
        let reworded =
            |error: FormatError| FormatError::new(error.kind(), error.to_string().replacen("the file", "the patch", 1));
        let (blocks, mut patch) = unseal(bytes).and_then(|body| read_body(&body)).map_err(reworded)?;
        let own_id = |block| match block {
            Listed::Named(stable_id) => palette.reserve(&stable_id),
            Listed::Nameless(material) => palette.intern(material),
        };
        let ids: Vec<_> = blocks.into_iter().map(own_id).collect();
        let own = |voxel: Voxel| voxel.as_block().map_or(voxel, |listed| Voxel::block(ids[listed.index()]));
        for operation in &mut patch.operations {
            match operation {
                Operation::Set(_, voxel) | Operation::Fill(_, voxel) | Operation::Paint(_, voxel) => {
                    *voxel = own(*voxel)
                }
                Operation::Chunk(_, chunk) => *chunk = chunk.map(own),
            }
        }
        Ok(patch)
    }
}

fn check_limit(amount: usize, most: usize, what: &str) -> Result<()> {
    let message = || format!("too large: at least {amount} {what}, and the limit of a patch is {most}");
    if amount <= most { Ok(()) } else { Err(FormatError::new(ErrorKind::TooLarge, message())) }
}

fn refused(error: EditError) -> FormatError {
    let is_too_large = matches!(error, EditError::PatchTooLarge { .. });
    FormatError::new(if is_too_large { ErrorKind::TooLarge } else { ErrorKind::Damaged }, error)
}

#[derive(Default)]
struct Writer {
    codes: FxHashMap<BlockId, u32>,
    blocks: Vec<u8>,
    operations: Vec<u8>,
}

impl Writer {
    fn operation(&mut self, operation: &Operation, palette: &Palette) {
        match *operation {
            Operation::Set(cell, voxel) => {
                self.operations.push(SET);
                self.cell(cell);
                self.voxel(voxel, palette);
            }
            Operation::Fill(shape, voxel) | Operation::Paint(shape, voxel) => {
                self.operations.push(if matches!(operation, Operation::Fill(..)) { FILL } else { PAINT });
                self.shape(shape);
                self.voxel(voxel, palette);
            }
            Operation::Chunk(position, ref chunk) => {
                self.operations.push(CHUNK);
                self.cell(position);
                chunk.counts().into_iter().for_each(|(voxel, _)| self.list(voxel, palette));
                let mut drafts = [Vec::new(), Vec::new()];
                chunk_coding::write(chunk, |voxel| self.code_of(voxel), &mut drafts);
                // Packed indices compress better than runs, as one row is much like the next.
                self.operations.extend(&drafts[0]);
            }
        }
    }

    fn cell(&mut self, cell: IVec3) {
        for at in cell.to_array() {
            write_number((at << 1 ^ at >> 31) as u32, &mut self.operations);
        }
    }

    fn shape(&mut self, shape: Shape) {
        match shape {
            Shape::Box(cells) => {
                self.operations.push(BOX);
                self.cell(cells.min());
                self.cell(cells.max());
            }
            Shape::Sphere { center, radius } => {
                self.operations.push(SPHERE);
                self.operations.extend([center.x, center.y, center.z, radius].map(f64::to_le_bytes).as_flattened());
            }
        }
    }

    fn voxel(&mut self, voxel: Voxel, palette: &Palette) {
        self.list(voxel, palette);
        write_number(self.code_of(voxel), &mut self.operations);
    }

    /// Adds a voxel's block to the list, unless it is there.
    fn list(&mut self, voxel: Voxel, palette: &Palette) {
        let Some(id) = voxel.as_block().filter(|id| !self.codes.contains_key(id)) else { return };
        self.codes.insert(id, FIRST_BLOCK_CODE + self.codes.len() as u32);
        let name = palette.stable_id(id).map_or_else(Vec::new, |id| short_ids::shorten(id.as_str()));
        write_number(name.len() as u32, &mut self.blocks);
        self.blocks.extend(&name);
        if name.is_empty() {
            write_material(voxel.material(palette).unwrap_or(Palette::PLACEHOLDER), &mut self.blocks);
        }
    }

    fn code_of(&self, voxel: Voxel) -> u32 {
        match (voxel.as_block(), voxel.as_color()) {
            _ if voxel == Voxel::KEEP => KEEP_CODE,
            (Some(id), _) => self.codes[&id],
            (_, Some([red, green, blue])) => COLOR_CODE | u32::from_le_bytes([red, green, blue, 0]),
            _ => EMPTY_CODE,
        }
    }
}

/// In LEB128.
fn write_number(mut number: u32, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

fn read_number(cursor: &mut Cursor) -> Result<u32> {
    let (offset, mut number) = (cursor.offset(), 0);
    let too_long = || damaged(format_args!("the number at byte {offset} has more than 32 bits"));
    for shift in (0..32).step_by(7) {
        let [byte] = cursor.array()?;
        number |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return number.try_into().map_err(|_| too_long());
        }
    }
    Err(too_long())
}

/// Checks the header and the checksum, and gives the body.
fn unseal(bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
    let (sealed, checksum) = bytes.split_last_chunk().unwrap_or((&[], &[0; 4]));
    check_limit(sealed.len().saturating_sub(3), MAX_BODY_BYTES, "bytes")?;
    match sealed {
        [] | [_] | [_, _] => Err(damaged(format_args!("it has only {} bytes", bytes.len()))),
        [MAGIC, VERSION, ..] if crc32fast::hash(sealed).to_le_bytes() != *checksum => {
            Err(damaged("its checksum is wrong"))
        }
        [MAGIC, VERSION, PLAIN, body @ ..] => Ok(body.into()),
        [MAGIC, VERSION, COMPRESSED, frame @ ..] => {
            let (mut body, decoder) = (Vec::new(), zstandard::decoder(frame, MAX_BODY_BYTES)?);
            decoder.take(MAX_BODY_BYTES as u64 + 1).read_to_end(&mut body).map_err(damaged)?;
            check_limit(body.len(), MAX_BODY_BYTES, "bytes once decompressed").map(|()| body.into())
        }
        [MAGIC, VERSION, coding, ..] => Err(damaged(format_args!("it has the unknown coding {coding}"))),
        [MAGIC, version, ..] => {
            Err(unsupported(format_args!("the patch has version {version}, and this voxcast reads version {VERSION}")))
        }
        _ => Err(unsupported("the bytes are not a voxcast patch")),
    }
}

enum Listed {
    Named(StableBlockId),
    Nameless(Material),
}

/// The patch numbers its blocks by their places in the list.
fn read_body(body: &[u8]) -> Result<(Vec<Listed>, Patch)> {
    let mut cursor = Cursor::new(body);
    let block_count = read_number(&mut cursor)?;
    check_limit(block_count as usize, MAX_BLOCKS, "blocks")?;
    let read_block = |_| match read_number(&mut cursor)? {
        0 => read_material(&mut cursor).map(Listed::Nameless),
        length => short_ids::expand(cursor.take(length as usize)?).parse().map(Listed::Named).map_err(damaged),
    };
    let blocks = (0..block_count).map(read_block).collect::<Result<_>>()?;

    let (mut reader, mut patch, mut chunks, mut last_set) = (Reader { cursor, block_count }, Patch::new(), 0, None);
    while !reader.cursor.rest().is_empty() {
        let operation = reader.operation()?;
        chunks = u64::saturating_add(chunks, operation.chunk_count(&mut last_set).map_err(refused)?);
        if chunks > Patch::MAX_CHUNKS {
            return Err(refused(EditError::PatchTooLarge { chunks, limit: Patch::MAX_CHUNKS }));
        }
        patch.operations.push(operation);
        check_limit(patch.operations.len(), MAX_OPERATIONS, "edits")?;
    }
    Ok((blocks, patch))
}

struct Reader<'a> {
    cursor: Cursor<'a>,
    block_count: u32,
}

impl Reader<'_> {
    fn operation(&mut self) -> Result<Operation> {
        let block_count = self.block_count;
        let cell_of = |code| if code == KEEP_CODE { Ok(Voxel::KEEP) } else { voxel_of(code, block_count) };
        Ok(match self.cursor.array()? {
            [SET] => Operation::Set(self.cell()?, self.voxel()?),
            [FILL] => Operation::Fill(self.shape()?, self.voxel()?),
            [PAINT] => Operation::Paint(self.shape()?, self.voxel()?),
            [CHUNK] => Operation::Chunk(self.cell()?, chunk_coding::read(&mut self.cursor, cell_of)?.0),
            [kind] => return Err(damaged(format_args!("an edit is of the unknown kind {kind}"))),
        })
    }

    fn cell(&mut self) -> Result<IVec3> {
        let mut signed = || read_number(&mut self.cursor).map(|number| (number >> 1) as i32 ^ -((number & 1) as i32));
        Ok(IVec3::new(signed()?, signed()?, signed()?))
    }

    fn shape(&mut self) -> Result<Shape> {
        match self.cursor.array()? {
            [BOX] => Ok(CellBox::new(self.cell()?, self.cell()?).into()),
            [SPHERE] => {
                let mut number = || self.cursor.array().map(f64::from_le_bytes);
                Ok(Shape::sphere(DVec3::new(number()?, number()?, number()?), number()?))
            }
            [kind] => Err(damaged(format_args!("a shape is of the unknown kind {kind}"))),
        }
    }

    fn voxel(&mut self) -> Result<Voxel> {
        voxel_of(read_number(&mut self.cursor)?, self.block_count)
    }
}

fn voxel_of(code: u32, block_count: u32) -> Result<Voxel> {
    match (code.checked_sub(FIRST_BLOCK_CODE), code.to_le_bytes()) {
        _ if code == EMPTY_CODE => Ok(Voxel::EMPTY),
        (Some(index), _) if index < block_count => Ok(Voxel::block(BlockId(index))),
        (_, [red, green, blue, 1]) => Ok(Voxel::color([red, green, blue])),
        _ => Err(damaged(format_args!("the voxel {code:#010x} is no colour and none of {block_count} blocks"))),
    }
}
