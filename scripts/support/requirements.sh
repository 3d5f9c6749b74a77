# shellcheck shell=bash
# Finds out what is missing, and installs it on Debian and Ubuntu. Sourced by build.sh.
: "${root:?}" "${scratch:?}"

# Runs the C++ compiler, which also looks for headers where CMake is told to.
run_compiler() {
  local compiler folders folder flags=()
  read -ra compiler <<<"${CXX:-c++}"
  IFS=: read -ra folders <<<"${CMAKE_INCLUDE_PATH:-}:${CMAKE_PREFIX_PATH:-}"
  for folder in ${folders[@]+"${folders[@]}"}; do
    [ -z "$folder" ] || flags+=(-I"$folder" -I"$folder/include")
  done
  "${compiler[@]}" -std=c++17 -x c++ "$@" ${flags[@]+"${flags[@]}"}
}

has_command() { command -v "$1"; }
has_header() { printf '#if !__has_include(<%s>)\n#error\n#endif\n' "$1" | run_compiler -E -; }
has_compiler() { has_header variant; }
has_libfuzzer() { clang++ -fsanitize=fuzzer -x c++ - -o "$scratch/fuzzer" <<<'extern "C" int LLVMFuzzerTestOneInput() { return 0; }'; }
has_cmake() { cmake --version | awk -F'[ .]' 'NR == 1 { ok = $3 > 3 || ($3 == 3 && $4 >= 21) } END { exit !ok }'; }

build_device_probe() {
  local opencl=(-lOpenCL)
  [ "$(uname)" != Darwin ] || opencl=(-framework OpenCL)
  [ -x "$scratch/has_device" ] ||
    run_compiler "$root/scripts/support/has_device.cpp" -o "$scratch/has_device" "${opencl[@]}"
}
has_device() { build_device_probe && "$scratch/has_device"; }

# name | Debian package | what it is | test
requirement_table() {
  cat <<'TABLE'
compiler|g++|a C++17 compiler|has_compiler
cmake|cmake|CMake 3.21 or later|has_cmake
ninja|ninja-build|Ninja|has_command ninja
opencl|ocl-icd-opencl-dev|the OpenCL headers and ICD loader|build_device_probe
device|pocl-opencl-icd|an OpenCL driver: your GPU vendor's, or PoCL for the CPU|has_device
cli11|libcli11-dev|CLI11|has_header CLI/CLI.hpp
boost_test|libboost-test-dev|Boost.Test|has_header boost/test/included/unit_test.hpp
git|git|Git|has_command git
pkg_config|pkg-config|pkg-config|has_command pkg-config
viennacl|libviennacl-dev|ViennaCL|has_header viennacl/version.hpp
eigen|libeigen3-dev|Eigen|has_header eigen3/Eigen/Core
armadillo|libarmadillo-dev|Armadillo|has_header armadillo
mpi|libopenmpi-dev|MPI|pkg-config --exists mpi-c
mpi|openmpi-bin|an MPI launcher|has_command mpirun
clblast|libclblast-dev|CLBlast|has_header clblast.h
openblas|libopenblas-dev|OpenBLAS|has_header openblas_config.h
vkfft|libvkfft-dev|VkFFT|has_header vkFFT.h
oclgrind|oclgrind|Oclgrind|has_command oclgrind
doxygen|doxygen|Doxygen|has_command doxygen
clang|clang|Clang|has_command clang++
libfuzzer|libclang-rt-dev|libFuzzer|has_libfuzzer
clang_format|clang-format|clang-format|has_command clang-format
clang_tidy|clang-tidy|clang-tidy|has_command clang-tidy
shellcheck|shellcheck|ShellCheck|has_command shellcheck
TABLE
}

# find_missing <name>...: prints "package|what it is" for each requirement that is not met.
find_missing() {
  local name package description test
  while IFS='|' read -r name package description test; do
    [[ " $* " != *" $name "* ]] || $test >/dev/null 2>&1 </dev/null || echo "$package|$description"
  done < <(requirement_table)
}

install_packages() {
  local as_root=()
  has_command apt-get >/dev/null || return 1
  if [ "$(id -u)" -ne 0 ]; then
    has_command sudo >/dev/null || return 1
    as_root=(sudo)
  fi
  say "Installing $*"
  local apt=(${as_root[@]+"${as_root[@]}"} env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
  # One unreachable source fails the update, but need not fail the installation.
  { "${apt[@]}" update || true; "${apt[@]}" install -y --no-install-recommends "$@"; } >"$scratch/apt.log" 2>&1 ||
    { cat "$scratch/apt.log" >&2; return 1; }
}

# try_to_provide <name>...: installs what it can, and names the rest, with status 1.
try_to_provide() {
  local missing
  missing=$(find_missing "$@")
  [ -n "$missing" ] || return 0
  # shellcheck disable=SC2046  # one word for each package
  if install_packages $(cut -d'|' -f1 <<<"$missing"); then
    missing=$(find_missing "$@")
    [ -n "$missing" ] || return 0
  fi
  say "Not installed:"
  awk -F'|' '{ printf "  %s (Debian, Ubuntu: %s)\n", $2, $1 }' <<<"$missing" >&2
  return 1
}

# require <name>...: ends the script unless these, the build tools and an OpenCL device are there.
require() {
  # Libraries are looked for with the compiler, and devices with the loader, so the order matters.
  try_to_provide compiler cmake ninja && try_to_provide opencl cli11 "$@" && try_to_provide device && return
  fail "Please install that and run this again."
}
