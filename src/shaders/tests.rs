//! What every shader must be, with no GPU: free of import cycles, valid, and fit for each back end.

use std::collections::BTreeMap;
use std::path::Path;

use super::back_ends::{casts_of_packed_vectors, translate};
use super::inspect::{LINKED, parse, switches_of};
use super::specialise::specialised;

/// The modules that each file under `folder` imports.
fn imports(folder: &Path, prefix: &str, found: &mut BTreeMap<String, Vec<String>>) {
    for path in std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()) {
        let module = format!("{prefix}::{}", path.file_stem().unwrap().to_str().unwrap());
        if path.is_dir() {
            imports(&path, &module, found);
        } else if path.extension().is_some_and(|extension| extension == "wesl") {
            let text = std::fs::read_to_string(&path).unwrap();
            let used = text.lines().filter_map(|line| Some(line.strip_prefix("import ")?.rsplit_once("::")?.0.into()));
            found.insert(module, used.collect());
        }
    }
}

#[test]
fn no_shader_imports_another_in_a_circle() {
    let mut left = BTreeMap::new();
    imports(&Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders"), "package", &mut left);
    assert!(left["package::trace::walk"].iter().any(|module| module == "package::trace::grid"));
    // Files that import none of those left are taken away, until only circles remain.
    while let Some(leaf) = left.keys().find(|&file| left[file].iter().all(|used| !left.contains_key(used))).cloned() {
        left.remove(&leaf);
    }
    assert!(left.is_empty(), "{left:#?}");
}

/// Switches only pick branches of one module, so each is tried alone, with none, and with all.
#[test]
fn every_pass_translates_with_each_switch() {
    let mut casts = BTreeMap::new();
    for shader in LINKED.iter() {
        let switches: Vec<_> = switches_of(&shader.module).filter_map(|switch| switch.name.as_deref()).collect();
        for on in switches.chunks(1).chain([&[][..], &switches]) {
            let module = specialised(shader.module.clone(), |switch| Some(on.contains(&switch)));
            let left = module.overrides.iter().filter_map(|(_, switch)| switch.name.as_deref());
            let metal = translate(&shader.name, &module, &Vec::from_iter(left.filter(|switch| on.contains(switch))));
            casts.extend(casts_of_packed_vectors(&metal).into_iter().map(|cast| (cast.to_owned(), &shader.name)));
        }
    }
    assert!(casts.is_empty(), "Metal refuses these casts of packed vectors: {casts:#?}");
}

#[test]
fn specialising_drops_only_what_cannot_run() {
    let is_kept = |statements: &str| {
        let source = format!(
            "override ON = false; override OFF = false;
             @group(0) @binding(0) var<storage, read_write> count: u32;
             fn work() {{ count++; }}
             fn never() -> bool {{ return count > 1u && OFF; }}
             fn at_times() -> bool {{ if count > 1u {{ return ON; }} return OFF; }}
             @compute @workgroup_size(1) fn main() {{ {statements} }}"
        );
        let module = specialised(parse(&source), |switch| Some(switch == "ON"));
        translate(statements, &module, &[]);
        module.functions.iter().any(|(_, function)| function.name.as_deref() == Some("work"))
    };
    for (statements, can_run) in [
        ("if ON { work(); }", true),
        ("if ON {} else { work(); }", false),
        ("if OFF && count > 1u { work(); }", false),
        ("if OFF || count > 1u { work(); }", true),
        ("if ON && count > 1u {} else { work(); }", true),
        ("if !(count > 1u || ON) { work(); }", false),
        ("if !OFF { return; } work();", false),
        ("loop { if ON { break; } } work();", true),
        ("if never() { work(); }", false),
        ("if at_times() { work(); }", true),
        ("var again = OFF; while count < 9u { if again { work(); } again = ON; }", true),
    ] {
        assert_eq!(is_kept(statements), can_run, "{statements}");
    }
}

#[test]
fn arithmetic_on_a_packed_member_is_caught() {
    let casts = |statements: &str| {
        let source = format!(
            "struct Bounds {{ low: vec3i, count: u32 }}
             @group(0) @binding(0) var<storage, read_write> sum: vec3i;
             fn next(bounds: Bounds) -> vec3i {{ {statements} }}
             @compute @workgroup_size(1) fn main() {{ sum = next(Bounds(sum, 1u)); }}"
        );
        casts_of_packed_vectors(&translate("example", &parse(&source), &[])).len()
    };
    assert_eq!(casts("return bounds.low + sum;"), 1);
    assert_eq!(casts("let low = bounds.low; return low + sum;"), 0);
}
