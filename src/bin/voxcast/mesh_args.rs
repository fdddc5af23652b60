//! The options that say how a mesh or a heightmap becomes voxels.

use voxcast::formats::MeshOptions;

#[derive(Clone, Copy, Default, clap::Args)]
pub struct MeshArgs {
    /// The cells along the longest side of a mesh or a heightmap, from 1 to 16384 [default: 256]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MeshOptions::MAX_RESOLUTION)))]
    pub resolution: Option<u32>,
    /// Fill closed meshes, which are otherwise hollow
    #[arg(long)]
    pub solid: bool,
    /// The axis that points up in a mesh [default: z in an STL, and y in any other]
    #[arg(long, value_name = "AXIS", ignore_case = true)]
    pub up: Option<Up>,
    /// How far a heightmap's highest point is above its lowest, from 0 to 16384 [default: a quarter of the resolution]
    #[arg(long, value_name = "CELLS", allow_negative_numbers = true)]
    #[arg(value_parser = clap::value_parser!(u32).range(0..=i64::from(MeshOptions::MAX_RESOLUTION)))]
    pub relief: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Up {
    Y,
    Z,
}

impl MeshArgs {
    pub fn options(self) -> MeshOptions {
        let options = self.resolution.into_iter().fold(MeshOptions::new().solid(self.solid), MeshOptions::resolution);
        let options = self.up.map_or(options, |up| options.z_up(up == Up::Z));
        self.relief.into_iter().fold(options, MeshOptions::relief)
    }

    /// The words that give these options to another command.
    pub fn words(self) -> impl Iterator<Item = String> {
        let resolution = self.resolution.map(|cells| format!("--resolution={cells}"));
        let relief = self.relief.map(|cells| format!("--relief={cells}"));
        let up = self.up.map(|up| if up == Up::Z { "--up=z" } else { "--up=y" }.into());
        [resolution, self.solid.then(|| "--solid".into()), up, relief].into_iter().flatten()
    }
}
