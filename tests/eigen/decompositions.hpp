// Hard matrices for the Hermitian eigensolver and the singular value decomposition, and LAPACK's ratios for both.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <ostream>
#include <string>
#include <vector>

#include "common/dense_checks.hpp"
#include "danube/eigen/svd.hpp"
#include "danube/eigen/symmetric.hpp"

namespace decompositions {

using namespace dense_checks;

struct example {
  std::string name;
  table<> A;
  std::vector<double> values{};  ///< In any order; empty if they are not known.
};

template <class Value>
std::vector<double> sequence_of(size_t size, Value value) {
  std::vector<double> values(size);
  for (size_t i = 0; i < size; ++i) values[i] = value(static_cast<double>(i));
  return values;
}

/// Hermitian matrices of `rows` rows, or general ones.
template <class T>
std::vector<example> examples(size_t rows, size_t cols, bool hermitian) {
  const size_t size = std::min(rows, cols);
  const double eps = epsilon<T>, top = std::numeric_limits<real_of<T>>::max(), middle = static_cast<double>(size) / 2;
  const auto shaped = [&](const table<>& A) {
    if (!hermitian) return A;
    return table_of(rows, cols, [&](size_t i, size_t j) {
      return i == j ? A(i, i).real() : i < j ? A(i, j) : conj(A(j, i));
    });
  };
  const auto banded = [&](auto on, auto beside) {
    return shaped(table_of(rows, cols, [&](size_t i, size_t j) {
      return j == i ? on(i) : j == i + 1 ? beside(i) : 0.0;
    }));
  };
  const table<> random = shaped(random_matrix<T>(rows, cols, static_cast<unsigned>(rows)));
  std::vector<example> all = {
      {"random", random},
      {"zero", table<>(rows, cols), std::vector<double>(size)},
      {"ones", table_of(rows, cols, [](size_t, size_t) { return 1.0; })},
      {"falling", shaped(graded(random, top, top))},
      {"rising", shaped(table_of(rows, cols,
                                 [&](size_t i, size_t j) {
                                   return random(i, j) * std::pow(eps, 1 - static_cast<double>(i + j) /
                                                                               static_cast<double>(rows + cols));
                                 }))},
      {"huge", scaled(random, top / 2 / static_cast<double>(rows + cols))},
      {"tiny", scaled(random, 1 / top / eps)},
      {"Toeplitz", banded([](size_t) { return 2.0; }, [](size_t) { return -1.0; })},
      {"zero diagonal", banded([](size_t) { return 0.0; }, [](size_t i) { return 1.0 + static_cast<double>(i % 3); })},
      {"Wilkinson",
       banded([&](size_t i) { return std::abs(static_cast<double>(i) - middle); }, [](size_t) { return 1.0; })},
      {"glued", banded([](size_t i) { return std::abs(static_cast<double>(i % 11) - 5); },
                       [&](size_t i) { return i % 11 == 10 ? 100 * eps : 1; })},
      {"nearly identity",
       banded([](size_t) { return 1.0; }, [&](size_t i) { return eps * static_cast<double>(i % 7); })}};
  const auto add_with = [&](const char* name, std::vector<double> values) {
    for (size_t i = 1; hermitian && i < size; i += 3) values[i] = -values[i];
    all.push_back(
        {name, hermitian ? with_eigenvalues<T>(values) : with_singular_values<T>(rows, cols, values), values});
  };
  add_with("repeated", sequence_of(size, [](double i) { return 1 + std::fmod(i, 2); }));
  add_with("clustered", sequence_of(size, [&](double i) { return 1 + 4 * i * eps; }));
  add_with("ill-conditioned", geometric(size, 1 / eps));
  add_with("rank-deficient", sequence_of(size, [&](double i) { return i < middle ? i + 1 : 0; }));
  return all;
}

template <class T, class Layout = danube::row_major>
danube::matrix<T, Layout> on_device(const table<>& A) {
  danube::matrix<T, Layout> result(A.rows, A.cols);
  danube::copy(table<T>(A), result);
  return result;
}

template <class T>
table<> on_host(const danube::matrix_base<T>& A) {
  table<T> result(A.size1(), A.size2());
  danube::copy(A, result);
  return result;
}

template <class T>
bool holds(const danube::matrix_base<T>& A, const table<>& expected) {
  return A.size1() == expected.rows && on_host(A).entries == expected.entries;
}

/// The largest difference of two lists, in the units of a ratio.
template <class T, class Expected, class Found>
double values_ratio(const Expected& expected, const Found& found, size_t size) {
  if (expected.size() != found.size()) return std::numeric_limits<double>::infinity();
  const table<> reference = diagonal(expected, found.size(), found.size());
  return ratio<T>(norm_1(difference(reference, diagonal(found, found.size(), found.size()))), norm_1(reference), size);
}

struct ratios {
  double residual, left_orthogonality, right_orthogonality;
  double values;  ///< Against the known ones; at least the threshold if they differ without vectors.
  bool is_ordered;

  bool pass() const {
    return residual < threshold && left_orthogonality < threshold && right_orthogonality < threshold &&
           values < threshold && is_ordered;
  }
};

inline std::ostream& operator<<(std::ostream& out, const ratios& found) {
  return out << "residual " << found.residual << ", orthogonality " << found.left_orthogonality << " and "
             << found.right_orthogonality << ", values " << found.values << ", ordered " << found.is_ordered;
}

/// Of A = U S V^H, with `values` on the diagonal of S.
template <class T, class Order>
ratios ratios_of(example problem, const table<>& U, const std::vector<real_of<T>>& values, const table<>& V,
                 const std::vector<real_of<T>>& values_alone, Order order) {
  const size_t size = std::max(U.rows, V.rows);
  std::sort(problem.values.begin(), problem.values.end(), order);
  return {
      factorization_ratio<T>(table<T>(problem.A), product(product(U, diagonal(values, U.cols, V.cols)), adjoint(V))),
      orthogonality_ratio<T>(U), orthogonality_ratio<T>(V),
      (values == values_alone ? 0 : threshold) +
          (problem.values.empty() ? 0 : values_ratio<T>(problem.values, values, size)),
      std::is_sorted(values.begin(), values.end(), order) &&
          std::is_sorted(values_alone.begin(), values_alone.end(), order)};
}

template <class T>
ratios eigen_ratios(const example& problem) {
  const danube::matrix<T> A = on_device<T>(problem.A);
  danube::matrix<T> Q;
  const auto values = danube::linalg::symmetric_eigenvectors(A, Q);
  const table<> vectors = on_host(Q);
  return ratios_of<T>(problem, vectors, values, vectors, danube::linalg::symmetric_eigenvalues(A), std::less<>());
}

template <class T>
ratios svd_ratios(const example& problem, bool full) {
  const danube::matrix<T> A = on_device<T>(problem.A);
  const size_t size = std::min(A.size1(), A.size2());
  danube::matrix<T> U(A.size1(), full ? A.size1() : size);
  danube::matrix<T, danube::column_major> V(A.size2(), full ? A.size2() : size);
  const auto values = full ? danube::linalg::full_svd(A, U, V) : danube::linalg::thin_svd(A, U, V);
  const auto alone = danube::linalg::singular_values(A);
  ratios found = ratios_of<T>(problem, on_host(U), values, on_host(V), alone, std::greater<>());
  found.is_ordered =
      found.is_ordered && values.size() == size && (size == 0 || (values.back() >= 0 && alone.back() >= 0));
  return found;
}

}  // namespace decompositions
