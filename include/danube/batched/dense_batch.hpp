// Batches of dense matrices and of vectors, and their transfers.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <utility>
#include <vector>

#include "danube/batched/batch.hpp"
#include "danube/dense/matrix.hpp"

DANUBE_COLD_BEGIN
namespace danube {
namespace batched {

/// A batch that can be read: a container, or `trans` or `adjoint` of one, which shares its memory.
template <class T>
class batch_operand {
  static_assert(std::is_floating_point_v<real_t<T>>, "batches hold real or complex floating-point numbers");

 public:
  explicit batch_operand(danube::detail::batch members) : members_(std::move(members)) {}

  std::size_t count() const { return members_.count; }
  std::size_t size1() const { return members_.rows; }
  std::size_t size2() const { return members_.cols; }
  danube::context context() const { return members_.context(); }

  /// For the library. The user may have replaced a shared buffer by a shorter one.
  const danube::detail::batch& as_batch() const {
    danube::detail::checked_leaf(members_.entries);
    return members_;
  }

 protected:
  danube::detail::batch members_;
};

template <class T>
batch_operand<T> trans(const batch_operand<T>& A) {
  return batch_operand<T>(A.as_batch().transposed());
}

/// The conjugate transposes.
template <class T>
batch_operand<T> adjoint(const batch_operand<T>& A) {
  danube::detail::batch members = A.as_batch().transposed();
  members.is_conjugated = is_complex_v<T> && !members.is_conjugated;
  return batch_operand<T>(members);
}

/// What `matrix_batch` and `vector_batch` share. A copy has memory of its own.
template <class T>
class dense_batch : public batch_operand<T> {
  using batch = danube::detail::batch;
  using batch_operand<T>::members_;

 public:
  /// A view of all entries, member after member, for expressions and transfers.
  vector_base<T> entries() { return vector_base<T>(members_.entries); }
  const vector_base<T> entries() const { return vector_base<T>(members_.entries); }

 protected:
  explicit dense_batch(batch members, bool is_view = false) : batch_operand<T>(std::move(members)), is_view_(is_view) {}
  dense_batch(const dense_batch& other) : batch_operand<T>(other.as_batch().duplicated()) {}
  dense_batch(dense_batch&& other) noexcept : batch_operand<T>(other.members_), is_view_(other.is_view_) {
    other.release();
  }
  ~dense_batch() = default;

  /// Writes the entries if the shapes agree, and else takes the other's shape and context.
  dense_batch& operator=(const dense_batch& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    if (members_.has_shape_of(other.members_)) {
      danube::detail::copy_entries(this->as_batch().entries, other.members_.entries);
    } else if (is_view_) {
      danube::detail::fail<std::invalid_argument>("a batch on someone else's memory cannot change its shape");
    } else {
      members_ = other.as_batch().duplicated();
    }
    return *this;
  }

  /// Takes the other's memory. It copies if either is a view, or so that views see the entries.
  dense_batch& operator=(dense_batch&& other) {  // NOLINT(performance-noexcept-move-constructor)
    if (this == &other || is_view_ || other.is_view_ ||
        (members_.has_shape_of(other.members_) &&
         !danube::detail::may_take_memory(members_.entries, other.members_.entries))) {
      return *this = other;
    }
    members_ = other.members_;
    other.release();
    return *this;
  }

  static batch zeros(std::size_t count, std::size_t rows, std::size_t cols, bool by_columns, const context& ctx) {
    const auto extent = danube::detail::entries_of_batch(count, rows, cols);
    return {danube::detail::allocate_zeros(element_type_of<T>(), extent, ctx), count, rows, cols, by_columns};
  }

  static batch uploaded(const std::vector<T>& host, std::size_t count, std::size_t rows, std::size_t cols,
                        bool by_columns, const context& ctx) {
    danube::detail::require_entries({{}, count, rows, cols}, host.size());
    batch members = danube::detail::allocate_batch(element_type_of<T>(), count, rows, cols, by_columns, ctx);
    danube::detail::upload(members.entries, host.data());
    return members;
  }

  static batch viewed(const vector_base<T>& memory, std::size_t count, std::size_t rows, std::size_t cols,
                      bool by_columns) {
    batch members{memory.as_view(), count, rows, cols, by_columns};
    danube::detail::require_entries(members, memory.size());
    if (!members.entries.is_contiguous_vector())
      danube::detail::fail<std::invalid_argument>("a batch needs contiguous memory, not a stride of $0",
                                                  {memory.stride()});
    return members;
  }

  scheduler::view member(std::size_t index) const {
    danube::detail::require_index("member", index, this->count());
    return members_.member(index);
  }

 private:
  void release() noexcept {
    members_.entries = {{}, element_type_of<T>(), scheduler::shape::of_vector(0), {0, 1, 0}};
    members_.count = 0;
    is_view_ = false;
  }

