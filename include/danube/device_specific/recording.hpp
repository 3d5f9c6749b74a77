// Launches that can be repeated without planning them again.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "danube/backend/launch.hpp"
#include "danube/scheduler/node.hpp"
#include "danube/support/sequence.hpp"

namespace danube::device_specific {

class kernel_batch;

/// Work that repeats itself, and is more than launches.
class repeatable : public scheduler::attachment {
 public:
  virtual void run() const = 0;
};

struct recording {
  struct launch {
    backend::compiled_kernel* kernel;
    std::size_t groups, group_size;
    std::size_t first_argument, argument_count;
  };
  detail::sequence<launch> launches;
  detail::sequence<backend::argument> arguments;
  /// The bytes of each launch's first argument.
  detail::sequence<std::string> numbers;
  /// Whatever holds the launches' buffers, besides the statements.
  detail::sequence<scheduler::tree> operands;
  /// If set, a `repeatable` that takes the place of the launches.
  detail::counted_ptr<const scheduler::attachment> substitute;
  /// False once something has run that is not among the launches.
  bool is_complete = true;
  /// If set, nothing runs: launches are only noted, and the kernels that they lack are added to the batch.
  kernel_batch* rehearsal = nullptr;

  DANUBE_COLD void add(backend::compiled_kernel& kernel, std::size_t groups, std::size_t group_size,
                       std::string_view bytes, const backend::argument* buffers, std::size_t count) {
    launches.push_back({&kernel, groups, group_size, arguments.size(), count + 1});
    numbers.push_back(detail::text("$0", {bytes}));
    arguments.push_back(0);
    for (std::size_t i = 0; i < count; ++i) arguments.push_back(buffers[i]);
  }

  DANUBE_COLD void keep(const detail::sequence<scheduler::tree>& trees) {
    for (const scheduler::tree& kept : trees) operands.push_back(kept);
  }

  DANUBE_OUTLINE void replay() {
    if (substitute) return static_cast<const repeatable&>(*substitute).run();
    for (std::size_t i = 0; i < launches.size(); ++i) {
      const launch& again = launches[i];
      backend::argument* const first = &arguments[again.first_argument];
      *first = backend::argument::structure(numbers[i].data(), numbers[i].size());
      backend::launch(*again.kernel, again.groups, again.group_size, first, again.argument_count);
    }
  }
};

}  // namespace danube::device_specific
