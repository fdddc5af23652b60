//! Translates a shader for Vulkan, Direct3D and Metal, as wgpu would.

use naga::Module;
use naga::back::{hlsl, msl, pipeline_constants, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

/// The module with these switches on, and the rest off. Panics unless it is valid.
pub(crate) fn with_switches(name: &str, module: &Module, switches: &[&str]) -> (Module, ModuleInfo) {
    let capabilities = Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32;
    let info = Validator::new(ValidationFlags::all(), capabilities).validate(module).expect(name);
    let constants = switches.iter().map(|&switch| (switch.to_owned(), 1.0)).collect();
    let (module, info) = pipeline_constants::process_overrides(module, &info, None, &constants).expect(name);
    (module.into_owned(), info.into_owned())
}

/// Panics unless the module is valid and translates with these switches on. Returns the Metal text.
pub(crate) fn translate(name: &str, module: &Module, switches: &[&str]) -> String {
    let (module, info) = with_switches(name, module, switches);
    assert!(!spv::write_vec(&module, &info, &spv::Options::default(), None).expect(name).is_empty());

    let (mut text, options, pipeline) = (String::new(), hlsl::Options::default(), hlsl::PipelineOptions::default());
    let direct3d = hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None).expect(name);
    assert!(direct3d.entry_point_names.iter().all(Result::is_ok), "{name}");

    let options = msl::Options { lang_version: (2, 1), ..Default::default() };
    let (text, metal) = msl::write_string(&module, &info, &options, &Default::default()).expect(name);
    assert!(metal.entry_point_names.iter().all(Result::is_ok), "{name}");
    text
}

/// The operands of `as_type` that are packed members. Metal refuses those, as they are 12 bytes and not 16.
pub(crate) fn casts_of_packed_vectors(metal: &str) -> Vec<&str> {
    let declarations = metal.lines().filter_map(|line| line.trim().strip_prefix("metal::packed_")?.split_once(' '));
    let packed: Vec<_> = declarations.map(|(_, name)| name.trim_end_matches(';')).collect();
    let operands = metal.split("as_type<").skip(1).filter_map(|cast| {
        let operand = cast.split_once(">(")?.1;
        let mut depth = 1;
        let end = operand.find(|character| {
            depth += i32::from(character == '(') - i32::from(character == ')');
            depth == 0
        })?;
        Some(&operand[..end])
    });
    operands.filter(|operand| operand.rsplit_once('.').is_some_and(|(_, member)| packed.contains(&member))).collect()
}
