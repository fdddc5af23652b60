#!/usr/bin/env bash
# Fuzzes each target in turn: fuzz/run.sh [SECONDS [TARGET...]]. Needs `cargo install --locked cargo-fuzz`.
# The parsers are safe Rust, so there is no sanitizer and the stable toolchain will do; overflow checks are on.
set -euo pipefail
cd "$(dirname "$0")"
seconds=${1:-600}
targets=${*:2}

cargo run --example seeds
mkdir -p corpus/atlas
for format in rgba8 bc7 etc2 astc; do
    cargo run --manifest-path ../Cargo.toml --no-default-features --features cli -- bake corpus/seed.ron -o "corpus/atlas/$format.ktx2" --format "$format"
done
for target in ${targets:-$(cargo fuzz list)}; do
    cargo fuzz run --sanitizer none --debug-assertions --codegen-units 16 "$target" -- \
        -max_total_time="$seconds" -timeout=60 -rss_limit_mb=2048 -print_final_stats=1
done
