// How each kind of device container is filled from, and emptied into, a host form. A container that is filled stays
// in its context.
#pragma once

#include <type_traits>

#include "danube/dense/matrix.hpp"
#include "danube/dense/vector.hpp"
#include "danube/io/host_containers.hpp"
#include "danube/sparse/compressed_matrix.hpp"

namespace danube::io::detail {

/// Sparse matrices of every format.
template <class S>
struct container<S, std::enable_if_t<danube::detail::is_sparse_v<S>>> {
  using value_type = typename S::cpu_value_type;
  static constexpr container_traits traits = sparse_traits(sizeof(unsigned));

  static void store(S& A, host_csr<value_type>&& form) {
    A.assign(danube::detail::upload_csr(element_type_of<value_type>(), form.offsets.data(), form.columns.data(),
                                        form.values.data(), form.rows, form.cols, form.values.size(), A.context()));
  }
  static host_csr<value_type> load(const S& A) { return danube::detail::download_csr<value_type>(A.to_csr()); }
};

/// Vectors and their views; only a `vector` can be filled.
template <class V>
struct container<V, std::enable_if_t<std::is_base_of_v<vector_base<typename V::cpu_value_type>, V>>> {
  using value_type = typename V::cpu_value_type;
  static constexpr container_traits traits = vector_traits;

  static void store(V& x, host_dense<value_type>&& form) {
    if (x.size() != form.values.size()) x.resize(form.values.size(), false);
    danube::copy(form.values, x);
  }

  static host_dense<value_type> load(const V& x) {
    host_dense<value_type> form(x.size(), 1);
    danube::copy(x, form.values);
    return form;
  }
};

/// Dense matrices and their views; only a `matrix` can be filled.
template <class M>
struct container<M, std::enable_if_t<std::is_base_of_v<matrix_base<typename M::cpu_value_type>, M>>> {
  using value_type = typename M::cpu_value_type;
  static constexpr container_traits traits = dense_traits(false);

  static void store(M& A, host_dense<value_type>&& form) {
    if (A.size1() != form.rows || A.size2() != form.cols) A.resize(form.rows, form.cols, false);
    danube::copy(form, A);
  }

  static host_dense<value_type> load(const M& A) {
    host_dense<value_type> form(A.size1(), A.size2());
    danube::copy(A, form);
    return form;
  }
};

}  // namespace danube::io::detail
