//! Asset loaders for voxel files, catalogs and baked atlases.

use std::io;
use std::path::Path;
use std::sync::Arc;

use bevy::asset::io::{AssetReaderError, Reader};
use bevy::asset::{AssetLoader, AssetPath, LoadContext, ReadAssetBytesError, UntypedAssetId, VisitAssetDependencies};
use bevy::prelude::*;
use rustc_hash::FxHashMap;

use super::VoxelModel;
use super::scene::Hierarchy;
use crate::Palette;
use crate::blocks::{BakedAtlas, BlockCatalog, BlockPack};
use crate::formats::{self, LoadOptions};

pub(super) fn register(app: &mut App) {
    app.init_asset::<VoxelModel>().register_asset_loader(ModelLoader);
    app.init_asset::<BlockCatalog>().register_asset_loader(CatalogLoader);
    app.init_asset::<BakedAtlas>().register_asset_loader(AtlasLoader);
    app.init_asset::<BlockPack>().register_asset_loader(PackLoader);
}

/// What `#[derive(Asset, TypePath)]` would give, so that `blocks` need not know of Bevy.
macro_rules! impl_asset {
    ($($name:ident),*) => {$(
        impl Asset for $name {}

        impl VisitAssetDependencies for $name {
            fn visit_dependencies(&self, _: &mut impl FnMut(UntypedAssetId)) {}
        }

        impl TypePath for $name {
            fn type_path() -> &'static str {
                concat!("voxcast::blocks::", stringify!($name))
            }

            fn short_type_path() -> &'static str {
                stringify!($name)
            }
        }
    )*};
}

impl_asset!(BlockCatalog, BakedAtlas, BlockPack);

/// Bevy puts the file's name before it. A `BevyError` would add a backtrace, which says nothing about a bad file.
type Cause = Box<dyn std::error::Error + Send + Sync>;

#[derive(Debug, thiserror::Error)]
#[error(transparent)]
struct LoadError(#[from] Cause);

fn fault(cause: impl Into<Cause>) -> LoadError {
    LoadError(cause.into())
}

async fn read_all(reader: &mut dyn Reader) -> Result<Vec<u8>, LoadError> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).await.map_err(fault)?;
    Ok(bytes)
}

#[derive(TypePath)]
struct ModelLoader;

impl AssetLoader for ModelLoader {
    type Asset = VoxelModel;
    type Settings = ();
    type Error = LoadError;

    async fn load(&self, reader: &mut dyn Reader, _: &(), file: &mut LoadContext<'_>) -> Result<VoxelModel, LoadError> {
        // Starting as the shared palette does spares most files a renumbering.
        let options = LoadOptions::new().palette(Palette::builtin()).block_states(true);
        let bytes = read_all(reader).await?;
        // The asset is the flattened file, so one that has parts is read both ways.
        let (loaded, hierarchy) = match formats::read(&bytes, &options.clone().parts(true)) {
            Ok(loaded @ formats::Loaded { document: None, .. }) => (loaded, None),
            with_parts => {
                let flat = formats::read(&bytes, &options).map_err(fault)?;
                let with_parts =
                    with_parts.inspect_err(|error| warn!("{}: its parts are merged: {error}", file.path()));
                (flat, with_parts.ok().and_then(|it| Hierarchy::load(&it.document?, &it.scene, file)))
            }
        };
        let formats::Loaded { mut scene, warnings, .. } = loaded;
        for warning in warnings {
            warn!("{}: {warning}", file.path());
        }
        let mut objects: Vec<_> = scene.objects().map(|(_, object)| *object).filter(|object| object.visible).collect();
        if objects.len() < scene.objects().len() {
            let (shown, all) = (objects.len(), scene.objects().len());
            warn!("{}: hidden objects are left out, which leaves {shown} of {all}", file.path());
        }
        let mut take_model = |grid| VoxelModel::of_file(std::mem::take(&mut scene[grid]), &scene);

        // The model's own grid is the first that stands once, unmoved: the only one, in all but a saved scene.
        let stands_once = |grid| objects.iter().filter(|object| object.grid == grid).count() == 1;
        let own = objects.iter().position(|object| {
            object.transform == default() && object.stretch == glam::DVec3::ONE && stands_once(object.grid)
        });
        let mut model = own.map_or_else(VoxelModel::default, |index| take_model(objects.remove(index).grid));
        let (mut numbers, mut parts) = (FxHashMap::default(), Vec::new());
        for object in objects {
            let number = *numbers.entry(object.grid).or_insert_with(|| {
                parts.push((take_model(object.grid), Vec::new()));
                parts.len() - 1
            });
            parts[number].1.push((&object).into());
        }
        for (number, (part, placements)) in parts.into_iter().enumerate() {
            model.parts.push(part, placements, |part| file.add_labeled_asset(format!("Part{number}"), part));
        }
        Ok(VoxelModel { hierarchy: hierarchy.map(Arc::new), ..model })
    }

