// cuFFT, on the first CUDA device.
#if __has_include(<cufft.h>)
#include <cuda_runtime_api.h>
#include <cufft.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "fft/contestant.hpp"

namespace bench::fft {
namespace {

void check_cuda(int status) {
  if (status != 0) throw std::runtime_error("CUDA error " + std::to_string(status));
}

template <class Complex, class Execute>
prepared prepare_with(const workload& work, const void* input, cufftType type, Execute execute) {
  const auto allocate = [&] {
    void* memory = nullptr;
    check_cuda(cudaMalloc(&memory, work.bytes()));
    return std::shared_ptr<Complex>(static_cast<Complex*>(memory), cudaFree);
  };
  const std::shared_ptr<Complex> in = allocate(), out = allocate();
  check_cuda(cudaMemcpy(in.get(), input, work.bytes(), cudaMemcpyHostToDevice));
  std::vector<int> sides(work.sides.begin(), work.sides.end());
  cufftHandle plan = 0;
  check_cuda(cufftPlanMany(&plan, static_cast<int>(sides.size()), sides.data(), nullptr, 1, 0, nullptr, 1, 0, type,
                           static_cast<int>(work.batch)));
  const std::shared_ptr<void> owner(nullptr, [plan](void*) { cufftDestroy(plan); });
  return {[in, out, plan, owner, execute] { check_cuda(execute(plan, in.get(), out.get(), CUFFT_FORWARD)); },
          [] { check_cuda(cudaDeviceSynchronize()); },
          [out](std::size_t offset, std::size_t bytes, void* host) {
            check_cuda(cudaMemcpy(host, out.get() + offset / sizeof(Complex), bytes, cudaMemcpyDeviceToHost));
          }};
}

prepared prepare_cufft(const workload& work, const void* input) {
  return work.is_double ? prepare_with<cufftDoubleComplex>(work, input, CUFFT_Z2Z, cufftExecZ2Z)
                        : prepare_with<cufftComplex>(work, input, CUFFT_C2C, cufftExecC2C);
}

const bool cufft_is_added = contestants().emplace("cufft", prepare_cufft).second;

}  // namespace
}  // namespace bench::fft
#endif
