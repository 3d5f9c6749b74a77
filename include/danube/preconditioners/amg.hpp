// Algebraic multigrid as a preconditioner, set up and applied on the device.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <string>
#include <type_traits>
#include <utility>

#include "danube/preconditioners/amg/cycle.hpp"
#include "danube/preconditioners/amg/real_form.hpp"
#include "danube/preconditioners/preconditioner_base.hpp"

DANUBE_COLD_BEGIN
namespace danube::linalg {

/// One cycle from zero. Throws `zero_on_diagonal_exception` if a diagonal entry is zero or missing.
/// Copies share their levels until one of them is updated.
template <class Matrix>
class amg_precond
    : public danube::detail::computed_preconditioner<typename danube::detail::matrix_element<Matrix>::type> {
  using T = typename danube::detail::matrix_element<Matrix>::type;
  using method =
      std::conditional_t<is_complex_v<T>, danube::detail::amg::complex_multigrid, danube::detail::amg::multigrid>;
  static_assert(!std::is_integral_v<T>, "multigrid needs floating-point elements");

 public:
  static constexpr bool is_costly = true;

  /// The preconditioner of a matrix without rows.
  amg_precond() { this->use(nullptr, {}); }
  explicit amg_precond(const Matrix& A, amg_tag tag = {}) : tag_(std::move(tag)) { update(A); }

  /// Does nothing, since the constructor has set up the levels.
  void setup() {}

  /// Takes a new matrix. If it has the same pattern, the coarse points and all patterns are kept. If this throws,
  /// nothing has changed.
  void update(const Matrix& A) {
    const danube::detail::csr_arrays arrays = danube::detail::csr_of(A);
    method_ = danube::detail::make_counted<const method>(arrays, tag_, method_.get());
    this->use(method_, arrays);
  }

  const amg_tag& tag() const { return tag_; }

  /// The number of levels, with the finest.
  std::size_t levels() const { return method_ ? method_->grids().levels().size() : 0; }

  /// The rows of a level; the finest is level 0.
  std::size_t size(std::size_t level) const {
    danube::detail::require_index("level", level, levels());
    return method_->grids().levels()[level].rows / (is_complex_v<T> ? 2 : 1);
  }

  /// The device memory that it holds.
  std::size_t bytes() const { return method_ ? method_->grids().bytes() : 0; }

  /// Writes a table of the levels.
  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const amg_precond& M) {
    return M.method_ ? out << M.method_->grids().description().c_str() : out;
  }

 private:
  amg_tag tag_;
  danube::detail::counted_ptr<const method> method_;
};

}  // namespace danube::linalg
DANUBE_COLD_END
