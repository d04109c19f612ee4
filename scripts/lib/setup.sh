# shellcheck shell=bash
# Sourced by the other scripts: moves to the checkout's root and installs what is missing.

cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit 1

# The commit of the nightly that rust-toolchain.toml names.
PINNED_COMMIT=e50aa6fba

# Outside the checkout, so that a second clone does not pay for a cold build.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/echo-loop/target}
export PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin

step() { printf '==> %s\n' "$*" >&2; }
fail() { printf 'error: %s\n' "$*" >&2; exit 1; }
has() { command -v "$1" >/dev/null 2>&1; }
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

# install_packages WHAT APT DNF PACMAN BREW
# shellcheck disable=SC2086 # each list is split into package names
install_packages() {
  step "Installing $1"
  if has apt-get; then
    as_root apt-get update -qq && as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $2
  elif has dnf; then as_root dnf install -y $3
  elif has pacman; then as_root pacman -S --needed --noconfirm $4
  elif has brew; then brew install $5
  else false
  fi >&2 || fail "could not install $1. Install it with your package manager, then run this again."
}

# Lance needs protoc's include files as well as the program.
protoc_works() {
  protoc ${PROTOC_INCLUDE:+-I "$PROTOC_INCLUDE"} -o /dev/null google/protobuf/empty.proto 2>/dev/null
}

# is_pinned_rust [+TOOLCHAIN]
is_pinned_rust() { [[ $(RUSTUP_AUTO_INSTALL=0 rustc "$@" --version 2>/dev/null) == *$PINNED_COMMIT* ]]; }

setup_toolchain() {
  if ! has rustup; then
    has curl || install_packages curl curl curl curl curl
    step "Installing rustup"
    curl --proto '=https' --tlsv1.2 -fsS https://sh.rustup.rs | sh -s -- -y --no-modify-path --default-toolchain none ||
      fail "could not install rustup. Install it from https://rustup.rs, then run this again."
  fi
  is_pinned_rust && return
  # The same build may be installed under the plain name. This checkout then uses that one.
  is_pinned_rust +nightly && rustup override set nightly >&2 && return
  rustup override unset >/dev/null 2>&1
  local pinned
  pinned=$(sed -n 's/^channel = "\(.*\)"/\1/p' rust-toolchain.toml)
  step "Installing Rust $pinned"
  rustup toolchain install "$pinned" --profile minimal --component clippy,rustfmt >&2 ||
    fail "could not install Rust $pinned. Check the network, then run this again."
}

# Cargo goes by the sources' age, not their folder, so it would take another checkout's build for this one's.
claim_target() {
  local last=$CARGO_TARGET_DIR/checkout
  [ "$(cat "$last" 2>/dev/null)" != "$PWD" ] || return 0
  find . -name node_modules -prune -o -name target -prune -o -name '*.rs' -exec touch {} +
  mkdir -p "$CARGO_TARGET_DIR"
  echo "$PWD" >"$last"
}

setup_rust() {
  claim_target
  # On Windows, Rust finds Visual Studio's compiler by itself.
  { has cc && has c++; } || [ "${OS:-}" = Windows_NT ] || install_packages "a C compiler" build-essential "gcc gcc-c++ make" base-devel gcc
  protoc_works || install_packages protoc "protobuf-compiler libprotobuf-dev" "protobuf-compiler protobuf-devel" protobuf protobuf
  setup_toolchain
}

# Any npm will do: Node 22 itself is one of the packages.
setup_node() {
  has npm || install_packages "Node.js and npm" "nodejs npm" "nodejs npm" "nodejs npm" node
  if ! cmp -s package-lock.json node_modules/.installed-lock.json; then
    step "Installing Node 22 and the practice world's packages"
    npm ci --loglevel=error >&2 || fail "npm could not install the packages. Check the network, then run this again."
    cp package-lock.json node_modules/.installed-lock.json
  fi
  export PATH=$PWD/node_modules/.bin:$PATH
}

# For the test that opens an export with Python's lancedb.
setup_python() {
  local venv=$CARGO_TARGET_DIR/python requirements=tests/lancedb/requirements.txt
  export ECHO_LOOP_PYTHON=$venv/bin/python
  cmp -s $requirements "$venv/installed.txt" && return
  python3 -c 'import ensurepip' 2>/dev/null || install_packages Python "python3 python3-venv" python3 python python
  step "Installing Python's lancedb"
  { python3 -m venv "$venv" && "$ECHO_LOOP_PYTHON" -m pip install --quiet --requirement $requirements; } >&2 ||
    fail "pip could not install lancedb. Check the network, then run this again."
  cp $requirements "$venv/installed.txt"
}

setup_chromium() {
  [ -n "${CHROMIUM:-}" ] || has chromium || has chromium-browser || has google-chrome ||
    install_packages Chromium chromium chromium chromium "--cask chromium"
}

# build debug|release: builds the binary and sets ECHO_LOOP_BIN.
build() {
  export ECHO_LOOP_BIN=$CARGO_TARGET_DIR/$1/echo-loop
  [ -x "$ECHO_LOOP_BIN" ] || step "The first build is long: on two cores, about half an hour for debug and over an hour for release"
  step "Building echo-loop ($1)"
  cargo build --locked --package echo-loop --profile "${1/debug/dev}"
}
