//! The container: a flat list of records inside `MAIN`.

use glam::IVec3;
use rayon::prelude::*;

use super::colors::Colors;
use super::dict::Dict;
use super::graph::Graph;
use super::model::{Model, Stored};
use crate::formats::cursor::Cursor;
use crate::formats::error::{Result, damaged, quoted};
use crate::formats::limits::{self, Budget};
use crate::warnings::Warnings;

pub(super) struct Document {
    pub models: Vec<Model>,
    pub graph: Graph,
    pub colors: Colors,
    pub frame_count: u32,
    /// Where instances overlap, the first shows. Before version 200 it is the last.
    pub first_instance_wins: bool,
}

struct Record<'a> {
    tag: [u8; 4],
    content: Cursor<'a>,
    children: Cursor<'a>,
}

impl<'a> Record<'a> {
    fn read(cursor: &mut Cursor<'a>) -> Result<Self> {
        let (tag, content, children) = (cursor.array()?, cursor.length()?, cursor.length()?);
        Ok(Self { tag, content: cursor.section(content)?, children: cursor.section(children)? })
    }
}

impl Document {
    pub fn parse(bytes: &[u8], warnings: &mut Warnings) -> Result<Self> {
        let (version, mut records) = read_header(bytes, warnings)?;
        let (mut graph, mut colors) = (Graph::default(), Colors::default());
        let (mut stored, mut size, mut range_end) = (Vec::new(), None::<IVec3>, 0);
        let (record_budget, packed_cells) = (Budget::new(limits::VOX_RECORDS), Budget::new(limits::VOX_PACKED_CELLS));
        while !records.rest().is_empty() {
            let Record { tag, mut content, .. } = Record::read(&mut records)?;
            match &tag {
                b"SIZE" if size.is_some() => return Err(size_without_voxels(stored.len())),
                b"SIZE" => size = Some(content.ivec3()?),
                b"XYZI" | b"TDCZ" => {
                    record_budget.spend(1)?;
                    let size =
                        size.take().ok_or_else(|| damaged(format_args!("model {} has no SIZE", stored.len())))?;
                    stored.push(match &tag {
                        b"XYZI" => Stored::listed(size, content)?,
                        _ => Stored::packed(size, content, &packed_cells)?,
                    });
                }
                b"nTRN" | b"nGRP" | b"nSHP" => graph.read_node(&tag, content, &record_budget)?,
                b"LAYR" => graph.read_layer(content)?,
                b"RGBA" => colors.read_rgba(content),
                b"MATL" => colors.read_material(content)?,
                b"MATT" => colors.read_old_material(content)?,
                b"META" => range_end = Dict::read(&mut content)?.numbers("_anim_range")?.map_or(0, |[_, end]| end),
                // IMAP, among others: it only orders the editor's swatches.
                _ => {}
            }
        }
        if size.is_some() {
            return Err(size_without_voxels(stored.len()));
        }
        graph.finish(stored.len())?;
        let last_frame = graph.last_keyframe().map_or(0, |last| i64::from(last).max(range_end)) as u64;
        limits::VOX_FRAMES.check(last_frame + 1)?;

        let packed_voxels = Budget::new(limits::VOX_PACKED_VOXELS);
        let models: Vec<Model> = stored.par_iter().map(|model| model.decode(&packed_voxels)).collect::<Result<_>>()?;
        for model in &models {
            warnings.count("voxels outside their model's size were dropped", model.voxels_outside);
            warnings.count("voxels of colour 0, which stands for no voxel, were dropped", model.voxels_without_color);
        }
        Ok(Self { models, graph, colors, frame_count: last_frame as u32 + 1, first_instance_wins: version >= 200 })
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
