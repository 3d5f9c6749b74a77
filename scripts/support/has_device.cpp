// Exits with 0 if some OpenCL driver offers a device. A registered driver alone proves nothing: its card may be absent.
#define CL_TARGET_OPENCL_VERSION 120
#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

int main() {
  constexpr cl_uint capacity = 32;
  cl_platform_id platforms[capacity];
  cl_uint count = 0;
  if (clGetPlatformIDs(capacity, platforms, &count) != CL_SUCCESS) return 1;
  for (cl_uint i = 0; i < count && i < capacity; ++i) {
    cl_uint devices = 0;
    if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 0, nullptr, &devices) == CL_SUCCESS && devices > 0) return 0;
  }
  return 1;
}
