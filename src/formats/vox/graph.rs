//! The scene graph: which model stands where, in which frame.

use glam::IVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::dict::Dict;
use super::model::Model;
use super::placement::{Orientation, Placement, Span};
use super::track::Track;
use crate::formats::cursor::Cursor;
use crate::formats::error::{Result, damaged};
use crate::formats::limits::{self, Budget};
use crate::warnings::Warnings;

const ROOT: i32 = 0;
const INTO_WORLD: Placement = Placement { orientation: Orientation::Y_UP, ..Placement::IDENTITY };

/// One appearance of a model. Its placement takes the model's pivot into the Y-up world.
pub(super) struct Instance {
    pub model: usize,
    pub placement: Placement,
}

#[derive(Default)]
pub(super) struct Graph {
    nodes: FxHashMap<i32, Node>,
    hidden_layers: FxHashSet<i32>,
}

struct Node {
    hidden: bool,
    kind: Kind,
}

enum Kind {
    Transform { child: i32, layer: i32, placements: Track<Placement> },
    Group { children: Vec<i32> },
    Shape { models: Track<usize> },
}

impl Kind {
    fn children(&self) -> &[i32] {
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
fn keyframe(attributes: &Dict, position: usize) -> Result<u32> {
    Ok(attributes.numbers("_f")?.map_or(position as u32, |[frame]| frame))
}

fn placement(attributes: &Dict) -> Result<Placement> {
    let rotation = attributes.numbers("_r")?;
    Ok(Placement {
        orientation: rotation.map_or(Ok(Orientation::IDENTITY), |[byte]| Orientation::from_byte(byte))?,
        translation: IVec3::from(attributes.numbers("_t")?.unwrap_or_default()).as_i64vec3(),
    })
}

impl Graph {
    pub fn read_node(&mut self, tag: &[u8; 4], mut content: Cursor, budget: &Budget) -> Result<()> {
        let (id, attributes) = (content.i32()?, Dict::read(&mut content)?);
        let looping = attributes.flag("_loop");
        let count_keys = |content: &mut Cursor| {
            let count = content.count(4, "keyframes")?;
            budget.spend(count.max(1) as u64).map(|()| count)
        };
        let kind = match tag {
            b"nTRN" => {
                let (child, _reserved, layer) = (content.i32()?, content.i32()?, content.i32()?);
                let keys = (0..count_keys(&mut content)?).map(|position| {
                    let key = Dict::read(&mut content)?;
                    Ok((keyframe(&key, position)?, placement(&key)?))
                });
                let placements = Track::new(keys.collect::<Result<_>>()?, looping);
                Kind::Transform { child, layer, placements: placements.unwrap_or(Track::constant(Placement::IDENTITY)) }
            }
            b"nGRP" => {
                budget.spend(1)?;
                let count = content.count(4, "children")?;
                Kind::Group { children: content.records(count)?.iter().copied().map(i32::from_le_bytes).collect() }
            }
            _ => {
                let keys = (0..count_keys(&mut content)?).map(|position| {
                    let (model, key) = (content.length()?, Dict::read(&mut content)?);
                    Ok((keyframe(&key, position)?, model))
                });
                Kind::shape(Track::new(keys.collect::<Result<_>>()?, looping))
            }
        };
        match self.nodes.insert(id, Node { hidden: attributes.flag("_hidden"), kind }) {
            Some(_) => Err(damaged(format_args!("two nodes have the id {id}"))),
            None => Ok(()),
        }
    }

    pub fn read_layer(&mut self, mut content: Cursor) -> Result<()> {
        let id = content.i32()?;
        if Dict::read(&mut content)?.flag("_hidden") && id >= 0 {
            self.hidden_layers.insert(id);
        }
        Ok(())
    }

    /// Checks every reference. In a file without nodes, the models become the frames of one shape.
    pub fn finish(&mut self, model_count: usize) -> Result<()> {
        if self.nodes.is_empty() {
            let frames = Track::new((0..).zip(0..model_count).collect(), false);
            self.nodes.insert(ROOT, Node { hidden: false, kind: Kind::shape(frames) });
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
            Kind::Transform { placements, .. } => placements.last_keyframe(),
            Kind::Shape { models } => models.last_keyframe(),
            Kind::Group { .. } => None,
        };
        self.nodes.values().filter_map(last_of).max()
    }

    /// What is visible in a frame, in the order of the graph.
    pub fn instances_at(&self, frame: u32) -> Result<Vec<Instance>> {
        let mut walk = Walk { graph: self, frame, ancestors: Vec::new(), visits: 0, instances: Vec::new() };
        walk.visit(ROOT, INTO_WORLD)?;
        Ok(walk.instances)
    }

    fn is_hidden(&self, node: &Node) -> bool {
        node.hidden || matches!(&node.kind, Kind::Transform { layer, .. } if self.hidden_layers.contains(layer))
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

    /// A box in the Y-up world that holds every frame. It takes one visit to each node, however many frames there are.
    ///
    /// [`instances_at`](Self::instances_at) must have succeeded, which shows that the visible nodes have no cycle.
    pub fn span_of_all_frames(&self, models: &[Model]) -> Option<Span> {
        let spans: Vec<_> = models.iter().map(Model::span).collect();
        Some(INTO_WORLD.span(self.span_below(ROOT, &spans, &mut FxHashMap::default())?))
    }

    fn span_below(&self, id: i32, models: &[Option<Span>], known: &mut FxHashMap<i32, Option<Span>>) -> Option<Span> {
        if let Some(&span) = known.get(&id) {
            return span;
        }
        let node = &self.nodes[&id];
        let span = match &node.kind {
            _ if self.is_hidden(node) => None,
            Kind::Transform { child, placements, .. } => self
                .span_below(*child, models, known)
                .and_then(|inner| placements.extremes().map(|placement| placement.span(inner)).reduce(Span::union)),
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
    fn visit(&mut self, id: i32, mut placement: Placement) -> Result<()> {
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
            Kind::Transform { placements, .. } => {
                placement = placement.then_inner(placements.interpolated_at(self.frame));
            }
            Kind::Shape { models } => self.instances.push(Instance { model: models.held_at(self.frame), placement }),
            Kind::Group { .. } => {}
        }
        self.ancestors.push(id);
        for &child in node.kind.children() {
            self.visit(child, placement)?;
        }
        self.ancestors.pop();
        Ok(())
    }
}
