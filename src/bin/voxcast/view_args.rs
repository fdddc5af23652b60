//! What `voxcast` takes with no command, and what it does where no window can open.

use std::ffi::OsString;
use std::fmt::Display;
use std::path::PathBuf;

use clap::Parser;
use voxcast::render::Traversal;

use crate::commands::render;
use crate::distances::Distances;
use crate::input::{self, CatalogArgs};
use crate::{paths, terminal};

#[derive(Clone, clap::Args)]
#[command(mut_arg("horizon", |arg| {
    arg.help("See this far with coarser voxels, from 0 to 262144. At 0 nothing is drawn past the view distance [default in an endless world: 65536]")
}))]
pub struct ViewArgs {
    /// The voxel file, the mesh or the Minecraft world to open in the viewer [default: the built-in world]
    pub file: Option<PathBuf>,
    #[command(flatten)]
    pub catalogs: CatalogArgs,
    #[command(flatten)]
    pub distances: Distances,
    /// The dimension of a Minecraft world: overworld, nether, end, or a data pack's namespace:name [default: overworld]
    #[arg(long, value_name = "NAME")]
    pub dimension: Option<String>,
    /// An equirectangular .hdr or .exr picture as background and light
    #[arg(long, value_name = "FILE")]
    pub sky: Option<PathBuf>,
    /// How rays find voxels
    #[arg(long, default_value = "leap")]
    pub traversal: Traversal,
    /// Part of the GPU's name; `cpu` writes a simply shaded picture instead of opening a window
    #[arg(long, value_name = "NAME|cpu")]
    pub adapter: Option<String>,
}

impl ViewArgs {
    /// Renders a picture into the current folder, under a name that is not taken, and says where.
    pub fn write_picture_instead(&self, reason: impl Display) -> anyhow::Result<()> {
        let stem = self.file.as_deref().map_or("voxcast".into(), input::stem).replace(['{', '}'], "_");
        let output = paths::unused_path(&paths::outside_worlds("."), &stem, "png");

        let option = |name: &str, value: &std::ffi::OsStr| OsString::from_iter([name.as_ref(), value]);
        let traversal = format!("{:?}", self.traversal).to_lowercase();
        let mut words =
            vec!["render".into(), option("--output=", output.as_ref()), option("--traversal=", traversal.as_ref())];
        words.extend(self.catalogs.catalogs.iter().map(|path| option("--catalog=", path.as_ref())));
        words.extend(self.catalogs.packs.iter().map(|path| option("--pack=", path.as_ref())));
        words.extend(self.catalogs.mesh.words().map(OsString::from));
        if let Some(horizon) = self.distances.horizon {
            words.push(format!("--horizon={horizon}").into());
            words.extend(self.distances.view_distance.map(|cells| format!("--view-distance={cells}").into()));
        }
        words.extend(self.dimension.iter().map(|name| option("--dimension=", name.as_ref())));
        words.extend(self.sky.iter().map(|path| option("--sky=", path.as_ref())));
        words.extend(self.adapter.iter().map(|name| option("--adapter=", name.as_ref())));
        words.extend(self.file.iter().flat_map(|path| ["--".into(), path.into()]));
        render::run(render::Args::try_parse_from(words)?)?;

        let written = paths::absolute(&output);
        terminal::print(terminal::plain_text(format_args!("Wrote {}, because {reason}.", written.display())))
    }
}
