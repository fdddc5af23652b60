//! A scene on the device, kept current by partial writes.

use std::sync::{Arc, OnceLock};

use glam::IVec3;
use wgpu::{Buffer, CommandEncoder, Device, Queue};

use super::atlas_texture::AtlasTexture;
use super::disturbances::{Disturbance, EditLog, SceneWatch};
use super::emitters::{Emitters, GlowingChunk};
use super::focus::{Coarsening, Focus, StandIns};
use super::levels::LevelRow;
use super::material_rows::BlockTraits;
use super::materials::Materials;
use super::objects::{GlowingObject, MainObject, ObjectTable};
use super::packed_grid::TableLimits;
use super::packed_scene::PackedScene;
use super::pieces::{PieceId, Pieces};
use super::plan::Plan;
use super::pools::{self, Pools};
use super::prepacked::Prepacked;
use super::tables::Tables;
use super::upload::{MAX_BUFFER_BYTES, check_pools};
use super::writes::PerPool;
use super::{GridUpload, SceneRef, UploadError};
use crate::blocks::{Atlas, Palette, PaletteRevision};
use crate::stamp::Stamp;
use crate::world::{ChunkWindow, ObjectId, Revision, Scene};

/// Pools this small are not worth compacting.
const SMALL_POOL_WORDS: u64 = 16 << 10;

/// What one [`GpuGridResident::update`] did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct UploadStats {
    /// All bytes sent to the device.
    pub bytes: u64,
    /// The part of `bytes` that is voxels and their tables, rather than objects, materials or textures.
    pub voxel_bytes: u64,
    /// Chunks that were packed.
    pub chunks: usize,
    /// Chunks that wait for a later update because of the budget.
    pub pending_chunks: usize,
    /// Whether the scene may look different now. Updates that only speed up rays send bytes, and leave this clear.
    pub changed_picture: bool,
}

/// What decides whether a scene fits, for recognising one that has already been refused.
type SceneState = (PaletteRevision, usize, Vec<(PieceId, Revision, Option<ChunkWindow>)>);

/// A scene's buffers on the device. Call [`update`](Self::update) once a frame, before rendering.
pub struct GpuGridResident {
    device: Device,
    /// The most bytes that one buffer may take.
    allowed: u64,
    budget: Option<u64>,
    packed: PackedScene,
    pools: Pools,
    palette: Option<PaletteRevision>,
    tables: Tables,
    atlas: AtlasTexture,
    atlas_source: Option<Arc<Atlas>>,
    objects: ObjectTable,
    objects_stamp: Option<Stamp>,
    /// Only paths want these, so they are gathered when a frame asks.
    emitters: OnceLock<Emitters>,
    /// What those are made from.
    glowing: Vec<(GlowingObject, Stamp)>,
    edits: EditLog,
    identity: Stamp,
    /// Changes whenever the picture may.
    stamp: Stamp,
    refused: Option<(SceneState, UploadError)>,
    focus: Option<Focus>,
    /// Set once the scene is drawn coarser away from the focus.
    stand_ins: Option<StandIns>,
}

/// What the renderer binds and specialises on.
pub(crate) struct SceneBindings<'a> {
    pub pools: &'a [Buffer],
    pub tables: &'a Tables,
    pub atlas: &'a AtlasTexture,
    pub main: Option<MainObject>,
    pub main_levels: &'a [LevelRow],
    /// The root block and the anchor cell of the tree of objects, if there is one.
    pub tree: Option<(u32, IVec3)>,
    /// One more than the highest number of an object.
    pub object_count: u32,
    pub traits: BlockTraits,
    pub has_window: bool,
    pub has_levels: bool,
    pub has_stretch: bool,
    pub has_priorities: bool,
    pub stamp: Stamp,
}

