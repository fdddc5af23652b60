//! The part of an endless world that a camera sees.

use std::path::Path;

use anyhow::Context;
use voxcast::formats::LoadOptions;
use voxcast::glam::DVec3;
use voxcast::open::{self, Opened};
use voxcast::stream::Settings;
use voxcast::{Gpu, Headless, Palette, Scene};

use crate::{input, terminal};

/// Streams a saved world, or with no file the built-in one, for `distance` cells round `eye`.
///
/// With a GPU the view is no more than that holds, and comes back uploaded.
pub fn scene_round(
    file: Option<&Path>,
    palette: Palette,
    eye: DVec3,
    distance: u32,
    gpu: Option<&Gpu>,
) -> anyhow::Result<(Scene, Option<Headless>)> {
    let settings = Settings::new().view_distance(distance);
    let Opened { mut scene, warnings, endless, .. } = match file {
        Some(path) => open::file(path, &LoadOptions::new().palette(palette), settings)?,
        None => open::builtin(palette, settings),
    };
    let name = input::name(file);
    let mut endless =
        endless.with_context(|| format!("{name}: --view-distance cannot stream it: the world is not endless"))?;
    let mut headless = gpu.map(Headless::new);
    match &mut headless {
        Some(headless) => endless.load_onto(headless, &mut scene, eye).context(name.clone())?,
        None => endless.load(&mut scene, eye),
    };
    for warning in warnings.into_iter().chain(endless.driver.take_warnings()) {
        terminal::warn(format_args!("{name}: {warning}"));
    }
    Ok((scene, headless))
}

#[cfg(test)]
mod tests {
    use voxcast::{terrain, wgpu};

    use super::*;

    #[test]
    fn a_view_past_the_devices_limit_shrinks() {
        let limits = wgpu::Limits { max_storage_buffer_binding_size: 1 << 20, ..Default::default() };
        let adapter = Gpu::find_adapter(&Gpu::instance(), None, None).unwrap();
        let gpu = Gpu::with_limits(adapter, wgpu::Features::empty(), limits).unwrap();
        let eye = terrain::builtin_viewpoint().eye;
        let (scene, headless) = scene_round(None, Palette::builtin(), eye, 1024, Some(&gpu)).unwrap();
        let (low, high) = scene.bounds().unwrap();
        assert!((64.0..1024.0).contains(&(high.x - low.x)) && headless.unwrap().resident().live_bytes() > 100_000);
    }
}
