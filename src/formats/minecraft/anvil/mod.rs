//! The worlds of Java Edition. Their files are only ever opened for reading, and no lock is taken.

mod batch;
mod column;
mod compression;
mod folder;
mod level_dat;
mod packing;
mod region;
mod start;
mod tinting;
mod whole;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};
use std::time::SystemTime;

use glam::{IVec2, IVec3};

use self::column::Column;
pub(crate) use self::folder::NETHER;
use self::folder::OVERWORLD;
use self::level_dat::LevelDat;
pub(crate) use self::region::SIDE as REGION_SIDE;
use self::region::{Region, Store};
pub(crate) use self::start::Start;
use super::lexicon::Lexicon;
use crate::disk;
use crate::formats::error::{FormatError, Result, damaged, unsupported};
use crate::formats::limits;
use crate::locks::lock;
use crate::warnings::Warnings;
use crate::world::Chunk;

const BEDROCK: &str = "this is a world of Minecraft's Bedrock Edition, and voxcast reads those of Java Edition";
const MC_REGION: &str = "this is a McRegion world from before Minecraft 1.2; open it in the game once to convert it";

/// One dimension of a world.
pub(crate) struct Save {
    /// The world's folder, or its one region file.
    pub path: PathBuf,
    pub dimension: String,
    pub dimensions: Vec<String>,
    pub lexicon: Lexicon,
    regions: BTreeMap<[i32; 2], Store>,
    level: LevelDat,
    trouble: Mutex<Trouble>,
}

#[derive(Default)]
struct Trouble {
    warnings: Warnings,
    damaged_columns: BTreeSet<[i32; 2]>,
    damaged_regions: BTreeSet<[i32; 2]>,
    /// Why the first of those columns could not be read.
    cause: String,
    /// How many of them a warning has counted.
    told: usize,
}

/// Tells one state of a region's file from another.
#[derive(Debug, Hash)]
pub(crate) struct Fingerprint {
    length: u64,
    modified: SystemTime,
    header: u32,
}