impl GpuGridResident {
    /// An empty scene on `device`.
    pub fn new(device: &Device) -> Self {
        let limits = device.limits();
        let (materials, objects) = (Materials::new(&Palette::new()), ObjectTable::default());
        Self {
            device: device.clone(),
            allowed: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(MAX_BUFFER_BYTES),
            budget: None,
            pools: Pools::new(device),
            palette: None,
            tables: Tables::new(device, materials.bytes().len() as u64, objects.most_bytes(&Scene::new())),
            packed: PackedScene::new(materials),
            atlas: AtlasTexture::none(device),
            atlas_source: None,
            objects,
            objects_stamp: None,
            emitters: OnceLock::new(),
            glowing: Vec::new(),
            edits: EditLog::default(),
            identity: Stamp::default(),
            stamp: Stamp::default(),
            refused: None,
            focus: None,
            stand_ins: None,
        }
    }

    /// Caps the voxel bytes of each update. Chunks that do not fit keep their old look until a later one.
    ///
    /// An update always takes at least one chunk. Making, growing or moving a grid's table is outside the cap, and
    /// so is packing the scene afresh, which a change to a block's visibility or a nearly full device calls for.
    pub fn set_upload_budget(&mut self, bytes: Option<u64>) {
        self.budget = bytes;
    }

    /// With a focus, a scene that the device cannot hold is not refused, but drawn coarser away from there.
    ///
    /// Set it before each update, as the camera moves. The scene itself is not changed.
    pub fn set_focus(&mut self, focus: Option<Focus>) {
        self.focus = focus;
    }

    /// How the scene was made to fit the device at the last update, if it had to be.
    pub fn coarsening(&self) -> Option<Coarsening> {
        self.stand_ins.as_ref()?.coarsening()
    }

    /// Has the next update grow back all leaps, so that a still picture is traced at full speed.
    pub(crate) fn finish_leaps(&mut self) {
        self.packed.finishes_leaps = true;
    }

    /// How far round the focus the scene is exact, if not all of it is.
    pub(crate) fn exact_distance(&self) -> Option<u32> {
        self.stand_ins.as_ref().map(|stand_ins| stand_ins.view_distance)
    }

    /// Records the writes that bring the device up to date with `scene`. The encoder must then be submitted.
    ///
    /// The cost follows what has changed since the last call. An error leaves the picture as it was, and the
    /// changes wait for a call at which the scene fits.
    pub fn update(
        &mut self,
        queue: &Queue,
        encoder: &mut CommandEncoder,
        scene: &Scene,
    ) -> Result<UploadStats, UploadError> {
        self.update_from(queue, encoder, scene.into())
    }

    /// Like [`update`](Self::update), for a scene whose parts are borrowed from several owners.
    pub(crate) fn update_from(
        &mut self,
        queue: &Queue,
        encoder: &mut CommandEncoder,
        scene: SceneRef,
    ) -> Result<UploadStats, UploadError> {
        let Some(focus) = self.focus.filter(|_| scene.grids().all(|(_, grid)| grid.window().is_none())) else {
            self.stand_ins = None;
            return self.update_exactly(queue, encoder, scene);
        };
        let mut stand_ins = match self.stand_ins.take() {
            Some(stand_ins) => stand_ins,
            None if focus.has_limits() => StandIns::new(self.allowed, None),
            None => match self.update_exactly(queue, encoder, scene) {
                Err(refusal @ UploadError::TooLarge { .. }) => StandIns::new(self.allowed, Some(refusal)),
                result => return result,
            },
        };
        let result = stand_ins.upload(scene, focus, |scene| self.update_exactly(queue, encoder, scene));
        self.stand_ins = Some(stand_ins);
        result
    }

    fn update_exactly(
        &mut self,
        queue: &Queue,
        encoder: &mut CommandEncoder,
        scene: SceneRef,
    ) -> Result<UploadStats, UploadError> {
        // Finding that a scene does not fit can take as long as packing it, so it is not tried again each frame.
        if let Some((_, error)) = self.refused.as_ref().filter(|(state, _)| *state == state_of(scene)) {
            return Err(error.clone());
        }
        let result = self.try_update(queue, encoder, scene, None);
        self.refused = result
            .clone()
            .err()
            .filter(|error| !matches!(error, UploadError::OutOfMemory { .. }))
            .map(|error| (state_of(scene), error));
        result
    }

