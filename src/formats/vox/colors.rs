//! The 255 colours of a file, and the material of each.

use super::dict::Dict;
use super::material::Finish;
use crate::blocks::Palette;
use crate::formats::cursor::Cursor;
use crate::formats::error::Result;
use crate::warnings::Warnings;
use crate::world::{Swatches, Voxel};

/// The tables go by colour index, of which 0 is empty.
pub(super) struct Colors {
    rgb: [[u8; 3]; 256],
    /// MagicaVoxel ignores it. Other editors mean transparency by it.
    alpha: [u8; 256],
    /// The last index that the file's palette reaches. A file with no palette means the default one.
    last_index: usize,
    finishes: Vec<Finish>,
    order: [u8; 255],
}

impl Default for Colors {
    fn default() -> Self {
        let Swatches { materials, order } = Swatches::default();
        let rgb = materials.map(|material| material.color);
        Self { rgb, alpha: [255; 256], last_index: 255, finishes: vec![Finish::default(); 256], order }
    }
}

impl Colors {
    /// The file's entry 0 is colour index 1. Teardown writes fewer than 256.
    pub fn read_rgba(&mut self, content: Cursor) {
        let entries = content.rest().as_chunks().0;
        for (index, &[red, green, blue, alpha]) in (1..256).zip(entries) {
            self.rgb[index] = [red, green, blue];
            self.alpha[index] = alpha;
        }
        self.last_index = entries.len();
    }

    /// Reads `IMAP`, which only orders the editor's swatches. One that lacks an index is ignored.
    pub fn read_order(&mut self, content: Cursor) {
        let order: Vec<_> = content.rest().iter().copied().filter(|&index| index > 0).collect();
        let whole = <[u8; 255]>::try_from(order).ok().filter(|order| (1..=u8::MAX).all(|index| order.contains(&index)));
        self.order = whole.unwrap_or(self.order);
    }

    pub fn to_swatches(&self) -> Swatches {
        let materials = std::array::from_fn(|index| self.finishes[index].on(self.rgb[index]).clamped());
        Swatches { materials, order: self.order }
    }

    pub fn read_material(&mut self, mut content: Cursor) -> Result<()> {
        let index = content.length()?;
        self.set_finish(index, Finish::from_attributes(&Dict::read(&mut content)?));
        Ok(())
    }

    pub fn read_old_material(&mut self, mut content: Cursor) -> Result<()> {
        let index = content.length()?;
        self.set_finish(index, Finish::from_old_record(content)?);
        Ok(())
    }

    /// Files also hold materials for indices that no voxel can have, such as 256.
    fn set_finish(&mut self, index: usize, finish: Finish) {
        if let Some(slot) = self.finishes.get_mut(index) {
            *slot = finish;
        }
    }

    /// Says where a default stands in for a colour that is `used`.
    pub fn warn_about(&self, used: [bool; 256], warnings: &mut Warnings) {
        // Some exporters leave the fourth byte of every entry at zero.
        let has_alpha = self.alpha[1..].iter().take(self.last_index).any(|&alpha| alpha > 0);
        for index in (1..256).filter(|&index| used[index]) {
            let (finish, alpha) = (&self.finishes[index], self.alpha[index]);
            if index > self.last_index {
                let length = self.last_index;
                warnings
                    .name(format_args!("the palette has {length} colours, and defaults stand in for colours"), index);
            }
            if has_alpha && alpha < 255 && !finish.is_translucent() {
                let text = "only a glass material is transparent, so the palette's alpha is ignored for colours";
                warnings.name(text, format_args!("{index} (alpha {alpha})"));
            }
            if let Some(fault) = &finish.fault {
                warnings.name(
                    "defaults or limits stand in for part of the material of colours",
                    format_args!("{index} ({fault})"),
                );
            }
        }
    }

    /// The voxel for each index that is `used`. Those with a material become blocks of `palette`.
    pub fn to_voxels(&self, used: [bool; 256], palette: &mut Palette) -> [Voxel; 256] {
        std::array::from_fn(|index| match used[index] {
            true => Voxel::with_material(palette, self.finishes[index].on(self.rgb[index])),
            false => Voxel::EMPTY,
        })
    }
}
