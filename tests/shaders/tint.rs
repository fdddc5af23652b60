//! Runs Tint, the WGSL compiler of Chromium, which holds to the specification where naga is lenient.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::{Command, Stdio};

/// The errors in some shaders, each given with its name.
pub fn errors(shaders: impl IntoIterator<Item = (String, String)>) -> Vec<String> {
    const HELP: &str = "Tint needs Node.js, and `npm ci --prefix scripts/tint`";
    let shaders: BTreeMap<_, _> = shaders.into_iter().collect();
    assert!(!shaders.is_empty());
    let mut node = Command::new("node");
    node.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/tint/check.js"));
    let mut node = node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect(HELP);
    node.stdin.take().unwrap().write_all(&serde_json::to_vec(&shaders).unwrap()).expect(HELP);
    let output = node.wait_with_output().unwrap();
    assert!(output.status.success(), "{}. {HELP}", output.status);
    serde_json::from_slice(&output.stdout).unwrap()
}
