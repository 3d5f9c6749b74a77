// MPI's C interface, with failures as exceptions.
#pragma once

// The deprecated C++ bindings would need a library of their own.
#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX 1
#endif
#ifndef MPICH_SKIP_MPICXX
#define MPICH_SKIP_MPICXX 1
#endif
#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string_view>

#include "danube/support/text.hpp"

namespace danube::mpi {

/// The number of a row or column among those of all ranks.
using global_index = std::uint64_t;

namespace detail {

using namespace danube::detail;

[[noreturn]] DANUBE_COLD void fail_in_mpi(int status) {
  char cause[MPI_MAX_ERROR_STRING];
  int length = 0;
  MPI_Error_string(status, cause, &length);
  fail<std::runtime_error>("MPI failed: $0", {std::string_view(cause, static_cast<std::size_t>(length))});
}

inline void check(int status) {
  if (status != MPI_SUCCESS) fail_in_mpi(status);
}

inline bool is_running() {
  int started = 0, ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

}  // namespace detail
}  // namespace danube::mpi
