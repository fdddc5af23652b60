//! Filling what the surfaces enclose.
//!
//! The empty cells of a column that lie between two surfaces are a gap, and gaps that touch are a room. A room is filled
//! if it is sealed from the outside and the mesh winds round most of it. The first test keeps an open mesh from
//! streaking, and forgives flipped faces and cracks narrower than a cell. The second keeps a cavity empty.

use std::ops::Range;

use glam::{IVec2, IVec3, Vec3Swizzles};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::paint::Painted;
use crate::blocks::{Palette, Visibility};
use crate::mesh::{MeshError, limits};
use crate::warnings::Warnings;
use crate::world::{Chunk, Voxel};

const SIDE: i32 = Chunk::SIDE;

struct Gap {
    heights: Range<i16>,
    is_wound_round: bool,
    /// The surface just above it.
    lid: Voxel,
}

#[derive(Clone, Default)]
struct Column {
    /// From the lowest surface to the highest. The rest of the column is outside.
    heights: Range<i16>,
    gaps: Range<u32>,
}

/// The chunks that stand on one another, and their 16 × 16 columns.
struct Stack<'a> {
    place: IVec2,
    chunks: &'a [&'a Painted],
    columns: Vec<Column>,
    gaps: Vec<Gap>,
    /// The number of its first gap among those of all stacks.
    first_gap: usize,
}

/// The chunks that filling changes or adds.
pub fn inside(
    surface: &[Painted],
    size: IVec3,
    palette: &Palette,
    warnings: &mut Warnings,
) -> Result<Vec<(IVec3, Chunk)>, MeshError> {
    let mut sorted: Vec<_> = surface.iter().collect();
    sorted.par_sort_unstable_by_key(|painted| painted.position.xzy().to_array());
    let groups: Vec<_> = sorted.chunk_by(|a, b| a.position.xz() == b.position.xz()).collect();
    let gaps = limits::GAPS.tally();
    let stacks = groups.into_par_iter().map(Stack::new).map(|stack| gaps.add(stack.gaps.len()).map(|()| stack));
    let mut stacks = stacks.collect::<Result<Vec<_>, _>>()?;
    let mut count = 0;
    for stack in &mut stacks {
        stack.first_gap = count;
        count += stack.gaps.len();
    }

    let fillings = fillings(&stacks, Rooms::of(&stacks, count), palette, warnings);
    let (chunks, memory) = (limits::CHUNKS.tally(), limits::VOXEL_BYTES.tally());
    let fill = |stack: &Stack| {
        let filled = stack.filled(&fillings[stack.first_gap..], size.y);
        chunks.add(filled.len())?;
        memory.add(filled.iter().map(|(_, chunk)| chunk.heap_bytes()).sum()).map(|()| filled)
    };
    Ok(stacks.par_iter().map(fill).collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

impl<'a> Stack<'a> {
    fn new(chunks: &'a [&'a Painted]) -> Self {
        #[derive(Default)]
        struct Climb {
            heights: Range<i16>,
            winding: i32,
            gaps: Vec<Gap>,
        }
        let mut climbs: [Climb; 256] = std::array::from_fn(|_| Climb::default());
        for painted in chunks {
            let mut changes = [0; Chunk::VOLUME];
            painted.crossings.iter().for_each(|&(cell, change)| changes[usize::from(cell)] += i32::from(change));
            for (index, &voxel) in painted.chunk.to_voxels().iter().enumerate() {
                let climb = &mut climbs[index & 15 | index >> 8 << 4];
                if !voxel.is_empty() {
                    let y = (painted.position.y * SIDE + Chunk::cell_at(index).y) as i16;
                    if climb.heights.is_empty() {
                        climb.heights.start = y;
                    } else if climb.heights.end < y {
                        let is_wound_round = climb.winding != 0;
                        climb.gaps.push(Gap { heights: climb.heights.end..y, is_wound_round, lid: voxel });
                    }
                    climb.heights.end = y + 1;
                }
                climb.winding += changes[index];
            }
        }
        let mut gaps = Vec::with_capacity(climbs.iter().map(|climb| climb.gaps.len()).sum());
        let columns = climbs.map(|climb| {
            let first = gaps.len() as u32;
            gaps.extend(climb.gaps);
            Column { heights: climb.heights, gaps: first..gaps.len() as u32 }
        });
        Self { place: chunks[0].position.xz(), chunks, columns: columns.into(), gaps, first_gap: 0 }
    }

    /// Its coordinates count modulo 16.
    fn column(&self, at: IVec2) -> &Column {
        &self.columns[(at.x & 15 | (at.y & 15) << 4) as usize]
    }

    /// A column's gaps from the bottom up, with their numbers among those of all stacks.
    fn gaps_of(&self, column: &Column) -> impl Iterator<Item = (usize, &Gap)> {
        column.gaps.clone().map(|index| (self.first_gap + index as usize, &self.gaps[index as usize]))
    }

    fn filled(&self, fillings: &[Voxel], height: i32) -> Vec<(IVec3, Chunk)> {
        let mut layers = vec![Vec::new(); (height as usize).div_ceil(SIDE as usize)];
        for (place, column) in self.columns.iter().enumerate() {
            for index in column.gaps.clone().map(|index| index as usize).filter(|&index| !fillings[index].is_empty()) {
                let (bottom, top) = (self.gaps[index].heights.start as usize, self.gaps[index].heights.end as usize);
                for (layer, runs) in layers.iter_mut().enumerate().take(top.div_ceil(16)).skip(bottom / 16) {
                    let rows = bottom.saturating_sub(16 * layer) as u8..(top - 16 * layer).min(16) as u8;
                    runs.push((place as u8, rows, fillings[index]));
                }
            }
        }
        let chunk = |(runs, y): (Vec<(u8, Range<u8>, Voxel)>, i32)| {
            let first = runs.first()?.2;
            let position = IVec3::new(self.place.x, y, self.place.y);
            if runs.len() == 256 && runs.iter().all(|(_, rows, voxel)| rows.len() == 16 && *voxel == first) {
                return Some((position, Chunk::uniform(first)));
            }
            let surface = self.chunks.binary_search_by_key(&y, |painted| painted.position.y);
            let mut voxels = surface.map_or(&Chunk::EMPTY, |index| &self.chunks[index].chunk).to_voxels();
            for (place, rows, voxel) in runs {
                let base = usize::from(place & 15) | usize::from(place >> 4) << 8;
                rows.for_each(|row| voxels[base | usize::from(row) << 4] = voxel);
            }
            Some((position, Chunk::from_voxels(&voxels)))
        };
        layers.into_iter().zip(0..).filter_map(chunk).collect()
    }
}

/// Disjoint sets of gaps. One more member, the last, stands for the outside.
struct Rooms(Vec<u32>);

impl Rooms {
    fn of(stacks: &[Stack], gap_count: usize) -> Self {
        let mut rooms = Self((0..=gap_count as u32).collect());
        let by_place: FxHashMap<_, _> = stacks.iter().map(|stack| (stack.place, stack)).collect();
        for stack in stacks.iter().filter(|stack| !stack.gaps.is_empty()) {
            for at in (0..SIDE * SIDE).map(|index| IVec2::new(index % SIDE, index / SIDE)) {
                for next in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|step| at + step) {
                    let shift: IVec2 = next >> 4;
                    let other = if shift == IVec2::ZERO { Some(&stack) } else { by_place.get(&(stack.place + shift)) };
                    let beside = other.map(|&other| (other, other.column(next)));
                    rooms.connect(stack.gaps_of(stack.column(at)), beside);
                }
            }
        }
        rooms
    }

    fn outside(&self) -> usize {
        self.0.len() - 1
    }

    fn connect<'a>(&mut self, gaps: impl Iterator<Item = (usize, &'a Gap)>, beside: Option<(&Stack, &Column)>) {
        let bounded = beside.map_or(0..0, |(_, column)| column.heights.clone());
        let mut others = beside.into_iter().flat_map(|(stack, column)| stack.gaps_of(column)).peekable();
        for (number, Gap { heights, .. }) in gaps {
            if heights.start < bounded.start || heights.end > bounded.end {
                self.join(number, self.outside());
            }
            while let Some(&(other, gap)) = others.peek().filter(|(_, gap)| gap.heights.start < heights.end) {
                if gap.heights.end > heights.start {
                    self.join(number, other);
                }
                if gap.heights.end > heights.end {
                    break;
                }
                others.next();
            }
        }
    }

    fn find(&mut self, mut member: usize) -> usize {
        while self.0[member] as usize != member {
            self.0[member] = self.0[self.0[member] as usize];
            member = self.0[member] as usize;
        }
        member
    }

    fn join(&mut self, one: usize, other: usize) {
        let (one, other) = (self.find(one), self.find(other));
        self.0[one.max(other)] = one.min(other) as u32;
    }
}

