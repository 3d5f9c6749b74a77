// All that the core knows of vectors whose entries are spread over processes. `mpi/` supplies the rest.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "danube/device_specific/recording.hpp"

namespace danube::detail {

/// How the entries of a vector are dealt to processes. There is one object for each way, and it lives for good. Every
/// process must make the same calls in the same order, even if it has no entries.
class distribution {
 public:
  /// The entries of the processes before this one, and of all.
  std::uint64_t first = 0, total = 0;

  /// Stands in for `device_specific::execute` where statements are more than element-wise.
  virtual void execute(const scheduler::assignment* statements, std::size_t count, const scheduler::node* guard,
                       device_specific::recording* notes) const = 0;
  /// Adds up each row of a matrix over all processes. The result is a matrix of `rows` rows with the same row sums.
  virtual scheduler::view sum_rows(const scheduler::view& partials) const = 0;
  virtual bool is_true_anywhere(bool flag) const = 0;
  /// Throws unless all processes give the same numbers.
  virtual void require_alike(const char* what, std::initializer_list<double> numbers) const = 0;

 protected:
  distribution() = default;
  distribution(const distribution&) = default;
  distribution& operator=(const distribution&) = default;
  ~distribution() = default;
};

/// That of the first distributed vector in the tree, or null.
DANUBE_OUTLINE const distribution* distribution_in(const scheduler::node& at) {
  const distribution* found = at.extent().spread;
  for (int i = 0; i < 3 && found == nullptr && at.children[i]; ++i) found = distribution_in(at.child(i));
  return found;
}

/// The entries of a vector on all processes.
DANUBE_TRIVIAL std::size_t total_size(const scheduler::shape& extent) {
  return extent.spread != nullptr ? extent.spread->total : extent.rows;
}

}  // namespace danube::detail
