//! Tracing light probes, and writing them into a host's texture.

use glam::{UVec2, UVec3, Vec3Swizzles};

use super::{Pass, Resource, Shader, Store};
use crate::render::switches::Switches;
use crate::shaders::linked;

/// The paths of each side, and the sides.
const PROBE: UVec2 = UVec2::new(16, 6);

static TRACE: Shader = Shader::new("trace probes", linked!("trace_probes"), PROBE);
static SHOW: Shader = Shader::new("show probes", linked!("show_probes"), UVec2::splat(8));

pub fn trace(switches: Switches, count: u32) -> Pass {
    with_probes(Pass::new(&TRACE, switches, PROBE * UVec2::new(count, 1))).gives_feedback().aims_at_emitters()
}

pub fn show(switches: Switches, size: UVec3) -> Pass {
    let pass = Pass { depth: size.z, ..Pass::new(&SHOW, switches, size.xy()) };
    with_probes(pass).bind(1, "cubes_output", Resource::AmbientCubes)
}

/// Binds the buffers of `shaders/live/probes.wesl`.
fn with_probes(pass: Pass) -> Pass {
    let pass = pass.bind(0, "probes", Resource::WrittenBuffer(Store::Probes));
    pass.bind(2, "orders", Resource::Uniform(Store::ProbeOrders))
}
