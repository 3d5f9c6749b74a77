#include "drivers/shim.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <cstring>
#include <map>
#include <new>
#include <utility>

#include "danube/ocl/cl.hpp"

// Calls the loader's function. The temporary lasts until the end of the caller's full expression.
#define LOADER(function)                                                                            \
  (in_driver(), [] {                                                                                \
    static const auto found = reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function)); \
    return found;                                                                                   \
  }())
// As LOADER, for a call that `commands_left` counts.
#define COMMAND(function) command_fails() ? CL_OUT_OF_RESOURCES : LOADER(function)

namespace shim {
namespace {

struct in_driver {
  const bool watched = std::exchange(watches_heap, false);
  ~in_driver() { watches_heap = watched; }
};

bool runs_out(long& left) {
  if (left == 0) return ++refusals > 0;
  if (left > 0) --left;
  return false;
}

bool command_fails() {
  if (!runs_out(commands_left)) return false;
  commands_left = -1;
  return true;
}

std::nullptr_t refuse(cl_int* status, cl_int reason) {
  if (status != nullptr) *status = reason;
  return nullptr;
}

template <class Object>
Object count_in(long& references, Object made) {
  references += made != nullptr ? 1 : 0;
  return made;
}

cl_int count_event(const cl_event* event, cl_int status) {
  held.events += event != nullptr && status == CL_SUCCESS ? 1 : 0;
  return status;
}

template <class Value>
void answer(void* place, Value value) {
  std::memcpy(place, &value, sizeof value);
}

/// The size of each argument that has been set.
std::map<cl_uint, std::size_t>& arguments_of(cl_kernel kernel) {
  static auto* const all = new std::map<cl_kernel, std::map<cl_uint, std::size_t>>;
  return (*all)[kernel];
}

std::size_t argument_bytes(cl_kernel kernel) {
  const in_driver unwatched;
  std::size_t end = 0;
  for (const auto& [position, bytes] : arguments_of(kernel)) {
    const std::size_t alignment = bytes < 16 ? bytes : 16;
    end = (end + alignment - 1) / alignment * alignment + bytes;
  }
  return end;
}

}  // namespace

// The parameters' names differ from those in the Khronos header.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

// Devices

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void* value, size_t* size) {
  const cl_int status = LOADER(clGetDeviceInfo)(device, what, room, value, size);
  if (value == nullptr || status != CL_SUCCESS) return status;
  if (lacks_double && what == CL_DEVICE_EXTENSIONS) {
    while (char* const found = std::strstr(static_cast<char*>(value), "fp64")) *found = '_';
  }
  if (is_outdated && what == CL_DEVICE_VERSION) std::memcpy(value, "OpenCL 1.1", 10);
  if (is_narrow && what == CL_DEVICE_PROFILE) std::memcpy(value, "EMBEDDED", sizeof "EMBEDDED");
  if (is_narrow && what == CL_DEVICE_TYPE) answer<cl_device_type>(value, CL_DEVICE_TYPE_GPU);
  if (is_narrow && what == CL_DEVICE_MAX_WORK_ITEM_SIZES) answer(value, widest_group);
  if (is_narrow && what == CL_DEVICE_MAX_MEM_ALLOC_SIZE) answer<cl_ulong>(value, largest_buffer);
  return status;
}

