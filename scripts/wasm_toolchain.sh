# Sourced from the project's root. It makes `cargo` one that builds for browsers, and installs that if it is missing.

WASM=wasm32-unknown-unknown
# This may be another compiler than the one for native builds, which would spoil those.
export CARGO_TARGET_DIR="$PWD/target/web-build"
# Every browser that has WebGPU has these vector instructions.
export CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS="-C target-feature=+simd128"

has_wasm_target() {
    [[ -d "$(rustc --print target-libdir --target "$WASM" 2>/dev/null)" ]]
}

# Writes PROGRAM and the JavaScript that loads it into FOLDER, under NAME.
bind() {
    cargo run --quiet --locked --manifest-path scripts/bindgen/Cargo.toml -- "$@"
}

conda_rust="$PWD/target/web-toolchain"
if ! has_wasm_target && [[ ! -x "$conda_rust/bin/cargo" ]] && ! rustup target add "$WASM"; then
    if ! command -v micromamba >/dev/null; then
        echo "error: Rust's $WASM target is missing, and neither rustup nor micromamba could install it" >&2
        exit 1
    fi
    echo "Installing conda-forge's Rust into target/web-toolchain instead" >&2
    micromamba create --yes --quiet --prefix "$conda_rust" --channel conda-forge rust=1.96.0 "rust-std-$WASM=1.96.0"
fi
has_wasm_target || export PATH="$conda_rust/bin:$PATH"
