//! Links each pass in `shaders/passes` with the files that it imports, into plain WGSL.

use std::error::Error;
use std::fs;

use wesl::{ManglerKind, Wesl};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=shaders");
    // `cfg(web)` is short for a browser, which has no threads and no files.
    println!("cargo::rustc-check-cfg=cfg(web)");
    if std::env::var("CARGO_CFG_TARGET_ARCH")? == "wasm32" {
        println!("cargo::rustc-cfg=web");
    }
    let mut linker = Wesl::new("shaders");
    // Pipelines set switches by name, and a driver's messages are easier to follow.
    linker.set_mangler(ManglerKind::None);
    for file in fs::read_dir("shaders/passes")? {
        let path = file?.path();
        if let Some(name) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".wesl")) {
            let linked = linker.compile(&format!("package::passes::{name}").parse()?);
            linked.unwrap_or_else(|error| panic!("{error}")).write_artifact(name);
        }
    }
    Ok(())
}
