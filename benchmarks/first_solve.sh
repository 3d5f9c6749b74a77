#!/usr/bin/env bash
# Times the compilation of first_solve.cpp at -O2, and three runs that start from empty kernel caches.
#
# usage: benchmarks/first_solve.sh [danube] [viennacl]
# CXX and CXXFLAGS are honoured; for a ViennaCL outside the usual folders, set CXXFLAGS=-I<folder>.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
read -ra compiler <<<"${CXX:-c++}"
read -ra user_flags <<<"${CXXFLAGS:-}"

compile() {
  local library=$1 flags
  case $library in
    danube) flags=(-std=c++17 -I"$root/include" -I"$work/forwarding") ;;
    viennacl) flags=(-std=c++14 -DCL_TARGET_OPENCL_VERSION=120) ;;
  esac
  CCACHE_DISABLE=1 "${compiler[@]}" -O2 -w -DVIENNACL_WITH_OPENCL "${flags[@]}" "${user_flags[@]}" \
    "$root/benchmarks/first_solve.cpp" -o "$work/$library" -lOpenCL -pthread
}

# run <library> [<name=value>...], with caches that only this library has used
run() {
  local library=$1 caches=$work/$1-caches
  shift
  mkdir -p "$caches"
  env -u VIENNACL_CACHE_PATH DANUBE_CACHE_DIR="$caches/danube" POCL_CACHE_DIR="$caches/pocl" \
    CUDA_CACHE_PATH="$caches/cuda" XDG_CACHE_HOME="$caches" "$@" "$work/$library"
}

# timed <label> <command>...: prints the command's time and its output.
timed() {
  local TIMEFORMAT=%2R label=$1
  shift
  { time "$@" >"$work/output" 2>&1; } 2>"$work/seconds" || { cat "$work/output" >&2; return 1; }
  printf '  %-14s %6s s  %s\n' "$label" "$(<"$work/seconds")" "$(<"$work/output")"
}

installed() { "${compiler[@]}" "${user_flags[@]}" -E -x c++ - <<<"#include <$1>" >/dev/null 2>&1; }

[ $# -gt 0 ] || set -- danube viennacl
for library; do
  case $library in
    danube) cmake -Ddanube_forwarding_dir="$work/forwarding" -P "$root/cmake/forwarding_headers.cmake" ;;
    viennacl) installed viennacl/version.hpp || { echo "viennacl: absent"; continue; } ;;
    *) echo "usage: $0 [danube] [viennacl]" >&2; exit 2 ;;
  esac
  echo "$library"
  timed "compile -O2" compile "$library"
  timed "cold process" run "$library" CUDA_CACHE_DISABLE=1
  timed "second process" run "$library"
  timed "warm process" run "$library"
done
