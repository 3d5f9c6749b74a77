// One exception class for each OpenCL status, and the check that throws them.
#pragma once

#include <stdexcept>
#include <string>

#include "danube/ocl/cl.hpp"
#include "danube/support/attributes.hpp"
#include "danube/support/text.hpp"

// The numbers are spelled out because CL_TARGET_OPENCL_VERSION hides the newer constants.
// clang-format off
#define DANUBE_OPENCL_ERRORS(X) \
  X(device_not_found, -1) \
  X(device_not_available, -2) \
  X(compiler_not_available, -3) \
  X(mem_object_allocation_failure, -4) \
  X(out_of_resources, -5) \
  X(out_of_host_memory, -6) \
  X(profiling_info_not_available, -7) \
  X(mem_copy_overlap, -8) \
  X(image_format_mismatch, -9) \
  X(image_format_not_supported, -10) \
  X(build_program_failure, -11) \
  X(map_failure, -12) \
  X(misaligned_sub_buffer_offset, -13) \
  X(exec_status_error_for_events_in_wait_list, -14) \
  X(compile_program_failure, -15) \
  X(linker_not_available, -16) \
  X(link_program_failure, -17) \
  X(device_partition_failed, -18) \
  X(kernel_arg_info_not_available, -19) \
  X(invalid_value, -30) \
  X(invalid_device_type, -31) \
  X(invalid_platform, -32) \
  X(invalid_device, -33) \
  X(invalid_context, -34) \
  X(invalid_queue_properties, -35) \
  X(invalid_command_queue, -36) \
  X(invalid_host_ptr, -37) \
  X(invalid_mem_object, -38) \
  X(invalid_image_format_descriptor, -39) \
  X(invalid_image_size, -40) \
  X(invalid_sampler, -41) \
  X(invalid_binary, -42) \
  X(invalid_build_options, -43) \
  X(invalid_program, -44) \
  X(invalid_program_executable, -45) \
  X(invalid_kernel_name, -46) \
  X(invalid_kernel_definition, -47) \
  X(invalid_kernel, -48) \
  X(invalid_arg_index, -49) \
  X(invalid_arg_value, -50) \
  X(invalid_arg_size, -51) \
  X(invalid_kernel_args, -52) \
  X(invalid_work_dimension, -53) \
  X(invalid_work_group_size, -54) \
  X(invalid_work_item_size, -55) \
  X(invalid_global_offset, -56) \
  X(invalid_event_wait_list, -57) \
  X(invalid_event, -58) \
  X(invalid_operation, -59) \
  X(invalid_gl_object, -60) \
  X(invalid_buffer_size, -61) \
  X(invalid_mip_level, -62) \
  X(invalid_global_work_size, -63) \
  X(invalid_property, -64) \
  X(invalid_image_descriptor, -65) \
  X(invalid_compiler_options, -66) \
  X(invalid_linker_options, -67) \
  X(invalid_device_partition_count, -68) \
  X(invalid_pipe_size, -69) \
  X(invalid_device_queue, -70) \
  X(invalid_spec_id, -71) \
  X(max_size_restriction_exceeded, -72)
// clang-format on

namespace danube::ocl {
DANUBE_COLD_BEGIN

/// The base of every error that stands for an OpenCL status.
class error : public std::runtime_error {
 public:
  error(cl_int status, const std::string& message) : std::runtime_error(message), status_(status) {}
  cl_int status() const noexcept { return status_; }

 private:
  cl_int status_;
};

template <cl_int Status>
class status_error : public error {
 public:
  explicit status_error(const std::string& message = "OpenCL call failed") : error(Status, message) {}
  ~status_error() override = default;
  /// Unable to throw, which spares sixty clean-up paths in `throw_status`.
  DANUBE_TRIVIAL explicit status_error(const error& plain) noexcept : error(plain) {}
};

// NOLINTNEXTLINE(bugprone-macro-parentheses): a name being declared
#define DANUBE_DECLARE_ERROR(name, status) using name = status_error<status>;
DANUBE_OPENCL_ERRORS(DANUBE_DECLARE_ERROR)
#undef DANUBE_DECLARE_ERROR

/// A status that OpenCL itself does not define.
struct unknown_error : error {
  explicit unknown_error(const std::string& message = "unknown OpenCL error") : error(-9999, message) {}
  explicit unknown_error(const error& plain) noexcept : error(plain) {}
};

struct double_precision_not_provided_error : std::runtime_error {
  explicit double_precision_not_provided_error(const std::string& message = "the device has no double precision")
      : std::runtime_error(message) {}
};

struct queue_not_found : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct program_not_found : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct kernel_not_found : std::runtime_error {
  using std::runtime_error::runtime_error;
};

namespace detail {

using danube::detail::append;
using danube::detail::fail;
using danube::detail::text;

DANUBE_COLD const char* status_name(cl_int status) {
#define DANUBE_ERROR_ROW(name, value) {value, #name},
  static constexpr struct {
    cl_int status;
    const char* name;
  } rows[] = {DANUBE_OPENCL_ERRORS(DANUBE_ERROR_ROW)};
#undef DANUBE_ERROR_ROW
  for (const auto& row : rows) {
    if (row.status == status) return row.name;
  }
  return "unknown_error";
}

[[noreturn]] DANUBE_COLD void throw_as_own_class(const error& plain) {
#define DANUBE_THROW_ERROR(name, value) \
  case value: throw name(plain);
  switch (plain.status()) {
    DANUBE_OPENCL_ERRORS(DANUBE_THROW_ERROR)
    default: throw unknown_error(plain);
  }
#undef DANUBE_THROW_ERROR
}

[[noreturn]] DANUBE_COLD void throw_status(cl_int status, const char* action) {
  throw_as_own_class({status, text("$0 failed: OpenCL reports $1 ($2)", {action, status_name(status), status})});
}

}  // namespace detail
DANUBE_COLD_END

/// Throws the class that belongs to `status`, unless that is CL_SUCCESS. `action` names what was tried.
inline void check(cl_int status, const char* action) {
  if (status != CL_SUCCESS) detail::throw_status(status, action);
}

}  // namespace danube::ocl

#undef DANUBE_OPENCL_ERRORS

#define DANUBE_STRINGIFY_TOKENS(tokens) #tokens
#define DANUBE_STRINGIFY(macro) DANUBE_STRINGIFY_TOKENS(macro)
#define VIENNACL_ERR_CHECK(status) ::danube::ocl::check(status, "the call at " __FILE__ ":" DANUBE_STRINGIFY(__LINE__));
