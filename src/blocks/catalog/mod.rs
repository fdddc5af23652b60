//! Block definitions, read from RON and checked.

mod backslashes;
mod shape;
mod states;
mod syntax;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub(super) use self::shape::Part;
pub(super) use self::states::{States, orientation};
use self::syntax::Shape;
use super::{Atlas, CatalogError, Face, Material, StableBlockId, Visibility};
use crate::lookalike::{Kind, Lookalike};
use crate::text;

/// The block types of one RON file. It names textures by path and holds none.
#[derive(Clone, Debug, PartialEq)]
pub struct BlockCatalog {
    pub(super) file: PathBuf,
    pub(super) atlas: Option<String>,
    pub(super) tile_size: Option<u32>,
    pub(super) blocks: Vec<Definition>,
}

/// One block of a catalog.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Definition {
    pub id: StableBlockId,
    pub former_ids: Vec<StableBlockId>,
    pub line: Option<usize>,
    pub name: String,
    /// All but the colour, which may depend on the textures.
    pub material: Material,
    pub color: Option<[u8; 3]>,
    pub tint: [u8; 3],
    pub faces: Option<[String; 6]>,
    pub shape: Shape<Part>,
    pub states: Arc<States>,
    /// The block that it stands in when it is waterlogged.
    pub fluid: StableBlockId,
    pub solid: bool,
    pub fields: BTreeMap<String, serde_json::Value>,
}

impl BlockCatalog {
    /// The size of the largest catalog, in bytes.
    pub const MAX_BYTES: usize = 32 << 20;
    /// The most states of all blocks that have any, and the most elements and fields in those states.
    const MAX_STATES: usize = 1 << 16;
    const MAX_STATE_CONTENTS: usize = 1 << 19;

