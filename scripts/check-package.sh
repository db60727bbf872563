#!/usr/bin/env bash
# Installs Tallyard outside the checkout in each way that users do, and runs its demo from an empty folder.
#
# It needs curl, and maturin on the PATH. The builds use the debug profile and the checkout's compiled dependencies.
set -euo pipefail
cd "$(dirname "$0")/.."

if ! command -v maturin >/dev/null; then
    echo "maturin is not on the PATH. Run: pip install --requirement scripts/requirements.txt" >&2
    exit 1
fi

checkout=$PWD
largest_package_kib=1024
scratch=$(mktemp -d)
demo=
trap '[ -z "$demo" ] || kill "$demo"; rm -rf "$scratch"' EXIT
export CARGO_BUILD_BUILD_DIR=${CARGO_BUILD_BUILD_DIR:-${CARGO_TARGET_DIR:-$checkout/target}}
export CARGO_TARGET_DIR=$scratch/target CARGO_INCREMENTAL=0

step() { printf '\n-- %s\n' "$*"; }
fail() { echo "$*" >&2; exit 1; }
fetch() { curl --silent --show-error --fail --noproxy '*' --max-time 60 "$1"; }

run_demo() {
    local folder address slug
    folder=$(mktemp -d -p "$scratch")
    mkfifo "$folder.output"
    (cd "$folder" && exec "$1" demo --listen 127.0.0.1:0 >"$folder.output") &
    demo=$!
    exec 3<"$folder.output"
    read -r -t 300 _ _ _ address <&3 || fail "The demo did not start."
    fetch "$address/" >"$folder.html"
    [ -n "$(fetch "$address$(grep -o -m 1 '/static/style[^"]*' "$folder.html")")" ] || fail "There is no style sheet."
    # Each example with a plan must have been packed, and is hosted.
    for plan in "$checkout"/examples/*/demo.toml; do
        slug=$(sed -n 's/^slug = "\(.*\)"/\1/p' "${plan%/*}/competition.toml")
        fetch "$address/c/$slug" >/dev/null
    done
    kill "$demo"
    wait "$demo"
    demo=
    exec 3<&-
    echo "The demo runs."
}

step "cargo package"
cargo package --quiet --workspace --locked --no-verify --allow-dirty
mkdir -p "$scratch/unpacked/.cargo"
echo '[patch.crates-io]' >"$scratch/unpacked/.cargo/config.toml"
for package in "$CARGO_TARGET_DIR"/package/*.crate; do
    name=$(basename "$package" | sed 's/-[0-9].*//')
    size=$(du -k --apparent-size "$package" | cut -f 1)
    echo "$name: $size KiB"
    [ "$size" -le "$largest_package_kib" ] || fail "$name is over $largest_package_kib KiB."
    mkdir "$scratch/unpacked/$name"
    tar -xzf "$package" -C "$scratch/unpacked/$name" --strip-components 1
    for licence in LICENSE-MIT LICENSE-APACHE; do
        cmp "$licence" "$scratch/unpacked/$name/$licence"
    done
    [ "$name" = tallyard ] || echo "$name.path = '$name'" >>"$scratch/unpacked/.cargo/config.toml"
done
cd "$scratch/unpacked/tallyard"
# Points the lock file at the patched crates, and keeps every other version.
cargo update --quiet --workspace
cargo install --quiet --debug --locked --path . --root "$scratch/from-package"
run_demo "$scratch/from-package/bin/tallyard"

step "A wheel of that package"
maturin build --quiet --profile dev --compression-method stored --out "$scratch/wheels"
python3 -m venv "$scratch/python"
"$scratch/python/bin/pip" install --quiet --no-index "$scratch"/wheels/tallyard-*.whl
cmp "$scratch/python/bin/tallyard" "$scratch/from-package/bin/tallyard"
run_demo "$scratch/python/bin/tallyard"

step "cargo install --git, of the last commit"
cd "$scratch"
cargo install --quiet --debug --locked --git "file://$checkout" --rev "$(git -C "$checkout" rev-parse HEAD)" \
    --root "$scratch/from-git" tallyard
run_demo "$scratch/from-git/bin/tallyard"
