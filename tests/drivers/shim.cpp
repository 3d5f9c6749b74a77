#include "drivers/shim.hpp"

#include <dlfcn.h>

#include <cstring>
#include <string>

#include "danube/ocl/cl.hpp"

#define LOADER(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace shim {

static bool runs_out(long& left) {
  if (left == 0) return ++refusals > 0;
  if (left > 0) --left;
  return false;
}

// The parameters' names differ from those in the Khronos header.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host, cl_int* status) {
  if (runs_out(allocations_left)) {
    if (status != nullptr) *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return nullptr;
  }
  cl_mem made = LOADER(clCreateBuffer)(context, flags, bytes, host, status);
  buffer_references += made != nullptr ? 1 : 0;
  return made;
}

cl_int clRetainMemObject(cl_mem memory) { return ++buffer_references, LOADER(clRetainMemObject)(memory); }
cl_int clReleaseMemObject(cl_mem memory) { return --buffer_references, LOADER(clReleaseMemObject)(memory); }

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void(CL_CALLBACK* notify)(cl_program, void*), void* data) {
  if (runs_out(builds_left)) return CL_BUILD_PROGRAM_FAILURE;
  return LOADER(clBuildProgram)(program, count, devices, options, notify, data);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts, const size_t* lengths,
                                     cl_int* status) {
  if (!lacks_double) return LOADER(clCreateProgramWithSource)(context, count, texts, lengths, status);
  const char* parts[] = {"#define double no_such_type\n#define double2 no_such_type\n", texts[0]};
  return LOADER(clCreateProgramWithSource)(context, 2, parts, nullptr, status);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void* value, size_t* size) {
  const cl_int status = LOADER(clGetDeviceInfo)(device, what, room, value, size);
  if (lacks_double && what == CL_DEVICE_EXTENSIONS && value != nullptr && status == CL_SUCCESS) {
    while (char* const found = std::strstr(static_cast<char*>(value), "fp64")) *found = '_';
  }
  return status;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace shim
