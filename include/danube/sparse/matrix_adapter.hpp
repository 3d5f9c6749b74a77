// Views that give a std::vector<std::map<Index, T>> a shape and the row and entry iterators of uBLAS.
#pragma once

#include <cstddef>
#include <limits>
#include <map>
#include <stdexcept>
#include <utility>
#include <vector>

#include "danube/support/text.hpp"

namespace danube::detail {

/// Walks the entries of one row.
template <class MapIterator>
class map_entry_iterator {
 public:
  map_entry_iterator(std::size_t row, MapIterator entry) : row_(row), entry_(entry) {}

  std::size_t index1() const { return row_; }
  std::size_t index2() const { return static_cast<std::size_t>(entry_->first); }
  auto& operator*() const { return entry_->second; }

  map_entry_iterator& operator++() {
    ++entry_;
    return *this;
  }
  map_entry_iterator operator++(int) { return {row_, entry_++}; }
  bool operator==(const map_entry_iterator& other) const { return row_ == other.row_ && entry_ == other.entry_; }
  bool operator!=(const map_entry_iterator& other) const { return !(*this == other); }

 private:
  std::size_t row_;
  MapIterator entry_;
};

/// Walks the rows; `Map` is const for reading.
template <class Map>
class map_row_iterator {
 public:
  using entry_iterator = map_entry_iterator<decltype(std::declval<Map&>().begin())>;

  map_row_iterator(Map* rows, std::size_t row) : rows_(rows), row_(row) {}

  std::size_t index1() const { return row_; }
  entry_iterator begin() const { return {row_, rows_[row_].begin()}; }
  entry_iterator end() const { return {row_, rows_[row_].end()}; }

  map_row_iterator& operator++() {
    ++row_;
    return *this;
  }
  map_row_iterator operator++(int) { return {rows_, row_++}; }
  bool operator==(const map_row_iterator& other) const { return row_ == other.row_; }
  bool operator!=(const map_row_iterator& other) const { return row_ != other.row_; }

  // So that `const_iterator1 row = A.begin1()` and `const_iterator2 entry = row.begin()` work on a writable adapter.
  operator map_row_iterator<const Map>() const { return {rows_, row_}; }

 private:
  Map* rows_;
  std::size_t row_;
};

}  // namespace danube::detail

namespace danube::tools {

/// A read-only view, square unless a shape is given. The rows must outlive it.
template <class T, class Index = unsigned>
class const_sparse_matrix_adapter {
 public:
  using value_type = T;
  using size_type = std::size_t;
  using map_rows = std::vector<std::map<Index, T>>;
  using const_iterator1 = danube::detail::map_row_iterator<const std::map<Index, T>>;
  using const_iterator2 = typename const_iterator1::entry_iterator;

  const_sparse_matrix_adapter(const map_rows& rows) : const_sparse_matrix_adapter(rows, rows.size(), rows.size()) {}
  const_sparse_matrix_adapter(const map_rows& rows, size_type size1, size_type size2)
      : rows_(&rows), size1_(size1), size2_(size2) {}

  size_type size1() const { return size1_; }
  size_type size2() const { return size2_; }

  /// The number of stored entries.
  size_type nnz() const {
    size_type count = 0;
    for (size_type i = 0; i < held_rows(); ++i) count += (*rows_)[i].size();
    return count;
  }

  const_iterator1 begin1() const { return {rows_->data(), 0}; }
  const_iterator1 end1() const { return {rows_->data(), held_rows()}; }

  /// Zero where nothing is stored.
  T operator()(size_type i, size_type j) const {
    const Index column = checked_column(i, j);
    if (i >= rows_->size()) return T();
    const auto entry = (*rows_)[i].find(column);
    return entry == (*rows_)[i].end() ? T() : entry->second;
  }

 protected:
  /// The vector may have fewer rows than the shape; the missing ones are empty.
  size_type held_rows() const { return size1_ < rows_->size() ? size1_ : rows_->size(); }

  static bool fits_index(size_type j) { return j <= static_cast<size_type>(std::numeric_limits<Index>::max()); }

  Index checked_column(size_type i, size_type j) const {
    if (i >= size1_ || j >= size2_) {
      danube::detail::fail<std::out_of_range>("entry ($0, $1) is outside a $2 x $3 matrix", {i, j, size1_, size2_});
    }
    if (!fits_index(j)) danube::detail::fail<std::out_of_range>("column $0 does not fit the map's index type", {j});
    return static_cast<Index>(j);
  }

  void reshape(size_type size1, size_type size2) {
    size1_ = size1;
    size2_ = size2;
  }

 private:
  const map_rows* rows_;
  size_type size1_;
  size_type size2_;
};

/// A view that writes through to the rows.
template <class T, class Index = unsigned>
class sparse_matrix_adapter : public const_sparse_matrix_adapter<T, Index> {
  using base = const_sparse_matrix_adapter<T, Index>;

 public:
  using typename base::map_rows;
  using typename base::size_type;
  using iterator1 = danube::detail::map_row_iterator<std::map<Index, T>>;
  using iterator2 = typename iterator1::entry_iterator;

  sparse_matrix_adapter(map_rows& rows) : base(rows), writable_(&rows) {}
  sparse_matrix_adapter(map_rows& rows, size_type size1, size_type size2)
      : base(rows, size1, size2), writable_(&rows) {}

  using base::begin1;
  using base::end1;
  using base::operator();

  iterator1 begin1() { return {writable_->data(), 0}; }
  iterator1 end1() { return {writable_->data(), this->held_rows()}; }

  /// Stores a zero first if the entry is absent.
  T& operator()(size_type i, size_type j) {
    const Index column = this->checked_column(i, j);
    if (i >= writable_->size()) writable_->resize(this->size1());
    return (*writable_)[i][column];
  }

  /// Drops the entries and keeps the shape.
  void clear() {
    for (auto& row : *writable_) row.clear();
  }

  /// Drops the entries outside the new shape, or all of them.
  void resize(size_type size1, size_type size2, bool preserve = true) {
    writable_->resize(size1);
    this->reshape(size1, size2);
    if (!preserve) {
      clear();
    } else if (base::fits_index(size2)) {
      for (auto& row : *writable_) row.erase(row.lower_bound(static_cast<Index>(size2)), row.end());
    }
  }

  map_rows& rows() { return *writable_; }

 private:
  map_rows* writable_;
};

}  // namespace danube::tools
