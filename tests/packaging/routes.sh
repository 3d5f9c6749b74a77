#!/usr/bin/env bash
# Takes one of the routes by which a user gets danube. CMakeLists.txt sets the environment.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
root=$(cd "$here/../.." && pwd)
work=$(mktemp -d "$PWD/work.XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() { echo "$*" >&2; exit 1; }
skip_without() { command -v "$1" >/dev/null || { echo "$1 is not installed"; exit 77; }; }

# build <source folder> <option>...
build() {
  "$CMAKE" -C "$SETTINGS" -B build -S "$@"
  "$CMAKE" --build build --parallel 1
}

run_consumer() {
  build/uses_danube
  build/uses_viennacl
}

# expect_nothing_built <folder> <find test>...: no object file but those that the tests exclude.
expect_nothing_built() {
  local folder=$1 objects
  shift
  objects=$(find "$folder" -name '*.o' "$@")
  [ -z "$objects" ] || fail "These should not have been built: $objects"
}

# use_as_subproject <option>: it neither builds nor installs anything of its own.
use_as_subproject() {
  build "$here/consumer" "$1"
  run_consumer
  expect_nothing_built build ! -name 'uses_*'
  "$CMAKE" --install build --prefix "$work/prefix" >/dev/null
  [ ! -e prefix ] || fail "The subproject installed files."
}

case $1 in
  install)
    build "$root" -DBUILD_TESTING=OFF -DCMAKE_DISABLE_FIND_PACKAGE_Boost=ON --no-warn-unused-cli
    expect_nothing_built build ! -path '*/danube-*.dir/*' ! -path '*/solve_shared.dir/*'
    "$CMAKE" --install build --prefix "$work/prefix" >/dev/null
    rm -rf "$PREFIX"
    mv prefix "$PREFIX" # the other routes use it at its new place, after this build is gone
    [ ! -e "$PREFIX/include/viennacl" ] || fail "The forwarding headers shadow ViennaCL."
    if [ "$HAS_PROGRAMS" = 1 ]; then
      "$PREFIX/bin/danube-info"
      "$PREFIX/bin/danube-solve" --help
    fi
    ;;
  find_package)
    build "$here/consumer" -Ddanube_ROOT="$PREFIX" -DVERSION="$VERSION"
    grep -qF "danube_DIR:PATH=$PREFIX/" build/CMakeCache.txt || fail "Another installation was found."
    run_consumer
    ;;
  pkg_config)
    skip_without pkg-config
    export PKG_CONFIG_PATH=$PREFIX/share/pkgconfig
    mkdir build
    for package in danube danube-viennacl; do
      pkg-config --exact-version="$VERSION" "$package"
      program=uses_${package#danube-}
      pkg-config --cflags --libs "$package" | xargs "$CXX" -std=c++17 "$here/consumer/$program.cpp" -o "build/$program"
    done
    run_consumer
    ;;
  add_subdirectory)
    use_as_subproject -DSOURCE_FOLDER="$root"
    ;;
  fetch_content)
    skip_without git
    # A repository of the files as they are now, committed or not.
    export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
    unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
    git init --quiet origin
    cp -R "$root"/{CMakeLists.txt,LICENSE,benchmarks,cmake,examples,include,tests} origin
    git -C origin add .
    git -C origin -c user.name=test -c user.email=test@example.org commit --quiet --message snapshot
    git -C origin tag release
    use_as_subproject -DGIT_URL="file://$work/origin"
    ;;
  *) fail "There is no route named $1." ;;
esac
