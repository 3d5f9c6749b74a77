// What the sparse matrices in formats other than CSR have in common.
#pragma once

#include <cstddef>
#include <utility>

#include "danube/sparse/formats/format_storage.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

/// Once a buffer has been asked for, the matrix assumes that its contents may change at any time.
template <class T, class Format>
class formatted_matrix : public sparse_matrix<T> {
 public:
  std::size_t size1() const { return arrays().rows; }
  std::size_t size2() const { return arrays().cols; }
  danube::context context() const { return arrays().context(); }
  memory_types memory_context() const { return arrays().values.get_active_handle_id(); }

  /// The values.
  backend::mem_handle& handle() { return storage().hand_out(false).values; }
  const backend::mem_handle& handle() const { return storage().hand_out(false).values; }

  /// Drops the entries and keeps the shape.
  void clear() { reset(size1(), size2(), context()); }

  void switch_memory_context(const danube::context& ctx) {
    if (!(ctx == context()) || size1() == 0) storage().assign_copy(storage(), ctx);
  }

  // For the library

  /// Ordered arrays, which may share buffers with the matrix.
  csr_arrays to_csr() const { return storage().ordered_entries(); }

  /// Takes arrays in any order that nobody else holds.
  void assign(const csr_arrays& fresh) {
    csr_storage checked(fresh);
    checked.check_and_reset(fresh);
    storage().assign(checked.arrays(), checked.structure());
  }

  scheduler::tree times(const scheduler::tree& x) const {
    return sparse_product(source(), arrays().extent(), context(), x);
  }

  counted_ptr<const csr_storage> shared_storage() const { return storage().current(); }

  source_pointer source() const {
    storage();
    return storage_;
  }

 protected:
  static constexpr element_type type = element_type_of<T>();

  formatted_matrix() = default;
  formatted_matrix(const formatted_matrix& other) : sparse_matrix<T>() { *this = other; }
  formatted_matrix(formatted_matrix&&) noexcept = default;
  ~formatted_matrix() = default;

  /// Takes the other's shape, context, settings and entries.
  formatted_matrix& operator=(const formatted_matrix& other) {
    if (this != &other) storage().assign_copy(other.storage(), other.context());
    return *this;
  }

  formatted_matrix& operator=(formatted_matrix&& other) {       // NOLINT(performance-noexcept-move-constructor)
    if (storage_ && !storage_->unique()) return *this = other;  // a stored expression must see the new entries
    storage_ = std::exchange(other.storage_, nullptr);
    return *this;
  }

  format_storage<Format>& storage() const {
    if (!storage_) storage_ = new_storage();
    return *storage_;
  }
  const Format& arrays() const { return storage().arrays(); }
  backend::mem_handle& index_handle(int which) const { return storage().hand_out(true).indices[which]; }

  /// Makes it a matrix without entries.
  void reset(std::size_t rows, std::size_t cols, const danube::context& ctx) {
    storage().assign(empty_csr(type, rows, cols, 0, ctx), {});
  }

 private:
  static counted_ptr<format_storage<Format>> new_storage() { return make_counted<format_storage<Format>>(type); }

  /// Null only after a move.
  mutable counted_ptr<format_storage<Format>> storage_ = new_storage();
};

}  // namespace danube::detail
DANUBE_COLD_END
