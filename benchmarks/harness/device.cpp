#include "harness/device.hpp"

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "harness/timing.hpp"

namespace bench {
namespace {

constexpr const char* triad_source = R"cl(
kernel void triad(global PACK* restrict w, global const PACK* restrict x, global const PACK* restrict y) {
  const size_t i = get_global_id(0);
  w[i] = x[i] + 2.0f * y[i];
})cl";

void check(cl_int status) {
  if (status != CL_SUCCESS) throw std::runtime_error("OpenCL error " + std::to_string(status));
}

template <class Handle>
using owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int(CL_API_CALL*)(Handle)>;

/// Owns what `create(arguments..., &status)` returns.
template <class Create, class Release, class... Arguments>
auto make(Create create, Release release, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  auto* const handle = create(arguments..., &status);
  check(status);
  return owned<std::remove_const_t<decltype(handle)>>(handle, release);
}

template <class T>
T query(cl_device_id device, cl_device_info what) {
  T value{};
  check(clGetDeviceInfo(device, what, sizeof value, &value, nullptr));
  return value;
}

owned<cl_kernel> build_triad(cl_context context, cl_device_id device, std::size_t floats_per_item) {
  const char* source = triad_source;
  const auto program = make(clCreateProgramWithSource, clReleaseProgram, context, 1U, &source, nullptr);
  const std::string options = "-w -DPACK=float" + std::to_string(floats_per_item);
  check(clBuildProgram(program.get(), 1, &device, options.c_str(), nullptr, nullptr));
  return make(clCreateKernel, clReleaseKernel, program.get(), "triad");
}

}  // namespace

bool is_cpu(cl_device_id device) { return (query<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0; }

double measure_bandwidth(cl_device_id device, std::size_t array_bytes) {
  constexpr std::size_t granule = 1 << 20;  // a whole number of groups in every shape below
  const std::size_t bytes =
      std::min<cl_ulong>(array_bytes, query<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE) / 2) / granule * granule;
  const auto context = make(clCreateContext, clReleaseContext, nullptr, 1U, &device, nullptr, nullptr);
  const auto queue = make(clCreateCommandQueue, clReleaseCommandQueue, context.get(), device, 0U);
  std::vector<owned<cl_mem>> arrays;
  for (const float fill : {0.0F, 0.3F, 0.7F}) {
    arrays.push_back(make(clCreateBuffer, clReleaseMemObject, context.get(), 0U, bytes, nullptr));
    check(clEnqueueFillBuffer(queue.get(), arrays.back().get(), &fill, sizeof fill, 0, bytes, 0, nullptr, nullptr));
  }

  double best = 0;
  for (const std::size_t floats_per_item : {4U, 16U}) {
    const auto kernel = build_triad(context.get(), device, floats_per_item);
    for (cl_uint position = 0; position < arrays.size(); ++position) {
      cl_mem array = arrays[position].get();
      check(clSetKernelArg(kernel.get(), position, sizeof(cl_mem), &array));
    }
    const std::size_t items = bytes / (floats_per_item * sizeof(float));
    for (const std::size_t group : {64U, 256U, 1024U}) {
      const auto launch = [&] {
        return clEnqueueNDRangeKernel(queue.get(), kernel.get(), 1, nullptr, &items, &group, 0, nullptr, nullptr);
      };
      if (launch() != CL_SUCCESS) continue;  // the group is too large for this device
      const auto wait = [&] { check(clFinish(queue.get())); };
      best = std::max(best, 3 * static_cast<double>(bytes) /
                                time_per_call(
                                    {10}, [&] { check(launch()); }, wait));
    }
  }
  if (best == 0) throw std::runtime_error("the device ran no bandwidth kernel");
  return best;
}

double measure_transfers(cl_device_id device) {
  constexpr std::size_t bytes = 64 << 20;
  const auto context = make(clCreateContext, clReleaseContext, nullptr, 1U, &device, nullptr, nullptr);
  const auto queue = make(clCreateCommandQueue, clReleaseCommandQueue, context.get(), device, 0U);
  const auto target = make(clCreateBuffer, clReleaseMemObject, context.get(), 0U, bytes, nullptr);
  const auto pinned =
      make(clCreateBuffer, clReleaseMemObject, context.get(), cl_mem_flags{CL_MEM_ALLOC_HOST_PTR}, bytes, nullptr);
  cl_int status = CL_SUCCESS;
  void* const host =
      clEnqueueMapBuffer(queue.get(), pinned.get(), CL_TRUE, CL_MAP_WRITE, 0, bytes, 0, nullptr, nullptr, &status);
  check(status);
  std::fill_n(static_cast<char*>(host), bytes, 1);
  const auto write = [&] {
    check(clEnqueueWriteBuffer(queue.get(), target.get(), CL_FALSE, 0, bytes, host, 0, nullptr, nullptr));
  };
  const auto wait = [&] { check(clFinish(queue.get())); };
  const double seconds = time_per_call({3}, write, wait);
  check(clEnqueueUnmapMemObject(queue.get(), pinned.get(), host, 0, nullptr, nullptr));
  wait();
  return bytes / seconds;
}

}  // namespace bench
