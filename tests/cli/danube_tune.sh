#!/usr/bin/env bash
# Runs danube-tune as its users do. Usage: danube_tune.sh PROGRAM
set -u
program=$(realpath "$1")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
export DANUBE_PROFILE_DIR=$folder/profiles
failures=0

# expect STATUS PATTERN ARGUMENT...
expect() {
  local status=$1 pattern=$2 output
  shift 2
  output=$("$program" "$@" 2>&1)
  [ $? = "$status" ] && grep -qE -- "$pattern" <<<"$output" && return
  printf 'FAILED: danube-tune %s: no status %s with "%s"\n%s\n' "$*" "$status" "$pattern" "$output"
  failures=$((failures + 1))
}

expect 0 'Profile: .*\(none\)' --show
expect 0 '^matrix_product_TN float large +[1-9][0-9]* +0 ' --seconds 0.1 --only 'TN float large'
expect 0 '^row_wise_reduction_Nx +[1-9][0-9]* +0 ' --seconds 0.1 --only Nx
expect 0 '\(in use\)' --show

profile=$(echo "$DANUBE_PROFILE_DIR"/*.profile)
sed -i.old 's/^checksum /checksum 1/' "$profile"
expect 0 'ignored: it is damaged' --show
echo 'danube profile 2' >"$profile"
expect 1 'later danube' --seconds 0.1

expect 1 'seconds must be' --seconds nan
expect 1 "no template's name" --only nothing
expect 1 'no such device' --device 'no such device'
DANUBE_PROFILE_DIR=$profile/below expect 1 'cannot write'
DANUBE_PROFILE_DIR='' expect 1 'nowhere to store'
exit $((failures > 0))