  bool is_view_ = false;
};

/// `count` matrices of one shape, one after the other, each packed in the `Layout`.
template <class T, class Layout = row_major>
class matrix_batch : public dense_batch<T> {
  using base = dense_batch<T>;
  static constexpr bool by_columns = !is_row_major<Layout>::value;

 public:
  matrix_batch() : matrix_batch(0, 0, 0) {}
  /// Zeros.
  matrix_batch(std::size_t count, std::size_t rows, std::size_t cols, const danube::context& ctx = {})
      : base(base::zeros(count, rows, cols, by_columns, ctx)) {}
  /// A copy of the host's entries.
  matrix_batch(const std::vector<T>& host, std::size_t count, std::size_t rows, std::size_t cols,
               const danube::context& ctx = {})
      : base(base::uploaded(host, count, rows, cols, by_columns, ctx)) {}
  /// A view of a vector or range, which may wrap the user's memory.
  matrix_batch(const vector_base<T>& memory, std::size_t count, std::size_t rows, std::size_t cols)
      : base(base::viewed(memory, count, rows, cols, by_columns), true) {}
  /// The start of the user's buffer, retained and not copied.
  matrix_batch(cl_mem memory, std::size_t count, std::size_t rows, std::size_t cols)
      : matrix_batch(vector_base<T>(memory, danube::detail::entries_of_batch(count, rows, cols).rows), count, rows,
                     cols) {}
  /// For the library: takes members in this layout.
  explicit matrix_batch(danube::detail::batch members) : base(std::move(members)) {}

  /// A view of one member.
  matrix_base<T> operator[](std::size_t index) { return matrix_at(index); }
  const matrix_base<T> operator[](std::size_t index) const { return matrix_at(index); }

 private:
  // The members are blocks of one array, in which their lines follow each other.
  matrix_base<T> matrix_at(std::size_t index) const {
    const scheduler::view at = this->member(index);
    const std::size_t rows = this->size1(), cols = this->size2(), length = by_columns ? rows : cols;
    auto window = danube::detail::matrix_window::whole(rows, cols, !by_columns);
    if (at.extent.empty()) return {at.memory, window};
    if (at.at.offset % length != 0) {
      danube::detail::fail<std::invalid_argument>(
          "a view of a member must start at a multiple of $0 entries, not at $1", {length, at.at.offset});
    }
    const range lines(at.at.offset / length, at.end() / length);
    (by_columns ? window.cols : window.rows) = lines;
    (by_columns ? window.internal2 : window.internal1) = at.end() / length;
    return {at.memory, window};
  }
};

/// `count` vectors of one size, one after the other. The constructors are those of `matrix_batch`.
template <class T>
class vector_batch : public dense_batch<T> {
  using base = dense_batch<T>;

 public:
  vector_batch() : vector_batch(0, 0) {}
  vector_batch(std::size_t count, std::size_t size, const danube::context& ctx = {})
      : base(base::zeros(count, size, 1, false, ctx)) {}
  vector_batch(const std::vector<T>& host, std::size_t count, std::size_t size, const danube::context& ctx = {})
      : base(base::uploaded(host, count, size, 1, false, ctx)) {}
  vector_batch(const vector_base<T>& memory, std::size_t count, std::size_t size)
      : base(base::viewed(memory, count, size, 1, false), true) {}
  vector_batch(cl_mem memory, std::size_t count, std::size_t size)
      : vector_batch(vector_base<T>(memory, danube::detail::entries_of_batch(count, size, 1).rows), count, size) {}
  explicit vector_batch(danube::detail::batch members) : base(std::move(members)) {}

  /// Of each member.
  std::size_t size() const { return this->size1(); }

  /// A view of one member.
  vector_base<T> operator[](std::size_t index) { return vector_at(index); }
  const vector_base<T> operator[](std::size_t index) const { return vector_at(index); }

 private:
  vector_base<T> vector_at(std::size_t index) const {
    const scheduler::view at = this->member(index);
    return {at.memory, size(), at.at.offset, 1};
  }
};

/// Sets all entries, member after member. The host must have exactly as many.
template <class T>
void copy(const std::vector<T>& host, dense_batch<T>& members) {
  danube::detail::require_entries(members.as_batch(), host.size());
  danube::detail::upload(members.as_batch().entries, host.data());
}

/// Resizes the host's vector to hold all entries.
template <class T>
void copy(const dense_batch<T>& members, std::vector<T>& host) {
  host.resize(members.as_batch().entries.extent.rows);
  danube::detail::download(leaf(members.as_batch().entries), host.data());
}

}  // namespace batched

using batched::copy;  // NOLINT(misc-unused-using-decls)

}  // namespace danube
DANUBE_COLD_END
