//! Opening and reloading, in the background. A failure leaves the document as it was.

use std::path::{Path, PathBuf};

use anyhow::Context;
use voxcast::blocks::BlockPack;
use voxcast::formats::{FormatError, LoadOptions, ResourcePacks};
use voxcast::gpu::GridUpload;
use voxcast::{Palette, Scene};

use super::history::Rebased;
use super::job::Progress;
use super::{Document, Job, Session, Stamps, Topic, file_name};
use crate::input::{self, CatalogArgs};
use crate::mesh_args::MeshArgs;
use crate::paths::{has_extension, is_folder, is_same_file};
use crate::terminal::grouped;

/// Puts a scene on the device, or says why it does not fit.
pub type Admit<'a> = &'a mut dyn FnMut(&Scene, Option<GridUpload>) -> anyhow::Result<()>;

pub(super) struct Loading {
    pub job: Job<Arrival>,
    purpose: Purpose,
}

enum Purpose {
    Open {
        model_files: Stamps,
        catalog_files: Stamps,
        mesh: MeshArgs,
    },
    ReloadModel,
    /// From these sources, which become the session's if they load.
    ReloadCatalogs(CatalogArgs),
}

pub(super) struct Arrival {
    content: Content,
    warnings: Vec<String>,
}

enum Content {
    Document(Box<(Document, Option<GridUpload>)>),
    Palette(Box<Palette>, ResourcePacks),
}

impl Arrival {
    fn of(
        file: Option<PathBuf>,
        palette: Palette,
        options: LoadOptions,
        mut warnings: Vec<String>,
        progress: Progress,
    ) -> anyhow::Result<Self> {
        let name = input::name(file.as_deref());
        let (document, oddities) = Document::open(file, palette, options, progress)?;
        warnings.extend(oddities.iter().map(|warning| format!("{name}: {warning}")));
        // A scene that no device could hold whole is left for the device to draw coarser, or to refuse.
        let upload = GridUpload::new(&document.scene).ok();
        Ok(Self { content: Content::Document(Box::new((document, upload))), warnings })
    }
}

/// Whether a dropped file is meant as a resource pack. No voxel file is an archive or such a folder.
pub(super) fn is_pack(path: &Path) -> bool {
    has_extension(path, "zip") || has_extension(path, "jar") || is_folder(&path.join("assets"))
}

/// A pack that has broken since the viewer started does not keep a file from opening.
fn packs_or_none(packs: Result<ResourcePacks, FormatError>, warnings: &mut Vec<String>) -> ResourcePacks {
    packs.map_err(|error| warnings.push(error.to_string())).unwrap_or_default()
}

impl Session {
    /// Whether the document is about to be replaced, which would lose any edit made now.
    pub fn is_opening(&self) -> bool {
        matches!(self.loading, Some(Loading { purpose: Purpose::Open { .. }, .. }))
    }

    /// Whether the palette is about to be replaced, which would lose any block that streaming added to it now.
    pub fn is_reloading_blocks(&self) -> bool {
        matches!(self.loading, Some(Loading { purpose: Purpose::ReloadCatalogs(_), .. }))
    }

    /// Gives up a file that is being opened, if there is a document to go back to.
    pub fn stop_opening(&mut self) {
        if self.is_opening() && self.has_document {
            self.loading = None;
        }
    }

