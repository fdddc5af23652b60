//! Live light for a host's meshes, from a lattice of probes round the camera.

use encase::ShaderType;
use glam::{DVec3, IVec3, UVec3, Vec3};
use wgpu::util::DeviceExt;
use wgpu::{Buffer, Device};

use super::Quality;
use crate::gpu::blank_buffer;
use crate::world::CellBox;

// These have twins in `shaders/live/probes.wesl`.
pub(super) const MAX_PROBE_TASKS: usize = 512;
pub(super) const PROBE_BYTES: u64 = 64;

/// The lattice moves by this many probes at a time.
const STRIDE: i32 = 4;
/// While things change, a probe is the mean of about this many frames.
const MOVING_FRAMES: f32 = 12.0;
/// Once nothing does, it is traced this many times more, and then left alone.
const RESTING_TURNS: u32 = 48;

/// The bounced light, sky light and light of glowing voxels round a live view's camera, for shading meshes with.
///
/// Only the probes at meshes are traced. See [`Renderer::light_probes`](super::Renderer::light_probes).
pub struct LightProbes {
    pub(super) buffer: Buffer,
    spacing: f64,
    records: Vec<Record>,
    clock: u32,
}

/// When a probe of the lattice was last wanted and traced.
#[derive(Clone, Copy, Default)]
struct Record {
    place: IVec3,
    wanted: u32,
    traced: u32,
    /// How many frames it is the mean of, and how many of them came with nothing changing.
    frames: f32,
    resting_turns: u32,
}

/// What a host asks of its probes in one frame.
#[derive(Clone, Copy, Debug)]
pub struct ProbeRequest<'a> {
    /// The low and the high corner of a box round each mesh.
    pub meshes: &'a [(DVec3, DVec3)],
    /// A 3D `Rgba16Float` storage texture of [`LightProbes::TEXTURE_SIZE`]. It has three slabs along Z, for the sides
    /// that face along X, Y and Z. The first half of each in Y is for the positive side.
    pub ambient_cubes: &'a wgpu::TextureView,
    /// Light that the host gives every mesh anyway, already exposed. It is taken off, so a texel may be negative.
    pub ambient: Vec3,
}

/// `ProbeTask` in `shaders/live/probes.wesl`.
#[derive(Clone, Copy, Debug, Default, ShaderType)]
pub(super) struct ProbeTask {
    place: IVec3,
    blend: f32,
}

/// `ProbeOrders` in `shaders/live/probes.wesl`, which explains the fields.
#[derive(Debug, ShaderType)]
pub(super) struct ProbeOrders {
    first_place: IVec3,
    spacing: f32,
    first_position: Vec3,
    clock: u32,
    shown_corner: UVec3,
    shown_size: UVec3,
    ambient: Vec3,
    #[shader(align(16))]
    tasks: [ProbeTask; MAX_PROBE_TASKS],
}

impl Default for ProbeOrders {
    fn default() -> Self {
        Self {
            first_place: IVec3::ZERO,
            spacing: 1.0,
            first_position: Vec3::ZERO,
            clock: 0,
            shown_corner: UVec3::ZERO,
            shown_size: UVec3::ZERO,
            ambient: Vec3::ZERO,
            tasks: [ProbeTask::default(); MAX_PROBE_TASKS],
        }
    }
}

/// What the passes have to do.
pub(super) struct ProbeWork {
    pub orders: Buffer,
    pub traced: u32,
    pub shown: UVec3,
}

/// What the probes need to know of a view.
pub(super) struct Outlook {
    pub eye: DVec3,
    pub eye_cell: IVec3,
    pub quality: Quality,
    pub is_at_rest: bool,
}

impl LightProbes {
    /// The number of probes along each axis.
    pub const LATTICE: UVec3 = UVec3::new(96, 48, 96);
    /// The size of the texture that they are written to.
    pub const TEXTURE_SIZE: UVec3 = UVec3::new(Self::LATTICE.x, 2 * Self::LATTICE.y, 3 * Self::LATTICE.z);

    /// Probes that are `spacing` apart. No light leaks through a wall that is at least that thick.
    pub fn new(device: &Device, spacing: f64) -> Self {
        let count = Self::LATTICE.element_product();
        let buffer = blank_buffer(device, "probes", PROBE_BYTES * u64::from(count));
        Self { buffer, spacing, records: vec![Record::default(); count as usize], clock: 0 }
    }

    /// The distance between neighbours.
    pub fn spacing(&self) -> f64 {
        self.spacing
    }

