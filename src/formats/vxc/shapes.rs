//! The section that gives blocks their shapes, and says which are solid.

use glam::{Quat, Vec3};
use rustc_hash::FxHashMap;

use super::block_table::{read_material, write_material};
use super::directory::{read_count, read_flag, write_index};
use super::limits;
use crate::blocks::{Block, BlockShape, Element, ElementFace};
use crate::formats::cursor::Cursor;
use crate::formats::error::{Result, damaged};

/// The flags of an element.
const ROTATED: u8 = 1;
const OWN_MATERIAL: u8 = 2;
const FLUID: u8 = 4;

/// The flags of a face. Bits 2 and 3 are its quarter turns.
const PRESENT: u8 = 1;
const COLORED: u8 = 2;
const TURNS_SHIFT: u8 = 2;

/// What a block has beside its name and material.
#[derive(Clone)]
pub(super) struct Form {
    pub shape: Option<BlockShape>,
    pub solid: bool,
}

impl Form {
    /// `None` if it has nothing that version 1 would lose. The block shows no tiles.
    pub fn of(block: &Block) -> Option<Self> {
        let is_usual = block.shape.is_none() && block.solid == Block::new("", block.material).solid;
        (!is_usual).then(|| Self { shape: block.shape.clone(), solid: block.solid })
    }
}

/// The section for the forms of some blocks, each with its index, in order.
pub(super) fn write(forms: &[(usize, &Form)]) -> Result<Vec<u8>> {
    let (mut numbers, mut shapes, mut uses) = (FxHashMap::default(), Vec::new(), Vec::new());
    let mut elements = 0;
    for (block, form) in forms {
        let number = form.shape.as_ref().map_or(0, |shape| {
            let mut bytes = Vec::new();
            write_index(shape.elements().len(), &mut bytes);
            shape.elements().iter().for_each(|element| write_element(element, &mut bytes));
            let next = numbers.len() + 1;
            *numbers.entry(bytes).or_insert_with_key(|bytes| {
                shapes.extend_from_slice(bytes);
                elements += shape.elements().len() as u64;
                next
            })
        });
        write_index(*block, &mut uses);
        write_index(number, &mut uses);
        uses.push(u8::from(form.solid));
    }
    limits::ELEMENTS.check(elements)?;
    let mut out = Vec::new();
    write_index(numbers.len(), &mut out);
    out.extend(shapes);
    write_index(forms.len(), &mut out);
    out.extend(uses);
    Ok(out)
}

fn write_element(element: &Element, out: &mut Vec<u8>) {
    let flag = |flag, is_set| if is_set { flag } else { 0 };
    out.push(
        flag(ROTATED, element.is_rotated())
            | flag(OWN_MATERIAL, element.material.is_some())
            | flag(FLUID, element.is_fluid),
    );
    write_floats(&element.from.to_array(), out);
    write_floats(&element.to.to_array(), out);
    if element.is_rotated() {
        write_floats(&element.rotation.to_array(), out);
        write_floats(&element.origin.to_array(), out);
    }
    element.material.into_iter().for_each(|material| write_material(material, out));
    for face in element.faces {
        out.push(
            face.map_or(0, |face| PRESENT | flag(COLORED, face.color.is_some()) | face.quarter_turns << TURNS_SHIFT),
        );
        if let Some(face) = face {
            write_floats(&face.uv, out);
            out.extend(face.color.into_iter().flatten());
        }
    }
}

fn write_floats(floats: &[f32], out: &mut Vec<u8>) {
    // Adding zero turns −0 into +0, so that equal shapes have equal bytes.
    out.extend(floats.iter().flat_map(|float| (float + 0.0).to_le_bytes()));
}

/// The form of each block that has one, by the block's index.
pub(super) fn read(mut cursor: Cursor) -> Result<FxHashMap<usize, Form>> {
    let (mut shapes, mut elements) = (Vec::new(), 0);
    for number in 1..=read_count(&mut cursor, 4, "shapes", limits::BLOCKS)? {
        let count = cursor.count(31, "elements")?;
        if count > BlockShape::MAX_ELEMENTS + 1 {
            return Err(damaged(format_args!(
                "shape {number} has {count} elements, over {}",
                BlockShape::MAX_ELEMENTS
            )));
        }
        let written = (0..count).map(|_| read_element(&mut cursor)).collect::<Result<Vec<_>>>()?;
        let shape = BlockShape::new(written).map_err(|error| damaged(format_args!("in shape {number}, {error}")))?;
        elements += shape.elements().len() as u64;
        limits::ELEMENTS.check(elements)?;
        shapes.push(shape);
    }
    let mut forms = FxHashMap::default();
    for _ in 0..read_count(&mut cursor, 9, "blocks with shapes", limits::BLOCKS)? {
        let (block, number) = (cursor.length()?, cursor.length()?);
        let missing = || damaged(format_args!("shape {number} is used, and there are {}", shapes.len()));
        let shape = number.checked_sub(1).map(|index| shapes.get(index).cloned().ok_or_else(missing)).transpose()?;
        if forms.insert(block, Form { shape, solid: read_flag(&mut cursor)? }).is_some() {
            return Err(damaged(format_args!("block {block} is given a shape twice")));
        }
    }
    match cursor.rest().len() {
        0 => Ok(forms),
        spare => Err(damaged(format_args!("{spare} bytes are left over among the shapes"))),
    }
}

fn read_element(cursor: &mut Cursor) -> Result<Element> {
    let flags = read_flags(cursor, ROTATED | OWN_MATERIAL | FLUID)?;
    let mut element = Element::new(read_floats::<3>(cursor)?, read_floats::<3>(cursor)?);
    if flags & ROTATED != 0 {
        element.rotation = Quat::from_array(read_floats(cursor)?);
        element.origin = Vec3::from(read_floats::<3>(cursor)?);
    }
    element.material = (flags & OWN_MATERIAL != 0).then(|| read_material(cursor)).transpose()?;
    element.is_fluid = flags & FLUID != 0;
    for face in &mut element.faces {
        let flags = read_flags(cursor, PRESENT | COLORED | 3 << TURNS_SHIFT)?;
        *face = None;
        if flags & PRESENT != 0 {
            let uv = read_floats(cursor)?;
            let color = (flags & COLORED != 0).then(|| cursor.array()).transpose()?;
            *face = Some(ElementFace { tile: None, color, uv, quarter_turns: flags >> TURNS_SHIFT });
        }
    }
    Ok(element)
}

fn read_flags(cursor: &mut Cursor, known: u8) -> Result<u8> {
    match cursor.array()? {
        [flags] if flags & !known == 0 => Ok(flags),
        [flags] => Err(damaged(format_args!("a shape has the unknown flags {flags:#04x}"))),
    }
}

fn read_floats<const N: usize>(cursor: &mut Cursor) -> Result<[f32; N]> {
    let floats = cursor.records(N)?;
    Ok(std::array::from_fn(|index| f32::from_le_bytes(floats[index])))
}
