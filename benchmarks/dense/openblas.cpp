// OpenBLAS, on all cores of the host.
#include <cblas.h>

#include <complex>

#include "dense/peer.hpp"

namespace bench::dense {
namespace {

class openblas_library final : public library {
 public:
  void wait() override {}

  operation multiply(const work& shape, const void* a, const void* b) override {
    static constexpr std::complex<double> one = 1, zero = 0;
    if (shape.type == element::float32) return product<float>(cblas_sgemm, 1.0F, 0.0F, shape, a, b);
    if (shape.type == element::float64) return product<double>(cblas_dgemm, 1.0, 0.0, shape, a, b);
    return product<double>(cblas_zgemm, &one, &zero, shape, a, b);
  }

 private:
  template <class Real, class Gemm, class Factor>
  static operation product(Gemm gemm, Factor one, Factor zero, const work& shape, const void* a, const void* b) {
    const std::size_t column = shape.rows * shape.parts();
    const auto c = std::make_shared<std::vector<Real>>(column * shape.cols);
    const auto run = [=] {
      const auto size = [](std::size_t count) { return static_cast<int>(count); };
      gemm(CblasColMajor, shape.transposes_a ? CblasTrans : CblasNoTrans,
           shape.transposes_b ? CblasTrans : CblasNoTrans, size(shape.rows), size(shape.cols), size(shape.depth), one,
           static_cast<const Real*>(a), size(shape.a_leading()), static_cast<const Real*>(b), size(shape.b_leading()),
           zero, c->data(), size(shape.rows));
    };
    return {run, [=] { return outcome{{c->end() - static_cast<std::ptrdiff_t>(column), c->end()}}; }};
  }
};

}  // namespace

std::unique_ptr<library> start_openblas() { return std::make_unique<openblas_library>(); }

}  // namespace bench::dense
