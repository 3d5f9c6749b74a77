// What distributed matrices share, and matrices that are given only by their product.
#pragma once

#include <functional>
#include <stdexcept>
#include <utility>

#include "danube/mpi/vector.hpp"
#include "danube/solvers/linear_map.hpp"

DANUBE_COLD_BEGIN
namespace danube::mpi {
namespace detail {

template <class T>
class distributed_matrix : public danube::detail::sparse_matrix<T> {
 public:
  static constexpr bool is_distributed = true;

  /// The rows and columns of all ranks.
  global_index size1() const { return rows_.global_size(); }
  global_index size2() const { return columns_.global_size(); }
  /// The partitions of a product and of its operand.
  const partition& row_partition() const { return rows_; }
  const partition& column_partition() const { return columns_; }
  const communicator& ranks() const { return rows_.ranks(); }

  // For the library

  shape row_shape() const { return rows_.shape(); }
  shape column_shape() const { return columns_.shape(); }

  void require_square(const char* operation) const {
    if (rows_ != columns_)
      fail<std::invalid_argument>("$0 needs a square matrix with one partition for rows and columns", {operation});
  }

  template <class Work>
  auto together(const Work& work) const {
    return ranks().together(work);
  }

  template <class Never = void>
  csr_arrays to_csr() const {
    static_assert(!std::is_void_v<Never>,
                  "this needs the whole matrix on one device. Name a solver's tag, and give other preconditioners than "
                  "Jacobi and multigrid to mpi::schwarz_precond");
    return {};
  }

 protected:
  distributed_matrix(const partition& rows, const partition& columns) : rows_(rows), columns_(columns) {
    if (rows.ranks() != columns.ranks())
      fail<std::invalid_argument>("the rows and columns of a matrix must be distributed over one communicator");
  }

 private:
  partition rows_, columns_;
};

}  // namespace detail

/// A square operator. All ranks call `apply(x, y)` together, with distributed vectors; it must set all of y.
template <class T>
class matrix_free : public detail::distributed_matrix<T> {
 public:
  using function = std::function<void(const vector<T>& x, vector<T>& y)>;

  matrix_free(const partition& rows, function apply)
      : detail::distributed_matrix<T>(rows, rows), call_(detail::make_counted<call>(std::move(apply))) {}

  // For the library

  scheduler::tree times(const scheduler::tree& x) const {
    require_same_shape("prod", this->column_shape(), x->extent());
    return branch(scheduler::op::computed, x->type(), x->extent(), x, {}, {}, call_);
  }

  detail::linear_map<T> as_map() const {
    const auto apply = [](const void* held, const scheduler::tree& x) {
      return static_cast<const matrix_free*>(held)->times(x);
    };
    return {this, apply, true};
  }

 private:
  struct call final : detail::user_computation<T> {
    explicit call(function given) : apply(std::move(given)) {}
    void run(const vector<T>& x, vector<T>& y) const override { apply(x, y); }
    function apply;
  };

  detail::counted_ptr<const call> call_;
};

}  // namespace danube::mpi
DANUBE_COLD_END
