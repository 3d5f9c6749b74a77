// Positions in a vector, mainly as arguments of `copy`.
#pragma once

#include <cstddef>
#include <iterator>
#include <stdexcept>
#include <utility>

#include "danube/dense/entry_proxy.hpp"
#include "danube/dense/storage.hpp"

namespace danube {

template <class T, unsigned int Alignment = 1>
class const_vector_iterator {
 public:
  using iterator_category = std::input_iterator_tag;
  using value_type = T;
  using reference = T;
  using pointer = void;
  using difference_type = std::ptrdiff_t;
  using size_type = std::size_t;

  const_vector_iterator(scheduler::view entries, size_type index) : entries_(std::move(entries)), index_(index) {}

  T operator*() const { return entry(); }

  const_vector_iterator& operator++() { return advance(1); }
  const_vector_iterator operator++(int) { return std::exchange(*this, *this + 1); }
  const_vector_iterator operator+(difference_type n) const { return const_vector_iterator(*this).advance(n); }
  const_vector_iterator operator-(difference_type n) const { return *this + -n; }
  difference_type operator-(const const_vector_iterator& other) const {
    return static_cast<difference_type>(index_ - other.index_);
  }
  bool operator==(const const_vector_iterator& other) const { return index_ == other.index_; }
  bool operator!=(const const_vector_iterator& other) const { return index_ != other.index_; }

  /// The `count` entries from here on.
  scheduler::view next(size_type count) const {
    const size_type size = entries_.extent.rows;
    if (index_ > size || count > size - index_) {
      detail::fail<std::out_of_range>("$0 entries from position $1 do not fit into a vector of size $2",
                                      {count, index_, size});
    }
    return entries_.mapped({scheduler::shape::of_vector(count), {index_, 1, 0}, {}});
  }

  /// The entries from here up to `last`.
  scheduler::view up_to(const const_vector_iterator& last) const {
    if (!identical(entries_, last.entries_) || last.index_ < index_) {
      detail::fail<std::invalid_argument>("the two iterators do not enclose a part of one vector");
    }
    return next(last.index_ - index_);
  }

 protected:
  entry_proxy<T> entry() const {
    detail::require_index("entry", index_, entries_.extent.rows);
    return {entries_.at.offset + index_ * entries_.at.row_step, entries_.memory};
  }

  const_vector_iterator& advance(difference_type n) {
    index_ += static_cast<size_type>(n);
    return *this;
  }

 private:
  scheduler::view entries_;
  size_type index_;
};

/// A position that can be written to.
template <class T, unsigned int Alignment = 1>
class vector_iterator : public const_vector_iterator<T, Alignment> {
  using base = const_vector_iterator<T, Alignment>;

 public:
  using reference = entry_proxy<T>;
  using base::base;
  using base::operator-;

  reference operator*() const { return this->entry(); }

  vector_iterator& operator++() { return static_cast<vector_iterator&>(this->advance(1)); }
  vector_iterator operator++(int) { return std::exchange(*this, *this + 1); }
  vector_iterator operator+(std::ptrdiff_t n) const {
    vector_iterator moved = *this;
    moved.advance(n);
    return moved;
  }
  vector_iterator operator-(std::ptrdiff_t n) const { return *this + -n; }
};

}  // namespace danube
