//! The tree of parts as a scene graph.

use glam::I64Vec3;
use rustc_hash::FxHashMap;

use super::super::dict::{self, Dict};
use super::super::{axes, graph};
use super::{record, words};
use crate::formats::cursor::Cursor;
use crate::formats::error::Result;
use crate::formats::limits;
use crate::world::{Attributes, Document, GridId, Node, PartId, Pose, Track};

/// Whether the tree says no more than a file with no nodes does, whose models are the frames of one part.
pub(super) fn is_implied(document: &Document) -> bool {
    let frames = Track::new((0..).zip(document.models.iter().map(|model| model.grid)).collect(), false);
    let is_plain = document.parts().all(|(_, part)| {
        part.name.is_empty() && !part.hidden && part.layer.is_none() && part.poses == Track::constant(Pose::IDENTITY)
    });
    let contents: Vec<_> = document.parts().skip(1).map(|(_, part)| part.models()).collect();
    is_plain && contents == Vec::from_iter(frames.as_ref().map(Some))
}

/// A node that has no id yet.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Draft {
    tag: [u8; 4],
    /// The id that it was read with.
    former_id: Option<u32>,
    /// What goes between its id and its children, and what goes after those.
    head: Vec<u8>,
    tail: Vec<u8>,
    children: Vec<usize>,
}

struct Drafts<'a> {
    document: &'a Document,
    models: FxHashMap<GridId, i32>,
    /// Each with its number, and the time at which it was begun. Parts that shared a node still do, unless they differ.
    drafts: FxHashMap<(Draft, Option<usize>), (usize, usize)>,
    begun: usize,
}

/// Nodes keep the order of their ids, new ones come last, and the ids have no gaps.
pub(super) fn write(document: &Document) -> Result<Vec<u8>> {
    let models = document.models.iter().map(|model| model.grid).zip(0..).collect();
    let mut drafts = Drafts { document, models, drafts: FxHashMap::default(), begun: 0 };
    let root = drafts.add_part(document.root())?;
    let mut sorted = Vec::from_iter(drafts.drafts);
    sorted.sort_unstable_by_key(|((draft, _), (number, begun))| {
        (*number != root, draft.former_id.unwrap_or(u32::MAX), *begun)
    });
    let ids: FxHashMap<_, _> = sorted.iter().map(|(_, (number, _))| *number).zip(0..).collect();
    let nodes = sorted.iter().zip(0..).flat_map(|(((draft, _), _), id)| {
        let children = words(draft.children.iter().map(|child| ids[child]));
        record(&draft.tag, &[&words([id]), &draft.head, &children, &draft.tail])
    });
    Ok(nodes.collect())
}

impl Drafts<'_> {
    fn add_part(&mut self, id: PartId) -> Result<usize> {
        let (part, begun, blank) = (&self.document[id], self.begun, Node::default());
        self.begun += 2;
        let [outer, inner] = part.nodes.each_ref().map(|node| node.as_deref().unwrap_or(&blank));
        let [outer_id, inner_id] = part.nodes.each_ref().map(|node| node.as_ref().map(|node| node.id as u32));
        let (mut transform, mut content) = (outer.attributes.clone(), inner.attributes.clone());
        let names = [&transform, &content].map(|attributes| dict::text(attributes, "_name"));
        if names.into_iter().find(|name| !name.is_empty()).unwrap_or_default() != part.name {
            dict::set(&mut transform, "_name", &part.name);
            content.retain(|(key, _)| key != b"_name");
        }
        if part.hidden != (dict::flag(&transform, "_hidden") || dict::flag(&content, "_hidden")) {
            dict::set_flag(&mut transform, "_hidden", part.hidden);
            dict::set_flag(&mut content, "_hidden", false);
        }
        dict::set_flag(&mut transform, "_loop", part.poses.is_looping());

        let children: Vec<_> = part.children().iter().map(|&child| self.add_part(child)).collect::<Result<_>>()?;
        let (tag, count, tail) = match part.models() {
            None => (*b"nGRP", children.len(), Vec::new()),
            Some(models) => {
                dict::set_flag(&mut content, "_loop", models.is_looping());
                let key = |(grid, key): (GridId, Attributes)| [words([self.models[&grid]]), dict::write(&key)].concat();
                (*b"nSHP", models.keys().len(), keys_of(models, inner).into_iter().flat_map(key).collect())
            }
        };
        let head = [dict::write(&content), words([count as i32])].concat();
        let child = self.add(Draft { tag, former_id: inner_id, head, tail, children }, begun + 1);

        let mut tail = words([-1, part.layer.unwrap_or(-1), part.poses.keys().len() as i32]);
        for (pose, key) in keys_of(&part.poses, outer) {
            tail.extend(write_pose(pose, key)?);
        }
        let head = dict::write(&transform);
        Ok(self.add(Draft { tag: *b"nTRN", former_id: outer_id, head, tail, children: vec![child] }, begun))
    }

    fn add(&mut self, draft: Draft, begun: usize) -> usize {
        let (number, mark_of_new) = (self.drafts.len(), draft.former_id.is_none().then_some(begun));
        self.drafts.entry((draft, mark_of_new)).or_insert((number, begun)).0
    }
}

/// Each key's value and attributes: those of the file and in its order, if the track still has the file's frames.
fn keys_of<T: Copy>(track: &Track<T>, node: &Node) -> Vec<(T, Attributes)> {
    let frame_of = |(position, key): (usize, &Attributes)| {
        let frame = Dict::read(&mut Cursor::new(&dict::write(key))).and_then(|key| graph::keyframe(&key, position));
        (frame.ok(), position)
    };
    let mut frames: Vec<_> = node.keys.iter().enumerate().map(frame_of).collect();
    frames.sort_unstable();
    if frames.iter().map(|(frame, _)| *frame).eq(track.keys().iter().map(|(frame, _)| Some(*frame))) {
        let mut keys: Vec<_> = frames.into_iter().map(|(_, position)| position).zip(track.values()).collect();
        keys.sort_unstable_by_key(|(position, _)| *position);
        return keys.into_iter().map(|(position, value)| (value, node.keys[position].clone())).collect();
    }
    let key = |&(frame, value): &(u32, T)| {
        let mut attributes = Vec::new();
        if frame > 0 || track.keys().len() > 1 {
            dict::set(&mut attributes, "_f", frame);
        }
        (value, attributes)
    };
    track.keys().iter().map(key).collect()
}

fn write_pose(pose: Pose, mut key: Attributes) -> Result<Vec<u8>> {
    let as_read = axes::read_pose(&Dict::read(&mut Cursor::new(&dict::write(&key)))?)?;
    let (rotation, I64Vec3 { x, y, z }) = axes::write_pose(pose);
    if pose.turn != as_read.turn {
        dict::set(&mut key, "_r", rotation);
    }
    if pose.translation != as_read.translation {
        limits::COORDINATE.check(pose.translation.abs().max_element() as u64)?;
        dict::set(&mut key, "_t", format_args!("{x} {y} {z}"));
    }
    Ok(dict::write(&key))
}
