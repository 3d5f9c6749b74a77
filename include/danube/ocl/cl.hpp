// The Khronos header, at whichever version the program has chosen. The library itself calls only OpenCL 1.2.
#pragma once

#if !defined(CL_TARGET_OPENCL_VERSION) && defined(CL_HPP_TARGET_OPENCL_VERSION)
#define CL_TARGET_OPENCL_VERSION CL_HPP_TARGET_OPENCL_VERSION
#elif !defined(CL_TARGET_OPENCL_VERSION)
#define CL_TARGET_OPENCL_VERSION 120
#endif

#if defined(__APPLE__) && !__has_include(<CL/cl.h>)
#ifndef CL_SILENCE_DEPRECATION
#define CL_SILENCE_DEPRECATION
#endif
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

#if !defined(CL_VERSION_1_1)
#error "danube needs CL_TARGET_OPENCL_VERSION to be 110 or higher"
#elif !defined(CL_VERSION_1_2)
// The program hides OpenCL 1.2 from itself; the loader still has these.
#define CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT (1 << 7)
extern "C" {
CL_API_ENTRY cl_int CL_API_CALL clRetainDevice(cl_device_id);
CL_API_ENTRY void* CL_API_CALL clGetExtensionFunctionAddressForPlatform(cl_platform_id, const char*);
CL_API_ENTRY cl_int CL_API_CALL clEnqueueMarkerWithWaitList(cl_command_queue, cl_uint, const cl_event*, cl_event*);
CL_API_ENTRY cl_int CL_API_CALL clEnqueueBarrierWithWaitList(cl_command_queue, cl_uint, const cl_event*, cl_event*);
CL_API_ENTRY cl_int CL_API_CALL clEnqueueFillBuffer(cl_command_queue, cl_mem, const void*, size_t, size_t, size_t,
                                                    cl_uint, const cl_event*, cl_event*);
}
#endif
