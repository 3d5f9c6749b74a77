// Markers that keep programs quick to compile. Every translation unit compiles the library code that it reaches, and
// GCC takes several times as long over a function that it optimises. In a new header:
//
// - Work that is done for every statement is DANUBE_OUTLINE, with plain inline helpers.
// - Work that is done once for a solve, a matrix, a transfer or a kernel, or that reports an error, is DANUBE_COLD.
// - A header of such code, or of templates that only pass their operands on, puts DANUBE_COLD_BEGIN after its last
//   #include and DANUBE_COLD_END at its end. All between is unoptimised, even if it is marked DANUBE_OUTLINE.
// - An accessor that both kinds of code call is DANUBE_TRIVIAL.
// - A host loop over entries has no marker and stands outside any pair, so it is optimised as the program is.
// - A class that few programs use, but that is full of standard containers, takes a template parameter `Unused`. Even
//   an inline function that nobody calls instantiates the templates that it names.
//
// Nothing else is inlined into cold code, and each standard template that it calls is optimised on its own. So prefer
// `detail::sequence` to std::vector, `detail::text` to sums of strings and `detail::counted_ptr` to std::shared_ptr.
#pragma once

#if defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(__clang__) && !defined(__EDG__) && !defined(__CUDACC__)
#define DANUBE_UNOPTIMISED [[gnu::optimize("O0")]]
// These passes take a third of the time at -O2, and gain nothing on code that is all branches and calls. Naming a lower
// level instead would keep helpers from being inlined.
#define DANUBE_LIGHTLY_OPTIMISED                                                                                    \
  [[gnu::optimize("no-tree-pre,no-code-hoisting,no-tree-vrp,no-tree-pta,no-tree-vectorize,no-tree-tail-merge",      \
                  "no-gcse,no-cse-follow-jumps,no-rerun-cse-after-loop,no-thread-jumps,no-crossjumping,no-ipa-sra", \
                  "no-expensive-optimizations,no-schedule-insns2,no-partial-inlining,no-inline-functions")]]
#define DANUBE_COLD_BEGIN _Pragma("GCC push_options") _Pragma("GCC optimize(\"O0\")")
#define DANUBE_COLD_END _Pragma("GCC pop_options")
#else
#define DANUBE_UNOPTIMISED
#define DANUBE_LIGHTLY_OPTIMISED
#define DANUBE_COLD_BEGIN
#define DANUBE_COLD_END
#endif

#if defined(__GNUC__)
/// A frequently run function that is compiled once instead of at each call.
#define DANUBE_OUTLINE DANUBE_LIGHTLY_OPTIMISED [[gnu::noinline]] inline
/// A function whose own speed does not matter. Not `gnu::cold`, with which its caller would be optimised for size.
#define DANUBE_COLD DANUBE_UNOPTIMISED [[gnu::noinline]] inline
/// A function that is not worth a copy of its own: it is always inlined, and optimised only if its caller is.
#define DANUBE_TRIVIAL DANUBE_UNOPTIMISED [[gnu::always_inline]] inline
/// GCC drops the call of a function that does nothing else, unless that is DANUBE_TRIVIAL.
#define DANUBE_PREFETCH(address) __builtin_prefetch(address)
#else
#define DANUBE_PREFETCH(address) static_cast<void>(address)
#define DANUBE_OUTLINE inline
#define DANUBE_COLD inline
#define DANUBE_TRIVIAL inline
#endif
