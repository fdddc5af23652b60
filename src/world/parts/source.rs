//! A file as it was written. A writer changes only what has been edited, so what voxcast does not understand survives.

use super::{SavedCamera, Swatches};

/// Keys and values, in order. They stay bytes, since names need not be UTF-8.
pub(crate) type Attributes = Vec<(Vec<u8>, Vec<u8>)>;

#[derive(Debug, Default)]
pub(crate) struct Source {
    /// That of the file. A new document has none.
    pub version: Option<i32>,
    /// In order. The first record of the models and that of the nodes only mark their place, and the others are absent.
    pub records: Vec<Record>,
    pub swatches: Swatches,
    pub cameras: Vec<SavedCamera>,
    pub look: super::SavedLook,
    /// An animation goes on to this frame even if its keys end before.
    pub last_frame: u32,
    /// Where parts overlap, the first shows and not the last.
    pub first_part_wins: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub tag: [u8; 4],
    pub content: Vec<u8>,
    pub children: Vec<u8>,
}

/// A node of the file's scene graph.
#[derive(Debug, Default)]
pub(crate) struct Node {
    pub id: i32,
    pub attributes: Attributes,
    /// Those of each keyframe, in the order of the file.
    pub keys: Vec<Attributes>,
}
