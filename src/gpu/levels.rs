//! A grid's levels as shaders see them. `shaders/trace/legs.wesl` walks through them.

use bytemuck::{Pod, Zeroable};
use encase::ShaderType;
use glam::{I64Vec3, IVec3, UVec3};

use super::grid_header::GridHeader;
use super::packed_scene::PackedScene;
use super::pieces::{Part, PieceId};
use super::tables::Block;
use crate::world::{CellBox, GridId, Lattice, Levels};

/// `MAX_LEVELS` in `shaders/trace/level.wesl`.
pub(crate) const MAX_LEVELS: usize = 21;
/// How far regions reach from the corner that cells count from. Differences of such cells fit an `i32`.
const REACH: u32 = (1 << 30) - 1;

/// `Level` in `shaders/trace/level.wesl`, which explains the fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable, ShaderType)]
#[repr(C)]
pub(crate) struct LevelRow {
    grid: GridHeader,
    low: IVec3,
    shift: u32,
    high: IVec3,
    count: u32,
    offset: IVec3,
    padding: u32,
}

impl LevelRow {
    /// The one level of a grid that has no coarse ones.
    pub(crate) fn only(grid: GridHeader) -> Self {
        let reach = IVec3::splat(REACH as i32);
        Self { grid, low: -reach, high: reach, count: 1, ..Self::default() }
    }

    pub(super) fn blocks(self) -> [Block; 2] {
        let mut blocks = [Block::default(); 2];
        bytemuck::bytes_of_mut(&mut blocks)[..size_of::<Self>()].copy_from_slice(bytemuck::bytes_of(&self));
        blocks
    }
}

/// Where the device has all the voxels of each level.
#[derive(Clone, PartialEq)]
pub(super) struct ResidentRegions {
    datum: i32,
    regions: Vec<Option<CellBox>>,
}

impl ResidentRegions {
    /// A level whose chunks wait for the upload budget cannot grow yet.
    pub fn new(id: GridId, levels: &Levels, packed: &PackedScene) -> Self {
        let before = packed.regions.get(&id);
        let resident = |(level, region): (u32, &Option<CellBox>)| {
            if packed.grids[&PieceId { grid: id, part: Part::Level(level) }].pending.is_empty() {
                return *region;
            }
            (*before?.regions.get(level as usize)?)?.intersection((*region)?)
        };
        Self { datum: levels.datum, regions: (0..).zip(&levels.regions).map(resident).collect() }
    }
}

/// The levels of a grid that are drawn.
#[derive(Clone, PartialEq)]
pub(super) struct DrawnLevels {
    /// Of level zero, whose table's corner all exact cells count from.
    pub header: GridHeader,
    /// Round all that is drawn.
    pub cells: CellBox,
    pub rows: Vec<LevelRow>,
}

impl DrawnLevels {
    /// Gives `None` if there is nothing to draw.
    pub fn new(id: GridId, resident: &ResidentRegions, packed: &PackedScene) -> Option<Self> {
        let lattice = |level| Lattice { level, datum: resident.datum };
        let header_of = |level| GridHeader::new(&packed.grids[&PieceId { grid: id, part: Part::Level(level) }]);
        let contents = (0..)
            .zip(&resident.regions)
            .filter_map(|(level, region)| lattice(level).to_exact(header_of(level)?.cells()).intersection((*region)?));
        // The margin lets a ray that is in water find the air beyond it.
        let contents = contents.reduce(CellBox::union)?.grown(UVec3::ONE);
        let finest = resident.regions.iter().find_map(|region| region.and_then(|it| it.intersection(contents)))?;
        let header = header_of(0).unwrap_or(GridHeader::empty(finest.min()));
        let cells = contents.intersection(CellBox::at(header.origin).grown(UVec3::splat(REACH)))?;

        let nested = Levels::nested(resident.regions.iter().map(|region| (*region)?.intersection(cells)));
        let row = |&(level, region): &(u32, CellBox)| {
            let grid = header_of(level).unwrap_or(GridHeader::empty(lattice(level).cell_of(header.origin)));
            LevelRow {
                grid,
                low: region.min() - header.origin,
                shift: level,
                high: region.max() - header.origin,
                count: nested.len() as u32,
                offset: (I64Vec3::from(header.origin) - lattice(level).corner_of(grid.origin)).as_ivec3(),
                padding: 0,
            }
        };
        Some(Self { header, cells, rows: nested.iter().map(row).collect() }).filter(|it| !it.rows.is_empty())
    }
}
