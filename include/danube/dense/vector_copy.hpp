// Transfers of vectors between the host and the device, and their text form.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <iterator>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "danube/dense/host_traits.hpp"
#include "danube/dense/vector_base.hpp"

namespace danube {
namespace detail {

template <class T>
std::true_type is_device_iterator(const const_vector_iterator<T>*);
std::false_type is_device_iterator(const void*);
template <class Iterator>
inline constexpr bool is_device_iterator_v = decltype(is_device_iterator(static_cast<Iterator*>(nullptr)))::value;

/// Whether a host iterator is known to walk neighbouring elements of type T, or is `Promised` to.
template <class T, class Iterator, bool Promised>
inline constexpr bool is_contiguous_v = std::is_same_v<std::decay_t<decltype(*std::declval<Iterator>())>, T> &&
                                        (Promised || std::is_pointer_v<Iterator> ||
                                         std::is_same_v<Iterator, typename std::vector<T>::iterator> ||
                                         std::is_same_v<Iterator, typename std::vector<T>::const_iterator>);

template <bool Contiguous, class T, class Iterator>
void copy_to_device(Iterator first, Iterator last, const vector_iterator<T>& destination, bool async) {
  if constexpr (is_device_iterator_v<Iterator>) {
    require_storable<T, typename Iterator::value_type>();
    const scheduler::view source = first.up_to(last);
    copy_entries(destination.next(source.extent.rows), source);
  } else if constexpr (is_contiguous_v<T, Iterator, Contiguous>) {
    const scheduler::view target = destination.next(static_cast<std::size_t>(last - first));
    if (first != last) upload(target, &*first, false, async);
  } else {
    std::vector<T> staged;
    for (; first != last; ++first) staged.push_back(as_element<T>(*first));
    upload(destination.next(staged.size()), staged.data());
  }
}

template <bool Contiguous, class T, class Iterator>
void copy_to_host(const scheduler::tree& source, Iterator destination, bool async) {
  if constexpr (is_contiguous_v<T, Iterator, Contiguous>) {
    download(source, source->extent().empty() ? nullptr : &*destination, false, async);
  } else {
    download_entries<T>(source, true, [&](std::size_t /*i*/, std::size_t /*j*/, const T& value) {
      using host = std::decay_t<decltype(*destination)>;
      *destination = as_element<std::conditional_t<is_number_v<host>, host, T>>(value);
      ++destination;
    });
  }
}

template <bool Contiguous, class Source, class Destination>
void copy_vector(const Source& source, Destination& destination, bool async) {
  using std::begin;
  using std::end;
  if constexpr (is_operand_v<Source> && is_operand_v<Destination>) {
    const vector_base<element_t<Source>> entries(viewed(source.as_tree()));
    copy_to_device<false>(entries.begin(), entries.end(), destination.begin(), async);
  } else if constexpr (has_traits_v<Source>) {
    const scheduler::view target = destination.begin().next(size_of_vector(source));
    traits_of<Source>::read(
        source, [&](const auto& x) { upload_array<element_t<Destination>>(target, as_column(x, target.extent.rows)); });
  } else if constexpr (is_operand_v<Destination>) {
    copy_to_device<Contiguous>(begin(source), end(source), destination.begin(), async);
  } else {
    const auto room = size_of_vector(destination);
    if (room < source.size()) {
      fail<std::out_of_range>("$0 entries do not fit into a host vector of size $1", {source.size(), room});
    }
    if constexpr (has_traits_v<Destination>) {
      traits_of<Destination>::write(destination, [&](const auto& x) {
        download_array<element_t<Source>>(source.as_tree(), as_column(x, source.size()));
      });
    } else {
      copy_to_host<Contiguous, element_t<Source>>(source.as_tree(), begin(destination), async);
    }
  }
}

template <class Source, class Destination>
using require_vector_copy = require<rank_v<Source> == 1 || rank_v<Destination> == 1>;

}  // namespace detail

/// Copies to the front of the destination. Only an empty device vector is resized.
template <class Source, class Destination, detail::require_vector_copy<Source, Destination> = 0>
void copy(const Source& source, Destination&& destination) {
  if constexpr (detail::is_operand_v<Destination>) {
    if (destination.empty() && !destination.is_view()) {
      using T = detail::element_t<Destination>;
      auto extent = scheduler::shape::of_vector(detail::size_of_vector(source));
      if constexpr (detail::is_operand_v<Source>) extent = source.as_tree()->extent();
      vector_base<T> filled(allocate_view(element_type_of<T>(), extent, destination.context()));
      detail::copy_vector<false>(source, filled, false);
      destination.own(filled.as_view());
      return;
    }
  }
  detail::copy_vector<false>(source, destination, false);
}

/// As `copy`, for contiguous host storage and without resizing.
template <class Source, class Destination, detail::require_vector_copy<Source, Destination> = 0>
void fast_copy(const Source& source, Destination&& destination) {
  detail::copy_vector<true>(source, destination, false);
}

/// As `fast_copy`, but may return before the transfer is done: leave the host memory alone until `backend::finish`.
template <class Source, class Destination, detail::require_vector_copy<Source, Destination> = 0>
void async_copy(const Source& source, Destination&& destination) {
  detail::copy_vector<true>(source, destination, true);
}

// The iterator forms name the device's iterator types, so that they are chosen over std::copy.
#define DANUBE_ITERATOR_COPY(name, contiguous, async)                                          \
  template <class Source, class T>                                                             \
  void name(Source first, Source last, vector_iterator<T> destination) {                       \
    detail::copy_to_device<contiguous>(first, last, destination, async);                       \
  }                                                                                            \
  template <class T, class Host, detail::require<!detail::is_device_iterator_v<Host>> = 0>     \
  void name(const_vector_iterator<T> first, const_vector_iterator<T> last, Host destination) { \
    detail::copy_to_host<contiguous, T>(leaf(first.up_to(last)), destination, async);          \
  }                                                                                            \
  template <class T, class Host, detail::require<!detail::is_device_iterator_v<Host>> = 0>     \
  void name(vector_iterator<T> first, vector_iterator<T> last, Host destination) {             \
    detail::copy_to_host<contiguous, T>(leaf(first.up_to(last)), destination, async);          \
  }
DANUBE_ITERATOR_COPY(copy, false, false)
DANUBE_ITERATOR_COPY(fast_copy, true, false)
DANUBE_ITERATOR_COPY(async_copy, true, true)
#undef DANUBE_ITERATOR_COPY

namespace detail {

/// Writes `(1,2,3)`.
template <class Stream, class T>
void print_entries(Stream& out, const T* entries, std::size_t count) {
  out << '(';
  for (std::size_t i = 0; i < count; ++i) out << (i > 0 ? "," : "") << +entries[i];
  out << ')';
}

}  // namespace detail

/// Writes `[3](1,2,3)`.
template <class Char, class Traits, class X, detail::require_rank<X, 1> = 0>
std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out, const X& x) {
  std::vector<detail::element_t<X>> entries(x.size());
  detail::download(x.as_tree(), entries.data());
  out << '[' << entries.size() << ']';
  detail::print_entries(out, entries.data(), entries.size());
  return out;
}

}  // namespace danube
