#!/bin/sh
# Installs this release of echo-loop into ~/.local/bin, or into ECHO_LOOP_INSTALL_DIR.
set -eu

release=${ECHO_LOOP_RELEASE_URL:-@RELEASE@}
folder=${ECHO_LOOP_INSTALL_DIR:-$HOME/.local/bin}

fail() { echo "error: $*" >&2; exit 1; }

case "$(uname -sm)" in
  "Linux x86_64") target=x86_64-unknown-linux-gnu sum=sha256sum ;;
  "Linux aarch64") target=aarch64-unknown-linux-gnu sum=sha256sum ;;
  "Darwin arm64") target=aarch64-apple-darwin sum="shasum -a 256" ;;
  *) fail "there is no build for $(uname -sm). Build echo-loop from source." ;;
esac

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
fetch() { curl -fsSL -o "$work/$1" "$release/$1" || fail "could not download $release/$1. Check the network."; }

fetch SHA256SUMS
line=$(grep -e "-$target\.tar\.gz\$" "$work/SHA256SUMS") || fail "this release has no build for $target."
archive=${line##*[ *]}
fetch "$archive"
(cd "$work" && echo "$line" | $sum -c - >/dev/null 2>&1) || fail "$archive does not match its checksum. Run this again."

tar -xzf "$work/$archive" -C "$work"
mkdir -p "$folder"
# By a rename, since an earlier version may be running.
cp "$work/${archive%.tar.gz}/echo-loop" "$folder/.echo-loop.new"
mv "$folder/.echo-loop.new" "$folder/echo-loop"
echo "Installed $folder/echo-loop"
case ":$PATH:" in
  *":$folder:"*) ;;
  *) echo "Add $folder to your PATH to run it by name." ;;
esac