// Buffers

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host, cl_int* status) {
  if (is_narrow && bytes > largest_buffer) return refuse(status, CL_INVALID_BUFFER_SIZE);
  if (runs_out(allocations_left)) return refuse(status, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  return count_in(held.buffers, LOADER(clCreateBuffer)(context, flags, bytes, host, status));
}

cl_int clRetainMemObject(cl_mem memory) { return ++held.buffers, LOADER(clRetainMemObject)(memory); }
cl_int clReleaseMemObject(cl_mem memory) { return --held.buffers, LOADER(clReleaseMemObject)(memory); }

// Programs and kernels

cl_program clCreateProgramWithSource(cl_context context, cl_uint /*count*/, const char** texts,
                                     const size_t* /*lengths*/, cl_int* status) {
  const char* parts[] = {lacks_double ? "#define double no_such_type\n#define double2 no_such_type\n" : "", texts[0]};
  return count_in(held.programs_and_kernels, LOADER(clCreateProgramWithSource)(context, 2, parts, nullptr, status));
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                                     const size_t* sizes, const unsigned char** binaries, cl_int* statuses,
                                     cl_int* status) {
  return count_in(held.programs_and_kernels,
                  LOADER(clCreateProgramWithBinary)(context, count, devices, sizes, binaries, statuses, status));
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void(CL_CALLBACK* notify)(cl_program, void*), void* data) {
  if (runs_out(builds_left)) return CL_BUILD_PROGRAM_FAILURE;
  return LOADER(clBuildProgram)(program, count, devices, options, notify, data);
}

cl_int clGetProgramInfo(cl_program program, cl_program_info what, size_t room, void* value, size_t* size) {
  return LOADER(clGetProgramInfo)(program, what, room, value, size);
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status) {
  if (command_fails()) return refuse(status, CL_OUT_OF_RESOURCES);
  const in_driver unwatched;
  cl_kernel made = LOADER(clCreateKernel)(program, name, status);
  arguments_of(made).clear();
  return count_in(held.programs_and_kernels, made);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what, size_t room,
                                void* value, size_t* size) {
  const cl_int status = LOADER(clGetKernelWorkGroupInfo)(kernel, device, what, room, value, size);
  if (is_narrow && what == CL_KERNEL_WORK_GROUP_SIZE) answer(value, largest_custom_group);
  return status;
}

cl_int clRetainProgram(cl_program program) { return ++held.programs_and_kernels, LOADER(clRetainProgram)(program); }
cl_int clReleaseProgram(cl_program program) { return --held.programs_and_kernels, LOADER(clReleaseProgram)(program); }
cl_int clRetainKernel(cl_kernel kernel) { return ++held.programs_and_kernels, LOADER(clRetainKernel)(kernel); }
cl_int clReleaseKernel(cl_kernel kernel) { return --held.programs_and_kernels, LOADER(clReleaseKernel)(kernel); }

// Commands

cl_int clSetKernelArg(cl_kernel kernel, cl_uint position, size_t bytes, const void* value) {
  const in_driver unwatched;
  arguments_of(kernel)[position] = bytes;
  return COMMAND(clSetKernelArg)(kernel, position, bytes, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t* offset,
                              const size_t* items, const size_t* group, cl_uint waits, const cl_event* list,
                              cl_event* event) {
  if (is_narrow && group != nullptr && *group > widest_group) return CL_INVALID_WORK_ITEM_SIZE;
  if (argument_bytes(kernel) > most_argument_bytes) return CL_INVALID_KERNEL_ARGS;
  return count_event(event,
                     COMMAND(clEnqueueNDRangeKernel)(queue, kernel, rank, offset, items, group, waits, list, event));
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset, size_t bytes,
                           void* host, cl_uint waits, const cl_event* list, cl_event* event) {
  const cl_int status = COMMAND(clEnqueueReadBuffer)(queue, memory, blocks, offset, bytes, host, waits, list, event);
  if (status == CL_SUCCESS) may_be_reading = blocks == CL_FALSE;
  return count_event(event, status);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset, size_t bytes,
                            const void* host, cl_uint waits, const cl_event* list, cl_event* event) {
  may_be_writing = true;
  return count_event(event,
                     COMMAND(clEnqueueWriteBuffer)(queue, memory, blocks, offset, bytes, host, waits, list, event));
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                           size_t bytes, cl_uint waits, const cl_event* list, cl_event* event) {
  return count_event(event,
                     COMMAND(clEnqueueCopyBuffer)(queue, from, to, from_offset, to_offset, bytes, waits, list, event));
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem memory, const void* pattern, size_t length, size_t offset,
                           size_t bytes, cl_uint waits, const cl_event* list, cl_event* event) {
  return count_event(event,
                     COMMAND(clEnqueueFillBuffer)(queue, memory, pattern, length, offset, bytes, waits, list, event));
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint waits, const cl_event* list, cl_event* event) {
  return count_event(event, COMMAND(clEnqueueMarkerWithWaitList)(queue, waits, list, event));
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint waits, const cl_event* list, cl_event* event) {
  return count_event(event, COMMAND(clEnqueueBarrierWithWaitList)(queue, waits, list, event));
}

cl_int clReleaseEvent(cl_event event) { return --held.events, LOADER(clReleaseEvent)(event); }
cl_int clFlush(cl_command_queue queue) { return COMMAND(clFlush)(queue); }

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  const cl_int status = COMMAND(clWaitForEvents)(count, events);
  if (status == CL_SUCCESS) may_be_reading = false;
  return status;
}

cl_int clFinish(cl_command_queue queue) {
  may_be_writing = may_be_reading = false;
  return COMMAND(clFinish)(queue);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace shim

// The heap

void* operator new(std::size_t bytes, const std::nothrow_t& /*unused*/) noexcept {
  if (shim::watches_heap) {
    if (shim::runs_out(shim::host_allocations_left)) return nullptr;
    ++shim::held.host_blocks;
  }
  return std::malloc(bytes == 0 ? 1 : bytes);
}

void* operator new(std::size_t bytes) {
  void* const block = operator new(bytes, std::nothrow);
  return block != nullptr ? block : throw std::bad_alloc();
}

void operator delete(void* block) noexcept {
  if (shim::watches_heap && block != nullptr) --shim::held.host_blocks;
  std::free(block);
}

void operator delete(void* block, std::size_t /*bytes*/) noexcept { operator delete(block); }
