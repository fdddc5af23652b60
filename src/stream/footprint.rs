//! What chunks will take on a device, told without packing them.

use std::ops::{AddAssign, SubAssign};

use crate::world::{Chunk, StorageMode};

/// Bytes in each of the device's buffers. The estimate is a little too high for most chunks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Footprint {
    pub table: u64,
    occupancy: u64,
    colors: u64,
}

impl Footprint {
    /// Chunks that are full of one voxel share their record.
    pub fn of(chunk: &Chunk) -> Option<Self> {
        let bits = match chunk.storage_mode() {
            StorageMode::Paletted(bits) => bits.into(),
            StorageMode::Direct => 32,
            _ => return None,
        };
        let solid = chunk.solid_count() as u64;
        Some(Self { table: 0, occupancy: 264 + (8 * solid).min(384), colors: solid * bits / 8 })
    }

    pub fn largest_buffer(self) -> u64 {
        self.table.max(self.occupancy).max(self.colors)
    }
}

impl AddAssign for Footprint {
    fn add_assign(&mut self, other: Self) {
        self.table += other.table;
        self.occupancy += other.occupancy;
        self.colors += other.colors;
    }
}

impl SubAssign for Footprint {
    fn sub_assign(&mut self, other: Self) {
        self.table -= other.table;
        self.occupancy -= other.occupancy;
        self.colors -= other.colors;
    }
}

impl std::iter::Sum for Footprint {
    fn sum<I: Iterator<Item = Self>>(footprints: I) -> Self {
        let mut sum = Self::default();
        footprints.for_each(|footprint| sum += footprint);
        sum
    }
}
