//! `voxcast bake`.

/// Bake a catalog's PNG tiles into a KTX2 atlas
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<()> {
    anyhow::bail!("this build has no bake command")
}
