//! The 255 colours of a file, and the material of each.

use super::dict::Dict;
use super::material::Finish;
use crate::blocks::Palette;
use crate::formats::cursor::Cursor;
use crate::formats::error::Result;
use crate::world::Voxel;

/// Both tables go by colour index, of which 0 is empty.
pub(super) struct Colors {
    rgb: [[u8; 3]; 256],
    finishes: Vec<Finish>,
}

impl Default for Colors {
    /// MagicaVoxel's own palette: a colour cube without black, then ramps of red, green, blue and grey.
    fn default() -> Self {
        let cube = (0..215).map(|index: u8| [index / 36, index / 6 % 6, index % 6].map(|step| 255 - 51 * step));
        let ramps = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1]].into_iter().flat_map(|channels: [u8; 3]| {
            (1..15).rev().filter(|step| step % 3 != 0).map(move |step| channels.map(|on| on * step * 17))
        });
        let mut rgb = [[0; 3]; 256];
        for (slot, color) in rgb[1..].iter_mut().zip(cube.chain(ramps)) {
            *slot = color;
        }
        Self { rgb, finishes: vec![Finish::default(); 256] }
    }
}

impl Colors {
    /// The file's entry 0 is colour index 1. Teardown writes fewer than 256.
    pub fn read_rgba(&mut self, content: Cursor) {
        for (slot, &[red, green, blue, _]) in self.rgb[1..].iter_mut().zip(content.rest().as_chunks().0) {
            *slot = [red, green, blue];
        }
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

    pub fn warning(&self) -> Option<String> {
        let count = self.finishes.iter().filter(|finish| finish.misread).count();
        (count > 0).then(|| format!("materials with an unknown type or an unreadable number use defaults: {count}"))
    }

    /// The voxel for each index that is `used`. Those with a material become blocks of `palette`.
    pub fn to_voxels(&self, used: [bool; 256], palette: &mut Palette) -> [Voxel; 256] {
        std::array::from_fn(|index| match used[index] {
            true => Voxel::with_material(palette, self.finishes[index].on(self.rgb[index])),
            false => Voxel::EMPTY,
        })
    }
}
