//! The scene graph: which model stands where, in which frame.

use rustc_hash::{FxHashMap, FxHashSet};

use super::axes::read_pose;
use super::dict::Dict;
use super::model::Model;
use crate::formats::cursor::Cursor;
use crate::formats::error::{Result, damaged};
use crate::formats::limits::{self, Budget};
use crate::warnings::Warnings;
use crate::world::{Layer, Pose, Span, Track};

pub(super) const ROOT: i32 = 0;

/// One appearance of a model. Its pose takes the model's pivot into the scene.
pub(super) struct Instance {
    pub model: usize,
    pub pose: Pose,
}

#[derive(Default)]
pub(super) struct Graph {
    pub nodes: FxHashMap<i32, Node>,
    pub layers: Vec<Layer>,
    /// Whether the file has nodes of its own.
    pub is_written: bool,
    /// Where each layer is in the list.
    layer_places: FxHashMap<i32, usize>,
}

pub(super) struct Node {
    pub hidden: bool,
    pub name: String,
    pub kind: Kind,
}

/// What a node's record says, word for word.
pub(super) struct Written<'a> {
    pub attributes: Dict<'a>,
    pub keys: Vec<Dict<'a>>,
}

pub(super) enum Kind {
    Transform { child: i32, layer: i32, poses: Track<Pose> },
    Group { children: Vec<i32> },
    Shape { models: Track<usize> },
}

impl Kind {
    pub fn children(&self) -> &[i32] {
        match self {
            Self::Transform { child, .. } => std::slice::from_ref(child),
            Self::Group { children } => children,
            Self::Shape { .. } => &[],
        }
    }

    fn shape(models: Option<Track<usize>>) -> Self {
        models.map_or(Self::Group { children: Vec::new() }, |models| Self::Shape { models })
    }
}

/// Keys that name no frame follow one another.
pub(super) fn keyframe(attributes: &Dict, position: usize) -> Result<u32> {
    Ok(attributes.numbers("_f")?.map_or(position as u32, |[frame]| frame))
}

