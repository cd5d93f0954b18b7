#!/bin/sh
# Installs a release under $PREFIX, by default ~/.local. Usage: install.sh [URL of the release's files]
set -eu

# The release workflow fills this in.
release_url=
url=${1:-$release_url}
prefix=${PREFIX:-$HOME/.local}

fail() {
    echo "Error: $*" >&2
    exit 1
}

[ -n "$url" ] || fail "Give the URL of the folder that holds the release's files."
case "$(uname -s) $(uname -m)" in
"Linux x86_64") name=workspace-x86_64-unknown-linux-gnu ;;
"Linux aarch64") name=workspace-aarch64-unknown-linux-gnu ;;
"Darwin x86_64") name=workspace-x86_64-apple-darwin ;;
"Darwin arm64") name=workspace-aarch64-apple-darwin ;;
*) fail "There is no build for $(uname -sm). Build it with cargo, as the README says." ;;
esac

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
for file in "$name.tar.gz" "$name.tar.gz.sha256"; do
    curl --fail --silent --show-error --location --output "$stage/$file" "$url/$file" ||
        fail "Could not download $url/$file. Nothing was installed."
done
check="shasum -a 256"
[ "$(uname -s)" = Darwin ] || check=sha256sum
(cd "$stage" && $check -c "$name.tar.gz.sha256" >/dev/null) ||
    fail "The download does not match its checksum. Nothing was installed; try again."
tar -C "$stage" -xzf "$stage/$name.tar.gz"
version=$("$stage/$name/bin/workspace" --version) ||
    fail "This build does not run here. Build it with cargo, as the README says."

mkdir -p "$prefix/bin"
cp -R "$stage/$name/share" "$prefix/"
# By a rename, so that a daemon that is running keeps its file.
cp "$stage/$name/bin/workspace" "$prefix/bin/workspace.new"
mv "$prefix/bin/workspace.new" "$prefix/bin/workspace"

echo "Installed $version in $prefix/bin."
case ":$PATH:" in
*":$prefix/bin:"*) ;;
*) echo "Add $prefix/bin to your PATH." ;;
esac
echo "Try it: workspace demo"
