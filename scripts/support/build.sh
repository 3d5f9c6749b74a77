# shellcheck shell=bash
# What the scripts share: messages, requirements, and building with a CMake preset. The working directory stays the
# caller's, and standard output is left to the program that a script runs.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

say() { printf '%s\n' "$*" >&2; }
fail() { say "$*"; exit 2; }

# Shows a command's output only if it fails.
quietly() { "$@" >"$scratch/log" 2>&1 || { cat "$scratch/log" >&2; return 1; }; }

# shellcheck source=requirements.sh
source "$root/scripts/support/requirements.sh"

# configure <preset>: sets build_dir, a folder named after the preset in $DANUBE_BUILD_DIR or build/.
configure() {
  build_dir=${DANUBE_BUILD_DIR:-$root/build}/$1
  { mkdir -p "$build_dir" && [ -w "$build_dir" ]; } 2>/dev/null ||
    fail "Cannot write to $build_dir. Set DANUBE_BUILD_DIR to a folder of your own."
  build_dir=$(cd "$build_dir" && pwd)
  quietly cmake -S "$root" --preset "$1" -B "$build_dir" || fail "Configuring failed."
}

# build <what it is called> [<target>]: shows one line of progress on a terminal, and otherwise only errors.
build() {
  local command=(cmake --build "$build_dir" --parallel "$jobs" --target "${2:-all}")
  say "Building $1"
  if [ -t 2 ]; then "${command[@]}" >&2; else quietly "${command[@]}"; fi || fail "Building failed."
}
