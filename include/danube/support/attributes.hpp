// Markers that keep programs quick to compile. Every translation unit compiles the library code that it reaches, and
// GCC takes several times as long over a function that it optimises. In a new header:
//
// - Code that runs for every statement is DANUBE_OUTLINE, with plain inline helpers. Host loops need no marker.
// - Code that runs once for a solve, a matrix or a kernel, or that reports an error, is DANUBE_COLD.
// - A header of such code puts DANUBE_COLD_BEGIN after its last #include and DANUBE_COLD_END at its end, which covers
//   its templates and helpers too. Whatever runs for every statement or entry stays outside that pair.
// - DANUBE_TRIVIAL is for accessors and thin templates that both kinds of code call.
//
// Nothing is inlined into cold code: each template of the standard library and each implicit constructor, assignment or
// destructor that it calls is optimised on its own. So declare the special members of cold classes, if only as default.
#pragma once

#if defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(__clang__) && !defined(__EDG__) && !defined(__CUDACC__)
#define DANUBE_UNOPTIMISED [[gnu::optimize("O0")]]
#define DANUBE_COLD_BEGIN _Pragma("GCC push_options") _Pragma("GCC optimize(\"O0\")")
#define DANUBE_COLD_END _Pragma("GCC pop_options")
#else
#define DANUBE_UNOPTIMISED
#define DANUBE_COLD_BEGIN
#define DANUBE_COLD_END
#endif

#if defined(__GNUC__)
/// A frequently run function that is compiled once instead of at each call.
#define DANUBE_OUTLINE [[gnu::noinline]] inline
/// A function whose own speed does not matter.
#define DANUBE_COLD DANUBE_UNOPTIMISED [[gnu::cold, gnu::noinline]] inline
/// A function that is not worth a copy of its own: it is always inlined, and optimised only if its caller is.
#define DANUBE_TRIVIAL DANUBE_UNOPTIMISED [[gnu::always_inline]] inline
#else
#define DANUBE_OUTLINE inline
#define DANUBE_COLD inline
#define DANUBE_TRIVIAL inline
#endif
