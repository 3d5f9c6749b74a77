#!/usr/bin/env bash
# Compiles every block of C++ in the manual. A word after "```cpp" names the namespace in operands.hpp whose variables
# the block may use; the default is "sparse".
#
# usage: snippets.sh <compiler> [<option>...]
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

awk '
  /```/ && !/^ *```[a-z ]*$/ { print FILENAME ":" FNR ": a broken code fence" >"/dev/stderr"; broken = 1 }
  /^```cpp/ { kind = NF > 1 ? $2 : "sparse"; inside = 1; first = FNR + 1; body = ""; next }
  inside && /^```/ {
    inside = 0
    is_whole = body ~ /(^|\n)(struct|int main)/
    printf "#if HAS_%s\n%snamespace operands::%s::snippet_%d {\n", toupper(kind), includes, kind, ++count
    printf "%s\n#line %d \"%s\"\n%s%s}\n#endif\n", is_whole ? "" : "void use() {", first, FILENAME, body, is_whole ? "" : "}"
    includes = ""
  }
  inside && /^#include/ { includes = includes $0 "\n"; $0 = "" }
  inside { body = body $0 "\n" }
  BEGIN { print "#include \"docs/operands.hpp\"" }
  END { exit count == 0 || broken || inside }
' "$root/README.md" "$root"/docs/*.md >snippets.cpp
"$@" -std=c++17 -fsyntax-only -w -I"$root/include" -I"$root/tests" snippets.cpp
