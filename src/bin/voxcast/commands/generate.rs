//! `voxcast generate`.

/// Write a region of seeded terrain to a .vxc file
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<()> {
    anyhow::bail!("this build has no generate command")
}
