//! The plugin's shaders suit a browser and Metal, and agree with their twins in Rust.

#[path = "../../src/shaders/back_ends.rs"]
mod back_ends;
#[expect(dead_code)]
#[path = "../../src/shaders/inspect.rs"]
mod inspect;
#[path = "../../src/bevy/render/optics.rs"]
mod optics;
#[path = "../shaders/tint.rs"]
mod tint;
#[expect(dead_code)]
#[path = "../../src/bevy/render/variants.rs"]
mod variants;

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::light::ShadowFilteringMethod;
use bevy::prelude::*;
use bevy::render::render_resource::BindGroupLayoutDescriptor;
use bevy::shader::{ShaderCache, ShaderCacheError, ShaderCacheSource, ShaderDefVal};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{AddressSpace, ImageClass, Module, ScalarKind, StorageAccess, TypeInner};
use voxcast::wgpu::{self, BindingType, TextureSampleType};

use self::variants::{Blend, ComputeKey, DrawKey, Layer, ShadeKey, WORKGROUP, shadow_filter_def};
use crate::stage::{Stage, play};

/// What `shade.wgsl` imports from Bevy, in plain WGSL.
const STAND_INS: &str = "
    struct DirectionalLight { @size(16) depth_texture_base_index: u32, @size(16) num_cascades: u32 }
    struct Lights { directional_lights: array<DirectionalLight, 2>, n_directional_lights: u32 }
    struct View { view_from_world: mat4x4f, color_grading: f32 }
    @group(0) @binding(0) var<uniform> view: View;
    @group(0) @binding(1) var<uniform> lights: Lights;
    @group(0) @binding(2) var<uniform> fog: f32;
    fn fetch_directional_shadow(light: u32, position: vec4f, normal: vec3f, z: f32, at: vec2f) -> f32 { return z; }
    struct Lamp { shadow_map_near_z: f32 }
    struct Lamps { data: array<Lamp> }
    @group(0) @binding(3) var<storage> clustered_lights: Lamps;
    fn fetch_point_shadow(light: u32, position: vec4f, normal: vec3f, at: vec2f) -> f32 { return at.x; }
    fn fetch_spot_shadow(light: u32, position: vec4f, normal: vec3f, near: f32, at: vec2f) -> f32 { return near; }
    fn apply_fog(settings: f32, color: vec4f, position: vec3f, eye: vec3f, at: vec2f) -> vec4f { return color; }
    fn tone_mapping(color: vec4f, grading: f32) -> vec4f { return color; }
    fn screen_space_dither(at: vec2f) -> vec3f { return at.xyx; }";

struct Variant {
    name: String,
    file: &'static str,
    defs: Vec<ShaderDefVal>,
    layouts: Vec<BindGroupLayoutDescriptor>,
}

fn bits<const N: usize>() -> impl Iterator<Item = [bool; N]> {
    (0..1 << N).map(|number| std::array::from_fn(|bit| number >> bit & 1 == 1))
}

const LAYERS: [Layer; 3] = [Layer::Opaque, Layer::OpaqueWithLamps, Layer::Glass];

fn compute_variant(key: ComputeKey) -> Variant {
    Variant { name: format!("{key:?}"), file: key.file(), defs: key.shader_defs(), layouts: key.layouts() }
}

fn shade_variant([tone_maps, dither, fog]: [bool; 3], layer: Layer, filter: ShadowFilteringMethod) -> Variant {
    let (tone_mapping, shadow_filter) = (tone_maps.then_some(Tonemapping::TonyMcMapface), shadow_filter_def(filter));
    compute_variant(ComputeKey::Shade(ShadeKey {
        tone_mapping,
        dither: dither && tone_maps,
        fog,
        layer,
        shadow_filter,
    }))
}

