// Lets a tool hear of the work that a thread gives to devices.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "danube/ocl/cl.hpp"
#include "danube/support/attributes.hpp"

namespace danube::ocl {

enum class activity { kernel, build, upload, download, copy, clear };

namespace detail {

struct command {
  activity kind;
  cl_command_queue queue = nullptr;  ///< Null for a build.
  std::size_t bytes = 0;
  std::string_view name{};
  /// Set for the library's own kernels: the name in the program, and the program.
  const std::string *function = nullptr, *source = nullptr;
};

/// It hears of its thread's commands for as long as it lives, unless a younger one does.
class observer {
 public:
  static inline thread_local observer* current = nullptr;

  observer(const observer&) = delete;
  observer& operator=(const observer&) = delete;

  virtual void before(const command& next) = 0;
  virtual void after(const command& /*last*/) noexcept {}

 protected:
  observer() : older_(current) { current = this; }
  ~observer() {
    observer** link = &current;
    while (*link != nullptr && *link != this) link = &(*link)->older_;
    if (*link != nullptr) *link = older_;
  }

 private:
  observer* older_;
};

/// Tells the observer, if there is one, of the command that is given during its life.
class observed {
 public:
  DANUBE_TRIVIAL explicit observed(const command& given) : command_(given), observer_(observer::current) {
    if (observer_ != nullptr) observer_->before(command_);
  }
  observed(const observed&) = delete;
  observed& operator=(const observed&) = delete;
  DANUBE_TRIVIAL ~observed() {
    if (observer_ != nullptr) observer_->after(command_);
  }

 private:
  command command_;
  observer* observer_;
};

}  // namespace detail
}  // namespace danube::ocl
