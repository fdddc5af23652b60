//! Typed arrays in a glTF file's buffers. Every bound is checked before an element is read.

use std::borrow::Cow;

use gltf_json::Index;
use gltf_json::accessor::ComponentType;
use gltf_json::buffer::View;
use gltf_json::validation::Checked::Valid;

use super::document::{Document, item};
use crate::formats::error::{Result, damaged};
use crate::formats::mesh::checks::bad_index;

pub struct Accessor<'a> {
    bytes: Cow<'a, [u8]>,
    stride: usize,
    layout: Layout,
    pub count: usize,
}

#[derive(Clone, Copy)]
struct Layout {
    component: ComponentType,
    components: usize,
    is_normalized: bool,
}

impl Layout {
    fn bytes(self) -> usize {
        self.component.size() * self.components
    }
}

impl Accessor<'_> {
    /// The first components of an element. Any that it lacks are `default`.
    pub fn get<const N: usize>(&self, index: usize, default: f64) -> [f64; N] {
        let Layout { component, components, is_normalized } = self.layout;
        let (mut values, element) = ([default; N], &self.bytes[index * self.stride..]);
        for (value, bytes) in values.iter_mut().zip(element.chunks_exact(component.size())).take(components) {
            let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte));
            let (number, one) = match component {
                ComponentType::I8 => (f64::from(bits as i8), 127.0),
                ComponentType::U8 => (f64::from(bits), 255.0),
                ComponentType::I16 => (f64::from(bits as i16), 32_767.0),
                ComponentType::U16 => (f64::from(bits), 65_535.0),
                ComponentType::U32 => (f64::from(bits), 1.0),
                ComponentType::F32 => (f64::from(f32::from_bits(bits)), 1.0),
            };
            *value = if is_normalized && one > 1.0 { (number / one).max(-1.0) } else { number };
        }
        values
    }

    fn element(&self, index: usize) -> &[u8] {
        &self.bytes[index * self.stride..][..self.layout.bytes()]
    }
}

impl Document<'_> {
    /// An accessor that has at least `needed` elements.
    pub fn accessor(&self, index: Index<gltf_json::Accessor>, needed: usize) -> Result<Accessor<'_>> {
        let accessor = item(&self.root.accessors, index, "accessor")?;
        let unknown_type = || damaged(format_args!("accessor {index} has an unknown type"));
        let (Valid(component), Valid(shape)) = (accessor.component_type, accessor.type_) else {
            return Err(unknown_type());
        };
        let layout =
            Layout { component: component.0, components: shape.multiplicity(), is_normalized: accessor.normalized };
        let count = accessor.count.0;
        if count < needed as u64 {
            return Err(damaged(format_args!("accessor {index} has {count} elements, and {needed} are due")));
        }
        let offset = accessor.byte_offset.map_or(0, |offset| offset.0);
        let stored = accessor.buffer_view.map(|view| self.array(view, offset, count, layout)).transpose()?;
        let stored = match stored {
            Some(stored) if accessor.sparse.is_none() => return Ok(stored),
            stored => stored,
        };

        self.memory.spend(count.saturating_mul(layout.bytes() as u64))?;
        let (count, stride) = (count as usize, layout.bytes());
        let mut bytes = match stored {
            Some(stored) => (0..count).flat_map(|index| stored.element(index)).copied().collect(),
            None => vec![0; count * stride],
        };
        if let Some(gltf_json::accessor::sparse::Sparse { count: changed, indices, values, .. }) = &accessor.sparse {
            let Valid(component) = indices.component_type else { return Err(unknown_type()) };
            let scalar = Layout { component: component.0, components: 1, is_normalized: false };
            let indices = self.array(indices.buffer_view, indices.byte_offset.0, changed.0, scalar)?;
            let values = self.array(values.buffer_view, values.byte_offset.0, changed.0, layout)?;
            for change in 0..indices.count {
                let [target] = indices.get(change, 0.0).map(|target| target as usize);
                let missing = || bad_index(format_args!("accessor {index}"), "element", target, count);
                bytes.chunks_exact_mut(stride).nth(target).ok_or_else(missing)?.copy_from_slice(values.element(change));
            }
        }
        Ok(Accessor { bytes: bytes.into(), stride, layout, count })
    }

    fn array(&self, view: Index<View>, offset: u64, count: u64, layout: Layout) -> Result<Accessor<'_>> {
        let (bytes, stride) = self.view(view)?;
        let stride = stride.unwrap_or(0).max(layout.bytes());
        let last = count.saturating_sub(1).saturating_mul(stride as u64).saturating_add(offset);
        let (end, held) = (last.saturating_add(count.min(1) * layout.bytes() as u64), bytes.len());
        if end > held as u64 {
            return Err(damaged(format_args!(
                "{count} elements end at byte {end} of buffer view {view}, which has {held}"
            )));
        }
        Ok(Accessor { bytes: bytes[offset as usize..end as usize].into(), stride, layout, count: count as usize })
    }
}
