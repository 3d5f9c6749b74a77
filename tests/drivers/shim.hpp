// Stands between the library and the OpenCL loader, to make the driver fail or lack something.
#pragma once

#include <cstddef>

namespace shim {

/// So many more calls succeed, and all later ones fail. A negative number never runs out.
inline long allocations_left = -1, builds_left = -1;
inline std::size_t refusals = 0;
/// The references to buffers that are held.
inline long buffer_references = 0;
/// Hides fp64, and makes programs that use it fail to build.
inline bool lacks_double = false;

}  // namespace shim
