//! The tagged sections that start the directory from version 2 on. The format gains more by gaining tags.

use std::collections::BTreeMap;

use super::directory::{read_count, write_bytes, write_index};
use super::limits;
use crate::formats::cursor::Cursor;
use crate::formats::error::{Result, damaged, unsupported};

/// A reader refuses a section that it does not know if its tag starts with a capital, and skips it otherwise.
pub(super) type Tag = [u8; 4];

pub(super) const OBJECTS: Tag = *b"OBJS";
pub(super) const PARTS: Tag = *b"PART";
pub(super) const SHAPES: Tag = *b"SHAP";

const KNOWN: [Tag; 3] = [OBJECTS, PARTS, SHAPES];

pub(super) fn write(sections: &BTreeMap<Tag, Vec<u8>>, out: &mut Vec<u8>) {
    write_index(sections.len(), out);
    for (tag, contents) in sections {
        out.extend(tag);
        write_bytes(contents, out);
    }
}

pub(super) fn read<'a>(cursor: &mut Cursor<'a>) -> Result<BTreeMap<Tag, Cursor<'a>>> {
    let mut sections = BTreeMap::new();
    for _ in 0..read_count(cursor, 8, "sections", limits::SECTIONS)? {
        let (tag, length): (Tag, _) = (cursor.array()?, cursor.length()?);
        let name = tag.escape_ascii();
        if sections.last_key_value().is_some_and(|(last, _)| *last >= tag) {
            return Err(damaged(format_args!("the section {name} is out of order")));
        }
        if tag[0].is_ascii_uppercase() && !KNOWN.contains(&tag) {
            let version = env!("CARGO_PKG_VERSION");
            return Err(unsupported(format_args!(
                "this .vxc file has a section {name}, which voxcast {version} does not know: use a newer one"
            )));
        }
        sections.insert(tag, cursor.section(length)?);
    }
    Ok(sections)
}
