#!/usr/bin/env bash
# Builds the viewer for browsers into target/web, and installs what that needs.
# With --serve [PORT] it then serves the folder on localhost, by default on port 8080.
set -euo pipefail
cd "$(dirname "$0")/.."

if (($# > 2)) || [[ "${1:---serve}" != --serve || ! "${2:-8080}" =~ ^[0-9]+$ ]]; then
    echo "usage: scripts/web.sh [--serve [PORT]]" >&2
    exit 2
fi

source scripts/wasm_toolchain.sh
cargo build --locked --target "$WASM" --profile web --bin voxcast
rm -rf target/web
bind "$CARGO_TARGET_DIR/$WASM/web/voxcast.wasm" target/web voxcast
mv target/web/voxcast.d.ts "$CARGO_TARGET_DIR"
cp web/page/*.{css,html,js,svg} target/web
rm target/web/*.d.ts
echo "The page is in target/web"

if (($# > 0)); then
    echo "Serving it at http://localhost:${2:-8080}/ until Ctrl-C"
    exec python3 -m http.server --bind 127.0.0.1 --directory target/web "${2:-8080}" >/dev/null
fi
