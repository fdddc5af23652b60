//! What the renderer binds and sets is what the shaders declare.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::offset_of;

use naga::{AddressSpace, ImageClass, StorageAccess, TypeInner};

use super::*;
use crate::render::uniforms::{self, DisturbanceRow, FrameUniform, LightRow, PixelFunction};
use crate::render::view::{Extras, Region};
use crate::render::{
    Camera, Frame, Gpu, GpuHit, GpuRay, LightProbes, Lighting, Mode, Quality, feedback, history, probes, scene_group,
    sky_map, sky_textures,
};
use crate::shaders::back_ends::with_switches;
use crate::shaders::inspect::{LINKED, assert_constant, assert_layout, parse, struct_named, switches_of};

fn all_passes() -> Vec<Pass> {
    let modes = [Mode::Lit, Mode::Path, Mode::Albedo, Mode::Layers, Mode::ShadowDepth, Mode::Live, Mode::LiveLayers];
    let extras = Extras { normals: true, hits: true, motion: true };
    let setup = |mode| Setup {
        mode,
        quality: Quality::High,
        switches: Switches::all(),
        extras,
        size: UVec2::ONE,
        smooths_edges: true,
        denoises: mode == Mode::Path,
        blooms: true,
    };
    let own_glow = Setup { switches: Switches::empty(), ..setup(Mode::Lit) }.bloom();
    let veils = [Mode::Layers, Mode::LiveLayers].map(|mode| setup(mode).veil());
    let others = setup(Mode::LiveLayers).probes(1, glam::UVec3::ONE).into_iter().chain(veils);
    modes
        .into_iter()
        .flat_map(|mode| setup(mode).every_pass())
        .chain(others)
        .chain(own_glow)
        .chain([rays::pass(Switches::all(), 1)])
        .collect()
}

/// A binding's type, in words that both sides can give.
fn describe_in_rust(ty: BindingType) -> String {
    match ty {
        BindingType::Buffer { ty: BufferBindingType::Storage { read_only }, .. } => format!("storage {read_only}"),
        BindingType::Buffer { .. } => "uniform".into(),
        BindingType::Texture { sample_type: TextureSampleType::Float { .. }, .. } => "texture Float".into(),
        BindingType::Texture { sample_type, .. } => format!("texture {sample_type:?}"),
        BindingType::StorageTexture { format, .. } => format!("storage texture {format:?}"),
        _ => "sampler".into(),
    }
}

fn describe_in_wgsl(space: AddressSpace, ty: &TypeInner) -> String {
    match (space, ty) {
        (AddressSpace::Storage { access }, _) => format!("storage {}", !access.contains(StorageAccess::STORE)),
        (AddressSpace::Uniform, _) => "uniform".into(),
        (_, TypeInner::Image { class: ImageClass::Sampled { kind, .. }, .. }) => format!("texture {kind:?}"),
        (_, TypeInner::Image { class: ImageClass::Storage { format, .. }, .. }) => {
            format!("storage texture {format:?}")
        }
        _ => "sampler".into(),
    }
}

#[test]
fn each_pass_binds_what_its_shader_declares() {
    let mut checked = BTreeSet::from(["present", "scatter"]);
    for pass in all_passes() {
        let (label, module) = (pass.shader.label, parse(pass.shader.source));
        let mut groups = [BTreeMap::new(), BTreeMap::new()];
        for (_, variable) in module.global_variables.iter() {
            if let Some(at) = variable.binding {
                let ty = describe_in_wgsl(variable.space, &module.types[variable.ty].inner);
                groups[at.group as usize].insert(at.binding, (variable.name.as_deref().unwrap(), ty));
            }
        }
        for (number, declared) in &groups[0] {
            let (name, ty) = scene_group::BINDINGS[*number as usize];
            assert_eq!(&(name, describe_in_rust(ty)), declared, "{label}");
        }
        let describe = |it: &Binding| (it.number, (it.name, describe_in_rust(it.resource.binding_type())));
        assert_eq!(pass.bindings.iter().map(describe).collect::<BTreeMap<_, _>>(), groups[1], "{label}");
        for switches in [Switches::empty(), Switches::HAS_LEVELS, Switches::LARGE_TILES] {
            let variant = Pass::new(pass.shader, switches, pass.invocations);
            let names: Vec<_> = variant.switches.iter_names().map(|(name, _)| name).collect();
            let [width, height, strips] = with_switches(label, &module, &names).0.entry_points[0].workgroup_size;
            assert_eq!(UVec2::new(width * strips, height), variant.tile(), "{label}");
            assert!(strips == 1 || pass.shader.tile.is_none(), "{label} does not know of strips");
        }
        checked.insert(&LINKED.iter().find(|linked| linked.source == pass.shader.source).unwrap().name);
    }
    assert_eq!(checked, LINKED.iter().map(|linked| linked.name.as_str()).collect());
}

