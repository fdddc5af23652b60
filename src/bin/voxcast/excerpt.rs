//! The options that take a part of a file.

use voxcast::CellBox;
use voxcast::formats::LoadOptions;

use crate::values;

#[derive(Clone, Default, clap::Args)]
pub struct Excerpt {
    /// Keep only the cells in this box, both corners included. The rest neither shows nor casts shadows
    #[arg(long, value_name = "X0,Y0,Z0,X1,Y1,Z1", value_parser = values::cell_box, allow_hyphen_values = true)]
    pub clip: Option<CellBox>,
    /// The dimension of a Minecraft world: overworld, nether, end, or a data pack's namespace:name [default: overworld]
    #[arg(long, value_name = "NAME")]
    pub dimension: Option<String>,
}

impl Excerpt {
    pub fn apply(&self, options: LoadOptions) -> LoadOptions {
        let options = self.clip.into_iter().fold(options, LoadOptions::clip);
        self.dimension.iter().fold(options, LoadOptions::dimension)
    }
}
