// A user's program and its kernels.
#pragma once

#include <string>

#include "danube/ocl/kernel.hpp"

namespace danube::ocl {

/// Copies share their kernels, which live as long as any copy does.
class program {
 public:
  program() = default;
  program(detail::context_state& owner, ocl::handle<cl_program> built, const std::string& name)
      : kernels_(new kernel_table(owner)), handle_(std::move(built)), name_(name) {}

  const std::string& name() const { return name_; }
  const ocl::handle<cl_program>& handle() const { return handle_; }

  /// The same object at every call. Throws `kernel_not_found`.
  DANUBE_OUTLINE kernel& get_kernel(const std::string& kernel_name) const {
    const detail::lock guard(table().mutex);
    for (kernel_entry* at = kernels_->first; at != nullptr; at = at->next) {
      if (at->value.name() == kernel_name) return at->value;
    }
    return add(detail::create_kernel(handle_, kernel_name.c_str()), kernel_name);
  }

  /// Adopts and retains a kernel that the user has created; `get_kernel` finds it under that name.
  DANUBE_COLD kernel& add_kernel(cl_kernel created, const std::string& kernel_name) const {
    const detail::lock guard(table().mutex);
    if (detail::query<cl_context>(clGetKernelInfo, created, CL_KERNEL_CONTEXT) != kernels_->owner.native.get()) {
      detail::fail<invalid_context>("the kernel \"$0\" belongs to another context", {kernel_name});
    }
    return add(detail::retained(created, kernels_->owner.self), kernel_name);
  }

 private:
  struct kernel_entry {
    kernel value;
    kernel_entry* next;
  };

  struct kernel_table : detail::counted {
    explicit kernel_table(detail::context_state& context) : owner(context) {}
    ~kernel_table() override {
      while (first != nullptr) delete std::exchange(first, first->next);
    }
    detail::context_state& owner;
    std::mutex mutex;
    kernel_entry* first = nullptr;
  };

  kernel_table& table() const {
    if (kernels_.get() == nullptr) detail::fail<invalid_program>("this ocl::program is null");
    return *kernels_;
  }

  kernel& add(ocl::handle<cl_kernel> created, const std::string& kernel_name) const {
    kernels_->first = new kernel_entry{{kernels_->owner, std::move(created), kernel_name}, kernels_->first};
    return kernels_->first->value;
  }

  detail::counted_ptr<kernel_table> kernels_;
  ocl::handle<cl_program> handle_;
  std::string name_;
};

namespace detail {
struct program_entry {
  program value;
  program_entry* next;
};
}  // namespace detail

}  // namespace danube::ocl
