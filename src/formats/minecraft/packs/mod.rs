//! Resource packs. Opening one lists its files, and a file is read when a block first needs it.

#[cfg(feature = "archives")]
mod archive;
mod blockstate;
mod folder;
mod location;
mod model;
mod overlays;
mod pack;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use crate::formats::FormatError;
use crate::formats::error::Result;
use crate::formats::limits::Limit;
use crate::warnings::Warnings;
use crate::world::Scene;
pub(super) use blockstate::{Blockstate, Placement};
pub(super) use location::Location;
pub(super) use model::{Model, ModelFile};
use pack::Pack;

/// Minecraft resource packs, each lying over those before it. Clones share their data.
///
/// ```no_run
/// use voxcast::formats::{self, LoadOptions, ResourcePacks};
///
/// let packs = ResourcePacks::open(&["26.1.jar", "my_pack"])?;
/// let house = formats::load("house.schem", &LoadOptions::new().resource_packs(packs))?;
/// # Ok::<(), formats::FormatError>(())
/// ```
#[derive(Clone, Default)]
pub struct ResourcePacks {
    layers: Arc<[Pack]>,
    warnings: Vec<String>,
}

/// A file of a pack that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fault(String);

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl ResourcePacks {
    /// Opens folders and, with the `archives` feature, zip files and the game's jar. Errors name the pack.
    pub fn open(paths: &[impl AsRef<Path>]) -> std::result::Result<Self, FormatError> {
        let (mut layers, mut warnings) = (Vec::new(), Vec::new());
        let mut game_format = None;
        for path in paths.iter().map(AsRef::as_ref) {
            let mut oddities = Warnings::default();
            let pack = Pack::open(path, &mut game_format, &mut oddities);
            layers.push(pack.map_err(|error| error.in_file(path))?);
            warnings.extend(oddities.about(path.display()));
        }
        Ok(Self { layers: layers.into(), warnings })
    }

    /// What was odd about the packs as they were opened. Each names its pack.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Gives the Minecraft blocks of a scene their models and textures, and returns any warnings.
    ///
    /// Loading does this already. Applying catalogs to a palette undoes it, so call this after that. Blocks that have
    /// their models keep them: to change packs, apply the catalogs again first.
    pub fn apply(&self, scene: &mut Scene) -> Vec<String> {
        let mut warnings = Warnings::default();
        super::appearance::Appearances::new(self.clone()).apply(scene.palette_mut(), &[]).warn(scene, &mut warnings);
        warnings.into()
    }

    pub(in crate::formats) fn is_empty(&self) -> bool {
        self.layers.is_empty()
    }

    /// Whether there is a file at a path that counts from `assets/`.
    pub(super) fn has(&self, path: &str) -> bool {
        self.top(path).is_some()
    }

    /// The place of the topmost pack that has a file.
    pub(super) fn layer_of(&self, path: &str) -> Option<usize> {
        self.layers.iter().rposition(|pack| pack.has_asset(path))
    }

    /// Parses the topmost file at `path`, if there is one.
    pub(super) fn read<T>(
        &self,
        path: &str,
        parse: impl FnOnce(&[u8]) -> std::result::Result<T, String>,
    ) -> Option<std::result::Result<T, Fault>> {
        let bytes = self.top(path)?.read_asset(path).map_err(|error| error.to_string());
        Some(bytes.and_then(|bytes| parse(&bytes)).map_err(|cause| self.fault(path, cause)))
    }

    /// Blames the topmost file at `path`.
    pub(super) fn fault(&self, path: &str, cause: impl fmt::Display) -> Fault {
        let pack = self.top(path).map(|pack| format!(" in {}", pack.path.display())).unwrap_or_default();
        Fault(format!("{path}{pack} ({cause})"))
    }

    fn top(&self, path: &str) -> Option<&Pack> {
        Some(&self.layers[self.layer_of(path)?])
    }
}

impl fmt::Debug for ResourcePacks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.layers.iter().map(|pack| &pack.path)).finish()
    }
}

/// As in the game, the last of two equal keys counts.
pub(super) fn parse_json<T: DeserializeOwned>(bytes: &[u8]) -> std::result::Result<T, String> {
    let text = crate::text::decode(bytes).map_err(|error| error.to_string())?;
    let value: serde_json::Value = serde_json::from_str(&text).map_err(|error| format!("broken JSON: {error}"))?;
    T::deserialize(value).map_err(|error| format!("{:.200}", error.to_string().replace(char::is_control, " ")))
}

/// The files of a folder or an archive.
trait Store: Send + Sync {
    /// The paths of the files, with `/` between their steps. They number the files.
    fn paths(&self) -> &[String];

    /// Refuses a file of more than `limit` bytes.
    fn read(&self, file: usize, limit: Limit) -> Result<Vec<u8>>;
}