#[test]
fn passes_leave_storage_buffers_to_spare() {
    let is_storage = |ty: &BindingType| matches!(ty, BindingType::Buffer { ty: BufferBindingType::Storage { .. }, .. });
    for pass in all_passes() {
        let own = pass.bindings.iter().map(|binding| binding.resource.binding_type());
        let used = scene_group::BINDINGS.map(|(_, ty)| ty).into_iter().chain(own).filter(is_storage).count() as u32;
        let spare = if matches!(pass.shader.label, "rays" | "path") { 2 } else { 1 };
        assert!(used + spare <= wgpu::Limits::default().max_storage_buffers_per_shader_stage, "{}", pass.shader.label);
    }
}

#[test]
fn switches_match_the_shaders() {
    let mut all = Switches::empty();
    for pass in all_passes() {
        let module = parse(pass.shader.source);
        let mut declared = Switches::empty();
        for switch in switches_of(&module) {
            declared |= Switches::from_name(switch.name.as_deref().unwrap()).expect("Rust knows every switch");
            let default = &module.global_expressions[switch.init.unwrap()];
            assert_eq!(default, &naga::Expression::Literal(naga::Literal::Bool(false)), "{switch:?}");
        }
        assert_eq!(Switches::declared_in(pass.shader.source), declared, "{}", pass.shader.label);
        all |= declared;
    }
    assert_eq!(all, Switches::all());
}

#[test]
fn layouts_match_the_shaders() {
    let resident = crate::gpu::GpuGridResident::new(&Gpu::open(None).unwrap().device);
    let frame = Frame::new(Camera::looking_at([1.0; 3], [0.0; 3]));
    assert_layout("Frame", &FrameUniform::new(&frame, &resident.bindings(), Region::whole(UVec2::ONE), 0, 0));
    assert_layout("PixelFunction", &PixelFunction::default());
    assert_layout("Disturbance", &DisturbanceRow::default());
    assert_layout("Light", &LightRow::default());
    assert_layout("SkyLayout", &uniforms::SkyLayout::default());
    assert_layout("ProbeOrders", &probes::ProbeOrders::default());
    assert_layout("ProbeTask", &probes::ProbeTask::default());
    assert_eq!(u64::from(struct_named("Probe").2), probes::PROBE_BYTES);

    macro_rules! assert_offsets {
        ($type:ident: $($field:ident),*) => {
            let (_, members, size) = struct_named(stringify!($type));
            let in_wgsl: Vec<_> = members.iter().map(|it| (it.name.as_deref().unwrap(), it.offset as usize)).collect();
            assert_eq!(in_wgsl, [$((stringify!($field), offset_of!($type, $field))),*]);
            assert_eq!(size as usize, size_of::<$type>());
        };
    }
    assert_offsets!(GpuRay: cell, offset, direction, max_distance);
    assert_offsets!(GpuHit: cell, face, distance, color, object);
}

#[test]
fn constants_match_the_shaders() {
    assert_constant("FAR", uniforms::FAR);
    assert_constant("BACKGROUND_SKY", uniforms::BACKGROUND_SKY);
    assert_constant("BACKGROUND_TRANSPARENT", uniforms::BACKGROUND_TRANSPARENT);
    assert_constant("MAX_LIGHTS", Lighting::MAX_LIGHTS as u32);
    assert_constant("MAX_SEPARATE_LIGHTS", Frame::MAX_SEPARATE_LIGHTS);
    assert_constant("MAX_PROBE_TASKS", probes::MAX_PROBE_TASKS as u32);
    assert_constant("LATTICE_WIDTH", LightProbes::LATTICE.x);
    assert_constant("LATTICE_HEIGHT", LightProbes::LATTICE.y);
    assert_constant("SKY_ROW", sky_textures::SKY_ROW);
    assert_constant("IRRADIANCE_COLUMNS", sky_map::IRRADIANCE_SIZE.x);
    assert_constant("IRRADIANCE_ROWS", sky_map::IRRADIANCE_SIZE.y);
    assert_constant("MAX_DISTURBANCES", history::MAX_DISTURBANCES as u32);
    assert_constant("MOST_FRAMES", history::MOST_FRAMES);
    assert_constant("SIGHTING_SLOTS", feedback::SIGHTING_SLOTS);
    assert_constant("MAX_SURFACES", feedback::MAX_SURFACES);
    assert_constant("TOO_MANY_SURFACES", feedback::TOO_MANY_SURFACES);
    assert_constant("LOOPS_CUT_SHORT", feedback::LOOPS_CUT_SHORT);
}
