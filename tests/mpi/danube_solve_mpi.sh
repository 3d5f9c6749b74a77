#!/usr/bin/env bash
# Runs danube-solve-mpi as its users do, and compares it with danube-solve.
# Usage: danube_solve_mpi.sh DANUBE_SOLVE DANUBE_SOLVE_MPI MPIRUN FLAG_FOR_RANKS
alone=$(realpath "$1")
program=$(realpath "$2")
launcher=("${@:3}")
# shellcheck source=../cli/support.sh
source "$(dirname "${BASH_SOURCE[0]}")/../cli/support.sh"

# expect RANKS STATUS PATTERN ARGUMENT...: the exit status, and a pattern that one line of the output matches.
expect() {
  local ranks=$1 status=$2 pattern=$3
  shift 3
  run "$status" "${launcher[@]}" "$ranks" "$program" "$@"
  [ "$(cat out err | grep -cE -- "$pattern")" = 1 ] || fail "danube-solve-mpi $*: not one '$pattern'"
}

# refuses_alike ARGUMENT...: with the message of danube-solve.
refuses_alike() {
  local message
  message=$("$alone" "$@" 2>&1)
  expect 3 2 '^danube-solve-mpi: ' "$@"
  grep -qF -- "${message#danube-solve: }" err || fail "danube-solve-mpi $*: no '$message'"
}

market A.mtx 'coordinate real symmetric' '3 3 5' '1 1 4' '2 1 1' '2 2 3' '3 2 -1' '3 3 2'
market b.mtx 'array real general' '3 1' 2 -8 8
market tall.mtx 'array real general' '3 2' 1 0 1 0 1 1
market lopsided.mtx 'coordinate real general' '3 3 5' '1 1 4' '2 2 3' '3 3 2' '2 3 1' '3 2 2'
market hole.mtx 'coordinate real symmetric' '3 3 3' '1 1 4' '2 2 3' '3 1 1'
market infinite.mtx 'coordinate real general' '3 3 3' '1 1 4' '2 2 3' '3 1 inf'
market short.mtx 'coordinate real general' '3 3 3' '1 1 4'

expect 2 0 'Usage: danube-solve-mpi' --help
expect 4 0 'ranks +4, each with at most 1 rows and 2 ghosts' - --rhs b.mtx -o x.mtx --solver cg <A.mtx
holds x.mtx 1 -2 3
expect 2 0 '^slope' tall.mtx --rhs b.mtx -o x.mtx
holds x.mtx 6.666667 -3.333333
expect 3 0 'matrix +1000 rows, 6400 real entries' --size 10 --spy spread.svg --plot plot.svg
grep -q 'cg, preconditioner amg' out || fail "multigrid was not chosen"
[ -s plot.svg ] || fail "there is no plot"
"$alone" --size 10 --spy alone.svg --solver cg --max-iterations 1 >out 2>err
cmp -s alone.svg spread.svg || fail "the patterns differ"
expect 2 0 'overlap 1 and a coarse correction' --size 10 --preconditioner ilu0 --overlap 1 --coarse-correction
expect 2 0 'status +converged' --size 20 --solver gmres
expect 2 1 '^danube-solve-mpi: not converged: iteration limit' --size 10 --solver cg --max-iterations 2

refuses_alike lopsided.mtx --solver cg
refuses_alike hole.mtx --preconditioner jacobi
refuses_alike infinite.mtx
refuses_alike short.mtx
refuses_alike A.mtx -o missing/x.mtx

finish
