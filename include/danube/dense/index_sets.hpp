// Ranges and slices of indices.
#pragma once

#include <cstddef>
#include <stdexcept>

#include "danube/dense/storage.hpp"

namespace danube {

/// The indices start, start + stride, ...: `size` in all.
class slice {
 public:
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using value_type = std::size_t;

  slice() = default;
  slice(size_type start, size_type stride, size_type size) : start_(start), stride_(stride), size_(size) {}

  size_type start() const { return start_; }
  size_type stride() const { return stride_; }
  size_type size() const { return size_; }

  size_type operator()(size_type i) const {
    detail::require_index("index", i, size_);
    return start_ + i * stride_;
  }
  size_type operator[](size_type i) const { return (*this)(i); }

  bool operator==(const slice& other) const {
    return start_ == other.start_ && stride_ == other.stride_ && size_ == other.size_;
  }
  bool operator!=(const slice& other) const { return !(*this == other); }

  /// Those of these indices whose positions are in `part`.
  DANUBE_OUTLINE slice select(const slice& part) const {
    if (part.size_ == 0 ? part.start_ > size_ : detail::reach(part.start_, part.stride_, part.size_) > size_) {
      detail::fail<std::out_of_range>("$0 indices from $1 with stride $2 do not fit into a size of $3",
                                      {part.size_, part.start_, part.stride_, size_});
    }
    return {start_ + part.start_ * stride_, stride_ * part.stride_, part.size_};
  }

 private:
  size_type start_ = 0, stride_ = 1, size_ = 0;
};

/// The indices from `start` up to, but not including, `stop`.
class range : public slice {
 public:
  range() = default;
  range(size_type start, size_type stop) : slice(start, 1, stop - start) {
    if (stop < start) detail::fail<std::invalid_argument>("a range from $0 cannot stop at $1", {start, stop});
  }
};

}  // namespace danube
