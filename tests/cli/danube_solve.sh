#!/usr/bin/env bash
# Runs danube-solve as its users do. Usage: danube_solve.sh PROGRAM
# With DANUBE_TEST_DATA set, it also solves the positive definite matrices of that folder.
set -u
export LC_ALL=C
program=$(realpath "$1")
data=${DANUBE_TEST_DATA:+$(realpath "$DANUBE_TEST_DATA")}
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder" || exit 1
failures=0

fail() {
  echo "FAILED: $*"
  sed 's/^/    /' out err
  failures=$((failures + 1))
}

# expect STATUS PATTERN ARGUMENT...: the exit status, and a pattern in the report (status 0) or else in the message.
expect() {
  local status=$1 pattern=$2 stream=err
  shift 2
  "$program" "$@" >out 2>err
  local actual=$?
  [ "$status" = 0 ] && stream=out
  [ "$actual" = "$status" ] || fail "danube-solve $*: exit status $actual instead of $status"
  grep -qE -- "$pattern" $stream || fail "danube-solve $*: no '$pattern'"
  [ "$status" != 0 ] || [ ! -s err ] || fail "danube-solve $*: wrote to standard error"
}

# holds FILE NUMBER...: the values of an array file, to six digits.
holds() {
  local file=$1
  shift
  awk -v list="$*" '
    BEGIN { count = split(list, wanted) }
    /^%/ { next }
    !sized++ { next }
    { for (i = 1; i <= NF; ++i) if ($i ~ /n/ || ($i - wanted[++k]) ^ 2 > 1e-12) wrong = 1 }
    END { exit wrong || k != count }' "$file" || fail "$file does not hold $*"
}

# market FILE BANNER LINE...
market() {
  printf '%s\n' "%%MatrixMarket matrix $2" "${@:3}" >"$1"
}

market A.mtx 'coordinate real symmetric' '3 3 5' '1 1 4' '2 1 1' '2 2 3' '3 2 -1' '3 3 2'
market b.mtx 'array real general' '3 1' 2 -8 8
market complex.mtx 'coordinate complex hermitian' '2 2 3' '1 1 2 0' '2 1 0 1' '2 2 3 0'
market complex_b.mtx 'array complex general' '2 1' '3 0' '0 4'

# Solving
expect 0 'Usage: danube-solve' --help
expect 0 'matrix +1000 rows, 6400 real entries' --size 10
for line in device generate set-up solve iterations residual 'status +converged'; do
  grep -qE "^$line" out || fail "the report has no line '$line'"
done
expect 0 converged A.mtx -o x.mtx --device 0
holds x.mtx 1 1 1
expect 0 'preconditioner none' A.mtx --rhs b.mtx -o x.mtx --preconditioner none --solver cg
holds x.mtx 1 -2 3
expect 0 'tolerance 0.0001' --size 10 --precision float
expect 0 'complex entries' complex.mtx --rhs complex_b.mtx -o x.mtx
holds x.mtx 1 0 0 1
market imaginary_b.mtx 'array complex general' '1 3' '0 2' '0 -8' '0 8'
expect 0 converged A.mtx --rhs imaginary_b.mtx -o x.mtx
holds x.mtx 0 1 0 -2 0 3
market zero_b.mtx 'coordinate real general' '3 1 0'
expect 0 'iterations +0' A.mtx --rhs zero_b.mtx -o x.mtx
holds x.mtx 0 0 0
market rounded.mtx 'array real general' '2 2' 2 0.3333333 0.3333334 2
expect 0 converged rounded.mtx

# Pipes
expect 0 converged <(cat A.mtx) --rhs - -o x.mtx < <(cat b.mtx)
holds x.mtx 1 -2 3
"$program" - -o - <A.mtx >out 2>err || fail "a pipe from standard input to output failed"
grep -q '^status' err || fail "with -o -, the report belongs on standard error"
holds out 1 1 1

