# shellcheck shell=bash
# What the tests of the programs share. They run in an empty folder, and leave each run's output in `out` and `err`.
set -u
export LC_ALL=C
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder" || exit 1
failures=0

fail() {
  echo "FAILED: $*"
  sed 's/^/    /' out err
  failures=$((failures + 1))
}

# run STATUS COMMAND...: the command must end with this exit status.
run() {
  "${@:2}" >out 2>err
  local actual=$?
  [ "$actual" = "$1" ] || fail "${*:2}: exit status $actual instead of $1"
}

# market FILE BANNER LINE...
market() {
  printf '%s\n' "%%MatrixMarket matrix $2" "${@:3}" >"$1"
}

# holds FILE NUMBER...: the values of an array file, to six decimals.
holds() {
  awk -v list="${*:2}" '
    BEGIN { count = split(list, wanted) }
    /^%/ { next }
    !sized++ { next }
    { for (i = 1; i <= NF; ++i) if ($i ~ /n/ || ($i - wanted[++k]) ^ 2 > 5e-7 ^ 2) wrong = 1 }
    END { exit wrong || k != count }' "$1" || fail "$1 does not hold ${*:2}"
}

finish() {
  echo "$failures failures"
  exit $((failures > 0))
}