    /// Parses a catalog in UTF-8, or in UTF-16 with a byte order mark.
    ///
    /// Nothing is read from `file`, which is the name that messages use.
    pub fn parse(bytes: &[u8], file: impl AsRef<Path>) -> Result<Self, CatalogError> {
        let file = file.as_ref();
        let fault = |line, cause: String| CatalogError::new(file, line, cause);
        let lookalike = || Lookalike::of_bytes(bytes).map(|found| Self::refuse(found, file));
        if bytes.len() > Self::MAX_BYTES {
            return Err(fault(None, format!("a catalog has at most {} bytes, not {}", Self::MAX_BYTES, bytes.len())));
        }
        let text =
            text::decode(bytes).map_err(|error| lookalike().unwrap_or(fault(Some(error.line), error.to_string())))?;
        let text = backslashes::to_slashes(text);
        let written = syntax::parse(&text).map_err(|(line, cause)| lookalike().unwrap_or(fault(Some(line), cause)))?;
        if let Some(size) = written.tile_size {
            Atlas::check_limits(size, 1).map_err(|error| fault(None, format!("tile_size: {error}")))?;
        }

        let line_ends: Vec<_> = text.match_indices('\n').map(|(_, end)| end.as_ptr()).collect();
        let line_of = |part: &str| {
            let borrowed = text.as_bytes().as_ptr_range().contains(&part.as_ptr());
            borrowed.then(|| 1 + line_ends.partition_point(|&end| end < part.as_ptr()))
        };
        let define = |block: &syntax::Block<'_>| {
            let line = line_of(&block.id);
            let id = block.id.parse().map_err(|error| CatalogError::new(file, line, error))?;
            Definition::new(id, line, block).map_err(|cause| fault(line, format!("block {}: {cause}", block.id)))
        };
        let blocks = written.blocks.iter().map(define).collect::<Result<_, _>>()?;
        let atlas = written.atlas.as_deref().map(clean_path);
        let catalog = Self { file: file.to_owned(), atlas, tile_size: written.tile_size, blocks };
        catalog.check_ids_are_unique()?;
        catalog.check_states_fit()?;
        Ok(catalog)
    }

    /// Says what to do with something that was named in place of a catalog.
    pub(super) fn refuse(lookalike: Lookalike, file: &Path) -> CatalogError {
        let advice = match lookalike.kind {
            Kind::Folder => "name a .ron catalog in it, or make one from a folder of PNGs with `voxcast catalog`",
            Kind::ResourcePack => "make a .ron catalog of it with `voxcast catalog`, and name that",
            Kind::Archive => "unpack it, and if it is a resource pack make a .ron catalog of it with `voxcast catalog`",
            Kind::Picture => "name a .ron catalog that has a PNG among the `faces` of a block",
            Kind::Atlas => "name the .ron catalog that it was baked from",
            Kind::MinecraftWorld | Kind::Voxels => "a catalog is a .ron file that defines blocks",
            Kind::Other => "",
        };
        CatalogError::new(file, None, lookalike.explain(advice))
    }

    fn check_ids_are_unique(&self) -> Result<(), CatalogError> {
        let mut owners = FxHashMap::default();
        for block in &self.blocks {
            for id in std::iter::once(&block.id).chain(&block.former_ids) {
                let Some(first) = owners.insert(id, block) else { continue };
                let place = first.line.map_or("earlier".into(), |line| format!("on line {line}"));
                let role = if *id == first.id { "defined".into() } else { format!("a former id of {}", first.id) };
                return Err(self.fault(block, format_args!("duplicate id: {id} is already {role} {place}")));
            }
        }
        Ok(())
    }

    fn check_states_fit(&self) -> Result<(), CatalogError> {
        let (mut states, mut contents) = (0, 0);
        for block in self.blocks.iter().filter(|block| block.states.has_properties()) {
            // Each state has a copy of the name and the fields, which count by their size.
            let text = block.name.len() + serde_json::to_string(&block.fields).map_or(0, |json| json.len());
            states += block.states.count();
            contents += block.states.count().saturating_mul(block.shape.parts().len() + text / 32);
            for (count, limit, what) in [
                (states, Self::MAX_STATES, "states"),
                (contents, Self::MAX_STATE_CONTENTS, "elements and fields in its states"),
            ] {
                if count > limit {
                    return Err(self.fault(block, format_args!("with it the catalog has {count} {what}, over {limit}")));
                }
            }
        }
        Ok(())
    }

    pub(super) fn fault(&self, block: &Definition, cause: impl std::fmt::Display) -> CatalogError {
        CatalogError::new(&self.file, block.line, format_args!("block {}: {cause}", block.id))
    }

    /// A path that counts from the catalog's folder.
    pub(super) fn resolve(&self, path: impl AsRef<Path>) -> PathBuf {
        self.file.parent().unwrap_or(Path::new("")).join(path)
    }

    pub(super) fn file_name(&self) -> String {
        self.file.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The ids of the blocks, in the order of the file.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = &StableBlockId> {
        self.blocks.iter().map(|block| &block.id)
    }

    /// The path of each texture, once and sorted. Paths count from the catalog's folder and use `/`.
    pub fn texture_paths(&self) -> Vec<&str> {
        let paths = self.blocks.iter().flat_map(Definition::textures).map(|(path, _)| path);
        paths.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    /// The baked atlas that the catalog names, if it names one, counted from its folder.
    pub fn atlas_path(&self) -> Option<&str> {
        self.atlas.as_deref()
    }
}

impl Definition {
    fn new(id: StableBlockId, line: Option<usize>, block: &syntax::Block<'_>) -> Result<Self, String> {
        let faces = block.faces.as_ref().filter(|faces| **faces != syntax::Faces::default());
        let faces = faces.filter(|_| block.visibility != Visibility::Empty).map(face_paths).transpose()?;
        let material = material_of(block.visibility, faces.is_some(), block.numbers())?;
        let former_ids = block.former_ids.iter().map(|id| name_alone(id).map_err(|error| format!("former id {error}")));
        if id.name() != id.as_str() {
            return Err("an id has no brackets here: list the block's properties under `states`".into());
        }
        if let Some((key, _)) = block.fields.iter().find(|(_, value)| has_null(value)) {
            return Err(format!(
                "the field {key} holds something that is no number, flag, text, list or map: put names in quotes"
            ));
        }
        let shape = block.shape.as_ref().filter(|_| block.visibility != Visibility::Empty).unwrap_or(&Shape::Cube);
        let states = States::new(&id, shape.states().into_iter().chain(block.states.clone()).collect())?;
        Ok(Self {
            shape: shape.checked(material, &states)?,
            states: Arc::new(states),
            fluid: name_alone(block.fluid.as_deref().unwrap_or("core:water"))
                .map_err(|error| format!("fluid {error}"))?,
            solid: block.solid.unwrap_or(block.visibility != Visibility::Empty),
            fields: block.fields.clone(),
            former_ids: former_ids.collect::<Result<_, _>>()?,
            name: block.name.clone().unwrap_or_else(|| id.to_string()),
            id,
            line,
            material,
            color: block.color.map(|color| color.0),
            tint: block.tint.map_or([255; 3], |tint| tint.0),
            faces,
        })
    }

    pub fn is_cutout(&self) -> bool {
        self.material.visibility == Visibility::Cutout
    }

    /// The path of each texture that it shows, and whether a cut-out shows it.
    pub fn textures(&self) -> impl Iterator<Item = (&str, bool)> {
        let on_cube = self.faces.iter().flatten().map(|path| (path.as_str(), self.is_cutout()));
        on_cube.chain(
            self.shape.parts().iter().flat_map(|part| {
                part.textures.iter().flatten().map(|path| (path.as_str(), part.is_cutout(self.material)))
            }),
        )
    }
}

fn name_alone(text: &str) -> Result<StableBlockId, String> {
    let id = text.parse::<StableBlockId>().map_err(|error| error.to_string())?;
    if id.name() == id.as_str() { Ok(id) } else { Err(format!("{id} has a state: give the name alone")) }
}

/// RON reads a bare name, such as `Pickaxe`, as nothing.
fn has_null(value: &serde_json::Value) -> bool {
    match value {
        serde_json::Value::Array(items) => items.iter().any(has_null),
        serde_json::Value::Object(entries) => entries.values().any(has_null),
        other => other.is_null(),
    }
}

/// A white material with these numbers, and the usual ones for the rest.
fn material_of(visibility: Visibility, is_textured: bool, numbers: syntax::Numbers) -> Result<Material, String> {
    let usual = match visibility {
        Visibility::Translucent if is_textured => Material { opacity: 1.0, ..Material::glass([255; 3]) },
        Visibility::Translucent => Material::glass([255; 3]),
        visibility => Material { visibility, ..Material::matte([255; 3]) },
    };
    let [emission, roughness, metal, opacity, absorption, ior, scattering] = numbers;
    let material = Material {
        emission: number("emission", emission, 0.0..=10_000.0)?.unwrap_or(usual.emission),
        roughness: number("roughness", roughness, 0.0..=1.0)?.unwrap_or(usual.roughness),
        metal: number("metal", metal, 0.0..=1.0)?.unwrap_or(usual.metal),
        opacity: number("opacity", opacity, 0.0..=1.0)?.unwrap_or(usual.opacity),
        absorption: number("absorption", absorption, 0.0..=100.0)?.unwrap_or(usual.absorption),
        ior: number("ior", ior, 1.0..=4.0)?.unwrap_or(usual.ior),
        scattering: number("scattering", scattering, 0.0..=100.0)?.unwrap_or(usual.scattering),
        ..usual
    };
    Ok(material.clamped())
}

fn number(field: &str, value: Option<f32>, range: RangeInclusive<f32>) -> Result<Option<f32>, String> {
    match value {
        Some(value) if !range.contains(&value) => {
            Err(format!("{field} must be from {} to {}, not {value}", range.start(), range.end()))
        }
        _ => Ok(value),
    }
}

fn face_paths(faces: &syntax::Faces<String>) -> Result<[String; 6], String> {
    let mut paths = <[String; 6]>::default();
    for face in Face::ALL {
        let missing = |name| format!("the {name} face has no texture: give it one, or give `all`");
        paths[face as usize] = clean_path(faces.get(face).map_err(missing)?);
    }
    Ok(paths)
}

/// One spelling for each path: forward slashes, and no `.` or empty steps.
pub(super) fn clean_path(path: &str) -> String {
    let steps: Vec<_> = path.split(['/', '\\']).filter(|step| !matches!(*step, "" | ".")).collect();
    let root = if path.starts_with(['/', '\\']) { "/" } else { "" };
    format!("{root}{}", steps.join("/"))
}