    pub(super) fn start_opening(&mut self, file: Option<PathBuf>) {
        let label = file.as_deref().map_or("Growing the world".into(), |path| format!("Opening {}", file_name(path)));
        let (model_files, mesh) = (Stamps::of(file.clone()), self.sources.mesh);
        let purpose = Purpose::Open { model_files, catalog_files: self.stamp_catalogs(), mesh };
        let (sources, has_document, dimension) = (self.sources.clone(), self.has_document, self.dimension.take());
        // While a catalog is broken, its last good blocks serve.
        let last_good = self.has_document.then(|| self.document.scene.palette().clone());
        let job = Job::start(label, &self.waker, move |progress| {
            let (palette, mut warnings) = Palette::from_catalogs(&sources.catalogs)
                .or_else(|error| last_good.map(|palette| (palette, vec![error.to_string()])).ok_or(error))?;
            let packs = ResourcePacks::open(&sources.packs);
            let packs = if has_document { packs_or_none(packs, &mut warnings) } else { packs? };
            warnings.extend_from_slice(packs.warnings());
            let options = LoadOptions::new().resource_packs(packs).mesh(mesh.options());
            let options = dimension.into_iter().fold(options, LoadOptions::dimension);
            Arrival::of(file, palette, options, warnings, progress)
        });
        self.loading = Some(Loading { job, purpose });
    }

    pub(super) fn start_new(&mut self) {
        let (model_files, mesh) = Default::default();
        let purpose = Purpose::Open { model_files, catalog_files: self.stamp_catalogs(), mesh };
        let palette = self.document.scene.palette().clone();
        let job = Job::start("Starting a model".into(), &self.waker, move |_| {
            let document = Document::new(palette);
            let upload = GridUpload::new(&document.scene).ok();
            Ok(Arrival { content: Content::Document(Box::new((document, upload))), warnings: Vec::new() })
        });
        self.loading = Some(Loading { job, purpose });
    }

    fn stamp_catalogs(&self) -> Stamps {
        let packs = self.sources.packs.iter().cloned();
        Stamps::of(self.sources.catalogs.iter().flat_map(BlockPack::files_to_watch).chain(packs))
    }

    /// Both reloads start from the document's palette, so that the block ids in its edits stay right.
    pub fn reload_what_changed(&mut self) {
        if self.catalog_files.are_stale() {
            self.reload_catalogs(self.sources.clone());
        } else if self.model_files.are_stale() {
            self.reload_model();
        }
    }

    /// A pack that is dropped again moves to the top, and is read afresh.
    pub(super) fn add_dropped_packs(&mut self) {
        let mut sources = self.sources.clone();
        for pack in std::mem::take(&mut self.dropped_packs) {
            sources.packs.retain(|other| !is_same_file(other, &pack));
            sources.packs.push(pack);
        }
        self.reload_catalogs(sources);
    }

    fn reload_catalogs(&mut self, sources: CatalogArgs) {
        self.catalog_files = self.stamp_catalogs();
        let (mut scene, purpose) = (self.document.scene.clone(), Purpose::ReloadCatalogs(sources.clone()));
        let job = Job::start("Reloading the blocks".into(), &self.waker, move |_| {
            let packs = ResourcePacks::open(&sources.packs)?;
            let mut warnings = scene.palette_mut().reload_catalogs(&sources.catalogs)?;
            warnings.extend_from_slice(packs.warnings());
            warnings.extend(packs.apply(&mut scene));
            Ok(Arrival { content: Content::Palette(Box::new(std::mem::take(scene.palette_mut())), packs), warnings })
        });
        self.loading = Some(Loading { job, purpose });
    }

    pub(super) fn reload_model(&mut self) {
        let (file, palette) = (self.document.path.clone(), self.document.scene.palette().clone());
        self.model_files = Stamps::of(file.clone());
        self.may_overwrite = false;
        let label = format!("Reloading {}", self.document.name());
        let (paths, mesh) = (self.sources.packs.clone(), self.opened_with.options());
        let job = Job::start(label, &self.waker, move |progress| {
            let mut warnings = Vec::new();
            let packs = packs_or_none(ResourcePacks::open(&paths), &mut warnings);
            Arrival::of(file, palette, LoadOptions::new().resource_packs(packs).mesh(mesh), warnings, progress)
        });
        self.loading = Some(Loading { job, purpose: Purpose::ReloadModel });
    }

