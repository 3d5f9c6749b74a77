// The host matrix that every peer receives.
#pragma once

#include <cstddef>
#include <vector>

namespace bench {

/// A square matrix whose rows hold distinct columns in ascending order.
struct csr_matrix {
  std::vector<unsigned> offsets{0};
  std::vector<unsigned> columns;
  std::vector<double> values;

  std::size_t size() const { return offsets.size() - 1; }
  std::size_t nonzeros() const { return values.size(); }

  /// The size of the three arrays, if a value takes `entry_bytes`.
  double bytes(std::size_t entry_bytes = sizeof(double)) const {
    return static_cast<double>(nonzeros() * entry_bytes + (nonzeros() + size()) * sizeof(unsigned));
  }
};

}  // namespace bench
