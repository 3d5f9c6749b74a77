// Helpers for kernels that are written for several element types.
#pragma once

#include <string>

#include "danube/ocl/backend.hpp"
#include "danube/support/numbers.hpp"

namespace danube::ocl {

/// `apply()` is the name of T in OpenCL C.
template <class T>
struct type_to_string {
  static std::string apply() {
    constexpr const char* names[] = {"unsigned char", "unsigned short", "unsigned int", "unsigned long"};
    constexpr element_type type = element_type_of<T>();
    if constexpr (is_unsigned(type)) return names[static_cast<int>(type) / 2];
    return opencl_name(type);
  }
};

/// Throws `double_precision_not_provided_error` unless the device computes in double precision.
DANUBE_TRIVIAL void require_double_precision(const device& target) {
  if (!target.double_support()) {
    detail::fail<double_precision_not_provided_error>("the device $0 has no double precision: use float",
                                                      {target.name()});
  }
}

/// `apply` throws if T needs double precision and the context's current device lacks it.
template <class T>
struct DOUBLE_PRECISION_CHECKER {
  DANUBE_TRIVIAL static void apply(const context& owner = current_context()) {
    if (std::is_same_v<real_t<T>, double>) require_double_precision(owner.current_device());
  }
};

/// Appends the line that enables the device's double precision extension, if T needs it.
template <class T>
DANUBE_COLD void append_double_precision_pragma(const context& owner, std::string& source) {
  DOUBLE_PRECISION_CHECKER<T>::apply(owner);
  if (std::is_same_v<real_t<T>, double>) {
    detail::append(source, "#pragma OPENCL EXTENSION $0 : enable\n\n",
                   {owner.current_device().double_support_extension()});
  }
}

}  // namespace danube::ocl
