//! Writes the JavaScript that loads a WebAssembly program. It is the little of the `wasm-bindgen` command that
//! `scripts/web.sh` needs, and builds in a fraction of that command's time.

fn main() -> anyhow::Result<()> {
    let [_, program, folder, name] = &Vec::from_iter(std::env::args())[..] else {
        anyhow::bail!("usage: voxcast-bindgen PROGRAM.wasm FOLDER NAME");
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(program).out_name(name).web(true)?.typescript(true).remove_name_section(true).generate(folder)
}
