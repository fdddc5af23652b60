//! What belongs to one camera: its textures, and the samples that they hold.

use glam::UVec2;

use super::feedback::Feedback;
use super::history::History;
use super::last_frame::LastFrame;
use super::light_tree::LightTree;
use super::slots::Textures;
use super::{Frame, Output, RenderError};
use crate::gpu::blank_buffer;
use crate::stamp::Stamp;

/// The part of a picture that a view holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Region {
    pub corner: UVec2,
    pub size: UVec2,
    pub whole: UVec2,
}

impl Region {
    pub fn whole(size: UVec2) -> Self {
        Self { corner: UVec2::ZERO, size, whole: size }
    }
}

/// What a view wants beside colour and depth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Extras {
    pub normals: bool,
    pub hits: bool,
    pub motion: bool,
}

/// What a view keeps of its live frames. It lasts while other modes are drawn.
pub(super) struct Live {
    pub history: History,
    pub last_frame: Option<LastFrame>,
    /// The scene as that frame showed it.
    pub scene: Stamp,
    /// What the textures of bounced light are laid out for.
    pub texels: (UVec2, u32),
}

/// The textures of one camera, and the samples gathered in them. Textures are made when first needed.
pub struct View {
    device: wgpu::Device,
    pub(super) region: Region,
    pub(super) extras: Extras,
    /// Whether it is a tile of a still, which nobody sees until it is finished.
    pub(super) is_still: bool,
    pub(super) textures: Textures,
    pub(super) feedback: Feedback,
    pub(super) light_tree: LightTree,
    /// It is never empty, as the passes of layers always bind it.
    pub(super) separate_light: wgpu::Buffer,
    /// The clock of the live frame from which sightings of emitters have been kept.
    pub(super) sighting_since: Option<u32>,
    pub(super) live: Option<Live>,
    /// Whether the path-traced picture is of what the last live one showed, and so fades in over it.
    pub(super) fades_from_live: bool,
    /// Kept while motion is wanted.
    pub(super) last_frame: Option<LastFrame>,
    /// Whether [`Output::Motion`] may hold anything but zero.
    pub(super) shows_motion: bool,
    /// What the samples are of.
    subject: Option<(Frame, Stamp)>,
    samples: u32,
}

impl View {
    /// A view of a size in pixels.
    pub fn new(device: &wgpu::Device, size: impl Into<UVec2>) -> Result<Self, RenderError> {
        let size = size.into();
        RenderError::check_size(size, device.limits().max_texture_dimension_2d)?;
        Ok(Self {
            device: device.clone(),
            region: Region::whole(size),
            extras: Extras::default(),
            is_still: false,
            textures: Textures::new(device, size),
            feedback: Feedback::new(device),
            light_tree: LightTree::default(),
            separate_light: blank_buffer(device, "separate light", 4),
            sighting_since: None,
            live: None,
            fades_from_live: false,
            last_frame: None,
            shows_motion: false,
            subject: None,
            samples: 0,
        })
    }

    /// The size in pixels.
    pub fn size(&self) -> UVec2 {
        self.region.size
    }

    /// Changes the size, which replaces the textures. The same size changes nothing, and neither does an error.
    pub fn resize(&mut self, size: impl Into<UVec2>) -> Result<(), RenderError> {
        let size = size.into();
        if size != self.size() || size != self.textures.size() {
            *self = Self { extras: self.extras, ..Self::new(&self.device, size)? };
        }
        Ok(())
    }

    /// Switches [`Output::Normal`] on or off. It starts off.
    pub fn set_normals(&mut self, enabled: bool) {
        self.set_extras(Extras { normals: enabled, ..self.extras });
    }

    /// Switches [`Output::Motion`] and [`Output::Object`] on or off. They start off.
    ///
    /// Motion covers the camera and the objects, however many updates lie between two frames. Render once a frame:
    /// a call at which nothing has changed sets it to zero.
    pub fn set_motion(&mut self, enabled: bool) {
        self.set_extras(Extras { motion: enabled, ..self.extras });
    }

    fn set_extras(&mut self, extras: Extras) {
        if std::mem::replace(&mut self.extras, extras) != extras {
            self.restart();
        }
    }

    /// One of the textures. Call `texture()` on it to copy from it.
    pub fn output(&self, output: Output) -> &wgpu::TextureView {
        self.textures.output(output)
    }

    /// The exposed light of each [separate light](Frame::separate_lights) on the opaque surface: for one light after
    /// another, a `u32` in RGB9E5 for each pixel, in rows from the top. Rendering may replace the buffer.
    #[cfg_attr(not(feature = "bevy"), allow(dead_code))]
    pub(crate) fn separate_light(&self) -> &wgpu::Buffer {
        &self.separate_light
    }

    pub(super) fn make_room_for_lights(&mut self, count: u32) -> Result<(), RenderError> {
        let bytes = 4 * u64::from(count) * self.size().as_u64vec2().element_product();
        let allowed = self.device.limits().max_storage_buffer_binding_size;
        let found = format_args!("{bytes} bytes, where the device allows {allowed}");
        RenderError::unless(bytes <= allowed, "the size of the separate lights", found, "within the device's limit")?;
        if bytes > self.separate_light.size() {
            self.separate_light = blank_buffer(&self.device, "separate light", bytes);
        }
        Ok(())
    }

    /// Draws only a part of a larger picture, from `corner` on, into the top left of the textures. It is cut to their size.
    #[cfg_attr(not(feature = "bevy"), allow(dead_code))]
    pub(crate) fn show_part(&mut self, corner: UVec2, size: UVec2, whole: UVec2) {
        let region =
            Region { corner, size: size.clamp(UVec2::ONE, self.textures.size()), whole: whole.max(UVec2::ONE) };
        if std::mem::replace(&mut self.region, region) != region {
            self.restart();
        }
    }

    /// All that is allocated for the view so far.
    pub fn gpu_bytes(&self) -> u64 {
        let last_frames = self.last_frame.iter().chain(self.live.iter().flat_map(|live| &live.last_frame));
        let buffers = last_frames
            .map(|frame| &frame.objects)
            .chain(&self.light_tree.buffer)
            .chain([&self.feedback.buffer, &self.separate_light]);
        self.textures.bytes() + buffers.map(wgpu::Buffer::size).sum::<u64>()
    }

    /// The number of samples in the picture.
    pub fn samples(&self) -> u32 {
        self.samples
    }

    /// Whether the last frame has all its samples, so that rendering it again would do nothing.
    pub fn is_finished(&self) -> bool {
        self.has_all_samples() && !self.shows_motion
    }

    fn has_all_samples(&self) -> bool {
        self.subject.as_ref().is_some_and(|(frame, _)| self.samples >= frame.sample_count())
    }

    /// Drops the samples and forgets earlier frames, so that the next is traced afresh even if nothing has changed.
    pub fn restart(&mut self) {
        self.subject = None;
        self.samples = 0;
        self.last_frame = None;
        self.live = None;
    }

    /// The number of the sample to take now, if one is wanted. Any change but to their count starts them again.
    pub(super) fn next_sample(&mut self, frame: &Frame, scene: Stamp) -> Option<u32> {
        if let Some((subject, _)) = &mut self.subject {
            subject.samples = frame.samples;
        }
        if !self.subject.as_ref().is_some_and(|(subject, stamp)| subject == frame && *stamp == scene) {
            self.subject = Some((frame.clone(), scene));
            self.samples = 0;
        }
        (!self.has_all_samples()).then(|| {
            self.samples += 1;
            self.samples - 1
        })
    }
}