/// Those of every shader but `shade.wgsl`.
fn other_variants() -> impl Iterator<Item = Variant> {
    let blends = [Blend::Fill, Blend::FillColor, Blend::Replace, Blend::Multiply, Blend::Add];
    let layers = blends.map(|blend| DrawKey::Layer { blend, format: wgpu::TextureFormat::Rgba16Float, samples: 1 });
    let prepasses = bits().map(|[normals, motion, fills]| DrawKey::Prepass { normals, motion, fills, samples: 1 });
    let draws = layers.into_iter().chain(prepasses).chain([DrawKey::ShadowMap]).map(|key| Variant {
        name: format!("{key:?}"),
        file: key.file(),
        defs: key.shader_defs(),
        layouts: vec![key.layout()],
    });
    let depths = bits().map(|[is_multisampled]| ComputeKey::MeshDepth { is_multisampled });
    draws.chain(depths.chain([ComputeKey::Environment]).map(compute_variant))
}

/// A file with its `#ifdef`s resolved, and every other directive dropped.
fn preprocess(file: &str, defs: &[ShaderDefVal]) -> String {
    let source = std::fs::read_to_string(format!("{}/shaders/bevy/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let (mut conditions, mut text) = (Vec::new(), String::new());
    for line in source.lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["#ifdef", name] => conditions.push(defs.contains(&name.into())),
            ["#else"] => *conditions.last_mut().unwrap() ^= true,
            ["#endif"] => drop(conditions.pop()),
            ["#import" | "#define_import_path", ..] => {}
            _ if conditions.iter().all(|&holds| holds) => text += &line.replace("bindings::", ""),
            _ => {}
        }
        text.push('\n');
    }
    text
}

/// Bevy passes a shader through naga, which writes it anew and so mends some faults. This is our own text.
fn as_written(variant: &Variant) -> String {
    let imported = if variant.file == "shade.wgsl" { STAND_INS } else { "" };
    preprocess(variant.file, &variant.defs) + &preprocess("common.wgsl", &variant.defs) + imported
}

#[test]
fn tint_accepts_every_variant_as_written() {
    let variants = bits().flat_map(|bits| LAYERS.map(|it| shade_variant(bits, it, default()))).chain(other_variants());
    assert_eq!(tint::errors(variants.map(|variant| (variant.name.clone(), as_written(&variant)))), [""; 0]);
}

#[test]
fn the_uniforms_and_the_workgroup_match_their_twins() {
    for variant in other_variants().chain([shade_variant([true; 3], Layer::Opaque, default())]) {
        let module = inspect::parse(&as_written(&variant));
        inspect::assert_layout_in(&module, "Optics", &optics::Optics::default());
        let workgroup = module.entry_points[0].workgroup_size;
        match variant.file {
            "shadow_map.wgsl" => inspect::assert_layout_in(&module, "ShadowOptics", &optics::ShadowOptics::default()),
            "environment.wgsl" => assert_eq!(workgroup, [WORKGROUP.element_product(), 1, 1]),
            "shade.wgsl" | "mesh_depth.wgsl" => assert_eq!(workgroup, WORKGROUP.extend(1).to_array()),
            _ => {}
        }
    }
}

/// The variants as Bevy composes them with its own shader library.
fn compose(stage: &mut Stage, variants: &[Variant]) -> Vec<Module> {
    let mut modules = Vec::new();
    stage.run_until(|stage| {
        let mut cache = ShaderCache::new((), default(), wgpu::DownlevelFlags::all(), |_, source, _| match source {
            ShaderCacheSource::Naga(module) => Ok(module),
            _ => unreachable!("the shaders are WGSL"),
        });
        let shaders = stage.world().resource::<Assets<Shader>>();
        for (id, shader) in shaders.iter() {
            cache.set_shader(id, shader.clone());
        }
        for variant in &variants[modules.len()..] {
            let (id, _) = shaders.iter().find(|(_, it)| it.path == format!("voxcast/{}", variant.file)).unwrap();
            let limit = ShaderDefVal::UInt("AVAILABLE_STORAGE_BUFFER_BINDINGS".into(), 8);
            match cache.get(0, id, &[&variant.defs[..], &[limit]].concat()) {
                Ok(module) => modules.push(Module::clone(&module)),
                Err(ShaderCacheError::ShaderImportNotYetAvailable) => return false,
                Err(error) => panic!("{}: {error}", variant.name),
            }
        }
        true
    });
    modules
}

