#include <complex>
#include <danube/fft/fft.hpp>
#include <memory>

#include "fft/contestant.hpp"

namespace bench::fft {
namespace {

template <class T>
prepared prepare_as(const workload& work, const void* input) {
  const auto in = std::make_shared<danube::vector<T>>(work.points());
  const auto out = std::make_shared<danube::vector<T>>(work.points());
  danube::backend::memory_write(in->handle(), 0, work.bytes(), input);
  const std::vector<std::size_t>& n = work.sides;
  const danube::fft_shape shape = n.size() == 1   ? danube::fft_shape(n[0])
                                  : n.size() == 2 ? danube::fft_shape(n[0], n[1])
                                                  : danube::fft_shape(n[0], n[1], n[2]);
  return {[=] { danube::fft(*in, *out, shape); }, [] { danube::backend::finish(); },
          [=](std::size_t offset, std::size_t bytes, void* host) {
            danube::backend::memory_read(out->handle(), offset, bytes, host);
          }};
}

prepared prepare_danube(const workload& work, const void* input) {
  return work.is_double ? prepare_as<std::complex<double>>(work, input) : prepare_as<std::complex<float>>(work, input);
}

const bool danube_is_added = contestants().emplace("danube", prepare_danube).second;

}  // namespace
}  // namespace bench::fft