    /// The low and the high corner of the box that the texture stands for, with the camera at `eye`.
    pub fn span(eye: DVec3, spacing: f64) -> (DVec3, DVec3) {
        let (low, high) = lattice_round(eye, spacing).span();
        (low * spacing, high * spacing)
    }

    /// Chooses this frame's probes. Gives `None` if no mesh is in reach.
    pub(super) fn plan(&mut self, device: &Device, request: &ProbeRequest, outlook: Outlook) -> Option<ProbeWork> {
        self.clock += 1;
        let lattice = lattice_round(outlook.eye, self.spacing);
        // One more all round is traced before a mesh that moves comes to it.
        let places_at = |&(low, high): &(DVec3, DVec3)| {
            let [low, high] = [low / self.spacing - 1.5, high / self.spacing + 1.5].map(|it| it.floor().as_ivec3());
            CellBox::new(low, high).intersection(lattice)
        };
        let wanted = Vec::from_iter(request.meshes.iter().filter_map(places_at));
        let shown = wanted.iter().copied().reduce(CellBox::union)?;

        let mut orders = ProbeOrders {
            first_place: lattice.min(),
            spacing: self.spacing as f32,
            first_position: ((lattice.min().as_dvec3() + 0.5) * self.spacing - outlook.eye_cell.as_dvec3()).as_vec3(),
            clock: self.clock,
            shown_corner: (shown.min() - lattice.min()).as_uvec3(),
            shown_size: shown.size(),
            ambient: request.ambient,
            ..ProbeOrders::default()
        };
        let chosen = self.most_due(&wanted, &outlook);
        for (task, &place) in orders.tasks.iter_mut().zip(&chosen) {
            *task = ProbeTask { place, blend: self.records[index_of(place)].trace(self.clock, outlook.is_at_rest) };
        }
        let mut bytes = encase::UniformBuffer::new(Vec::new());
        bytes.write(&orders).expect("a vector grows to fit");
        let (contents, usage) = (&bytes.into_inner(), wgpu::BufferUsages::UNIFORM);
        let orders = device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage });
        Some(ProbeWork { orders, traced: chosen.len() as u32, shown: shown.size() })
    }

    /// Those that have waited longest for their distance from the eye.
    fn most_due(&mut self, wanted: &[CellBox], outlook: &Outlook) -> Vec<IVec3> {
        let (clock, eye, mut due) = (self.clock, (outlook.eye / self.spacing).floor().as_ivec3(), Vec::new());
        for place in wanted.iter().flat_map(|places| places.cells()) {
            let record = &mut self.records[index_of(place)];
            if record.place != place {
                *record = Record { place, ..Record::default() };
            }
            let last_wanted = std::mem::replace(&mut record.wanted, clock);
            if last_wanted == clock {
                continue;
            }
            // Anything may have changed while no mesh was here.
            if !outlook.is_at_rest || last_wanted + 1 != clock {
                record.resting_turns = 0;
            }
            if record.resting_turns < RESTING_TURNS {
                let waited = if record.frames == 0.0 { 1000 } else { clock - record.traced };
                due.push((waited as f32 / (64 + place.distance_squared(eye)) as f32, place));
            }
        }
        let most = if outlook.quality == Quality::Low { MAX_PROBE_TASKS / 4 } else { MAX_PROBE_TASKS };
        if due.len() > most {
            due.select_nth_unstable_by(most, |a, b| b.0.total_cmp(&a.0));
        }
        due.into_iter().take(most).map(|(_, place)| place).collect()
    }
}

impl Record {
    /// Returns the weight of the new samples.
    fn trace(&mut self, clock: u32, is_at_rest: bool) -> f32 {
        let waited = (clock - std::mem::replace(&mut self.traced, clock)) as f32;
        // What it holds may be as old as its wait.
        let most = if self.resting_turns > 0 { f32::MAX } else { (MOVING_FRAMES / waited).max(2.0) };
        self.frames = (self.frames + 1.0).min(most);
        self.resting_turns += u32::from(is_at_rest);
        self.frames.recip()
    }
}

fn lattice_round(eye: DVec3, spacing: f64) -> CellBox {
    let half = LightProbes::LATTICE.as_ivec3() / 2;
    let middle = ((eye / spacing / f64::from(STRIDE)).round() * f64::from(STRIDE)).as_ivec3();
    let middle = middle.clamp(IVec3::MIN + 4 * half, IVec3::MAX - 4 * half);
    CellBox::new(middle - half, middle + half - 1)
}

fn index_of(place: IVec3) -> usize {
    let size = LightProbes::LATTICE.as_ivec3();
    let IVec3 { x, y, z } = place.rem_euclid(size);
    (x + size.x * (y + size.y * z)) as usize
}
