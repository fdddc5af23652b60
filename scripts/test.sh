#!/usr/bin/env bash
# Checks and tests everything. On Debian or Ubuntu it first installs what is missing.
# With VOXCAST_CORPUS set to a folder of real voxel files (see docs/development.md), their tests run too.
set -euo pipefail
cd "$(dirname "$0")/.."

install_packages() {
    # A C++ compiler for the texture encoders, a software GPU, and a display with a mouse for the viewer's test.
    local -a wanted=(build-essential pkg-config libvulkan1 mesa-vulkan-drivers xvfb xdotool xclip imagemagick
        libxkbcommon-x11-0 libxcursor1 libxi6 libxrandr2 libx11-xcb1)
    # Node.js runs Tint, which checks the shaders as a browser would, and Khronos's glTF validator.
    command -v npm >/dev/null || wanted+=(nodejs npm)
    # The page is tested in a real browser.
    [[ -n "${VOXCAST_CHROMIUM:-}" ]] || command -v chromium chromium-browser google-chrome >/dev/null || wanted+=(chromium)
    python3 -c 'import ensurepip' 2>/dev/null || wanted+=(python3-venv)
    local -a missing=() as_root=()
    local package
    for package in "${wanted[@]}"; do
        [[ "$(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null)" == installed ]] || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

lint_workflows() {
    local tools="$PWD/target/actionlint"
    local -x PATH="$PATH:$tools/bin"
    if ! command -v actionlint >/dev/null && command -v micromamba >/dev/null; then
        micromamba create --yes --quiet --prefix "$tools" --channel conda-forge actionlint || true
    fi
    if command -v actionlint >/dev/null; then
        actionlint .github/workflows/*.yml
    else
        echo "actionlint is not installed and could not be fetched, so the workflows are not checked" >&2
    fi
}

lint_python() {
    local tools="$PWD/target/python-tools"
    [[ -d "$tools" ]] || python3 -m venv "$tools"
    local -x PATH="$tools/bin:$tools/Scripts:$PATH"
    python -m pip install --quiet --disable-pip-version-check ruff==0.17.8 mypy==2.5.0
    # The scripts that draw pictures and scenes have no type annotations, and are left out.
    local -a scripts=()
    local script
    for script in scripts/*.py; do
        case "$script" in
        */draw_lighthouse.py | */draw_textures.py | */make_scenes.py | */plot_performance.py) ;;
        *) scripts+=("$script") ;;
        esac
    done
    ruff check --no-cache --line-length 120 "${scripts[@]}"
    ruff format --no-cache --check --line-length 120 "${scripts[@]}"
    mypy --strict --cache-dir "$tools/cache" "${scripts[@]}"
}

if command -v apt-get >/dev/null; then
    install_packages
fi
if ! { cargo fmt --version && cargo clippy --version; } >/dev/null 2>&1; then
    rustup component add rustfmt clippy
fi
npm ci --prefix scripts/tint --no-audit --no-fund
npm ci --prefix scripts/gltf --no-audit --no-fund

# Test pictures are small, so lavapipe would spend longer optimising a shader than running it.
export GALLIVM_PERF="${GALLIVM_PERF-nopt}"

declare -a with_corpus=()
[[ -z "${VOXCAST_CORPUS:-}" ]] || with_corpus=(--include-ignored)

lint_workflows
lint_python
npm run --prefix scripts/tint lint
npm run --prefix scripts/gltf lint
cargo fmt --all --check

# The Bevy tests take turns on one app and leave a core idle, so the other checks run meanwhile.
cargo test --locked --all-features --tests --no-run
bevy_log="$(mktemp)"
cargo test --locked --all-features --test bevy -- "${with_corpus[@]}" >"$bevy_log" 2>&1 &
bevy_tests=$!
trap 'kill "$bevy_tests" 2>/dev/null || true; rm "$bevy_log"' EXIT
until grep -q '^running ' "$bevy_log" || ! kill -0 "$bevy_tests" 2>/dev/null; do sleep 1; done
nice cargo clippy --locked --all-targets --all-features -- -D warnings
nice cargo check --locked --lib --no-default-features
RUSTDOCFLAGS="-D warnings" nice cargo doc --locked --no-deps --no-default-features
failed=0
wait "$bevy_tests" || failed=1
cat "$bevy_log"

declare -a others=(--lib --bins)
for test in tests/*.rs tests/*/main.rs tests/released/plain.rs; do
    name="$(cut -d/ -f2 <<<"${test%.rs}")"
    [[ "$name" == bevy ]] || others+=(--test "$name")
done
cargo test --locked --all-features --no-fail-fast "${others[@]}" -- "${with_corpus[@]}" || failed=1
cargo test --locked --all-features --doc
scripts/test_web.sh || failed=1
exit "$failed"