fn suits(module: &Module, variable: &naga::GlobalVariable, binding: BindingType) -> bool {
    match (&module.types[variable.ty].inner, binding) {
        (TypeInner::Image { class, .. }, BindingType::Texture { sample_type, .. }) => matches!(
            (class, sample_type),
            (ImageClass::Sampled { kind: ScalarKind::Float, .. }, TextureSampleType::Float { .. })
                | (ImageClass::Sampled { kind: ScalarKind::Uint, .. }, TextureSampleType::Uint)
                | (ImageClass::Depth { .. }, TextureSampleType::Depth)
        ),
        (
            TypeInner::Image { class: ImageClass::Storage { format, .. }, .. },
            BindingType::StorageTexture { format: ours, .. },
        ) => format!("{format:?}") == format!("{ours:?}"),
        (TypeInner::Sampler { comparison }, BindingType::Sampler(kind)) => {
            *comparison == (kind == wgpu::SamplerBindingType::Comparison)
        }
        (inner, BindingType::Buffer { ty, min_binding_size, .. }) => {
            let size = u64::from(inner.size(module.to_ctx()));
            let space = match ty {
                wgpu::BufferBindingType::Uniform => AddressSpace::Uniform,
                wgpu::BufferBindingType::Storage { read_only: true } => {
                    AddressSpace::Storage { access: StorageAccess::LOAD }
                }
                _ => AddressSpace::Storage { access: StorageAccess::LOAD | StorageAccess::STORE },
            };
            variable.space == space && min_binding_size.is_none_or(|bound| size <= bound.get())
        }
        _ => false,
    }
}

/// Each binding that is used is in the layout as the same kind, and the plugin's own group has nothing more.
fn assert_bindings(Variant { name, layouts, .. }: &Variant, module: &Module, uses: &naga::valid::FunctionInfo) {
    let own_group = layouts.len() - 1;
    let mut own_count = 0;
    for (handle, variable) in module.global_variables.iter() {
        let Some(place) = variable.binding else { continue };
        let is_own = place.group as usize == own_group;
        own_count += usize::from(is_own);
        if is_own || !uses[handle].is_empty() {
            let entry = layouts[place.group as usize].entries.iter().find(|entry| entry.binding == place.binding);
            assert!(entry.is_some_and(|it| suits(module, variable, it.ty)), "{name}: {:?} is {entry:?}", variable.name);
        }
    }
    assert_eq!(own_count, layouts[own_group].entries.len(), "{name}");
}

#[test]
fn composed_variants_match_their_layouts_and_suit_tint_and_metal() {
    play(|stage| {
        // Composing this shader is slow, so each def is on in one of these and off in another.
        let shades = [
            shade_variant([false; 3], Layer::Opaque, ShadowFilteringMethod::Hardware2x2),
            shade_variant([true; 3], Layer::OpaqueWithLamps, ShadowFilteringMethod::Gaussian),
            shade_variant([true, false, false], Layer::Glass, ShadowFilteringMethod::Temporal),
        ];
        let variants: Vec<_> = shades.into_iter().chain(other_variants()).collect();
        let mut texts = Vec::new();
        for (variant, module) in variants.iter().zip(compose(stage, &variants)) {
            let name = &variant.name;
            let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).expect(name);
            assert_bindings(variant, &module, info.get_entry_point(0));
            let metal = back_ends::translate(name, &module, &[]);
            assert_eq!(back_ends::casts_of_packed_vectors(&metal), [""; 0], "{name}");
            let text = naga::back::wgsl::write_string(&module, &info, naga::back::wgsl::WriterFlags::empty());
            texts.push((name.clone(), text.expect(name)));
        }
        assert_eq!(tint::errors(texts), [""; 0]);
    });
}