    /// Like [`update`](Self::update), but replaces all voxels by those packed from `scene` beforehand.
    pub fn load(
        &mut self,
        queue: &Queue,
        encoder: &mut CommandEncoder,
        scene: &Scene,
        upload: GridUpload,
    ) -> Result<UploadStats, UploadError> {
        self.refused = None;
        let stand_ins = self.stand_ins.take();
        let result = match self.try_update(queue, encoder, scene.into(), Some(upload)) {
            Err(refusal @ UploadError::TooLarge { .. }) if self.focus.is_some() => {
                self.stand_ins = Some(StandIns::new(self.allowed, Some(refusal)));
                self.update(queue, encoder, scene)
            }
            result => result,
        };
        result.inspect_err(|_| self.stand_ins = stand_ins)
    }

    fn try_update(
        &mut self,
        queue: &Queue,
        encoder: &mut CommandEncoder,
        scene: SceneRef,
        upload: Option<GridUpload>,
    ) -> Result<UploadStats, UploadError> {
        let new_materials =
            (self.palette != Some(scene.palette.revision()) || upload.is_some()).then(|| Materials::new(scene.palette));
        let materials_bytes = new_materials.as_ref().unwrap_or(&self.packed.materials).bytes().len() as u64;
        UploadError::check("materials", materials_bytes, self.allowed)?;
        let objects_bytes = materials_bytes + self.objects.most_bytes(scene.layout);
        UploadError::check("objects", objects_bytes, self.allowed)?;

        let change = match upload {
            Some(upload) if new_materials.as_ref().is_some_and(|new| upload.packed.holds_under(new)) => {
                Change::Replace(Box::new(upload))
            }
            Some(_) => Change::Replace(Box::new(GridUpload::within(scene, self.allowed)?)),
            None => self.plan_change(scene, new_materials.as_ref())?,
        };
        let packed = if let Change::Replace(upload) = &change { &upload.packed } else { &self.packed };
        UploadError::check(
            "objects",
            objects_bytes + ObjectTable::most_island_bytes(scene.layout, packed),
            self.allowed,
        )?;
        let (traits, capacities) = match &change {
            Change::Replace(upload) => {
                check_pools(upload.packed.pool_words(), self.allowed)?;
                (upload.packed.traits, pools::first_capacities(upload.packed.pool_words()))
            }
            Change::Patch(plan) => (self.packed.traits | plan.traits, self.capacities_for(plan)),
        };
        let room = self.pools.make_room(capacities.map(|words| words.min(self.allowed / 4)))?;
        let atlas = scene.palette.atlas().filter(|_| traits.intersects(BlockTraits::TEXTURED));
        let mut stats = UploadStats { bytes: self.follow_atlas(queue, atlas)?, ..Default::default() };

        // Nothing fails from here on.
        let has_new_materials = new_materials.is_some();
        let mut changed = stats.bytes > 0 || has_new_materials;
        let writes = match change {
            Change::Replace(upload) => {
                self.pools.move_into(encoder, room, PerPool::default());
                self.packed = upload.packed;
                self.adopt_materials(scene.palette, new_materials);
                self.edits.note_everything();
                stats.chunks = upload.chunks;
                changed = true;
                upload.writes
            }
            Change::Patch(plan) => {
                self.pools.move_into(encoder, room, self.packed.pool_words());
                self.adopt_materials(scene.palette, new_materials);
                self.edits.note(&plan, &self.packed);
                stats.chunks = plan.chunk_count;
                changed |= plan.changes_picture();
                let regions = self.packed.regions.clone();
                let writes = self.packed.commit(scene, plan);
                changed |= self.packed.regions != regions;
                writes
            }
        };
        stats.voxel_bytes = writes.bytes();
        self.pools.write(encoder, writes);

        let objects_stamp = Some(scene.layout.objects_stamp());
        let has_new_objects = self.objects_stamp != objects_stamp || (changed && !self.objects.follow(&self.packed));
        if has_new_objects {
            self.objects.rebuild(scene.layout, &self.packed);
            self.objects_stamp = objects_stamp;
            changed = true;
        }
        if has_new_materials || has_new_objects {
            stats.bytes += self.write_tables(encoder, scene.layout, has_new_materials, has_new_objects);
        }
        if changed {
            self.stamp = Stamp::default();
            self.follow_glowing();
        }
        Ok(UploadStats {
            bytes: stats.bytes + stats.voxel_bytes,
            pending_chunks: self.packed.pending_chunks(),
            changed_picture: changed,
            ..stats
        })
    }

