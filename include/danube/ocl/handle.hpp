// A counted reference to an OpenCL object.
#pragma once

#include "danube/ocl/error.hpp"
#include "danube/ocl/ownership.hpp"

DANUBE_COLD_BEGIN
namespace danube::ocl {

class context;

namespace detail {

inline cl_int retain(cl_mem object) { return clRetainMemObject(object); }
inline cl_int retain(cl_context object) { return clRetainContext(object); }
inline cl_int retain(cl_command_queue object) { return clRetainCommandQueue(object); }
inline cl_int retain(cl_program object) { return clRetainProgram(object); }
inline cl_int retain(cl_kernel object) { return clRetainKernel(object); }
inline cl_int retain(cl_event object) { return clRetainEvent(object); }
inline cl_int retain(cl_sampler object) { return clRetainSampler(object); }

inline void release(cl_mem object) { clReleaseMemObject(object); }
inline void release(cl_context object) { clReleaseContext(object); }
inline void release(cl_command_queue object) { clReleaseCommandQueue(object); }
inline void release(cl_program object) { clReleaseProgram(object); }
inline void release(cl_kernel object) { clReleaseKernel(object); }
inline void release(cl_event object) { clReleaseEvent(object); }
inline void release(cl_sampler object) { clReleaseSampler(object); }

/// The answer of a clGet...Info function whose size is known.
template <class Value, class Getter, class Object>
Value query(Getter get, Object object, cl_uint what) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): many answers are pointers
  check(get(object, what, sizeof value, &value, nullptr), "querying an OpenCL object");
  return value;
}

}  // namespace detail

/// Construction and assignment from a raw object take over one reference; call `inc()` to keep your own.
template <class Object>
class handle {
 public:
  handle() = default;
  explicit handle(Object object, const ocl::context* permanent_owner = nullptr)
      : object_(object), context_(permanent_owner) {}
  template <class Context, class = typename Context::is_opencl_context>
  handle(Object object, const Context& owner) : handle(object, &owner.permanent()) {}
  handle(const handle& other) : object_(other.object_), context_(other.context_) { inc(); }
  handle(handle&& other) noexcept { swap(other); }
  ~handle() { dec(); }

  handle& operator=(handle other) noexcept { return swap(other); }
  handle& operator=(Object object) {
    dec();
    object_ = object;
    return *this;
  }

  DANUBE_TRIVIAL const Object& get() const { return object_; }
  DANUBE_TRIVIAL operator Object() const { return object_; }

  const ocl::context& context() const {
    if (context_ == nullptr) detail::fail<invalid_context>("this OpenCL handle belongs to no context");
    return *context_;
  }
  template <class Context>
  void context(const Context& owner) {
    context_ = &owner.permanent();
  }

  void inc() {
    if (object_ != nullptr) check(detail::retain(object_), "retaining an OpenCL object");
  }
  /// During exit the driver may be half gone, and the system is about to free everything anyway.
  void dec() noexcept {
    if (object_ != nullptr && !detail::exiting.load(std::memory_order_relaxed)) detail::release(object_);
  }

  handle& swap(handle& other) noexcept {
    Object object = object_;
    const ocl::context* const owner = context_;
    object_ = other.object_;
    context_ = other.context_;
    other.object_ = object;
    other.context_ = owner;
    return *this;
  }

 private:
  Object object_ = nullptr;
  const ocl::context* context_ = nullptr;
};

namespace detail {

/// A handle with a reference of its own to an object that someone else holds.
template <class Object>
handle<Object> retained(Object object, const context* permanent_owner) {
  check(retain(object), "retaining an OpenCL object");
  return handle<Object>(object, permanent_owner);
}

}  // namespace detail
}  // namespace danube::ocl
DANUBE_COLD_END
