// Renumberings that bring a matrix's entries near its diagonal. They run on the host, in nearly linear time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "danube/sparse/compressed_matrix.hpp"
#include "danube/sparse/reordering/cuthill_mckee.hpp"
#include "danube/sparse/reordering/gibbs_poole_stockmeyer.hpp"
#include "danube/sparse/zero_on_diagonal.hpp"

namespace danube {

struct cuthill_mckee_tag {};
struct gibbs_poole_stockmeyer_tag {};

/// Also tries roots whose degree is at most min + `starting_node_param()` (max - min), so its bandwidth is never above
/// that of `cuthill_mckee_tag`. It tries up to `max_root_nodes()` of them, or up to `usual_roots` if that is more.
class advanced_cuthill_mckee_tag {
 public:
  static constexpr std::size_t usual_roots = 64;

  advanced_cuthill_mckee_tag(double a = 0.0, std::size_t gmax = 1) : roots_(gmax) { starting_node_param(a); }

  double starting_node_param() const { return reach_; }
  void starting_node_param(double a) {
    if (!(a >= 0 && a <= 1)) detail::fail<std::invalid_argument>("the starting node parameter must be from 0 to 1");
    reach_ = a;
  }

  std::size_t max_root_nodes() const { return roots_; }
  void max_root_nodes(std::size_t gmax) { roots_ = gmax; }

 private:
  double reach_ = 0;
  std::size_t roots_;
};

namespace detail::reordering {

inline packed_lists pattern_of(const csr_arrays& A) {
  require_square("reorder", A.rows, A.cols);
  packed_lists rows{large_vector<std::size_t>(A.rows + 1), read_array<unsigned>(A.columns, A.nnz)};
  if (A.rows > 0) download_indices(A.offsets, rows.starts.data(), A.rows + 1);
  return rows;
}

template <class Matrix>
packed_lists pattern_of(const Matrix& A) {
  if constexpr (is_sparse_v<Matrix>) {
    return pattern_of(A.to_csr());
  } else {
    require_sparse_sizes(A.size(), A.size(), 0);
    packed_lists rows;
    for (const auto& row : A) {
      for (const auto& entry : row) rows.nodes.push_back(checked_index("column", entry.first, A.size()));
      rows.close_list();
    }
    return rows;
  }
}

inline node_list new_indices(const graph& pattern, cuthill_mckee_tag /*tag*/) { return cuthill_mckee(pattern, 0, 0); }

inline node_list new_indices(const graph& pattern, const advanced_cuthill_mckee_tag& tag) {
  const std::size_t roots = std::max(tag.max_root_nodes(), advanced_cuthill_mckee_tag::usual_roots);
  return cuthill_mckee(pattern, tag.starting_node_param(), roots);
}

inline node_list new_indices(const graph& pattern, gibbs_poole_stockmeyer_tag /*tag*/) {
  return gibbs_poole_stockmeyer::new_indices(pattern);
}

template <class Matrix, bool = is_map_rows_v<Matrix>>
struct index_of {
  using type = unsigned;
};
template <class Matrix>
struct index_of<Matrix, true> {
  using type = typename Matrix::value_type::key_type;
};

}  // namespace detail::reordering

/// Returns r with r[old] = new for a square sparse matrix or rows of maps, whose pattern need not be symmetric. Its
/// elements are `int` for Gibbs-Poole-Stockmeyer, and otherwise the maps' keys or `unsigned`.
template <class Matrix, class Tag, detail::require<detail::is_sparse_v<Matrix> || detail::is_map_rows_v<Matrix>> = 0>
auto reorder(const Matrix& A, const Tag& tag) {
  using namespace detail::reordering;
  using index =
      std::conditional_t<std::is_same_v<Tag, gibbs_poole_stockmeyer_tag>, int, typename index_of<Matrix>::type>;
  const graph pattern(pattern_of(A));
  if (pattern.size() > 0 && pattern.size() - 1 > static_cast<std::size_t>(std::numeric_limits<index>::max()))
    detail::fail<std::out_of_range>("the type of the result cannot number $0 rows", {pattern.size()});
  const node_list places = new_indices(pattern, tag);
  std::vector<index> result = danube::detail::large_vector<index>(places.size());
  for (std::size_t i = 0; i < places.size(); ++i) result[i] = static_cast<index>(places[i]);
  return result;
}

}  // namespace danube
