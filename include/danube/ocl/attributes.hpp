// Every program compiles the runtime's set-up code, which then spends its time in the driver. Not optimising that code
// takes about a quarter of a second off each GCC compilation.
#pragma once

#include "danube/support/attributes.hpp"

#if defined(__GNUC__) && !defined(__clang__)
#define DANUBE_UNOPTIMISED [[gnu::optimize("O0")]]
#else
#define DANUBE_UNOPTIMISED
#endif

/// A function whose own speed does not matter at all.
#define DANUBE_SETUP DANUBE_UNOPTIMISED DANUBE_COLD
