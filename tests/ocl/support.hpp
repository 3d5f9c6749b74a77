// What the runtime's tests share.
#pragma once

#include <cstring>
#include <exception>

#include "danube/ocl/backend.hpp"

namespace runtime_test {

/// A number that no context has yet.
inline long fresh_id() {
  static long next = 1000;
  return next++;
}

/// For BOOST_CHECK_EXCEPTION.
inline auto says(const char* words) {
  return [words](const std::exception& error) { return std::strstr(error.what(), words) != nullptr; };
}

/// Puts the current context back at the end of a test.
struct back_to_context_zero {
  ~back_to_context_zero() { danube::ocl::switch_context(0); }
};

/// A cl_context and a queue on the default device, made as a user would.
struct native_objects {
  explicit native_objects(cl_command_queue_properties properties = 0)
      : context(clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr)), queue(make_queue(properties)) {}
  danube::ocl::handle<cl_command_queue> make_queue(cl_command_queue_properties properties = 0) const {
    return danube::ocl::handle<cl_command_queue>(clCreateCommandQueue(context, device, properties, nullptr));
  }
  danube::ocl::context& adopt() const {
    const long id = fresh_id();
    danube::ocl::setup_context(id, context, device, queue);
    return danube::ocl::get_context(id);
  }

  cl_device_id device = danube::ocl::default_device().id();
  danube::ocl::handle<cl_context> context;
  danube::ocl::handle<cl_command_queue> queue;
};

inline cl_uint reference_count(cl_mem memory) {
  cl_uint count = 0;
  clGetMemObjectInfo(memory, CL_MEM_REFERENCE_COUNT, sizeof count, &count, nullptr);
  return count;
}

}  // namespace runtime_test