    /// Patches the pools if that is possible and they are not mostly gaps. Otherwise packs the scene afresh.
    fn plan_change(&mut self, scene: SceneRef, new_materials: Option<&Materials>) -> Result<Change, UploadError> {
        let is_empty = self.packed.live_words().iter().all(|&words| words == 0);
        let repack = new_materials.is_some_and(|new| !is_empty && !self.packed.holds_under(new))
            || (self.budget.is_none()
                && is_empty
                && scene.grids().any(|(_, grid)| !grid.is_empty())
                && self.palette.is_none());
        if !repack {
            let plan = self.packed.plan(scene, new_materials, self.budget, TableLimits::of_device(self.allowed))?;
            let capacity: u64 = self.capacities_for(&plan).iter().sum();
            // A stream is left alone: it refills its pools soon, and cannot afford the pause.
            let is_stream = self.budget.is_some() || self.packed.has_window();
            let is_wasteful = !is_stream && capacity > (2 * plan.live_words).max(SMALL_POOL_WORDS);
            if !is_wasteful && check_pools(plan.most_words, self.allowed).is_ok() {
                return Ok(Change::Patch(plan));
            }
        }
        Ok(Change::Replace(Box::new(GridUpload::within(scene, self.allowed)?)))
    }

    /// Pools grow by a quarter more than they must, so that growing is rare.
    fn capacities_for(&self, plan: &Plan) -> PerPool<u64> {
        let (needed, present) = (plan.most_words, self.pools.capacities());
        std::array::from_fn(
            |pool| if needed[pool] <= present[pool] { present[pool] } else { needed[pool] + needed[pool] / 4 },
        )
    }

    /// Uploads the sections that are new, and returns their bytes. The buffer keeps its size while objects only move.
    fn write_tables(&mut self, encoder: &mut CommandEncoder, layout: &Scene, materials: bool, objects: bool) -> u64 {
        let (staging, material_rows) = (&self.pools.staging, self.packed.materials.bytes());
        let materials_bytes = material_rows.len() as u64;
        let objects_bytes = self.objects.most_bytes(layout).max(self.objects.bytes().len() as u64);
        let is_resized = !self.tables.has_sizes(materials_bytes, objects_bytes);
        if is_resized {
            self.tables = Tables::new(&self.device, materials_bytes, objects_bytes);
        }
        let mut bytes = 0;
        if materials || is_resized {
            bytes += self.tables.write_materials(encoder, staging, material_rows);
        }
        if objects || is_resized {
            bytes += self.tables.write_objects(encoder, staging, self.objects.bytes());
        }
        bytes
    }

    /// Drops the emitters if a glowing chunk or object has changed. Other edits leave them as they are.
    fn follow_glowing(&mut self) {
        let state = |&object: &GlowingObject| (object, self.packed.grids[&object.piece].glowing_stamp);
        if !self.objects.glowing.iter().map(state).eq(self.glowing.iter().copied()) {
            self.glowing = self.objects.glowing.iter().map(state).collect();
            self.emitters = OnceLock::new();
        }
    }

