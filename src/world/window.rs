//! The part of an endless grid that is drawn.

use glam::{IVec3, UVec3};

use super::CellBox;

/// A box of chunk positions with power-of-two sides.
///
/// The GPU addresses a window modulo its size, so moving it costs only the chunks that enter and leave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ChunkWindow(CellBox);

impl ChunkWindow {
    /// The window whose lowest chunk is `origin`. Each side, in chunks, is rounded up to a power of two of at
    /// most 65,536, and the window is moved, if need be, to stay among the cells that `i32` reaches.
    pub fn new(origin: IVec3, sides: UVec3) -> Self {
        let sides = sides.map(|side| side.clamp(1, 1 << 16).next_power_of_two()).as_ivec3();
        let origin = origin.clamp(IVec3::MIN >> 4, (IVec3::MAX >> 4) - sides + 1);
        Self(CellBox::new(origin, origin + sides - 1))
    }

    /// The chunk positions inside.
    pub fn chunks(self) -> CellBox {
        self.0
    }
}
