//! A still, a tile at a time, so that no driver times out and memory follows its width alone.

use glam::{UVec2, Vec4};
use half::f16;

use super::passes::bloom;
use super::slots::Slot;
use super::view::Region;
use super::{Background, Frame, Headless, Mode, Output, Picture, RenderError, View};
use crate::color::rgb_to_linear;

const SMALL_TILE: UVec2 = UVec2::new(2048, 256);
/// For filters, and for cards that would finish a small one before the CPU has recorded the next.
const LARGE_TILE: UVec2 = UVec2::new(2560, 1440);
/// A wider picture takes small tiles even then, unless it is filtered, as a whole row of them is held in memory.
const WIDEST_IN_LARGE_TILES: u32 = 8192;
/// Filters look at their neighbours, so their tiles have a margin that is drawn and thrown away.
const MARGIN: u32 = 64;
/// The glow of a picture of several tiles comes from one with at most this side, and this many samples.
const GLOW_SIDE: u32 = 1280;
const GLOW_SAMPLES: u32 = 64;

impl Headless {
    /// Hands a finished picture to `take_band` some rows at a time, from the top. `progress` hears the share done.
    pub fn render_bands(
        &self,
        frame: &Frame,
        size: UVec2,
        mut progress: impl FnMut(f64),
        mut take_band: impl FnMut(&Picture) -> std::io::Result<()>,
    ) -> Result<(), RenderError> {
        Picture::check_size(size)?;
        let (is_filtered, blooms) =
            (frame.mode.is_live() || frame.is_denoised(), frame.bloom > 0.0 && frame.mode.has_light());
        let is_fast = self.gpu().adapter.get_info().device_type == wgpu::DeviceType::DiscreteGpu;
        let takes_large_tiles = is_filtered || blooms || (is_fast && size.x <= WIDEST_IN_LARGE_TILES);
        let tile_size = if takes_large_tiles { LARGE_TILE } else { SMALL_TILE };
        let margin = if is_filtered { MARGIN } else { 0 };
        let glow = (blooms && size.cmpgt(tile_size).any()).then(|| self.glow_of_whole(frame, size)).transpose()?;
        let mut view = View::new(&self.gpu().device, size.min(tile_size))?;
        let mut done = 0.0;
        for top in (0..size.y).step_by(tile_size.y as usize) {
            let mut band = Picture { size: UVec2::new(size.x, tile_size.y.min(size.y - top)), ..Picture::default() };
            for left in (0..size.x).step_by(tile_size.x as usize) {
                let kept = UVec2::new(left, top);
                let kept_size = tile_size.min(size - kept);
                let corner = kept.saturating_sub(UVec2::splat(margin));
                view.resize((kept + kept_size + margin).min(size) - corner)?;
                view.restart();
                view.region = Region { corner, whole: size, ..view.region };
                view.is_still = true;
                glow.iter().for_each(|glow| view.textures.put(Slot::BorrowedGlow, glow.clone()));
                let share = kept_size.as_dvec2().element_product() / size.as_dvec2().element_product();
                self.finish(&mut view, frame, |tile_done| progress(done + share * tile_done))?;
                done += share;

                let tile = self.read_picture(&view, frame)?;
                band.paste(left, &tile, Region { corner: kept - corner, size: kept_size, whole: tile.size });
            }
            take_band(&band)?;
        }
        Ok(())
    }

    fn glow_of_whole(&self, frame: &Frame, size: UVec2) -> Result<wgpu::TextureView, RenderError> {
        let small = size.map(|pixels| (pixels * GLOW_SIDE).div_ceil(size.max_element()));
        let mut view = View::new(&self.gpu().device, small)?;
        let quick = Frame { denoise: false, ..frame.clone() }.with_samples(frame.sample_count().min(GLOW_SAMPLES));
        self.finish(&mut view, &quick, |_| {})?;
        Ok(view.textures.get(bloom::glow_of(small)))
    }

    /// What a view shows of `frame`, with the [AOVs](Self::set_aovs). It waits for the GPU.
    pub fn read_picture(&self, view: &View, frame: &Frame) -> Result<Picture, RenderError> {
        let mut picture = self.gpu().read_picture(view)?;
        if self.aovs.linear && frame.mode.has_light() {
            let behind = match frame.background {
                Background::Color(color) => rgb_to_linear(color).extend(1.0),
                _ => Vec4::ZERO,
            };
            let over_background = |bits: [u16; 4]| {
                let light = Vec4::from(bits.map(|bits| f16::from_bits(bits).to_f32()));
                (light + behind * (1.0 - light.w)).clamp(Vec4::ZERO, Vec4::MAX.with_w(1.0)).into()
            };
            let texels = self.gpu().read_texture(view.output(Output::Linear).texture())?;
            picture.linear = texels.into_iter().map(over_background).collect();
        }
        if self.aovs.albedo || self.aovs.normal {
            let mut surfaces = View::new(&self.gpu().device, view.size())?;
            surfaces.region = view.region;
            surfaces.set_normals(true);
            self.finish(&mut surfaces, &frame.clone().with_mode(Mode::Albedo), |_| {})?;
            if self.aovs.albedo {
                let colors = self.gpu().read_texture::<[u8; 4]>(surfaces.output(Output::Color).texture())?;
                picture.albedo = colors.into_iter().map(|[color @ .., _]| rgb_to_linear(color).into()).collect();
            }
            if self.aovs.normal {
                let normals = self.gpu().read_texture::<[f32; 4]>(surfaces.output(Output::Normal).texture())?;
                picture.normal = normals.into_iter().map(|[normal @ .., _]| normal).collect();
            }
        }
        Ok(picture)
    }
}
