#!/usr/bin/env bash
# Runs danube-tune as its users do. Usage: danube_tune.sh PROGRAM
program=$(realpath "$1")
# shellcheck source=support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"
export DANUBE_PROFILE_DIR=$folder/profiles

# expect STATUS PATTERN ARGUMENT...
expect() {
  run "$1" "$program" "${@:3}"
  grep -qE -- "$2" out err || fail "danube-tune ${*:3}: no '$2'"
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
finish
