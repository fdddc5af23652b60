//! The library's and the viewer's shaders suit a browser and Metal. `tests/bevy/shaders.rs` has the plugin's.

#[path = "../../src/shaders/back_ends.rs"]
mod back_ends;
#[expect(dead_code)]
#[path = "../../src/shaders/inspect.rs"]
mod inspect;
mod tint;

use back_ends::{casts_of_packed_vectors, translate};
use inspect::{LINKED, parse};

fn viewer_shaders() -> Vec<(String, String)> {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/viewer")).unwrap();
    let paths = files.map(|file| file.unwrap().path());
    paths.map(|path| (path.display().to_string(), std::fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn tint_accepts_every_pass_and_the_viewers_shaders() {
    let passes = LINKED.iter().map(|shader| (shader.name.clone(), shader.source.clone()));
    assert_eq!(tint::errors(passes.chain(viewer_shaders())), [""; 0]);
}

#[test]
fn tint_refuses_what_naga_lets_through() {
    let shift = "fn pack(a: u32, b: u32) -> u32 { return a | b << 10u; }";
    let greedy = "var<workgroup> big: array<u32, 5000>; @compute @workgroup_size(1) fn main() { big[0] = 1u; }";
    let shaders = [("greedy", greedy), ("shift", shift)];
    shaders.iter().for_each(|(_, source)| drop(parse(source)));
    let errors = tint::errors(shaders.map(|(name, source)| (name.to_owned(), source.to_owned())));
    assert!(matches!(&errors[..], [a, b] if a.contains("workgroup storage") && b.contains("parenthes")), "{errors:?}");
}

#[test]
fn the_viewers_shaders_cast_no_packed_vector_in_metal() {
    for (name, source) in viewer_shaders() {
        assert_eq!(casts_of_packed_vectors(&translate(&name, &parse(&source), &[])), [""; 0], "{name}");
    }
}
