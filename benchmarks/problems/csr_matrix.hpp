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
};

}  // namespace bench
