// CLBlast, with the parameters that it comes with.
#include "dense/peer.hpp"
// After the choice of the OpenCL version.
#include <clblast.h>

#include <stdexcept>
#include <string>

namespace bench::dense {
namespace {

void require_success(cl_int status) {
  if (status != CL_SUCCESS) throw std::runtime_error("CLBlast or OpenCL error " + std::to_string(status));
}

class clblast_library final : public library {
 public:
  explicit clblast_library(cl_device_id device)
      : context_(clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr), clReleaseContext),
        queue_(clCreateCommandQueue(context_.get(), device, 0, nullptr), clReleaseCommandQueue) {}

  void wait() override { require_success(clFinish(queue_.get())); }

  operation multiply(const work& shape, const void* a, const void* b) override {
    if (shape.type == element::complex64) return {};
    return shape.type == element::float32 ? product<float>(shape, a, b) : product<double>(shape, a, b);
  }

 private:
  using buffer = std::shared_ptr<_cl_mem>;

  buffer allocate(std::size_t bytes, const void* contents = nullptr) const {
    cl_int status = CL_SUCCESS;
    cl_mem made = clCreateBuffer(context_.get(), contents != nullptr ? CL_MEM_COPY_HOST_PTR : 0, bytes,
                                 const_cast<void*>(contents), &status);
    require_success(status);
    return {made, clReleaseMemObject};
  }

  template <class T>
  operation product(const work& shape, const void* a_entries, const void* b_entries) {
    using namespace clblast;
    const buffer a = allocate(shape.rows * shape.depth * sizeof(T), a_entries);
    const buffer b = allocate(shape.depth * shape.cols * sizeof(T), b_entries);
    const buffer c = allocate(shape.rows * shape.cols * sizeof(T));
    const Transpose a_form = shape.transposes_a ? Transpose::kYes : Transpose::kNo;
    const Transpose b_form = shape.transposes_b ? Transpose::kYes : Transpose::kNo;
    cl_command_queue queue = queue_.get();
    // Otherwise each call would allocate its own.
    std::size_t bytes = 0;
    GemmTempBufferSize<T>(Layout::kColMajor, a_form, b_form, shape.rows, shape.cols, shape.depth, 0, shape.a_leading(),
                          0, shape.b_leading(), 0, shape.rows, &queue, bytes);
    const buffer workspace = allocate(bytes + 1);
    const auto run = [=]() mutable {
      require_success(static_cast<cl_int>(Gemm<T>(
          Layout::kColMajor, a_form, b_form, shape.rows, shape.cols, shape.depth, 1, a.get(), 0, shape.a_leading(),
          b.get(), 0, shape.b_leading(), 0, c.get(), 0, shape.rows, &queue, nullptr, workspace.get())));
    };
    const auto fetch = [=] {
      std::vector<T> column(shape.rows);
      const std::size_t length = shape.rows * sizeof(T);
      require_success(clEnqueueReadBuffer(queue, c.get(), CL_TRUE, length * (shape.cols - 1), length, column.data(), 0,
                                          nullptr, nullptr));
      return outcome{converted<double>(column)};
    };
    return {run, fetch};
  }

  std::shared_ptr<_cl_context> context_;
  std::shared_ptr<_cl_command_queue> queue_;
};

}  // namespace

std::unique_ptr<library> start_clblast(const device_choice& device) {
  return std::make_unique<clblast_library>(device.id);
}

}  // namespace bench::dense
