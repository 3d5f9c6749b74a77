// Vectors and matrices that are described rather than stored.
#pragma once

#include <cstddef>

#include "danube/dense/storage.hpp"
#include "danube/expressions/expression.hpp"

namespace danube {
namespace detail {

/// One where `indices(extent, at)` equals `position`, and zero elsewhere.
DANUBE_OUTLINE scheduler::tree indicator(element_type type, const scheduler::shape& extent,
                                         const scheduler::placement& at, std::size_t position) {
  const scheduler::tree wanted = scheduler::constant(static_cast<cl_long>(position));
  return cast(type, element_wise(scheduler::op::equal, element_type::i64, indices(extent, at), wanted));
}

/// The placement whose index is i - j.
inline constexpr scheduler::placement row_less_column{0, 1, static_cast<std::size_t>(-1)};

}  // namespace detail

DANUBE_COLD_BEGIN

template <class T>
class scalar_vector : public detail::expression_t<T, 1, op_element> {
 public:
  scalar_vector(std::size_t size, T value, const danube::context& ctx = {})
      : detail::expression_t<T, 1, op_element>(
            preferring(ctx, fill(scheduler::shape::of_vector(size), scheduler::constant(value)))) {}
};

template <class T>
class zero_vector : public scalar_vector<T> {
 public:
  explicit zero_vector(std::size_t size, const danube::context& ctx = {}) : scalar_vector<T>(size, T(), ctx) {}
};

template <class T>
class unit_vector : public detail::expression_t<T, 1, op_element> {
 public:
  unit_vector(std::size_t size, std::size_t index, const danube::context& ctx = {})
      : detail::expression_t<T, 1, op_element>(preferring(
            ctx, detail::indicator(element_type_of<T>(), scheduler::shape::of_vector(size), {0, 1, 0}, index))) {
    detail::require_index("entry", index, size);
  }
};

template <class T>
class scalar_matrix : public detail::expression_t<T, 2, op_element> {
 public:
  scalar_matrix(std::size_t rows, std::size_t cols, T value, const danube::context& ctx = {})
      : detail::expression_t<T, 2, op_element>(
            preferring(ctx, fill(scheduler::shape::of_matrix(rows, cols), scheduler::constant(value)))) {}
};

template <class T>
class zero_matrix : public scalar_matrix<T> {
 public:
  zero_matrix(std::size_t rows, std::size_t cols, const danube::context& ctx = {})
      : scalar_matrix<T>(rows, cols, T(), ctx) {}
};

template <class T>
class identity_matrix : public detail::expression_t<T, 2, op_element> {
 public:
  explicit identity_matrix(std::size_t size, const danube::context& ctx = {})
      : detail::expression_t<T, 2, op_element>(
            preferring(ctx, detail::indicator(element_type_of<T>(), scheduler::shape::of_matrix(size, size),
                                              detail::row_less_column, 0))) {}
};

}  // namespace danube
DANUBE_COLD_END