    /// Tells whether another document has opened.
    pub(super) fn finish_loading(&mut self, admit: Admit) -> bool {
        let Some(arrival) = self.loading.as_ref().and_then(|loading| loading.job.poll()) else { return false };
        let Some(Loading { purpose, .. }) = self.loading.take() else { return false };
        let topic = if matches!(purpose, Purpose::ReloadCatalogs(_)) { Topic::Catalog } else { Topic::Model };
        let result = arrival.and_then(|arrival| self.adopt(arrival, purpose, admit));
        let has_opened = matches!(result, Ok(true));
        match result {
            Ok(_) => self.notices.resolve(topic),
            Err(error) if self.has_document => self.notices.fail(topic, &error),
            Err(error) => self.outcome = Some(Err(error)),
        }
        self.watch_files();
        has_opened
    }

    fn adopt(
        &mut self,
        Arrival { content, warnings }: Arrival,
        purpose: Purpose,
        admit: Admit,
    ) -> anyhow::Result<bool> {
        let is_opening = matches!(purpose, Purpose::Open { .. });
        match content {
            Content::Palette(palette, packs) => {
                if let Some(world) = self.document.endless.as_ref().and_then(|endless| endless.minecraft.as_ref()) {
                    world.set_resource_packs(packs);
                }
                *self.document.scene.palette_mut() = *palette;
                self.notices.inform("Reloaded the blocks");
                if let Purpose::ReloadCatalogs(sources) = purpose
                    && sources.packs != self.sources.packs
                {
                    self.sources.packs = sources.packs;
                    self.catalog_files = self.stamp_catalogs();
                }
            }
            Content::Document(loaded) => {
                let (document, upload) = *loaded;
                if let Purpose::Open { model_files, catalog_files, mesh } = purpose {
                    admit(&document.scene, upload).with_context(|| document.name())?;
                    self.document = document;
                    self.opened_with = mesh;
                    // The game saves a world every few seconds.
                    self.model_files =
                        if self.document.minecraft_world().is_some() { Stamps::default() } else { model_files };
                    self.catalog_files = catalog_files;
                    self.has_document = true;
                    self.may_overwrite = false;
                    self.accepted_losses.clear();
                    self.notices.allow_repeats();
                    #[cfg(not(web))]
                    self.forget_offers_of_open_file();
                } else {
                    self.adopt_reload(document, upload, admit)?;
                }
            }
        }
        warnings.iter().for_each(|warning| self.notices.warn(warning));
        Ok(is_opening)
    }

    fn adopt_reload(&mut self, mut new: Document, upload: Option<GridUpload>, admit: Admit) -> anyhow::Result<()> {
        let old = &mut self.document;
        let (name, has_edits) = (old.name(), old.history.has_unsaved_edits());
        // Edits cannot be laid over chunks that are not loaded.
        let is_endless = old.endless.is_some() || new.endless.is_some();
        anyhow::ensure!(
            old.history.fits(|grid| new.scene.grid(grid).is_some() && old.is_same_model(&new, grid))
                && !(is_endless && has_edits),
            "{name} has changed on disk, and your edits do not carry over to it; save them, or open it again"
        );
        if let Some((was, is)) = old.playback.as_ref().zip(new.playback.as_mut()) {
            is.frames_per_second = was.frames_per_second;
            is.next_frame_at = was.next_frame_at;
            new.show_frame(was.frame.into());
        }
        admit(&new.scene, upload).with_context(|| name.clone())?;
        let mut news = format!("Reloaded {name}");
        if has_edits {
            let Rebased { history, conflicts } = old.history.rebase(&old.scene, &mut new.scene);
            new.history = history;
            new.scene.bounds().into_iter().for_each(|bounds| new.extend_to(bounds));
            news += ", and kept your edits";
            if conflicts > 0 {
                let count = grouped(conflicts as u64);
                self.notices.warn(format_args!("{name}: your edits cover changes on disk in {count} of its cells"));
            }
        }
        if let dropped @ 1.. = old.history.step_count().saturating_sub(new.history.step_count()) {
            news += &format!(". Undo has forgotten {dropped} of its steps");
        }
        new.clip = old.clip.take();
        *old = new;
        self.notices.inform(news);
        Ok(())
    }
}
