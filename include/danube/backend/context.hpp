// Where an object lives: a memory domain, and the OpenCL context whose kernels serve it.
#pragma once

#include "danube/backend/exceptions.hpp"
#include "danube/ocl/backend.hpp"

namespace danube {

enum memory_types { MEMORY_NOT_INITIALIZED, MAIN_MEMORY, OPENCL_MEMORY, CUDA_MEMORY };

namespace backend {
namespace detail {

using danube::detail::fail;
using danube::detail::text;
using ocl::detail::context_state;
using ocl::detail::lock;
using ocl::detail::queue_state;
using ocl::detail::submission;

inline std::atomic<int> default_domain{OPENCL_MEMORY};

[[noreturn]] DANUBE_COLD void refuse_cuda() { throw cuda_not_available_exception(); }

/// MAIN_MEMORY or OPENCL_MEMORY; MEMORY_NOT_INITIALIZED stands for the default.
inline memory_types resolve(memory_types domain) {
  if (domain == CUDA_MEMORY) refuse_cuda();
  if (domain != MEMORY_NOT_INITIALIZED) return domain;
  return static_cast<memory_types>(default_domain.load(std::memory_order_relaxed));
}

}  // namespace detail

/// The domain of objects that are given none; OPENCL_MEMORY at the start.
inline memory_types default_memory_type() { return detail::resolve(MEMORY_NOT_INITIALIZED); }
inline memory_types default_memory_type(memory_types domain) {
  detail::default_domain.store(detail::resolve(domain));
  return default_memory_type();
}

}  // namespace backend

/// Two words. Making one never starts OpenCL.
class context {
 public:
  /// The default domain of the current OpenCL context.
  context() : context(MEMORY_NOT_INITIALIZED) {}
  explicit context(memory_types domain) : context(domain, ocl::detail::implicit_context()) {}
  context(const ocl::context& server) : server_(server), domain_(OPENCL_MEMORY) {}
  context(memory_types domain, const ocl::context& server)
      : server_(server), domain_(backend::detail::resolve(domain)) {}

  memory_types memory_type() const { return domain_; }
  /// Valid for MAIN_MEMORY too, and beyond the life of this object.
  const ocl::context& opencl_context() const { return server_.permanent(); }
  ocl::detail::context_state& state() const { return server_.state(); }

  friend bool operator==(const context& left, const context& right) {
    return left.server_ == right.server_ && left.domain_ == right.domain_;
  }
  friend bool operator!=(const context& left, const context& right) { return !(left == right); }

 private:
  ocl::context server_;
  memory_types domain_;
};

}  // namespace danube