/// What each gap is filled with. A room takes one voxel, so that its chunks are uniform: the lid of its tallest gap.
fn fillings(stacks: &[Stack], mut rooms: Rooms, palette: &Palette, warnings: &mut Warnings) -> Vec<Voxel> {
    #[derive(Default)]
    struct Room {
        cells: u64,
        wound_cells: u64,
        tallest: (usize, Voxel),
    }
    let mut found = FxHashMap::<usize, Room>::default();
    for (number, gap) in stacks.iter().flat_map(|stack| &stack.gaps).enumerate() {
        let (room, cells) = (found.entry(rooms.find(number)).or_default(), gap.heights.len());
        room.cells += cells as u64;
        room.wound_cells += if gap.is_wound_round { cells as u64 } else { 0 };
        room.tallest = room.tallest.max((cells, gap.lid));
    }
    let open = found.remove(&rooms.find(rooms.outside())).map_or(0, |outside| outside.wound_cells);
    found.retain(|_, room| 2 * room.wound_cells > room.cells);
    // A few cells lie under any loose sheet.
    if open > found.values().map(|room| room.cells).sum::<u64>() / 20 {
        warnings.add(format_args!("the mesh is not closed, so about {open} cells in it were left empty"));
    }
    // Glass stays one body. Anything else is hidden, and costs least as a matte colour.
    let filling = |room: &Room| match room.tallest.1.material(palette) {
        Some(material) if material.visibility == Visibility::Opaque => Voxel::color(material.color),
        _ => room.tallest.1,
    };
    let found: FxHashMap<_, _> = found.iter().map(|(&number, room)| (number, filling(room))).collect();
    (0..rooms.outside()).map(|gap| found.get(&rooms.find(gap)).copied().unwrap_or_default()).collect()
}
