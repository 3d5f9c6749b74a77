// The passes and tables of one length, and the cache that keeps the most recently used.
#pragma once

#include <complex>
#include <cstddef>
#include <cstring>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <utility>

#include "danube/backend/memory.hpp"
#include "danube/fft/tiling.hpp"
#include "danube/support/sequence.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail::fourier {

/// Appends the value as a number of the complex type.
DANUBE_COLD void append_number(std::string& bytes, element_type type, const std::complex<long double>& value) {
  const float narrow[] = {static_cast<float>(value.real()), static_cast<float>(value.imag())};
  const double wide[] = {static_cast<double>(value.real()), static_cast<double>(value.imag())};
  bytes.append(needs_double(type) ? reinterpret_cast<const char*>(wide) : reinterpret_cast<const char*>(narrow),
               size_of(type));
}

DANUBE_COLD backend::mem_handle device_table(const context& ctx, const std::string& bytes) {
  backend::mem_handle table = backend::allocate(bytes.size(), ctx.opencl_context());
  if (!bytes.empty()) backend::memory_write(table, 0, bytes.size(), bytes.data());
  return table;
}

/// All n-th roots of unity as products of two entries, of which there are about 2 sqrt(n).
struct root_table {
  root_table() = default;
  DANUBE_COLD root_table(const context& ctx, element_type type, std::size_t n) {
    while (n >> (2 * shift + 1) > 1) ++shift;
    std::string bytes;
    const std::size_t fine = std::size_t{1} << shift;
    for (std::size_t k = 0; k < fine; ++k) append_number(bytes, type, unit_root(k, n) - 1.0L);
    for (std::size_t k = 0; k < n; k += fine) append_number(bytes, type, unit_root(k, n));
    memory = device_table(ctx, bytes);
  }

  backend::mem_handle memory;
  unsigned shift = 0;
};

struct pass {
  unsigned length;
  factors radices;
  /// For each stage that has them, w^(r j) at r * apart + j.
  backend::mem_handle twiddles;
};

struct plan {
  /// For a smooth length. `is_contiguous` says that the points of a line lie closer together than the lines.
  DANUBE_COLD plan(const context& ctx, element_type complex_type, std::size_t smooth_length, bool is_contiguous)
      : sizes(ctx, complex_type), type(complex_type), length(smooth_length) {
    if (length > most_points) fail<std::length_error>("an FFT of $0 points is longer than the limit of 2^31", {length});
    const factors lengths = sizes.passes(length, is_contiguous);
    if (lengths.count() > 1) roots = root_table(ctx, type, length);
    for (unsigned i = 0; i < lengths.count(); ++i) {
      const factors radices = sizes.stages(lengths.values[i], is_contiguous && lengths.count() == 1);
      std::string bytes;
      unsigned span = lengths.values[i];
      for (const std::uint16_t* radix = radices.values; span > *radix; span /= *radix++) {
        const unsigned apart = span / *radix;
        for (unsigned k = 0; k < span; ++k) append_number(bytes, type, unit_root(k / apart * (k % apart), span));
      }
      passes.push_back({lengths.values[i], radices, device_table(ctx, bytes)});
    }
  }

  std::size_t bytes() const {
    std::size_t sum = roots.memory.raw_size() + chirp.raw_size() + chirp_spectrum.raw_size();
    for (const pass& each : passes) sum += each.twiddles.raw_size();
    return sum;
  }

  tiling sizes;
  element_type type;
  std::size_t length;
  sequence<pass> passes;
  root_table roots;
  /// Set if this is the plan of the convolution that stands for a shorter transform.
  backend::mem_handle chirp, chirp_spectrum;
};

/// Holds at most 64 plans, and for each device at most a sixteenth of its memory.
class plan_cache {
 public:
  struct key {
    const void* opencl_context;
    cl_device_id device;
    std::size_t length;
    element_type type;
    bool is_contiguous;
  };

  /// Never destroyed, like the contexts.
  static plan_cache& instance() {
    static auto* const cache = new plan_cache;
    return *cache;
  }

  DANUBE_COLD std::shared_ptr<const plan> find(const key& wanted) {
    const ocl::detail::lock guard(mutex_);
    for (entry& at : entries_) {
      if (!at.held || at.name.length != wanted.length || at.name.opencl_context != wanted.opencl_context ||
          at.name.device != wanted.device || at.name.type != wanted.type ||
          at.name.is_contiguous != wanted.is_contiguous)
        continue;
      at.last_use = ++clock_;
      return at.held;
    }
    return nullptr;
  }

  DANUBE_COLD void add(const key& name, const std::shared_ptr<const plan>& made, std::size_t device_bytes) {
    const std::size_t budget = device_bytes / 16;
    if (made->bytes() > budget) return;
    const ocl::detail::lock guard(mutex_);
    oldest(nullptr) = {name, made, ++clock_};
    while (bytes_on(name.device) > budget) oldest(name.device) = {};
  }

  DANUBE_COLD void clear() {
    const ocl::detail::lock guard(mutex_);
    for (entry& at : entries_) at = {};
  }

 private:
  struct entry {
    key name{};
    std::shared_ptr<const plan> held;
    std::uint64_t last_use = 0;
  };

  // Among the plans of a device or, without one, among all entries.
  entry& oldest(cl_device_id device) {
    entry* found = nullptr;
    for (entry& at : entries_) {
      if ((device == nullptr || at.name.device == device) && (found == nullptr || at.last_use < found->last_use))
        found = &at;
    }
    return *found;
  }

  std::size_t bytes_on(cl_device_id device) const {
    std::size_t sum = 0;
    for (const entry& at : entries_) sum += at.name.device == device ? at.held->bytes() : 0;
    return sum;
  }

  std::mutex mutex_;
  entry entries_[64];
  std::uint64_t clock_ = 0;
};

}  // namespace danube::detail::fourier
DANUBE_COLD_END
