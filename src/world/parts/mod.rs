//! What a file says beside its voxels: named parts, layers, keyframes, a palette and cameras.

mod arrange;
mod editing;
mod look;
mod pose;
mod source;
mod swatches;
mod track;

use std::sync::Arc;

use glam::{DQuat, DVec3, IVec3};
use rustc_hash::FxHashMap;
use slotmap::SlotMap;

pub use self::look::SavedLook;
pub use self::pose::Pose;
pub(crate) use self::pose::Span;
pub(crate) use self::source::{Attributes, Node, Record, Source};
pub use self::swatches::Swatches;
pub use self::track::Track;
use super::{CellBox, Grid, GridId, ObjectId, Scene};

slotmap::new_key_type! {
    /// Names a part of one [`Document`].
    pub struct PartId;
}

/// A tree of parts that stands beside a [`Scene`], with all else that its file holds.
///
/// Each model is a grid of the scene, and is edited there. Each part that shows a model has an object in the scene,
/// which [`arrange`](Self::arrange) puts in place. Indexing with a [`PartId`] panics if that part has been deleted.
///
/// ```
/// use voxcast::blocks::{Face, Turn};
/// use voxcast::formats::{self, LoadOptions};
///
/// let loaded = formats::load("assets/lighthouse.vox", &LoadOptions::new().parts(true))?;
/// let (mut scene, mut document) = (loaded.scene, loaded.document.unwrap());
/// let tower = document.find("tower").unwrap_or(document.root());
/// document.turn(tower, Turn::clockwise(Face::PosY, 1));
/// document.arrange(&mut scene);
/// # Ok::<(), formats::FormatError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Document {
    pub(crate) parts: SlotMap<PartId, Part>,
    pub(crate) root: PartId,
    pub(crate) models: Vec<Model>,
    pub(crate) layers: Vec<Layer>,
    pub(crate) swatches: Swatches,
    pub(crate) source: Arc<Source>,
    /// The models of deleted parts. They stay in the scene for undo, and no save holds them.
    pub(crate) deleted_models: Vec<GridId>,
    frame: u32,
    objects: FxHashMap<PartId, ObjectId>,
}

/// A model or a group, with its name and its place. It turns about the origin of its own cells, which is its pivot.
#[derive(Clone, Debug)]
pub struct Part {
    /// It may be empty, and other parts may have the same.
    pub name: String,
    /// Hides the part and all that is in it.
    pub hidden: bool,
    /// The [`id`](Layer::id) of its layer.
    pub layer: Option<i32>,
    /// Its place in its parent.
    pub poses: Track<Pose>,
    pub(crate) parent: Option<PartId>,
    pub(crate) children: Vec<PartId>,
    pub(crate) models: Option<Track<GridId>>,
    /// How the file wrote its place, and its content.
    pub(crate) nodes: [Option<Arc<Node>>; 2],
}

impl Part {
    pub(crate) fn new(parent: Option<PartId>, models: Option<Track<GridId>>) -> Self {
        let (name, poses) = (String::new(), Track::constant(Pose::IDENTITY));
        Self { name, hidden: false, layer: None, poses, parent, children: Vec::new(), models, nodes: [None, None] }
    }

    /// The group that it is in. The root is in none.
    pub fn parent(&self) -> Option<PartId> {
        self.parent
    }

    /// The parts in it, if it is a group.
    pub fn children(&self) -> &[PartId] {
        &self.children
    }

    /// The model that it shows in each frame, unless it is a group. Other parts may show the same.
    pub fn models(&self) -> Option<&Track<GridId>> {
        self.models.as_ref()
    }
}

/// Voxels that parts show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Model {
    /// Its cells, counted from its pivot.
    pub grid: GridId,
    /// The size that the file gives it, with Y up.
    pub(crate) size: IVec3,
    /// Whether the file compresses it, as Teardown does.
    pub(crate) is_packed: bool,
}

impl Model {
    /// The box that its editor gives it to fill, unless that has no volume. Cells outside it are saved too.
    pub fn canvas(&self) -> Option<CellBox> {
        let low = -(self.size + IVec3::Z) / 2;
        (self.size.min_element() > 0).then(|| CellBox::new(low, low + self.size - 1))
    }
}

/// A set of parts that are hidden together.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layer {
    /// The number by which parts name it.
    pub id: i32,
    /// Its name, or its number if the file gives it none.
    pub name: String,
    /// Hides its parts and all that is in them.
    pub hidden: bool,
}

/// A camera that a file holds. It looks along its own −Z at `focus`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SavedCamera {
    /// The number that the file gives it.
    pub id: i32,
    /// The point that it looks at.
    pub focus: DVec3,
    /// Takes the camera's axes into the scene.
    pub rotation: DQuat,
    /// How far it stands from the focus.
    pub distance: f64,
    /// The vertical field of view.
    pub fov_degrees: f64,
    /// An orthographic picture is as high as the perspective one would be at the focus.
    pub is_orthographic: bool,
}

