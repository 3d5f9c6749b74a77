// The configuration macros, in a program that has chosen its own OpenCL version.
#define VIENNACL_NO_CURRENT_CONTEXT
#define VIENNACL_PROFILING_ENABLED
#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 110

#include "../backend/support.hpp"
#include "danube/danube.hpp"  // all of which must compile at that version

using namespace danube;
using namespace runtime_test;

static_assert(100 * VIENNACL_MAJOR_VERSION + 10 * VIENNACL_MINOR_VERSION + VIENNACL_PATCH_VERSION == 171);

int main() {
  const ocl::context& chosen = ocl::get_context(0);
  const mem_handle y = upload({1, 2}, chosen);
  affine(y, y, 2, 1);
  if (download(y) != ints{3, 5}) return 1;

  cl_command_queue_properties properties = 0;
  clGetCommandQueueInfo(chosen.get_queue().handle(), CL_QUEUE_PROPERTIES, sizeof properties, &properties, nullptr);
  if ((properties & CL_QUEUE_PROFILING_ENABLE) == 0) return 2;

  const context implicit;
  try {
    upload({1}, implicit);
  } catch (const ocl::invalid_context& error) {
    return says("VIENNACL_NO_CURRENT_CONTEXT")(error) ? 0 : 3;
  }
  return 4;
}
