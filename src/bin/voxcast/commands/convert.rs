//! `voxcast convert`.

/// Convert a voxel file to .vox or .vxc
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<()> {
    anyhow::bail!("this build has no convert command")
}
