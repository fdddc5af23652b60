//! `.vxl`: a square map of columns. Each is a list of solid spans, of which only the exposed cells have colours.

use glam::IVec3;
use rayon::prelude::*;

use super::from_bgr;
use crate::formats::cursor::Cursor;
use crate::formats::error::{Result, damaged};
use crate::formats::limits::{self, Budget};
use crate::formats::load::Progress;
use crate::warnings::Warnings;
use crate::world::{Chunk, Grid, Voxel};

/// Voxlap's signature. Maps of Ace of Spades have no header at all.
pub const MAGIC: &[u8] = &0x0907_2000_u32.to_le_bytes();
const CAMERA_BYTES: usize = 96;
const VOXLAP_DEPTH: usize = 256;
const ACE_OF_SPADES_DEPTH: usize = 64;
const ACE_OF_SPADES_SIDE: usize = 512;
const SIDE: usize = Chunk::SIDE as usize;

/// Buried cells, at the top of the map and at its floor.
const SOIL: [u8; 3] = [134, 98, 66];
const BEDROCK: [u8; 3] = [96, 80, 68];

/// A run of solid cells, with z counted downward.
struct Span<'a> {
    top: usize,
    top_colors: &'a [[u8; 4]],
    bottom_colors: &'a [[u8; 4]],
    /// Where air starts again. The last span of a column reaches the floor.
    end: Option<usize>,
}

impl<'a> Span<'a> {
    #[inline]
    fn read(file: &mut Cursor<'a>) -> Result<Self> {
        let offset = file.offset();
        let contradiction = || damaged(format_args!("the span at byte {offset} contradicts itself"));
        let [words, top, last_colored, _] = file.array()?.map(usize::from);
        let top_colors = file.records((last_colored + 1).checked_sub(top).ok_or_else(contradiction)?)?;
        if words == 0 {
            return Ok(Self { top, top_colors, bottom_colors: &[], end: None });
        }
        let bottom_colors = file.records((words - 1).checked_sub(top_colors.len()).ok_or_else(contradiction)?)?;
        let [.., end] = file.clone().array::<4>()?.map(usize::from);
        if end < top + bottom_colors.len() {
            return Err(contradiction());
        }
        Ok(Self { top, top_colors, bottom_colors, end: Some(end) })
    }
}

/// Moves past one column, and returns the depth that its colours need.
fn skip_column(file: &mut Cursor) -> Result<usize> {
    let mut depth = 0;
    loop {
        let span = Span::read(file)?;
        depth = depth.max(span.top + span.top_colors.len()).max(span.end.unwrap_or(0));
        if span.end.is_none() {
            return Ok(depth);
        }
    }
}

/// Whether the file starts with a whole row of valid columns. Zeros alone would pass for that.
pub fn is_headerless_map(bytes: &[u8]) -> bool {
    let mut file = Cursor::new(bytes);
    (0..ACE_OF_SPADES_SIDE).all(|_| skip_column(&mut file).is_ok()) && bytes[..file.offset()].iter().any(|&b| b != 0)
}

struct Map<'a> {
    bytes: &'a [u8],
    side: usize,
    depth: usize,
    /// Where every sixteenth column starts, x fastest.
    row_starts: Vec<usize>,
}

impl<'a> Map<'a> {
    fn index(bytes: &'a [u8], warnings: &mut Warnings) -> Result<Self> {
        let mut file = Cursor::new(bytes);
        let stated_side = bytes.starts_with(MAGIC).then(|| read_header(&mut file)).transpose()?;
        let (mut row_starts, mut columns, mut needed_depth) = (Vec::new(), 0_usize, 0);
        while !file.rest().is_empty() && stated_side.is_none_or(|side| columns < side * side) {
            if columns.is_multiple_of(SIDE) {
                limits::MAP_SIDE.check((columns.isqrt() + 1) as u64)?;
                row_starts.push(file.offset());
            }
            needed_depth = needed_depth.max(skip_column(&mut file)?);
            columns += 1;
        }
        let side = stated_side.unwrap_or(columns.isqrt());
        if columns != side * side || !side.is_power_of_two() || side < SIDE {
            let due = stated_side.unwrap_or(ACE_OF_SPADES_SIDE);
            return Err(damaged(format_args!("the map has {columns} columns, where {due} × {due} are due")));
        }
        if stated_side.is_none() && side != ACE_OF_SPADES_SIDE {
            warnings.add(format_args!("the map has no header and not the usual size; it was read as {side} × {side}"));
        }
        if !file.rest().is_empty() {
            warnings.add(format_args!("{} bytes after the end of the map were ignored", file.rest().len()));
        }
        let shallow = stated_side.is_none() && needed_depth <= ACE_OF_SPADES_DEPTH;
        if stated_side.is_none() && !shallow {
            warnings.add(format_args!(
                "the map has no header and reaches {needed_depth} cells down; it was read as {VOXLAP_DEPTH} deep"
            ));
        }
        Ok(Self { bytes, side, depth: if shallow { ACE_OF_SPADES_DEPTH } else { VOXLAP_DEPTH }, row_starts })
    }