impl Graph {
    pub fn read_node<'a>(
        &mut self,
        tag: &[u8; 4],
        mut content: Cursor<'a>,
        budget: &Budget,
    ) -> Result<(i32, Written<'a>)> {
        let (id, attributes) = (content.i32()?, Dict::read(&mut content)?);
        let (looping, mut written) = (attributes.flag("_loop"), Vec::new());
        let count_keys = |content: &mut Cursor| {
            let count = content.count(4, "keyframes")?;
            budget.spend(count.max(1) as u64).map(|()| count)
        };
        let kind = match tag {
            b"nTRN" => {
                let (child, _reserved, layer) = (content.i32()?, content.i32()?, content.i32()?);
                let keys = (0..count_keys(&mut content)?).map(|position| {
                    let key = Dict::read(&mut content)?;
                    written.push(key.clone());
                    Ok((keyframe(&key, position)?, read_pose(&key)?))
                });
                let poses = Track::new(keys.collect::<Result<_>>()?, looping);
                Kind::Transform { child, layer, poses: poses.unwrap_or(Track::constant(Pose::IDENTITY)) }
            }
            b"nGRP" => {
                budget.spend(1)?;
                let count = content.count(4, "children")?;
                Kind::Group { children: content.records(count)?.iter().copied().map(i32::from_le_bytes).collect() }
            }
            _ => {
                let keys = (0..count_keys(&mut content)?).map(|position| {
                    let (model, key) = (content.length()?, Dict::read(&mut content)?);
                    written.push(key.clone());
                    Ok((keyframe(&key, position)?, model))
                });
                Kind::shape(Track::new(keys.collect::<Result<_>>()?, looping))
            }
        };
        match self.nodes.insert(id, Node { hidden: attributes.flag("_hidden"), name: attributes.name(), kind }) {
            Some(_) => Err(damaged(format_args!("two nodes have the id {id}"))),
            None => Ok((id, Written { attributes, keys: written })),
        }
    }

    pub fn read_layer(&mut self, mut content: Cursor) -> Result<()> {
        let (id, attributes) = (content.i32()?, Dict::read(&mut content)?);
        let name = Some(attributes.name()).filter(|name| !name.is_empty()).unwrap_or_else(|| id.to_string());
        let place = *self.layer_places.entry(id).or_insert(self.layers.len());
        if place == self.layers.len() {
            self.layers.push(Layer { id, name, hidden: false });
        }
        self.layers[place].hidden |= attributes.flag("_hidden");
        Ok(())
    }

    /// Checks every reference. In a file without nodes, the models become the frames of one shape.
    pub fn finish(&mut self, model_count: usize) -> Result<()> {
        self.is_written = !self.nodes.is_empty();
        if !self.is_written {
            let frames = Track::new((0..).zip(0..model_count).collect(), false);
            self.nodes.insert(ROOT, Node { hidden: false, name: String::new(), kind: Kind::shape(frames) });
        }
        if !self.nodes.contains_key(&ROOT) {
            return Err(damaged("the scene graph has no root, node 0"));
        }
        for (id, node) in &self.nodes {
            if let Some(child) = node.kind.children().iter().find(|child| !self.nodes.contains_key(child)) {
                return Err(damaged(format_args!("node {id} has the child {child}, which is missing")));
            }
            if let Kind::Shape { models } = &node.kind
                && let Some(model) = models.values().find(|&model| model >= model_count)
            {
                return Err(damaged(format_args!("node {id} shows model {model}, and there are {model_count} models")));
            }
        }
        Ok(())
    }

    /// The frame of the last key, if anything is animated.
    pub fn last_keyframe(&self) -> Option<u32> {
        let last_of = |node: &Node| match &node.kind {
            Kind::Transform { poses, .. } => poses.last_keyframe(),
            Kind::Shape { models } => models.last_keyframe(),
            Kind::Group { .. } => None,
        };
        self.nodes.values().filter_map(last_of).max()
    }

    /// What is visible in a frame, in the order of the graph.
    pub fn instances_at(&self, frame: u32) -> Result<Vec<Instance>> {
        let mut walk = Walk { graph: self, frame, ancestors: Vec::new(), visits: 0, instances: Vec::new() };
        walk.visit(ROOT, Pose::IDENTITY)?;
        Ok(walk.instances)
    }

    fn is_hidden(&self, node: &Node) -> bool {
        let is_hidden = |layer| self.layer_places.get(&layer).is_some_and(|&place| self.layers[place].hidden);
        node.hidden || matches!(node.kind, Kind::Transform { layer: layer @ 0.., .. } if is_hidden(layer))
    }

    /// The names of the nodes, in the order of the graph. One that has several parents comes once.
    pub fn names(&self) -> Vec<String> {
        let (mut seen, mut names, mut waiting) = (FxHashSet::default(), Vec::new(), vec![ROOT]);
        while let Some(id) = waiting.pop() {
            let node = &self.nodes[&id];
            if seen.insert(id) {
                waiting.extend(node.kind.children().iter().rev());
                names.extend((!node.name.is_empty()).then(|| node.name.clone()));
            }
        }
        names
    }

    /// The models that show in some frame, each once.
    pub fn visible_models(&self) -> impl Iterator<Item = usize> {
        let (mut seen, mut shown) = (FxHashSet::default(), FxHashSet::default());
        let mut waiting = vec![ROOT];
        while let Some(id) = waiting.pop() {
            let node = &self.nodes[&id];
            if seen.insert(id) && !self.is_hidden(node) {
                waiting.extend(node.kind.children());
                if let Kind::Shape { models } = &node.kind {
                    shown.extend(models.values());
                }
            }
        }
        shown.into_iter()
    }

    /// Counts what no frame shows.
    pub fn count_unseen(&self, models: &[Model], left_out: &mut Warnings) {
        let hidden = self.nodes.values().filter(|node| self.is_hidden(node));
        left_out.count("hidden objects and groups were left out", hidden.count());
        let mut unplaced: Vec<_> = models.iter().map(|model| !model.voxels.is_empty()).collect();
        for node in self.nodes.values() {
            if let Kind::Shape { models } = &node.kind {
                models.values().for_each(|model| unplaced[model] = false);
            }
        }
        left_out.count("models that no object shows were left out", unplaced.into_iter().filter(|&is| is).count());
    }

    /// A box in the scene that holds every frame. It takes one visit to each node, however many frames there are.
    ///
    /// [`instances_at`](Self::instances_at) must have succeeded, which shows that the visible nodes have no cycle.
    pub fn span_of_all_frames(&self, models: &[Model]) -> Option<Span> {
        let spans: Vec<_> = models.iter().map(Model::span).collect();
        self.span_below(ROOT, &spans, &mut FxHashMap::default())
    }

    fn span_below(&self, id: i32, models: &[Option<Span>], known: &mut FxHashMap<i32, Option<Span>>) -> Option<Span> {
        if let Some(&span) = known.get(&id) {
            return span;
        }
        let node = &self.nodes[&id];
        let span = match &node.kind {
            _ if self.is_hidden(node) => None,
            Kind::Transform { child, poses, .. } => self
                .span_below(*child, models, known)
                .and_then(|inner| poses.extremes().map(|pose| pose.span(inner)).reduce(Span::union)),
            Kind::Group { children } => {
                children.iter().filter_map(|&child| self.span_below(child, models, known)).reduce(Span::union)
            }
            Kind::Shape { models: shown } => shown.values().filter_map(|model| models[model]).reduce(Span::union),
        };
        known.insert(id, span);
        span
    }
}

struct Walk<'a> {
    graph: &'a Graph,
    frame: u32,
    ancestors: Vec<i32>,
    /// Nodes may be shared, so a few of them can expand to any number.
    visits: u64,
    instances: Vec<Instance>,
}

impl Walk<'_> {
    fn visit(&mut self, id: i32, mut pose: Pose) -> Result<()> {
        self.visits += 1;
        if let Err(error) =
            limits::VOX_VISITS.check(self.visits).and(limits::NESTING.check(self.ancestors.len() as u64))
        {
            let mut seen = FxHashSet::default();
            let repeated = self.ancestors.iter().find(|&&ancestor| !seen.insert(ancestor));
            return Err(repeated.map_or(error, |id| damaged(format_args!("the scene graph has a cycle at node {id}"))));
        }
        let node = &self.graph.nodes[&id];
        match &node.kind {
            _ if self.graph.is_hidden(node) => return Ok(()),
            Kind::Transform { poses, .. } => {
                pose = pose * poses.interpolated_at(self.frame);
            }
            Kind::Shape { models } => self.instances.push(Instance { model: models.held_at(self.frame), pose }),
            Kind::Group { .. } => {}
        }
        self.ancestors.push(id);
        for &child in node.kind.children() {
            self.visit(child, pose)?;
        }
        self.ancestors.pop();
        Ok(())
    }
}
