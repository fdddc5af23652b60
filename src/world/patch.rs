//! Edits as a value, which can be made to any grid and sent to a peer.

use glam::IVec3;

use super::edit::chunk_box;
use super::{CellBox, Chunk, Edit, EditError, Grid, Shape, Voxel};

/// A list of edits to [apply](Grid::apply) to a grid, or to send to a peer [as bytes](Self::to_bytes).
///
/// It says what to do and not what was there, so it has the same effect where a streamed grid is not loaded.
///
/// ```
/// use voxcast::world::Patch;
/// use voxcast::{Grid, Palette, Shape, Voxel};
///
/// let palette = Palette::builtin();
/// let bricks = Voxel::named(&palette, "core:bricks").unwrap();
/// let bytes = Patch::new().carve(Shape::sphere([0.0; 3], 32.0)).set([1, 2, 3], bricks).to_bytes(&palette)?;
///
/// let (mut peer, mut peer_palette) = (Grid::new(), Palette::builtin());
/// peer.apply(&Patch::from_bytes(&bytes, &mut peer_palette)?)?;
/// assert_eq!(Some(peer.get([1, 2, 3])), Voxel::named(&peer_palette, "core:bricks"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Patch {
    pub(crate) operations: Vec<Operation>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Operation {
    Set(IVec3, Voxel),
    Fill(Shape, Voxel),
    Paint(Shape, Voxel),
    /// Sets the cells of the chunk at a position, but for those that are [`Voxel::KEEP`] here.
    Chunk(IVec3, Chunk),
}

impl Patch {
    /// The most chunks that the edits of one patch may span together, which bounds the work of applying it.
    pub const MAX_CHUNKS: u64 = 1 << 16;

    /// A patch that changes nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replaces whole chunks by those that `grid` has at some positions, empty ones too. It leaves out what is not loaded.
    pub fn of_chunks(grid: &Grid, positions: impl IntoIterator<Item = IVec3>) -> Self {
        let loaded = positions.into_iter().filter(|&position| grid.is_loaded(position));
        loaded.fold(Self::new(), |patch, at| patch.insert_chunk(at, grid.chunk(at).cloned().unwrap_or_default()))
    }

    fn then(mut self, operation: Operation) -> Self {
        self.operations.push(operation);
        self
    }

    /// Adds a [`Grid::set`].
    pub fn set(self, cell: impl Into<IVec3>, voxel: Voxel) -> Self {
        self.then(Operation::Set(cell.into(), voxel))
    }

    /// Adds a [`Grid::fill`].
    pub fn fill(self, shape: impl Into<Shape>, voxel: Voxel) -> Self {
        self.then(Operation::Fill(shape.into(), voxel))
    }

    /// Adds a [`Grid::carve`].
    pub fn carve(self, shape: impl Into<Shape>) -> Self {
        self.fill(shape, Voxel::EMPTY)
    }

    /// Adds a [`Grid::paint`].
    pub fn paint(self, shape: impl Into<Shape>, voxel: Voxel) -> Self {
        self.then(Operation::Paint(shape.into(), voxel))
    }

    /// Adds a [`Grid::insert_chunk`].
    pub fn insert_chunk(self, position: IVec3, chunk: Chunk) -> Self {
        self.then(Operation::Chunk(position, chunk))
    }

    /// Copies the solid cells of `source` to the same cells.
    pub fn paste(self, source: &Grid) -> Self {
        self.stamp(source, |voxel| voxel)
    }

    /// Empties the cells that are solid in `piece`, such as one that [broke off](Grid::break_off).
    pub fn erase(self, piece: &Grid) -> Self {
        self.stamp(piece, |_| Voxel::EMPTY)
    }

    fn stamp(self, source: &Grid, solid_becomes: fn(Voxel) -> Voxel) -> Self {
        let written = |voxel: Voxel| if voxel.is_empty() { Voxel::KEEP } else { solid_becomes(voxel) };
        source.chunks().fold(self, |patch, (position, chunk)| patch.insert_chunk(position, chunk.map(written)))
    }

    /// Whether it has no edits.
    pub fn is_empty(&self) -> bool {
        self.operations.is_empty()
    }

    /// A box round the cells that it may change, by which a server can refuse what is beyond a player's reach.
    pub fn bounds(&self) -> Option<CellBox> {
        let cells = |operation: &Operation| match *operation {
            Operation::Set(cell, _) => Some(CellBox::at(cell)),
            Operation::Fill(shape, _) | Operation::Paint(shape, _) => shape.bounds(),
            Operation::Chunk(position, _) => Some(CellBox::of_chunk(position)),
        };
        self.operations.iter().filter_map(cells).reduce(CellBox::union)
    }

    pub(crate) fn check(&self) -> Result<(), EditError> {
        let (mut chunks, mut last_set) = (0, None);
        for operation in &self.operations {
            chunks = u64::saturating_add(chunks, operation.chunk_count(&mut last_set)?);
        }
        if chunks > Self::MAX_CHUNKS {
            Err(EditError::PatchTooLarge { chunks, limit: Self::MAX_CHUNKS })
        } else {
            Ok(())
        }
    }
}

impl Operation {
    /// How many chunks it spans. Voxels that are set in one chunk, one after the other, count once.
    pub fn chunk_count(&self, last_set: &mut Option<IVec3>) -> Result<u64, EditError> {
        match *self {
            Self::Set(cell, _) => Ok((last_set.replace(Chunk::position_of(cell)) != *last_set).into()),
            Self::Fill(shape, _) | Self::Paint(shape, _) => Ok(chunk_box(shape)?.volume()),
            Self::Chunk(at, _) if Grid::is_chunk_position(at) => Ok(1),
            Self::Chunk(position, _) => Err(EditError::NoSuchChunk(position)),
        }
    }
}

/// Sets the cells that the edit changed. A record sees no voxel where nothing is loaded, so it erases none there.
impl From<&Edit> for Patch {
    fn from(edit: &Edit) -> Self {
        edit.chunks.iter().fold(Self::new(), |patch, (&position, (before, after))| {
            let changed = |cell| Some(after.get(cell)).filter(|&voxel| voxel != before.get(cell));
            patch.insert_chunk(position, Chunk::from_fn(|cell| changed(cell).unwrap_or(Voxel::KEEP)))
        })
    }
}

impl Grid {
    /// Makes the edits of a patch in order, or with an error none of them.
    pub fn apply(&mut self, patch: &Patch) -> Result<(), EditError> {
        patch.check()?;
        for operation in &patch.operations {
            match *operation {
                Operation::Set(cell, voxel) => _ = self.set(cell, voxel),
                Operation::Fill(shape, voxel) => self.fill(shape, voxel)?,
                Operation::Paint(shape, voxel) => self.paint(shape, voxel)?,
                Operation::Chunk(position, ref written) => self.rewrite_chunks(vec![position], |_, old| {
                    let keeps_any = written.counts().iter().any(|&(voxel, _)| voxel == Voxel::KEEP);
                    let new =
                        if keeps_any { Chunk::from_fn(|at| written.get(at).or(old.get(at))) } else { written.clone() };
                    Some(new).filter(|new| new != old)
                }),
            }
        }
        Ok(())
    }
}