    fn adopt_materials(&mut self, palette: &Palette, materials: Option<Materials>) {
        if let Some(materials) = materials {
            if !materials.extends(&self.packed.materials) {
                self.edits.note_everything();
                self.emitters = OnceLock::new();
                let grids = self.packed.grids.values_mut();
                grids.flat_map(|grid| grid.glowing.values_mut()).for_each(GlowingChunk::forget_bricks);
            }
            self.packed.prepacked = self.packed.prepacked.as_ref().map(|_| Prepacked::new(materials.clone()));
            self.packed.materials = materials;
            self.palette = Some(palette.revision());
        }
    }

    /// Returns the bytes that were uploaded.
    fn follow_atlas(&mut self, queue: &Queue, atlas: Option<&Arc<Atlas>>) -> Result<u64, UploadError> {
        if atlas.map(Arc::as_ptr) == self.atlas_source.as_ref().map(Arc::as_ptr) {
            return Ok(0);
        }
        self.atlas = match atlas {
            Some(atlas) => AtlasTexture::new(&self.device, queue, atlas)?,
            None => AtlasTexture::none(&self.device),
        };
        self.atlas_source = atlas.cloned();
        Ok(self.atlas.bytes)
    }

    /// All that is allocated for the scene, room for edits included.
    pub fn gpu_bytes(&self) -> u64 {
        let emitters = self.emitters.get().filter(|emitters| emitters.count > 0).map(|emitters| &emitters.buffer);
        let buffers = self.pools.buffers().iter().chain([&self.tables.buffer]).chain(emitters);
        buffers.map(Buffer::size).sum::<u64>() + self.atlas.bytes
    }

    /// The bytes of the pools that voxels and their tables are using.
    pub fn live_bytes(&self) -> u64 {
        4 * self.packed.live_words().iter().sum::<u64>()
    }

    /// Whether any voxel that has been uploaded is glass or water.
    pub fn has_translucent_voxels(&self) -> bool {
        self.packed.traits.intersects(BlockTraits::TRANSLUCENT)
    }

    /// The object behind a number in a view's outputs.
    pub fn object_with_number(&self, number: u32) -> Option<ObjectId> {
        self.objects.numbers.holder(number)
    }

    /// An object's number in a view's outputs. It keeps that from its first update until it is removed from the scene.
    pub fn number_of_object(&self, object: ObjectId) -> Option<u32> {
        self.objects.numbers.number(object)
    }

    pub(crate) fn bindings(&self) -> SceneBindings<'_> {
        SceneBindings {
            pools: self.pools.buffers(),
            tables: &self.tables,
            object_count: self.objects.numbers.highest() as u32 + 1,
            atlas: &self.atlas,
            main: self.objects.main,
            main_levels: self.objects.main_levels(),
            tree: self.objects.has_tree().then_some((self.objects.root, self.objects.anchor)),
            traits: self.packed.traits,
            has_window: self.packed.has_window(),
            has_levels: self.objects.has_levels(),
            has_stretch: self.objects.has_stretch,
            has_priorities: self.objects.has_priorities,
            stamp: self.stamp,
        }
    }

    pub(crate) fn emitters(&self) -> &Emitters {
        self.emitters.get_or_init(|| Emitters::new(&self.device, &self.packed, &self.objects.glowing, self.allowed))
    }

    /// Where the scene has changed since the last call with this watch.
    pub(crate) fn disturbances(&self, watch: &mut SceneWatch) -> Vec<Disturbance> {
        let is_another_scene = watch.scene.replace(self.identity) != Some(self.identity);
        let found = watch.catch_up(&self.edits, &self.objects, self.tables.objects_stamp);
        if is_another_scene { vec![Disturbance::EVERYWHERE] } else { found }
    }
}

enum Change {
    Patch(Plan),
    Replace(Box<GridUpload>),
}

fn state_of(scene: SceneRef) -> SceneState {
    let pieces = Pieces { scene, islands: &Default::default() };
    (
        scene.palette.revision(),
        scene.layout.objects().len(),
        pieces.iter().map(|(id, grid)| (id, grid.revision(), grid.window())).collect(),
    )
}
