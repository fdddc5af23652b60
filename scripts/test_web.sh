#!/usr/bin/env bash
# Checks all that is built for browsers, and drives the page in headless Chromium.
# `scripts/test.sh` calls it, once it has installed Chromium and built the native command.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/web.sh
source scripts/wasm_toolchain.sh
cargo fmt --check --manifest-path scripts/bindgen/Cargo.toml
cargo clippy --locked --manifest-path scripts/bindgen/Cargo.toml -- -D warnings
cargo clippy --locked --target "$WASM" --features bevy --lib --bins --test browser -- -D warnings
cargo check --locked --target "$WASM" --no-default-features --lib

program="$(cargo build --locked --target "$WASM" --profile web --test browser --message-format json-render-diagnostics |
    grep -o '[^"]*/browser-[0-9a-f]*\.wasm' | tail -1)"
bind "$program" "$CARGO_TARGET_DIR/check" check

npm ci --prefix web --no-audit --no-fund
npm run --prefix web lint
npm test --prefix web
