// Eigenvalues and eigenvectors of a symmetric tridiagonal matrix that is given on the host: by the QL iteration, but
// for the eigenvectors of a large one, which the device finds by divide and conquer.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "danube/eigen/blocks.hpp"
#include "danube/eigen/host/small_matrix.hpp"
#include "danube/eigen/symmetric/divide_and_conquer.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace detail::spectral {

struct host_tridiagonal {
  std::vector<double> diagonal, couplings;

  /// The first `size` rows.
  template <class Diagonal, class OffDiagonal>
  host_tridiagonal(std::size_t size, const Diagonal& d, const OffDiagonal& e) {
    using real = typename result_of::cpu_value_type<Diagonal>::type;
    static_assert(std::is_floating_point_v<real>, "a tridiagonal matrix has entries of float or double");
    const auto given = static_cast<std::size_t>(d.size());
    const std::size_t unused = unused_couplings(given, static_cast<std::size_t>(e.size()));
    if (size > given) fail<std::invalid_argument>("a diagonal of size $0 is too short for $1 rows", {given, size});
    for (std::size_t i = 0; i < size; ++i) {
      diagonal.push_back(static_cast<real>(d[i]));
      if (i > 0) couplings.push_back(static_cast<real>(e[i - 1 + unused]));
    }
    require_finite_tridiagonal(size, diagonal.data(), couplings.data());
  }

  template <class Diagonal>
  void write_diagonal(Diagonal& d) const {
    using real = typename result_of::cpu_value_type<Diagonal>::type;
    for (std::size_t i = 0; i < diagonal.size(); ++i) d[i] = static_cast<real>(diagonal[i]);
  }

  /// Leaves the eigenvalues on the diagonal, and returns the eigenvectors in the real type and on the device of `like`.
  DANUBE_COLD view decompose(view like) {
    const std::size_t size = diagonal.size(), largest_for_host = 64;
    like.type = real_type(like.type);
    if (size <= largest_for_host) {
      host::small_matrix<double> Z(size, size, 1);
      tridiagonal_ql(size, diagonal.data(), couplings.data(), Z.columns());
      return Z.beside(like);
    }
    int exponent = 0;
    std::frexp(std::max(host::largest_entry(diagonal.data(), size), host::largest_entry(couplings.data(), size - 1)),
               &exponent);
    for (std::vector<double>* entries : {&diagonal, &couplings}) {
      for (double& entry : *entries) entry = std::ldexp(entry, -exponent);
    }
    const real_decomposition found =
        divide_and_conquer(diagonal, couplings, false, like.type, like.memory.context().opencl_context());
    diagonal = read_reals(found.values);
    for (double& value : diagonal) value = std::ldexp(value, exponent);
    return found.right;
  }
};

}  // namespace detail::spectral

namespace linalg {

/// Replaces the first `size` entries of `d` by the eigenvalues of as many rows, in ascending order. `e` is as for
/// `bisect`. ViennaCL's programs name the element type as the first template argument; it is not needed.
template <class Unused = void, class Diagonal, class OffDiagonal>
void tql1(std::size_t size, Diagonal& d, const OffDiagonal& e) {
  danube::detail::spectral::host_tridiagonal A(size, d, e);
  danube::detail::tridiagonal_ql(size, A.diagonal.data(), A.couplings.data());
  A.write_diagonal(d);
}

/// Replaces `d` by the eigenvalues in ascending order, and multiplies Q from the right by the eigenvectors.
template <class Matrix, class Diagonal, class OffDiagonal, danube::detail::require_rank<Matrix, 2> = 0>
void tql2(Matrix&& Q, Diagonal& d, const OffDiagonal& e) {
  using namespace danube::detail::spectral;
  static_assert(std::is_floating_point_v<real_t<danube::detail::element_t<Matrix>>>,
                "eigenvectors need floating-point elements");
  const auto size = static_cast<std::size_t>(d.size());
  const view target = Q.as_target()->value;
  if (target.extent.cols != size) scheduler::fail_shapes("tql2", target.extent, scheduler::shape::of_vector(size));
  host_tridiagonal A(size, d, e);
  if (size == 0) return;
  const view Z = danube::detail::viewed(cast(target.type, leaf(A.decompose(target))));
  danube::detail::copy_entries(target, product_of(target, Z));
  A.write_diagonal(d);
}

}  // namespace linalg
}  // namespace danube
DANUBE_COLD_END