    fn extensions(&self) -> &[&str] {
        formats::EXTENSIONS
    }
}

/// It claims no extension. Bevy picks it by the type that is asked for.
#[derive(TypePath)]
struct CatalogLoader;

impl AssetLoader for CatalogLoader {
    type Asset = BlockCatalog;
    type Settings = ();
    type Error = LoadError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        file: &mut LoadContext<'_>,
    ) -> Result<BlockCatalog, LoadError> {
        BlockCatalog::parse(&read_all(reader).await?, file.path().path()).map_err(fault)
    }
}

#[derive(TypePath)]
struct AtlasLoader;

impl AssetLoader for AtlasLoader {
    type Asset = BakedAtlas;
    type Settings = ();
    type Error = LoadError;

    async fn load(&self, reader: &mut dyn Reader, _: &(), _: &mut LoadContext<'_>) -> Result<BakedAtlas, LoadError> {
        BakedAtlas::from_ktx2(&read_all(reader).await?).map_err(fault)
    }

    fn extensions(&self) -> &[&str] {
        &["blocks.ktx2"]
    }
}

/// Reads a catalog with its atlas and its PNGs, so that a change to any of them reloads it.
#[derive(TypePath)]
struct PackLoader;

impl AssetLoader for PackLoader {
    type Asset = BlockPack;
    type Settings = ();
    type Error = LoadError;

    async fn load(&self, reader: &mut dyn Reader, _: &(), file: &mut LoadContext<'_>) -> Result<BlockPack, LoadError> {
        let catalog = CatalogLoader.load(reader, &(), file).await?;
        let namesake = Path::new(file.path().path().file_name().unwrap_or_default()).with_extension("ktx2");
        let atlas_path = catalog.atlas_path().map_or(namesake, Into::into);
        let baked = match read_beside(file, &atlas_path).await {
            Err(error) if error.kind() == io::ErrorKind::NotFound && catalog.atlas_path().is_none() => Ok(None),
            bytes => bytes.and_then(|bytes| BakedAtlas::from_ktx2(&bytes).map(Some).map_err(io::Error::other)),
        };
        let unusable = baked.as_ref().err().map(|error| format!("{}: {error}", atlas_path.display()));

        let mut pngs = FxHashMap::default();
        for texture in catalog.texture_paths() {
            pngs.insert(texture.to_owned(), read_beside(file, texture.as_ref()).await);
        }
        let read_png = |texture: &str| pngs.remove(texture).unwrap_or_else(|| Err(io::ErrorKind::NotFound.into()));
        let pack =
            BlockPack::new(catalog, baked.ok().flatten().as_ref(), read_png).map_err(|error| match &unusable {
                Some(unusable) => fault(format!("{error}; nor can the atlas be used: {unusable}")),
                None => fault(error),
            })?;
        for warning in unusable.map(|unusable| format!("{unusable}; using the PNGs")).iter().chain(pack.warnings()) {
            warn!("{warning}");
        }
        Ok(pack)
    }

    fn extensions(&self) -> &[&str] {
        &["blocks.ron"]
    }
}

/// Reads a file by its path from the folder of the one that is loading.
async fn read_beside(file: &mut LoadContext<'_>, relative: &Path) -> io::Result<Vec<u8>> {
    let path = file.path().resolve_embed(&AssetPath::from_path(relative));
    if path.is_unapproved() {
        return Err(io::Error::other("it lies outside the folder of assets"));
    }
    file.read_asset_bytes(path).await.map_err(|error| match error {
        ReadAssetBytesError::AssetReaderError(AssetReaderError::NotFound(_)) => {
            io::Error::new(io::ErrorKind::NotFound, "there is no such file")
        }
        other => io::Error::other(other),
    })
}
