// The base of the matrices whose rows are spread over ranks.
#pragma once

#include <stdexcept>
#include <type_traits>

#include "danube/mpi/vector.hpp"
#include "danube/solvers/linear_map.hpp"

DANUBE_COLD_BEGIN
namespace danube::mpi::detail {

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

}  // namespace danube::mpi::detail
DANUBE_COLD_END