# Not converging
echo old >x.mtx
expect 1 'iteration.limit.*x.mtx was not written' --size 10 --max-iterations 2 -o x.mtx
grep -qE '^iterations +2$' out || fail "the iteration limit was not kept"
[ "$(cat x.mtx)" = old ] || fail "an unconverged run changed the output"
expect 1 'not converged' --size 10 --max-iterations 2 -o x.mtx --write-unconverged
grep -q '^% NOT CONVERGED' x.mtx || fail "an unconverged x is not marked"
market indefinite.mtx 'array real symmetric' '2 2' 1 0 -1
expect 1 'breakdown.*indefinite' indefinite.mtx --preconditioner none
# In float this is 1 x = 1, which the device solves exactly; the residual of the real data is 1e-8.
market nearly_one.mtx 'array real general' '1 1' 1.00000001
market one.mtx 'array real general' '1 1' 1
expect 1 'precision double' nearly_one.mtx --rhs one.mtx --precision float --tol 1e-9
grep -qE '^residual +1.000e-08' out || fail "a float run was not judged on the data as read"

# Bad input
refuses() {
  local pattern=$1
  market bad.mtx "${@:2}"
  expect 2 "$pattern" bad.mtx
  [ "$(cat out err | wc -l)" = 1 ] || fail "'$pattern' is not the only line"
}
refuses '2 x 3, not square' 'coordinate real general' '2 3 0'
refuses 'is empty' 'coordinate real general' '0 0 0'
refuses 'bad.mtx:3: .*decimal comma' 'coordinate real general' '1 1 1' '1 1 1,5'
refuses 'out of proportion' 'coordinate real general' '4000000000 4000000000 1' '1 1 1'
refuses 'row 2 has no entries' 'coordinate real general' '2 2 1' '1 1 1'
refuses 'entry \(1, 1\) is not finite' 'array real general' '1 1' nan
refuses 'symmetric.*\(1, 2\) and \(2, 1\)' 'array real general' '2 2' 4 1 2 4
refuses 'should its banner say symmetric' 'array real general' '2 2' 4 1 0 4
refuses 'needs a hermitian' 'array complex symmetric' '2 2' '4 0' '1 1' '4 0'
refuses 'diagonal is zero in row 2' 'array real symmetric' '2 2' 1 1 0
refuses 'A times ones is zero' 'array real symmetric' '2 2' 1 -1 1
market huge.mtx 'array real general' '1 1' 1e300
expect 2 'too large for this precision' huge.mtx --precision float
expect 2 'absent.mtx: cannot open' absent.mtx
expect 2 'file name is empty' ''
expect 2 'needs a vector of length 3' A.mtx --rhs one.mtx
expect 2 'needs a vector of length 3' A.mtx --rhs A.mtx
expect 2 'only one file' - --rhs - </dev/null
for tolerance in 0 -1e-8 1 nan 1,5e-8 abc ''; do expect 2 '--tol' A.mtx --tol "$tolerance"; done
for count in 0 -1 2.5 1e10; do expect 2 '--max-iterations' A.mtx --max-iterations $count; done
expect 2 '--size' --size 2000
expect 2 'excludes' A.mtx --size 3
expect 2 "'ilu' is none of jacobi" A.mtx --preconditioner ilu
expect 2 'not expected: b.mtx' A.mtx b.mtx
expect 2 'matches no OpenCL device' A.mtx --device no-such-device

# Outputs
ln -s b.mtx link.mtx
expect 2 'would overwrite' A.mtx -o ./A.mtx
expect 2 'would overwrite' A.mtx --rhs b.mtx -o link.mtx
holds b.mtx 2 -8 8
for output in absent/x.mtx .; do
  expect 2 'cannot write' A.mtx -o $output
  [ ! -s out ] || fail "the output $output was found unwritable only after solving"
done
[ ! -c /dev/full ] || expect 3 'No space left' A.mtx -o /dev/full
[ -z "$(find . -name '*.tmp')" ] || fail "a temporary file is left"

if [ -n "$data" ]; then
  # Even a direct solver leaves nos7 with a residual above 1e-8.
  for name in $(awk '$7 == "spd" && $11 == "yes" { print $1 }' "$data/matrices/expected.tsv") mhd1280b; do
    expect 0 'status +converged' "$data/matrices/$name.mtx"
  done
  expect 0 'status +converged' "$data/matrices/nos7.mtx" --tol 1e-6
fi

echo "$failures failures"
[ "$failures" = 0 ]