impl Save {
    /// The world at a path, unless that is neither a world's folder, a `level.dat` nor a region file.
    pub fn find(path: &Path, dimension: Option<&str>) -> Result<Option<Self>> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let path = disk::absolute(path).unwrap_or_default();
        match name.rsplit_once('.') {
            _ if disk::is_dir(&path) => Self::of_folder(&path, dimension),
            _ if !disk::is_file(&path) => Ok(None),
            Some(("level", "dat" | "dat_old")) => Self::of_folder(path.parent().unwrap_or(&path), dimension),
            Some((_, "mca")) => Self::of_region_file(path).map(Some),
            Some((_, "mcr")) => Err(unsupported(MC_REGION)),
            Some((_, "mcworld" | "mctemplate")) => Err(unsupported(BEDROCK)),
            _ => Ok(None),
        }
    }

    fn of_folder(world: &Path, wish: Option<&str>) -> Result<Option<Self>> {
        let (dimensions, level_dat) = (folder::dimensions(world), world.join("level.dat"));
        if dimensions.is_empty() {
            return if disk::exists(&level_dat) { Err(folder::explain_no_regions(world)) } else { Ok(None) };
        }
        let (dimension, regions) = folder::choose(&dimensions, wish)?;
        let mut save = Self::new(world.to_owned(), dimension, folder::regions(regions)?);
        save.dimensions = dimensions.keys().cloned().collect();
        match disk::is_file(&level_dat).then(|| LevelDat::read(&level_dat)) {
            Some(Ok(level)) => save.level = level,
            Some(Err(error)) => save.trouble().warnings.add(format_args!("the spawn is not known: level.dat: {error}")),
            None => {}
        }
        Ok(Some(save))
    }

    fn of_region_file(path: PathBuf) -> Result<Self> {
        let (named, store) = (region::position_in_name(&path, "mca"), Store::File(path.clone()));
        let mut region = Region::open(&store)?;
        let length = disk::metadata(&path)?.len();
        if (1..4096).contains(&length) || (region.columns().next().is_some() && !region.is_plausible()) {
            return Err(damaged(format_args!(
                "its {length} bytes hold none of the chunks that a Minecraft region lists"
            )));
        }
        let dimension = match path.iter().rev().nth(2).and_then(|name| name.to_str()) {
            Some("DIM-1" | NETHER) => NETHER,
            Some("DIM1" | folder::END) => folder::END,
            _ => OVERWORLD,
        };
        Ok(Self::new(path.clone(), dimension, vec![(named.unwrap_or_else(|| stated_position(region)), store)]))
    }

    /// The region in some bytes, if they are one.
    pub(in crate::formats) fn of_region_bytes(bytes: &[u8]) -> Option<Self> {
        let store = Store::Memory(bytes.into());
        let mut region = Region::open(&store).ok()?;
        region.is_plausible().then(|| Self::new(PathBuf::new(), OVERWORLD, vec![(stated_position(region), store)]))
    }

    fn new(path: PathBuf, dimension: &str, regions: folder::Regions) -> Self {
        let reach = (limits::COORDINATE.most / (REGION_SIDE * Chunk::SIDE) as u64) as i32;
        let (near, far): (Vec<_>, Vec<_>) =
            regions.into_iter().partition(|(at, _)| at.to_array().iter().all(|at| (-reach..reach).contains(at)));
        let mut trouble = Trouble::default();
        let text = format_args!("regions over {} cells from the origin were left out", limits::COORDINATE.most);
        trouble.warnings.count(text, far.len());
        Self {
            path,
            dimension: dimension.to_owned(),
            dimensions: vec![dimension.to_owned()],
            lexicon: Lexicon::new(),
            regions: near.into_iter().map(|(position, store)| (position.to_array(), store)).collect(),
            level: LevelDat::default(),
            trouble: Mutex::new(trouble),
        }
    }

    /// The spawn, if it is in this dimension.
    pub fn spawn(&self) -> Option<IVec3> {
        self.level.spawn.as_ref().filter(|(_, dimension)| *dimension == self.dimension).map(|(cell, _)| *cell)
    }

    pub fn regions(&self) -> impl Iterator<Item = IVec2> {
        self.regions.keys().copied().map(IVec2::from)
    }

    pub fn has_region(&self, region: IVec2) -> bool {
        self.regions.contains_key(&region.to_array())
    }

    fn open_region(&self, region: IVec2) -> Option<Region> {
        let opened = Region::open(self.regions.get(&region.to_array())?).inspect_err(|error| {
            let mut trouble = self.trouble();
            if trouble.damaged_regions.insert(region.to_array()) {
                let name = format_args!("r.{}.{}.mca ({error})", region.x, region.y);
                trouble.warnings.name("regions could not be read, and were left out", name);
            }
        });
        opened.ok()
    }

    /// The columns that a region lists, finished or not.
    fn columns_of(&self, region: IVec2) -> Vec<IVec2> {
        self.open_region(region).iter().flat_map(Region::columns).map(|column| region * REGION_SIDE + column).collect()
    }

    /// A region's file, and its present state.
    pub fn fingerprint(&self, region: IVec2) -> Option<(&Path, Fingerprint)> {
        let Store::File(path) = self.regions.get(&region.to_array())? else { return None };
        let (metadata, header) = (path.metadata().ok()?, self.open_region(region)?.checksum());
        Some((path, Fingerprint { length: metadata.len(), modified: metadata.modified().ok()?, header }))
    }

    fn trouble(&self) -> MutexGuard<'_, Trouble> {
        lock(&self.trouble)
    }

    fn note_damage(&self, column: IVec2, error: &FormatError) {
        let mut trouble = self.trouble();
        trouble.damaged_regions.insert(column.div_euclid(IVec2::splat(REGION_SIDE)).to_array());
        if trouble.damaged_columns.insert(column.to_array())
            && trouble.damaged_columns.first() == Some(&column.to_array())
        {
            trouble.cause = error.cause().to_owned();
        }
    }

    /// Whether any part of a region has failed to read.
    pub fn is_damaged(&self, region: IVec2) -> bool {
        self.trouble().damaged_regions.contains(&region.to_array())
    }

    /// Adds what has not been said yet.
    pub fn take_warnings(&self, warnings: &mut Warnings) {
        let Trouble { warnings: waiting, damaged_columns, cause, told, .. } = &mut *self.trouble();
        warnings.extend(std::mem::take(waiting));
        let count = damaged_columns.len();
        if let Some(&[x, z]) = damaged_columns.first().filter(|_| std::mem::replace(told, count) < count) {
            let (region_x, region_z) = (x.div_euclid(REGION_SIDE), z.div_euclid(REGION_SIDE));
            warnings.add(format_args!(
                "damaged or half-written chunks were skipped: {count}; the first is chunk {x}, {z} of \
                 r.{region_x}.{region_z}.mca: {cause}"
            ));
        }
    }
}

/// Where a region that has lost its name lies, by what its columns say.
fn stated_position(mut region: Region) -> IVec2 {
    let lexicon = Lexicon::new();
    let stated =
        region.columns().take(16).find_map(|at| Column::read(&region.read(at).ok()??, &lexicon).ok()?.position);
    stated.unwrap_or_default().div_euclid(IVec2::splat(REGION_SIDE))
}
