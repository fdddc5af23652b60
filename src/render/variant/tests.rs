//! Every shader validates, and translates for each back end, with no GPU.

use naga::back::{hlsl, msl, pipeline_constants, spv};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::*;

fn translate(name: &str, source: &str, variants: &[Vec<(&str, f64)>]) {
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)));
    let info =
        Validator::new(ValidationFlags::all(), Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32)
            .validate(&module)
            .unwrap_or_else(|error| panic!("{name}: {}", error.emit_to_string(source)));
    for constants in variants {
        let constants = constants.iter().map(|&(name, value)| (name.to_owned(), value)).collect();
        let (module, info) = pipeline_constants::process_overrides(&module, &info, None, &constants).expect(name);

        assert!(!spv::write_vec(&module, &info, &spv::Options::default(), None).expect(name).is_empty());

        let options = msl::Options { lang_version: (2, 1), ..Default::default() };
        let (_, metal) = msl::write_string(&module, &info, &options, &Default::default()).expect(name);
        assert!(metal.entry_point_names.iter().all(Result::is_ok), "{name}");

        let (mut text, options, pipeline) = (String::new(), hlsl::Options::default(), hlsl::PipelineOptions::default());
        let direct3d = hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).expect(name);
        assert!(direct3d.entry_point_names.iter().all(Result::is_ok), "{name}");
    }
}

/// Switches only pick branches of one module, so each is tried alone, with none, and with all.
#[test]
fn kernels_translate_with_each_switch() {
    for kernel in [Kernel::Visibility, Kernel::ShadowDepth, Kernel::Lit, Kernel::Layers, Kernel::Path, Kernel::Rays] {
        let alone = (0..=SWITCHES.len()).map(|on| std::array::from_fn(|switch| switch == on));
        let variants: Vec<_> =
            alone.chain([[true; _]]).map(|switches| Variant { kernel, switches }.constants()).collect();
        translate(kernel.name(), &kernel.source(), &variants);
    }
}

#[test]
fn other_shaders_translate() {
    translate("smooth edges", SMOOTH_EDGES, &[vec![]]);
    translate("present", PRESENT, &[vec![("TARGET_IS_LINEAR", 0.0)], vec![("TARGET_IS_LINEAR", 1.0)]]);
}