impl SavedCamera {
    /// Whether someone has placed it. MagicaVoxel also saves its unused cameras, which all stand at the origin.
    pub fn is_placed(&self) -> bool {
        self.focus != DVec3::ZERO || self.distance > 1.0
    }
}

impl Document {
    /// A document of one empty model in MagicaVoxel's default palette. The model and its object are added to `scene`.
    pub fn new(scene: &mut Scene) -> Self {
        let grid = scene.add_grid(Grid::new());
        let mut document = Self::without_parts(Source::default());
        document.models.push(Model { grid, size: IVec3::splat(2), is_packed: false });
        document.layers.push(Layer { id: 0, name: "0".into(), hidden: false });
        let part = Part::new(Some(document.root), Some(Track::constant(grid)));
        document.attach(Part { name: "model".into(), layer: Some(0), ..part });
        document.arrange(scene);
        document
    }

    /// Its root is an empty group.
    pub(crate) fn without_parts(source: Source) -> Self {
        let mut parts = SlotMap::with_key();
        Self {
            root: parts.insert(Part::new(None, None)),
            parts,
            models: Vec::new(),
            layers: Vec::new(),
            swatches: source.swatches.clone(),
            source: Arc::new(source),
            deleted_models: Vec::new(),
            frame: 0,
            objects: FxHashMap::default(),
        }
    }

    /// Adds a part as the last child of its parent, or with none as the root.
    pub(crate) fn attach(&mut self, part: Part) -> PartId {
        let Some(parent) = part.parent else {
            self.parts[self.root] = part;
            return self.root;
        };
        let id = self.parts.insert(part);
        self.parts[parent].children.push(id);
        id
    }

    /// The part that holds all others.
    pub fn root(&self) -> PartId {
        self.root
    }

    /// A part, unless it has been deleted.
    pub fn part(&self, id: PartId) -> Option<&Part> {
        self.parts.get(id)
    }

    /// All parts in the order of the file, each group before what is in it.
    pub fn parts(&self) -> impl Iterator<Item = (PartId, &Part)> {
        self.parts_from(self.root)
    }

    /// A part, and then all that is in it.
    pub fn parts_from(&self, first: PartId) -> impl Iterator<Item = (PartId, &Part)> {
        let mut waiting = vec![first];
        std::iter::from_fn(move || {
            let id = waiting.pop()?;
            waiting.extend(self[id].children.iter().rev());
            Some((id, &self[id]))
        })
    }

    /// A part, and then the groups round it up to the root.
    pub fn ancestry(&self, id: PartId) -> impl Iterator<Item = PartId> {
        std::iter::successors(Some(id), |&id| self[id].parent)
    }

    /// The first part of that name.
    pub fn find(&self, name: &str) -> Option<PartId> {
        self.parts().find(|(_, part)| part.name == name).map(|(id, _)| id)
    }

    /// All models in the order of the file, also those that no part shows.
    pub fn models(&self) -> &[Model] {
        &self.models
    }

    /// The layers.
    pub fn layers(&self) -> &[Layer] {
        &self.layers
    }

    /// The layers, for naming and hiding.
    pub fn layers_mut(&mut self) -> &mut [Layer] {
        &mut self.layers
    }

    /// The light and the film that go with the file's cameras.
    pub fn look(&self) -> &SavedLook {
        &self.source.look
    }

    /// The file's cameras.
    pub fn cameras(&self) -> &[SavedCamera] {
        &self.source.cameras
    }

    /// The file's palette.
    pub fn swatches(&self) -> &Swatches {
        &self.swatches
    }

    /// The number of frames. A still document has one.
    pub fn frame_count(&self) -> u32 {
        let last_of = |part: &Part| part.poses.last_keyframe().max(part.models().and_then(Track::last_keyframe));
        self.parts
            .values()
            .filter_map(last_of)
            .max()
            .map_or(0, |last| last.max(self.source.last_frame))
            .saturating_add(1)
    }

    /// About how much memory a clone takes, for bounding a history.
    #[doc(hidden)]
    pub fn cpu_bytes(&self) -> u64 {
        let of_part = |part: &Part| size_of::<Part>() + part.name.len() + size_of_val(part.poses.keys());
        (size_of::<Self>() + size_of_val(&self.models[..]) + self.parts.values().map(of_part).sum::<usize>()) as u64
    }
}

impl std::ops::Index<PartId> for Document {
    type Output = Part;

    fn index(&self, id: PartId) -> &Part {
        &self.parts[id]
    }
}

impl std::ops::IndexMut<PartId> for Document {
    fn index_mut(&mut self, id: PartId) -> &mut Part {
        &mut self.parts[id]
    }
}
