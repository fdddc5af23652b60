//! `voxcast catalog`.

/// Make a block catalog from a Minecraft resource pack
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<()> {
    anyhow::bail!("this build has no catalog command")
}
