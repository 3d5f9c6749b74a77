#!/usr/bin/env bash
# Runs danube-solve as its users do. Usage: danube_solve.sh PROGRAM
# With DANUBE_TEST_DATA set, it also solves matrices of that folder.
program=$(realpath "$1")
data=${DANUBE_TEST_DATA:+$(realpath "$DANUBE_TEST_DATA")}
# shellcheck source=support.sh
source "$(dirname "${BASH_SOURCE[0]}")/support.sh"

# expect STATUS PATTERN ARGUMENT...: the exit status, and a pattern in the report (status 0) or else in the message.
expect() {
  local status=$1 pattern=$2 stream=err
  shift 2
  run "$status" "$program" "$@"
  [ "$status" = 0 ] && stream=out
  grep -qE -- "$pattern" $stream || fail "danube-solve $*: no '$pattern'"
  [ "$status" != 0 ] || [ ! -s err ] || fail "danube-solve $*: wrote to standard error"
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

# Choosing a method
market general.mtx 'array real general' '3 3' 4 2 0 1 3 1 0 -1 5
market general_b.mtx 'array real general' '3 1' 2 -7 13
market saddle.mtx 'array real symmetric' '2 2' 1 1 0
market signs.mtx 'array real symmetric' '3 3' 2 1 0 -3 1 4
market tall.mtx 'array real general' '3 2' 1 0 1 0 1 1
market wide.mtx 'array complex general' '1 2' '0 1' '1 0'
market one.mtx 'array real general' '1 1' 1
expect 0 'chosen +cg.*looks definite' A.mtx
expect 0 'chosen +bicgstab \+ none.*not symmetric' general.mtx
expect 0 'chosen +gmres \+ ilut.*zero' saddle.mtx -o x.mtx
holds x.mtx 1 1
expect 0 'chosen +idr.*\(1, 2\) and \(2, 1\)' general.mtx --preconditioner jacobi
expect 0 'chosen +no jacobi.*row 2' saddle.mtx --solver minres
for preconditioner in amg ilu0 ichol0 chow-patel-ilu chow-patel-icc ilut block-ilu block-jacobi spai fspai chebyshev row-scaling; do
  expect 0 "method +cg, preconditioner $preconditioner," A.mtx --rhs b.mtx --preconditioner $preconditioner -o x.mtx
  holds x.mtx 1 -2 3
done
expect 0 'iterations +1$' A.mtx --preconditioner block-jacobi --block-size 3
expect 0 'method +minres, preconditioner jacobi' signs.mtx -o x.mtx
holds x.mtx 1 1 1
market wide_block.mtx 'array real symmetric' '2 2' 1 3 2
expect 0 'chosen +minres' wide_block.mtx
market negative.mtx 'array real symmetric' '2 2' -2 1 -3
expect 0 'chosen +cg' negative.mtx
for solver in cg minres bicgstab gmres fgmres idr lsqr; do
  expect 0 "method +$solver," complex.mtx --rhs complex_b.mtx --solver $solver -o x.mtx
  holds x.mtx 1 0 0 1
  expect 0 'precision mixed' --size 6 --solver $solver --precision mixed --tol 1e-12
done
for solver in bicgstab gmres idr; do
  expect 0 converged general.mtx --rhs general_b.mtx --solver $solver -o x.mtx
  holds x.mtx 1 -2 3
done
expect 0 'iterations +3$' general.mtx --solver gmres
expect 0 'iterations +[1-9][0-9]$' general.mtx --solver gmres --restart 1
expect 0 converged general.mtx --solver idr --shadow-dim 1

# Least squares, and the shortest of many solutions
expect 0 '3 rows, 2 columns' tall.mtx --rhs b.mtx -o x.mtx
grep -q '^slope' out || fail "a least-squares report has no slope"
holds x.mtx 6.666667 -3.333333
expect 0 'chosen +lsqr' wide.mtx --rhs one.mtx -o x.mtx
holds x.mtx 0 -0.5 0.5 0

# Pictures
# shows FILE PATTERN...: the file is a whole SVG document that holds each pattern.
shows() {
  local file=$1 pattern
  shift
  [ "$(tail -n 1 "$file")" = '</svg>' ] || fail "$file is not complete"
  ! grep -qE '[ ,"]-?(nan|inf)[ ,"]' "$file" || fail "$file has a number that is not finite"
  ! command -v xmllint >/dev/null || xmllint --noout "$file" || fail "$file is not well-formed"
  for pattern; do grep -qF -- "$pattern" "$file" || fail "$file does not show '$pattern'"; done
}
expect 0 'iterations +3$' A.mtx --rhs b.mtx --plot c.svg --spy s.svg
shows c.svg '3 iterations; converged' 'tolerance 1e-08' '<circle'
grep -qE 'points="([0-9.,]+ ){3}[0-9.,]+"' c.svg || fail "the plot does not have a point for each iteration"
shows s.svg '3 x 3, 7 entries' 'd="M0 0.5h2M0 1.5h3M1 2.5h2"'
expect 0 converged tall.mtx --spy s.svg
shows s.svg '3 x 2'
expect 0 converged A.mtx --rhs zero_b.mtx --plot c.svg
shows c.svg '0 iterations'
expect 1 'iteration limit' --size 40 --max-iterations 3 --plot c.svg --spy s.svg
shows c.svg 'not converged: iteration limit'
shows s.svg 'a cell covers 320 x 320'
[ "$(wc -c <s.svg)" -lt 20000 ] || fail "the picture of a large matrix is not small"
awkward=$'<b>&\001\303\251\357\277\276.mtx'
cp A.mtx "$awkward"
expect 0 converged "$awkward" --plot c.svg --spy s.svg
for picture in c.svg s.svg; do shows $picture $'&#60;b&#62;&#38;\\x01\303\251\\xEF\\xBF\\xBE.mtx'; done
if cp A.mtx $'\377\303.mtx' 2>/dev/null; then # not every file system takes invalid UTF-8
  expect 0 converged $'\377\303.mtx' --spy s.svg
  shows s.svg '\xFF\xC3.mtx'
fi
"$program" A.mtx --spy - >out 2>err || fail "a picture on standard output failed"
shows out '3 x 3'
grep -q '^status' err || fail "with --spy -, the report belongs on standard error"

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
expect 1 'breakdown.*indefinite' indefinite.mtx --solver cg --preconditioner none
market singular.mtx 'array real general' '3 3' 1 2 3 1 2 3 0 1 1
expect 1 'not converged.*singular' singular.mtx --rhs b.mtx
grep -qE '^chosen.*then gmres' out || fail "the report does not list the methods that were tried"
# In float this is 1 x = 1, which the device solves exactly; the residual of the real data is 1e-8.
market nearly_one.mtx 'array real general' '1 1' 1.00000001
expect 1 'precision double' nearly_one.mtx --rhs one.mtx --precision float --tol 1e-9
grep -qE '^residual +1.000e-08' out || fail "a float run was not judged on the data as read"

# Bad input
refuses() {
  local pattern=$1
  market bad.mtx "${@:2}"
  expect 2 "$pattern" bad.mtx --solver cg --preconditioner jacobi
  [ "$(cat out err | wc -l)" = 1 ] || fail "'$pattern' is not the only line"
}
refuses '2 x 3, not square' 'coordinate real general' '2 3 0'
refuses 'is empty' 'coordinate real general' '0 0 0'
refuses 'bad.mtx:3: .*decimal comma' 'coordinate real general' '1 1 1' '1 1 1,5'
refuses 'out of proportion' 'coordinate real general' '4000000000 4000000000 1' '1 1 1'
refuses 'out of proportion' 'coordinate real general' '1 4000000000 1' '1 1 1'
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
expect 2 'jacobi does not apply to lsqr' tall.mtx --preconditioner jacobi
expect 2 'ilut does not apply to lsqr' tall.mtx --preconditioner ilut
expect 2 'does not divide the 3 rows' A.mtx --preconditioner amg --block-size 2
expect 2 'needs --preconditioner amg or' A.mtx --block-size 3
expect 2 'ichol0 needs a symmetric' general.mtx --preconditioner ichol0
expect 2 'restart needs --solver' A.mtx --restart 5
expect 2 'shadow-dim needs --solver idr' A.mtx --solver gmres --shadow-dim 2
expect 2 'from 1 to 16' A.mtx --solver idr --shadow-dim 17
expect 2 '--size' --size 2000
expect 2 'excludes' A.mtx --size 3
expect 2 "'ilu' is none of jacobi" A.mtx --preconditioner ilu
expect 2 'not expected: b.mtx' A.mtx b.mtx
expect 2 'matches no OpenCL device' A.mtx --device no-such-device

# Outputs
ln -s b.mtx link.mtx
expect 2 'would overwrite' A.mtx -o ./A.mtx
expect 2 'would overwrite' A.mtx --rhs b.mtx -o link.mtx
expect 2 'would overwrite' A.mtx --spy A.mtx
expect 2 'would overwrite' A.mtx --rhs b.mtx --plot link.mtx
holds b.mtx 2 -8 8
ln -s new.svg dangling.svg
expect 2 'same file' A.mtx --plot ./new.svg --spy dangling.svg
expect 2 'same file' A.mtx --plot - -o -
expect 2 'cannot write' A.mtx --plot absent/c.svg
for output in absent/x.mtx .; do
  expect 2 'cannot write' A.mtx -o $output
  [ ! -s out ] || fail "the output $output was found unwritable only after solving"
done
[ ! -c /dev/full ] || expect 3 'No space left' A.mtx -o /dev/full
[ -z "$(find . -name '*.tmp')" ] || fail "a temporary file is left"

if [ -n "$data" ]; then
  for name in $(awk '$11 == "yes" { print $1 }' "$data/matrices/expected.tsv") ash219 lp_e226; do
    expect 0 'status +converged' "$data/matrices/$name.mtx"
  done
  expect 1 'not converged' "$data/matrices/ca-GrQc.mtx"
  # Even a direct solver leaves nos7 with a residual above 1e-8.
  expect 0 'status +converged' "$data/matrices/nos7.mtx" --tol 1e-6
fi

finish
