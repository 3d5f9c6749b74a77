// Free functions and type traits that treat danube's containers and host containers alike.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "danube/dense/matrix_copy.hpp"

namespace danube {
namespace detail {

template <class X, class = void>
inline constexpr bool has_context_v = false;
template <class X>
inline constexpr bool
    has_context_v<X, std::enable_if_t<std::is_convertible_v<decltype(std::declval<const X&>().context()), context>>> =
        true;

}  // namespace detail

/// Moves the object's contents.
template <class X>
auto switch_memory_context(X& object, const context& ctx) -> decltype(object.switch_memory_context(ctx)) {
  object.switch_memory_context(ctx);
}

namespace result_of {

template <class X>
struct value_type {
  using type = typename std::conditional_t<detail::has_traits_v<X>, detail::traits_of<X>, X>::value_type;
};

/// The host number at the bottom of any nesting of containers.
template <class X, bool = is_number_v<std::remove_cv_t<X>>>
struct cpu_value_type {
  using type = typename cpu_value_type<typename value_type<X>::type>::type;
};
template <class X>
struct cpu_value_type<X, true> {
  using type = std::remove_cv_t<X>;
};

template <class X>
struct size_type {
  using type = std::size_t;
};

}  // namespace result_of

namespace traits {

/// Host containers count as MAIN_MEMORY.
template <class X>
danube::context context(const X& object) {
  if constexpr (detail::has_context_v<X>) {
    return object.context();
  } else {
    return danube::context(MAIN_MEMORY);
  }
}

template <class X>
auto handle(X& object) -> decltype(object.handle()) {
  return object.handle();
}

template <class X>
decltype(auto) opencl_handle(const X& object) {
  return object.handle().opencl_handle();
}

template <class X>
memory_types active_handle_id(const X& object) {
  return context(object).memory_type();
}

template <class X>
std::size_t size(const X& object) {
  return static_cast<std::size_t>(object.size());
}

template <class X>
std::size_t size1(const X& object) {
  if constexpr (detail::has_traits_v<X>) {
    return detail::host_shape(object).rows;
  } else if constexpr (detail::has_two_sizes_v<X>) {
    return static_cast<std::size_t>(object.size1());
  } else {
    return object.size();
  }
}

template <class X>
std::size_t size2(const X& object) {
  return detail::host_shape(object).cols;
}

template <class X>
std::size_t start(const X& object) {
  return object.start();
}

template <class X>
std::size_t stride(const X& object) {
  return object.stride();
}

/// Sets the entries to zero and keeps the size.
template <class X>
void clear(X& object) {
  if constexpr (detail::has_context_v<X> || detail::has_two_sizes_v<X>) {
    object.clear();
  } else if constexpr (detail::has_traits_v<X>) {
    detail::set_to_zero(object);
  } else {
    for (auto& entry : object) entry = {};
  }
}

/// A sparse matrix with `host_traits` loses its entries.
template <class X>
void resize(X& object, std::size_t rows, std::size_t cols) {
  if constexpr (detail::has_sparse_traits_v<X>) {
    detail::make_empty(object, rows, cols);
  } else {
    object.resize(rows, cols);
  }
}

template <class X>
void resize(X& object, std::size_t size) {
  object.resize(size);
}

}  // namespace traits

namespace linalg::host_based::detail {

/// The start of a MAIN_MEMORY buffer.
template <class T>
T* extract_raw_pointer(const backend::mem_handle& memory) {
  return reinterpret_cast<T*>(memory.ram_handle().get());
}

template <class T, class X>
auto extract_raw_pointer(const X& object) -> decltype(object.handle(), static_cast<T*>(nullptr)) {
  return extract_raw_pointer<T>(object.handle());
}

}  // namespace linalg::host_based::detail
}  // namespace danube
