// Attributes that keep programs quick to compile: every translation unit compiles the library code that it reaches.
#pragma once

#if defined(__GNUC__)
/// A frequently run function that is compiled once instead of at each call.
#define DANUBE_OUTLINE [[gnu::noinline]] inline
/// A rarely run function: set-up, source generation, error reporting.
#define DANUBE_COLD [[gnu::cold, gnu::noinline]] inline
/// A function of an instruction or two, which is not worth a copy of its own even where nothing else is inlined.
#define DANUBE_TRIVIAL [[gnu::always_inline]] inline
#else
#define DANUBE_OUTLINE inline
#define DANUBE_COLD inline
#define DANUBE_TRIVIAL inline
#endif
