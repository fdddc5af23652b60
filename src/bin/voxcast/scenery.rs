//! A scene for a command to draw, loaded as far round each camera as is asked for and as the device holds.

use std::path::Path;

use anyhow::Context;
use voxcast::formats::{Animation, LoadOptions, Outline};
use voxcast::glam::DVec3;
use voxcast::minecraft::MinecraftWorld;
use voxcast::open::{self, Endless, Opened};
use voxcast::world::Cutaway;
use voxcast::{CellBox, Headless, Palette, Scene, terrain};

use crate::distances::Distances;
use crate::{input, terminal};

pub struct Scenery {
    pub scene: Scene,
    pub animation: Option<Animation>,
    pub outline: Outline,
    pub endless: Option<Endless>,
    distances: Distances,
    name: String,
    has_warned: bool,
    /// What is drawn of an endless world that is clipped.
    cutaway: Option<(Cutaway, CellBox)>,
}

/// What a picture is to show of a file.
#[derive(Clone, Copy, Default)]
pub struct Outlook {
    pub clip: Option<CellBox>,
    /// The picture's longer side, if it frames the whole scene.
    pub map_pixels: Option<u32>,
}

/// How far a large Minecraft world is drawn, unless that is given.
const GLIMPSE: Distances = Distances { view_distance: Some(256), horizon: Some(0) };

impl Scenery {
    /// One that is made in memory.
    pub fn of(scene: Scene) -> Self {
        let name = "a built-in scene".into();
        Self {
            scene,
            animation: None,
            outline: Outline::default(),
            endless: None,
            distances: Distances::default(),
            name,
            has_warned: false,
            cutaway: None,
        }
    }

    /// Opens a file, or with none the built-in world. An endless world is streamed if `distances` has any.
    pub fn open(
        file: Option<&Path>,
        palette: Palette,
        options: LoadOptions,
        mut distances: Distances,
        outlook: Outlook,
    ) -> anyhow::Result<Self> {
        let name = input::name(file);
        if let Some(path) = file.filter(|_| distances.settings().is_none())
            && let Some(world) =
                MinecraftWorld::find(path, &input::with_progress(options.clone().palette(palette.clone()), path))?
        {
            if outlook.map_pixels.is_some() || world.is_small() {
                let loaded = world.overview(outlook.map_pixels.unwrap_or(u32::MAX))?;
                terminal::warn_about(path, &loaded.warnings);
                return Ok(Self { name, ..Self::of(loaded.scene) });
            }
            distances = GLIMPSE;
            terminal::warn(format_args!(
                "{name}: the world is large, and is drawn {} cells far; --horizon sees further, and --view top shows it all",
                GLIMPSE.reach().unwrap_or_default()
            ));
        }
        let opened = |opened: Opened| {
            opened.warnings.iter().for_each(|warning| terminal::warn(format_args!("{name}: {warning}")));
            (opened.scene, opened.animation, opened.outline, opened.endless)
        };
        let (scene, animation, outline, endless) = match (file, distances.settings()) {
            (Some(path), Some(settings)) => opened(open::file(path, &options.palette(palette), settings)?),
            (None, Some(settings)) => opened(open::builtin(palette, settings)),
            (Some(path), None) => {
                input::load(path, &options.palette(palette)).map(|it| (it.scene, it.animation, it.outline, None))?
            }
            (None, None) => {
                let mut scene = terrain::builtin_scene_with(palette);
                outlook.clip.into_iter().for_each(|cells| scene.clip(cells));
                (scene, None, Outline::default(), None)
            }
        };
        anyhow::ensure!(
            endless.is_some() || distances.view_distance.is_none() || distances.horizon.is_some(),
            "{name}: --view-distance cannot stream it: the world is not endless; add --horizon to draw its far parts coarser"
        );
        let cutaway = outlook.clip.filter(|_| endless.is_some()).map(|cells| (Cutaway::default(), cells));
        Ok(Self { scene, animation, outline, endless, distances, name, has_warned: false, cutaway })
    }

    /// The scene as it is drawn.
    pub fn shown(&self) -> &Scene {
        self.cutaway.as_ref().map_or(&self.scene, |(cutaway, _)| cutaway.scene())
    }

    /// Changes to another frame of the animation, if there is one. [`move_to`](Self::move_to) uploads it.
    pub fn show_frame(&mut self, frame: u32, clip: Option<CellBox>) -> anyhow::Result<()> {
        if let Some((animation, grid)) = self.animation.as_ref().zip(self.scene.first_grid()) {
            self.scene[grid] = animation.grid_at(frame).with_context(|| self.name.clone())?;
            clip.into_iter().for_each(|cells| self.scene.clip(cells));
        }
        Ok(())
    }

    /// How far the scene is drawn, if that ends at a horizon.
    pub fn horizon(&self) -> Option<u32> {
        self.distances.reach().map(|asked| self.endless.as_ref().map_or(asked, |it| it.driver.status().horizon))
    }

    /// Loads the view from `eye`, and uploads it if there is a device.
    pub fn move_to(&mut self, eye: DVec3, headless: Option<&mut Headless>) -> anyhow::Result<()> {
        let warnings = self.load(eye, headless).with_context(|| self.name.clone())?;
        warnings.iter().for_each(|warning| terminal::warn(format_args!("{}: {warning}", self.name)));
        Ok(())
    }

    fn load(&mut self, eye: DVec3, headless: Option<&mut Headless>) -> anyhow::Result<Vec<String>> {
        match (&mut self.endless, headless) {
            (Some(endless), headless) if let Some((cutaway, cells)) = &mut self.cutaway => {
                headless.iter().for_each(|headless| endless.driver.fit_device(&headless.gpu().device.limits()));
                endless.load(&mut self.scene, eye);
                let shown = cutaway.follow(&self.scene, *cells);
                headless.map(|headless| headless.update(shown)).transpose()?;
            }
            (Some(endless), Some(headless)) => _ = endless.load_onto(headless, &mut self.scene, eye)?,
            (Some(endless), None) => _ = endless.load(&mut self.scene, eye),
            (None, Some(headless)) => {
                headless.resident_mut().set_focus(Some(self.distances.focus(eye)));
                headless.update(&self.scene)?;
                let coarsening = headless.resident().coarsening().filter(|_| !self.has_warned);
                self.has_warned |= coarsening.is_some();
                return Ok(coarsening.iter().map(ToString::to_string).collect());
            }
            (None, None) => {}
        }
        Ok(self.endless.iter_mut().flat_map(|endless| endless.driver.take_warnings()).collect())
    }
}

#[cfg(test)]
mod tests {
    use voxcast::{Gpu, wgpu};

    use super::*;

    #[test]
    fn a_view_past_the_devices_limit_shrinks() {
        let limits = wgpu::Limits { max_storage_buffer_binding_size: 1 << 20, ..Default::default() };
        let adapter = Gpu::find_adapter(&Gpu::instance(), None, None).unwrap();
        let mut headless = Headless::new(&Gpu::with_limits(adapter, wgpu::Features::empty(), limits).unwrap());
        let distances = Distances { view_distance: Some(1024), horizon: None };
        let mut scenery =
            Scenery::open(None, Palette::builtin(), LoadOptions::new(), distances, Outlook::default()).unwrap();
        scenery.move_to(terrain::builtin_viewpoint().eye, Some(&mut headless)).unwrap();
        let (low, high) = scenery.scene.bounds().unwrap();
        assert!((64.0..1024.0).contains(&(high.x - low.x)) && headless.resident().live_bytes() > 100_000);
    }
}
