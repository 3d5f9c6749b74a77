// VkFFT's OpenCL backend, on danube's device and queue.
#if __has_include(<vkFFT.h>)
#include <cstdint>
#include <danube/backend/memory.hpp>
#include <memory>
#include <stdexcept>
#include <string>

#include "fft/contestant.hpp"

#define VKFFT_BACKEND 3
#include <vkFFT.h>

namespace bench::fft {
namespace {

void check(VkFFTResult status) {
  if (status != VKFFT_SUCCESS) throw std::runtime_error("VkFFT error " + std::to_string(status));
}

// VkFFT keeps pointers to all of these.
struct vkfft_plan {
  vkfft_plan() = default;
  vkfft_plan(const vkfft_plan&) = delete;
  vkfft_plan& operator=(const vkfft_plan&) = delete;
  ~vkfft_plan() { deleteVkFFT(&application); }

  danube::backend::mem_handle in, out;
  cl_mem raw_in = nullptr, raw_out = nullptr;
  cl_context context = danube::ocl::current_context().handle().get();
  cl_device_id device = danube::ocl::current_device().id();
  cl_command_queue queue = danube::ocl::get_queue().handle().get();
  std::uint64_t bytes = 0;
  VkFFTApplication application{};
};

prepared prepare_vkfft(const workload& work, const void* input) {
  const auto plan = std::make_shared<vkfft_plan>();
  plan->bytes = work.bytes();
  plan->in = danube::backend::allocate(work.bytes(), {});
  plan->out = danube::backend::allocate(work.bytes(), {});
  danube::backend::memory_write(plan->in, 0, work.bytes(), input);
  plan->raw_in = plan->in.opencl_handle().get();
  plan->raw_out = plan->out.opencl_handle().get();

  VkFFTConfiguration settings{};
  settings.FFTdim = work.sides.size();
  for (std::size_t axis = 0; axis < work.sides.size(); ++axis) settings.size[axis] = work.sides.rbegin()[long(axis)];
  settings.numberBatches = work.batch;
  settings.doublePrecision = work.is_double;
  settings.makeForwardPlanOnly = 1;
  settings.device = &plan->device;
  settings.context = &plan->context;
  settings.isInputFormatted = 1;
  settings.inputBuffer = &plan->raw_in;
  settings.buffer = &plan->raw_out;
  settings.inputBufferSize = settings.bufferSize = &plan->bytes;
  check(initializeVkFFT(&plan->application, settings));
  const auto run = [plan] {
    VkFFTLaunchParams launch{};
    launch.commandQueue = &plan->queue;
    check(VkFFTAppend(&plan->application, -1, &launch));
  };
  return {run, [plan] { clFinish(plan->queue); },
          [plan](std::size_t offset, std::size_t bytes, void* host) {
            danube::backend::memory_read(plan->out, offset, bytes, host);
          }};
}

const bool vkfft_is_added = contestants().emplace("vkfft", prepare_vkfft).second;

}  // namespace
}  // namespace bench::fft
#endif
