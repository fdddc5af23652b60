//! What a pass is specialised by, so that a scene pays only for what it holds.

use super::{Frame, Mode, Projection, Traversal};
use crate::gpu::{BlockTraits, SceneBindings};

bitflags::bitflags! {
    /// The overrides of `shaders/switches.wesl` and of the passes, by the same names.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(super) struct Switches: u64 {
        const PLAIN_TRAVERSAL = 1;
        const COUNT_STEPS = 1 << 1;
        const SHOW_NORMALS = 1 << 2;
        const SHARED_ORIGIN = 1 << 3;
        const WRITE_NORMALS = 1 << 4;
        const WRITE_OBJECTS = 1 << 5;
        const WRITE_HITS = 1 << 6;
        const WRITE_LINEAR = 1 << 7;
        const CASTERS_ONLY = 1 << 8;
        const DRIVER_LIMITS_LOOPS = 1 << 9;
        const HAS_WINDOW = 1 << 10;
        const HAS_OBJECTS = 1 << 11;
        const HAS_BLOCKS = 1 << 12;
        const HAS_TEXTURES = 1 << 13;
        const HAS_CUTOUTS = 1 << 14;
        const HAS_GLASS = 1 << 15;
        const HAS_EMITTERS = 1 << 16;
        const HAS_LIGHTS = 1 << 17;
        const HAS_GROUND = 1 << 18;
        const HAS_GLOSS = 1 << 19;
        const FADES_FROM_LIVE = 1 << 20;
        const STEADY_PATTERN = 1 << 21;
        const WIDER = 1 << 22;
        const MUCH_WIDER = 1 << 23;
        const HAS_LEVELS = 1 << 24;
        const HAS_SHAPES = 1 << 25;
        const HAS_STRETCH = 1 << 26;
        const HAS_PRIORITIES = 1 << 27;
        const HAS_SKY_MAP = 1 << 28;
        const ENDS_AT_MESHES = 1 << 29;
        const SEPARATES_LIGHTS = 1 << 30;
        const HAS_CLOUDS = 1 << 31;
        const BORROWS_GLOW = 1 << 32;
        const WIDENS = 1 << 33;
        const LARGE_TILES = 1 << 34;
    }
}

impl Switches {
    /// Those that follow from the scene and the frame's settings, whatever its mode.
    pub fn of(frame: &Frame, scene: &SceneBindings) -> Self {
        let mut switches = Self::empty();
        switches.set(Self::PLAIN_TRAVERSAL, frame.traversal == Traversal::Plain);
        switches.set(Self::SHARED_ORIGIN, matches!(frame.camera.projection, Projection::Perspective { .. }));
        switches.set(Self::HAS_WINDOW, scene.has_window);
        switches.set(Self::HAS_LEVELS, scene.has_levels);
        switches.set(Self::HAS_OBJECTS, scene.tree.is_some());
        switches.set(Self::HAS_STRETCH, scene.has_stretch);
        switches.set(Self::HAS_PRIORITIES, scene.has_priorities);
        switches.set(Self::HAS_BLOCKS, scene.traits.contains(BlockTraits::BLOCK));
        switches.set(Self::HAS_TEXTURES, scene.traits.contains(BlockTraits::TEXTURED));
        switches.set(Self::HAS_CUTOUTS, scene.traits.contains(BlockTraits::CUTOUT));
        switches.set(Self::HAS_SHAPES, scene.traits.contains(BlockTraits::SHAPED));
        switches.set(Self::HAS_GLASS, scene.traits.contains(BlockTraits::TRANSLUCENT));
        switches.set(Self::HAS_CLOUDS, scene.traits.contains(BlockTraits::CLOUD));
        switches.set(Self::HAS_GLOSS, scene.traits.contains(BlockTraits::GLOSSY));
        switches.set(Self::HAS_EMITTERS, scene.traits.contains(BlockTraits::EMISSIVE));
        switches.set(Self::HAS_LIGHTS, !frame.lighting.lights.is_empty());
        switches.set(Self::HAS_GROUND, frame.lighting.ground.is_some());
        switches.set(Self::HAS_SKY_MAP, frame.lighting.sky_map.is_some());
        switches.set(Self::SEPARATES_LIGHTS, frame.mode.has_layers() && frame.separate_lights > 0);
        switches
    }

    /// Those that a device calls for.
    pub fn of_driver(device: &wgpu::Device) -> Self {
        const NVIDIA: u32 = 0x10de;
        let (adapter, mut switches) = (device.adapter_info(), Self::empty());
        switches.set(Self::DRIVER_LIMITS_LOOPS, adapter.name.starts_with("llvmpipe"));
        // NVIDIA's compiler fits any shader into 1,024 threads. Others may refuse one that takes many registers.
        let takes_large_tiles = device.limits().max_compute_invocations_per_workgroup >= 1024;
        switches.set(Self::LARGE_TILES, adapter.vendor == NVIDIA && takes_large_tiles);
        switches
    }

    /// Whether the shaders take so many registers that a driver would run few threads at once. With shapes they cannot
    /// spare any.
    pub fn gain_from_large_tiles(self, mode: Mode) -> bool {
        let traces_paths = mode == Mode::Path || mode.is_live();
        let is_heavy =
            self.contains(Self::HAS_LEVELS) || (traces_paths && self.contains(Self::HAS_GLASS | Self::HAS_CUTOUTS));
        is_heavy && !self.contains(Self::HAS_SHAPES)
    }

    /// For a round of a filter. They count from 0 to 3, and each has its taps twice as far apart as the last.
    pub fn of_round(round: u32) -> Self {
        let mut switches = Self::empty();
        switches.set(Self::WIDER, round & 1 != 0);
        switches.set(Self::MUCH_WIDER, round & 2 != 0);
        switches
    }

    /// Those that a linked shader has. The linker drops the rest, and a pipeline may not name them.
    pub fn declared_in(source: &str) -> Self {
        let names = source.lines().filter_map(|line| line.strip_prefix("override ")?.split([' ', ':']).next());
        names.filter_map(Self::from_name).collect()
    }

    /// Pipeline constants for those that are on. Each is off by default.
    pub fn constants(self) -> Vec<(&'static str, f64)> {
        self.iter_names().map(|(name, _)| (name, 1.0)).collect()
    }
}
