//! The container: a flat list of records inside `MAIN`.

use glam::IVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::colors::Colors;
use super::dict::Dict;
use super::graph::{Graph, Written};
use super::model::{Model, Stored};
use super::parts::read_camera;
use super::settings::Settings;
use crate::formats::cursor::Cursor;
use crate::formats::error::{Result, damaged, quoted};
use crate::formats::limits::{self, Budget};
use crate::warnings::Warnings;
use crate::world::{self, SavedCamera};

pub(super) const NEWEST_VERSION: i32 = 200;
/// Among the kept records, these mark where the models and the nodes go.
pub(super) const MODELS: [u8; 4] = *b"SIZE";
pub(super) const NODES: [u8; 4] = *b"nTRN";

/// What a file is read for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Flattening,
    Document,
    /// The file lies inside a `.vxc`, and its models are empty.
    DocumentWithoutVoxels,
}

#[derive(Default)]
pub(super) struct File<'a> {
    pub version: i32,
    pub models: Vec<Model>,
    pub graph: Graph,
    pub colors: Colors,
    pub cameras: Vec<SavedCamera>,
    pub settings: Settings<'a>,
    pub frame_count: u32,
    pub last_frame_of_range: u32,
    /// These two are kept for a document.
    pub records: Vec<Record<'a>>,
    pub nodes: FxHashMap<i32, Written<'a>>,
}

#[derive(Clone)]
pub(super) struct Record<'a> {
    tag: [u8; 4],
    content: Cursor<'a>,
    children: Cursor<'a>,
}

impl<'a> Record<'a> {
    fn read(cursor: &mut Cursor<'a>) -> Result<Self> {
        let (tag, content, children) = (cursor.array()?, cursor.length()?, cursor.length()?);
        Ok(Self { tag, content: cursor.section(content)?, children: cursor.section(children)? })
    }

    fn mark(tag: [u8; 4]) -> Self {
        Self { tag, content: Cursor::new(&[]), children: Cursor::new(&[]) }
    }

    pub fn to_record(&self) -> world::Record {
        world::Record { tag: self.tag, content: self.content.rest().to_vec(), children: self.children.rest().to_vec() }
    }
}

impl<'a> File<'a> {
    pub fn parse(bytes: &'a [u8], purpose: Purpose, warnings: &mut Warnings) -> Result<Self> {
        let (version, mut records) = read_header(bytes, warnings)?;
        let mut file = Self { version, ..Self::default() };
        let (mut stored, mut size, mut range_end) = (Vec::new(), None::<IVec3>, 0);
        let (record_budget, packed_cells) = (Budget::new(limits::VOX_RECORDS), Budget::new(limits::VOX_PACKED_CELLS));
        while !records.rest().is_empty() {
            let record = Record::read(&mut records)?;
            let (tag, mut content) = (record.tag, record.content.clone());
            let kept = match &tag {
                b"SIZE" | b"XYZI" | b"TDCZ" => (stored.is_empty() && size.is_none()).then(|| Record::mark(MODELS)),
                b"nTRN" | b"nGRP" | b"nSHP" => file.graph.nodes.is_empty().then(|| Record::mark(NODES)),
                _ => Some(record),
            };
            if purpose != Purpose::Flattening {
                file.records.extend(kept);
                limits::VOX_OTHER_RECORDS.check(file.records.len() as u64)?;
            }
            match &tag {
                b"SIZE" if size.is_some() => return Err(size_without_voxels(stored.len())),
                b"SIZE" => size = Some(content.ivec3()?),
                b"XYZI" | b"TDCZ" => {
                    record_budget.spend(1)?;
                    let size =
                        size.take().ok_or_else(|| damaged(format_args!("model {} has no SIZE", stored.len())))?;
                    stored.push(match &tag {
                        _ if purpose == Purpose::DocumentWithoutVoxels => Stored::absent(size, &tag == b"TDCZ")?,
                        b"XYZI" => Stored::listed(size, content)?,
                        _ => Stored::packed(size, content, &packed_cells)?,
                    });
                }
                b"nTRN" | b"nGRP" | b"nSHP" => {
                    let node = file.graph.read_node(&tag, content, &record_budget)?;
                    file.nodes.extend((purpose != Purpose::Flattening).then_some(node));
                }
                b"LAYR" => file.graph.read_layer(content)?,
                b"RGBA" => file.colors.read_rgba(content),
                b"IMAP" => file.colors.read_order(content),
                b"MATL" => file.colors.read_material(content)?,
                b"MATT" => file.colors.read_old_material(content)?,
                b"rCAM" => match read_camera(content) {
                    Ok(camera) => file.cameras.push(camera),
                    Err(_) => warnings.count("cameras that cannot be read are not offered", 1),
                },
                b"rOBJ" => file.settings.read(content),
                b"META" => range_end = Dict::read(&mut content)?.numbers("_anim_range")?.map_or(0, |[_, end]| end),
                _ => {}
            }
            limits::VOX_OTHER_RECORDS.check((file.cameras.len() + file.graph.layers.len()) as u64)?;
        }
        if size.is_some() {
            return Err(size_without_voxels(stored.len()));
        }
        file.graph.finish(stored.len())?;
        let last_frame = file.graph.last_keyframe().map_or(0, |last| i64::from(last).max(range_end)) as u64;
        limits::VOX_FRAMES.check(last_frame + 1)?;

        let packed_voxels = Budget::new(limits::VOX_PACKED_VOXELS);
        let models: Vec<Model> = stored.par_iter().map(|model| model.decode(&packed_voxels)).collect::<Result<_>>()?;
        for model in &models {
            warnings.count("voxels outside their model's size were dropped", model.voxels_outside);
            warnings.count("voxels of colour 0, which stands for no voxel, were dropped", model.voxels_without_color);
        }
        let last_frame_of_range = range_end.clamp(0, last_frame as i64) as u32;
        Ok(Self { models, frame_count: last_frame as u32 + 1, last_frame_of_range, ..file })
    }

    /// Where instances overlap, the first shows. Before version 200 it is the last.
    pub fn first_instance_wins(&self) -> bool {
        self.version >= 200
    }
}

/// Returns the version and the records.
fn read_header<'a>(bytes: &'a [u8], warnings: &mut Warnings) -> Result<(i32, Cursor<'a>)> {
    let mut file = Cursor::new(bytes);
    let (_magic, version) = (file.take(4)?, file.i32()?);
    if !matches!(version, 150 | 200) {
        let known = if version < 200 { 150 } else { 200 };
        warnings.add(format_args!(".vox version {version} is unknown, and was read as version {known}"));
    }
    let main = Record::read(&mut file)?;
    if &main.tag != b"MAIN" {
        return Err(damaged(format_args!("it starts with {} in place of MAIN", quoted(main.tag))));
    }
    match file.rest().len() {
        0 => {}
        // Some exporters never go back to fill in the length.
        _ if main.children.rest().is_empty() => return Ok((version, file)),
        extra => warnings.add(format_args!("{extra} bytes after the end of the scene were ignored")),
    }
    Ok((version, main.children))
}

fn size_without_voxels(model: usize) -> crate::formats::FormatError {
    damaged(format_args!("model {model} has a SIZE and no voxel data"))
}
