// Exceptions that are raised on all ranks.
#pragma once

#include <exception>
#include <new>
#include <stdexcept>
#include <string>
#include <utility>

#include "danube/io/file_error.hpp"
#include "danube/mpi/api.hpp"
#include "danube/sparse/zero_on_diagonal.hpp"

DANUBE_COLD_BEGIN
namespace danube::mpi {

/// A second base of every exception that all ranks throw together. The first is the same on all of them: the nearest
/// standard or danube class to that of the original.
class shared_error {
 public:
  /// The lowest rank that failed.
  int rank() const { return rank_; }
  /// On that rank the original exception, and null on the others.
  const std::exception_ptr& original() const { return original_; }

 protected:
  shared_error(int rank, std::exception_ptr original) : rank_(rank) { original_.swap(original); }

 private:
  int rank_;
  std::exception_ptr original_;
};

namespace detail {

template <class Error>
struct shared : Error, shared_error {
  shared(const Error& error, int failed, const std::exception_ptr& cause) : Error(error), shared_error(failed, cause) {}
};

/// An exception in a form that can be sent.
struct error_report {
  enum class family : std::uint8_t { other, argument, range, length, logic, memory, host_memory, diagonal, file };

  family kind = family::other;
  std::string message{}, path{};
  std::size_t line = 0;

  static error_report of(const std::exception_ptr& thrown) try {
    std::rethrow_exception(thrown);
  } catch (const io::file_error& error) {
    return {family::file, error.cause(), error.path(), error.line()};
  } catch (const std::exception& error) {
    return {family_of(error), error.what()};
  } catch (...) {
    return {family::other, "an exception of unknown type"};
  }

  /// The message names the rank if `is_alone`, as opposed to all having failed.
  [[noreturn]] void raise(int rank, bool is_alone, const std::exception_ptr& original) const {
    const std::string what = is_alone ? text("rank $0: $1", {rank, message}) : message;
    const auto throw_as = [&](const auto& error) { throw shared(error, rank, original); };
    if (kind == family::argument) throw_as(std::invalid_argument(what));
    if (kind == family::range) throw_as(std::out_of_range(what));
    if (kind == family::length) throw_as(std::length_error(what));
    if (kind == family::logic) throw_as(std::logic_error(what));
    if (kind == family::memory) throw_as(memory_exception(what));
    if (kind == family::host_memory) throw_as(std::bad_alloc());
    if (kind == family::diagonal) throw_as(zero_on_diagonal_exception(what));
    if (kind == family::file) throw_as(io::file_error(path, line, message));
    throw shared(std::runtime_error(what), rank, original);
  }

 private:
  static family family_of(const std::exception& error) {
    if (dynamic_cast<const std::invalid_argument*>(&error) != nullptr) return family::argument;
    if (dynamic_cast<const std::out_of_range*>(&error) != nullptr) return family::range;
    if (dynamic_cast<const std::length_error*>(&error) != nullptr) return family::length;
    if (dynamic_cast<const std::logic_error*>(&error) != nullptr) return family::logic;
    if (dynamic_cast<const memory_exception*>(&error) != nullptr) return family::memory;
    if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return family::host_memory;
    if (dynamic_cast<const zero_on_diagonal_exception*>(&error) != nullptr) return family::diagonal;
    return family::other;
  }
};

}  // namespace detail
}  // namespace danube::mpi
DANUBE_COLD_END