    /// One colour for each layer of chunks, so that a buried chunk stays uniform and costs nothing.
    fn buried_column(&self) -> Vec<Voxel> {
        let layers = self.depth / SIDE;
        let blend = |layer: usize, channel: usize| {
            (usize::from(SOIL[channel]) * (layers - layer) + usize::from(BEDROCK[channel]) * layer) / layers
        };
        (0..self.depth).map(|z| Voxel::color([0, 1, 2].map(|channel| blend(z / SIDE, channel) as u8))).collect()
    }

    /// The chunks above one square of 16 × 16 columns, from the floor up.
    fn stack(&self, chunk_x: usize, chunk_z: usize, buried: &[Voxel]) -> Result<Vec<Chunk>> {
        let mut columns = vec![Voxel::EMPTY; SIDE * SIDE * self.depth];
        for (row, columns) in columns.chunks_mut(SIDE * self.depth).enumerate() {
            let start = self.row_starts[(chunk_z * SIDE + row) * (self.side / SIDE) + chunk_x];
            let mut file = Cursor::new(&self.bytes[start..]);
            for column in columns.chunks_mut(self.depth) {
                fill_column(&mut file, column, buried)?;
            }
        }
        let chunk_at = |layer: usize| {
            Chunk::from_fn(|cell| {
                let [x, y, z] = cell.to_array().map(|coordinate| coordinate as usize);
                columns[(x + SIDE * z + 1) * self.depth - 1 - (layer * SIDE + y)]
            })
        };
        Ok((0..self.depth / SIDE).map(chunk_at).collect())
    }
}

/// Returns the side of the map.
fn read_header(file: &mut Cursor) -> Result<usize> {
    let (_magic, width, length, _camera) = (file.i32()?, file.length()?, file.length()?, file.take(CAMERA_BYTES)?);
    limits::MAP_SIDE.check(width as u64)?;
    if width != length || !width.is_power_of_two() || width < SIDE {
        return Err(damaged(format_args!("a map cannot be {width} × {length} columns")));
    }
    Ok(width)
}

fn fill_column(file: &mut Cursor, column: &mut [Voxel], buried: &[Voxel]) -> Result<()> {
    loop {
        let Span { top, top_colors, bottom_colors, end } = Span::read(file)?;
        let solid = top..end.unwrap_or(column.len());
        column[solid.clone()].copy_from_slice(&buried[solid.clone()]);
        // The surface's colour goes one cell deeper, so that a scratch in a roof or a wall does not show earth.
        let skin = top_colors.iter().chain(top_colors.last().filter(|_| top_colors.len() < solid.len()));
        for (cell, &color) in column[top..].iter_mut().zip(skin) {
            *cell = from_bgr(color);
        }
        for (cell, &color) in column[solid.end - bottom_colors.len()..].iter_mut().zip(bottom_colors) {
            *cell = from_bgr(color);
        }
        if end.is_none() {
            return Ok(());
        }
    }
}

pub fn read(bytes: &[u8], progress: &Progress, warnings: &mut Warnings) -> Result<Grid> {
    let map = Map::index(bytes, warnings)?;
    let (buried, across, memory) = (map.buried_column(), map.side / SIDE, Budget::new(limits::VOXEL_BYTES));
    let stacks = (0..across * across).into_par_iter().map(|square| {
        let (x, z) = (square % across, square / across);
        let stack = map.stack(x, z, &buried)?;
        progress.step(across * across);
        (0..).zip(stack).map(|(y, chunk)| Ok((IVec3::new(x as i32, y, z as i32), memory.keep(chunk)?))).collect()
    });
    Ok(stacks.collect::<Result<Vec<Vec<_>>>>()?.into_iter().flatten().collect())
}
