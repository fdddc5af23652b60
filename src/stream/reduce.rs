//! Makes a coarse chunk from the eight finer ones that it covers.

use glam::IVec3;

use crate::blocks::{Block, BlockShape, Palette, Visibility};
use crate::world::{Chunk, Voxel};

/// A coarse cell needs this many of its eight. Two keep a line, such as a mast, and leave no hole in any surface.
const LEAST_SOLID: usize = 2;

/// A shape that fills less of its cell, such as a flower or a torch, would only tint the ground from far away.
const LEAST_FILL: f32 = 0.1;

/// What a voxel counts as from far away.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    #[default]
    Nothing,
    Opaque,
    /// With the colour that it has over a dark bed.
    Translucent(Voxel),
}

/// The kind of each block of a palette. With none, all blocks are opaque.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Kinds(Vec<Kind>);

impl Kinds {
    pub fn of(palette: &Palette) -> Self {
        let mut kinds = Self::default();
        palette.blocks().for_each(|(_, block)| kinds.push(block));
        kinds
    }

    /// Adds the next block.
    pub fn push(&mut self, Block { material, shape, .. }: &Block) {
        let is_slight = |shape: &BlockShape| shape.filled_share() < LEAST_FILL || is_mostly_fluid(shape);
        self.0.push(match material.visibility {
            _ if shape.as_ref().is_some_and(is_slight) => Kind::Nothing,
            Visibility::Empty => Kind::Nothing,
            Visibility::Translucent if material.is_cloud() => Kind::Translucent(Voxel::color(material.color)),
            // Such as a barrier, which neither reflects nor bends light.
            Visibility::Translucent if material.opacity == 0.0 && material.ior == 1.0 && material.absorption == 0.0 => {
                Kind::Nothing
            }
            Visibility::Translucent => Kind::Translucent(Voxel::color(material.color.map(|part| part / 5 * 3))),
            _ => Kind::Opaque,
        });
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn kind(&self, voxel: Voxel) -> Kind {
        match voxel.as_block().and_then(|id| self.0.get(id.index())) {
            Some(&kind) => kind,
            None if voxel.is_empty() => Kind::Nothing,
            None => Kind::Opaque,
        }
    }

    /// The voxel, or none if it counts as nothing.
    pub fn shown(&self, voxel: Voxel) -> Voxel {
        if self.kind(voxel) == Kind::Nothing { Voxel::EMPTY } else { voxel }
    }

    /// Whether it only adds blocks to `earlier`.
    pub fn extends(&self, earlier: &Self) -> bool {
        self.0.starts_with(&earlier.0)
    }
}

/// Such a block, like seaweed, is left to the water round it.
fn is_mostly_fluid(shape: &BlockShape) -> bool {
    let filled = || shape.samples(|element| !element.is_fluid).iter().map(|row| row.count_ones()).sum::<u32>();
    shape.elements().iter().any(|element| element.is_fluid) && (filled() as f32) < LEAST_FILL * Chunk::VOLUME as f32
}

/// The chunk at a position of a level, given those of the level below.
pub(crate) fn halve<'a>(position: IVec3, finer: impl Fn(IVec3) -> Option<&'a Chunk>, kinds: &Kinds) -> Chunk {
    let corner_of = |octant: usize| (IVec3::splat(octant as i32) >> IVec3::new(0, 2, 1)) & 1;
    let children: [_; 8] = std::array::from_fn(|octant| finer(2 * position + corner_of(octant)));
    let shown = |voxel| kinds.shown(voxel);
    let fills = children.map(|child| child.map_or(Some(Voxel::EMPTY), Chunk::as_uniform).map(shown));
    if let Some(voxel) = fills[0].filter(|_| fills == [fills[0]; 8]) {
        return Chunk::uniform(voxel);
    }

    // Lower octants and cells come first, so the cell below is always known.
    let mut voxels = [Voxel::EMPTY; Chunk::VOLUME];
    for (octant, child) in children.into_iter().enumerate() {
        let Some(child) = child.map(|child| child.unpack(shown)) else { continue };
        for index in 0..Chunk::VOLUME / 8 {
            let cell = (IVec3::splat(index as i32) >> IVec3::new(0, 3, 6)) & 7;
            let (first, coarse) = (Chunk::index_of(2 * cell), 8 * corner_of(octant) + cell);
            let eight = [0, 1, 256, 257, 16, 17, 272, 273].map(|step| child[first + step]);
            voxels[Chunk::index_of(coarse)] = if eight == [eight[0]; 8] {
                eight[0]
            } else {
                merge(
                    eight,
                    if coarse.y > 0 { voxels[Chunk::index_of(coarse - IVec3::Y)] } else { Voxel::EMPTY },
                    kinds,
                )
            };
        }
    }
    Chunk::from_voxels(&voxels)
}

/// One voxel for eight, of which the lower four come first. It looks as they do from above.
fn merge(eight: [Voxel; 8], below: Voxel, kinds: &Kinds) -> Voxel {
    if eight.iter().filter(|voxel| !voxel.is_empty()).count() < LEAST_SOLID {
        return Voxel::EMPTY;
    }
    let top = if eight[4..] == [Voxel::EMPTY; 4] { &eight[..4] } else { &eight[4..] };
    let count_of =
        |voxel: &Voxel| if voxel.is_empty() { 0 } else { top.iter().filter(|&other| other == voxel).count() };
    let look = top.iter().copied().max_by_key(count_of).unwrap_or_default();
    let hides_ground = || eight.iter().filter(|&&voxel| kinds.kind(voxel) == Kind::Opaque).count() >= LEAST_SOLID;
    match kinds.kind(look) {
        // Water may take the place of its bed only where there is more ground below.
        Kind::Translucent(with_bed) if kinds.kind(below) != Kind::Opaque && hides_ground() => with_bed,
        _ => look,
    }
}
