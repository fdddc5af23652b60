//! Which shader a frame needs: its kernel, the files that make it up, and its switches.

use super::{Frame, Mode, Projection, Traversal};
use crate::gpu::{BlockTraits, SceneBindings};

macro_rules! shaders {
    ($($file:literal),*) => { concat!($(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $file, ".wgsl"))),*) };
}

const TRACING: &str = shaders!(
    "frame",
    "color",
    "camera",
    "trace/grid",
    "trace/walk",
    "trace/material",
    "trace/atlas",
    "trace/surfaces",
    "trace/objects",
    "trace/scene"
);
const SHADING: &str = shaders!("shade/sky", "shade/lights", "shade/surface");
const REAL_TIME: &str = shaders!("shade/occlusion", "shade/real_time");
const PATHS: &str = shaders!("shade/sampler", "shade/scatter", "shade/emitters");
const FILM: &str = shaders!("outputs", "shade/film");
pub(super) const SMOOTH_EDGES: &str = shaders!("smooth_edges");
pub(super) const PRESENT: &str = shaders!("color", "present");

/// A file of `shaders/kernels`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kernel {
    Visibility,
    ShadowDepth,
    Lit,
    Layers,
    Path,
    Rays,
}

impl Kernel {
    pub fn of(mode: Mode) -> Self {
        match mode {
            Mode::Albedo | Mode::Normal | Mode::Steps => Self::Visibility,
            Mode::ShadowDepth => Self::ShadowDepth,
            Mode::Lit => Self::Lit,
            Mode::Layers => Self::Layers,
            Mode::Path => Self::Path,
        }
    }

    pub fn name(self) -> &'static str {
        ["visibility", "shadow depth", "lit", "layers", "path", "rays"][self as usize]
    }

    pub fn source(self) -> String {
        let parts: &[&str] = match self {
            Self::Visibility => &[TRACING, shaders!("outputs", "kernels/visibility")],
            Self::ShadowDepth => &[TRACING, shaders!("outputs", "kernels/shadow_depth")],
            Self::Lit => &[TRACING, SHADING, REAL_TIME, FILM, shaders!("kernels/lit")],
            Self::Layers => &[TRACING, SHADING, REAL_TIME, shaders!("kernels/layers")],
            Self::Path => &[TRACING, SHADING, PATHS, FILM, shaders!("kernels/path")],
            Self::Rays => &[TRACING, shaders!("kernels/rays")],
        };
        parts.concat()
    }
}

/// The overrides of `shaders/frame.wgsl`, in the order of their bits in a [`Variant`].
const SWITCHES: [&str; 15] = [
    "PLAIN_TRAVERSAL",
    "COUNT_STEPS",
    "SHOW_NORMALS",
    "SHARED_ORIGIN",
    "WRITE_NORMALS",
    "WRITE_HITS",
    "HAS_WINDOW",
    "HAS_OBJECTS",
    "HAS_BLOCKS",
    "HAS_TEXTURES",
    "HAS_CUTOUTS",
    "HAS_GLASS",
    "HAS_EMITTERS",
    "HAS_LIGHTS",
    "HAS_GROUND",
];

/// What a view wants beside colour and depth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Extras {
    pub normals: bool,
    pub hits: bool,
}

/// One compiled form of a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    pub kernel: Kernel,
    switches: [bool; SWITCHES.len()],
}

impl Variant {
    pub fn new(kernel: Kernel, frame: &Frame, scene: &SceneBindings, extras: Extras, has_emitters: bool) -> Self {
        let shades = matches!(kernel, Kernel::Lit | Kernel::Layers | Kernel::Path);
        let switches = [
            frame.traversal == Traversal::Plain,
            frame.mode == Mode::Steps,
            frame.mode == Mode::Normal,
            matches!(frame.camera.projection, Projection::Perspective { .. }),
            extras.normals,
            extras.hits && kernel == Kernel::Visibility,
            scene.has_window,
            scene.tree.is_some(),
            scene.traits.has(BlockTraits::BLOCK),
            scene.traits.has(BlockTraits::TEXTURED),
            scene.traits.has(BlockTraits::CUTOUT),
            scene.traits.has(BlockTraits::TRANSLUCENT) && !matches!(kernel, Kernel::Visibility | Kernel::Rays),
            has_emitters,
            shades && !frame.lighting.lights.is_empty(),
            shades && kernel != Kernel::Layers && frame.lighting.ground.is_some(),
        ];
        Self { kernel, switches }
    }

    pub fn constants(&self) -> Vec<(&'static str, f64)> {
        SWITCHES.into_iter().zip(self.switches.map(f64::from)).collect()
    }
}

#[cfg(test)]
mod tests;
