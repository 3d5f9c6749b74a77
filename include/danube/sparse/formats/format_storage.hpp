// The buffers of a format other than CSR, together with a CSR twin that is built on demand and is never stale.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "danube/sparse/csr_source.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

/// The base of the formats. Each names its `indices`, and adds:
/// - `fill(A, structure)`, which takes the entries of ordered CSR arrays that nobody else holds;
/// - `entries()`, CSR arrays in any order whose columns are yet to be checked;
/// - `has_loop`; if that is set, `loop()`, which may be null. The twin does the products that no loop does.
struct format_arrays {
  element_type type = element_type::f32;
  std::size_t rows = 0, cols = 0;
  backend::mem_handle values;
  backend::mem_handle indices[6];

  const danube::context& context() const { return values.context(); }
  scheduler::shape extent() const { return scheduler::shape::of_matrix(rows, cols); }

  /// Arrays of this shape and context.
  csr_arrays zeros() const { return empty_csr(type, rows, cols, 0, context()); }

  /// The user may have replaced a buffer.
  void require_room(const backend::mem_handle& memory, element_type element, std::size_t count) const {
    require_bytes(memory, extent(), count * size_of(element));
  }

  void duplicate_in(const danube::context& ctx) {
    values = backend::duplicate(values, ctx);
    for (backend::mem_handle& memory : indices) memory = backend::duplicate(memory, ctx);
  }

  std::uint64_t writes() const {
    std::uint64_t count = values.writes();
    for (const backend::mem_handle& memory : indices) count += memory.writes();
    return count;
  }

  bool reads(const backend::mem_handle& other) const {
    for (const backend::mem_handle& memory : indices) {
      if (scheduler::overlap(memory, other)) return true;
    }
    return scheduler::overlap(values, other);
  }

  /// Zero-filled.
  backend::mem_handle new_indices(std::size_t count) const {
    return allocate_zeros(element_type::u32, scheduler::shape::of_vector(count), context()).memory;
  }
};

template <class Format>
class format_storage final : public csr_source {
  using lock = std::lock_guard<std::mutex>;

 public:
  explicit format_storage(element_type type) { arrays_.type = type; }

  const Format& arrays() const { return arrays_; }
  /// For settings, which take effect when the matrix is next filled.
  Format& settings() { return arrays_; }

  /// `shared` buffers are the user's, who may change them at any time.
  void reset(const Format& fresh, bool shared = false, counted_ptr<csr_storage> twin = nullptr) {
    const lock guard(mutex_);
    arrays_ = fresh;
    values_are_shared_ = pattern_is_shared_ = shared;
    is_checked_ = false;
    twin_ = std::move(twin);
    loop_ = nullptr;
  }

  /// Takes ordered arrays that nobody else holds, or throws and changes nothing.
  void assign(const csr_arrays& A, const csr_structure& structure) {
    Format fresh = arrays_;
    static_cast<format_arrays&>(fresh) = {A.type, A.rows, A.cols, backend::allocate(0, A.context()), {}};
    fresh.fill(A, structure);
    reset(fresh, false, Format::has_loop ? nullptr : make_counted<csr_storage>(A, structure));
  }

  /// Copies the other's buffers, which are checked if the user may have written to them.
  void assign_copy(const format_storage& other, const danube::context& ctx) {
    Format copy = other.arrays_;
    copy.duplicate_in(ctx);
    if (other.values_are_shared_) inspect(copy.entries());
    reset(copy);
  }

  /// The buffers for the user, who from now on may change them at any time.
  Format& hand_out(bool pattern_too) {
    const lock guard(mutex_);
    values_are_shared_ = true;
    pattern_is_shared_ = pattern_is_shared_ || pattern_too;
    is_checked_ = is_checked_ && !pattern_too;
    if (twin_) twin_->hand_out(false);
    return arrays_;
  }

  scheduler::shape extent() const override { return arrays_.extent(); }
  danube::context context() const override { return arrays_.context(); }
  bool reads(const backend::mem_handle& memory) const override { return arrays_.reads(memory); }

  /// A twin that has the matrix's own buffer of values outlasts changes to them.
  counted_ptr<const csr_storage> current() const override {
    const lock guard(mutex_);
    if (!twin_ || pattern_is_shared_ || (values_are_shared_ && twin_->arrays().values != arrays_.values)) {
      twin_ = nullptr;
      twin_ = inspected_storage(arrays_.entries());
      if (values_are_shared_) twin_->hand_out(false);
    }
    return twin_;
  }

  /// Ordered arrays. Making them leaves no twin behind that products would not need.
  csr_arrays ordered_entries() const {
    if (!Format::has_loop) return ordered_arrays(*current());
    const csr_arrays A = arrays_.entries();
    return ordered_csr(A, inspect(A));
  }

  counted_ptr<const scheduler::row_loop> loop_for(const scheduler::node& product) const override {
    if constexpr (Format::has_loop) {
      if (arrays_.rows != product.extent().rows || arrays_.cols != product.child(0).extent().rows) {
        fail_shapes("prod", extent(), product.child(0).extent());
      }
      const lock guard(mutex_);
      // As in a compressed_matrix, transfers into the buffers are checked; the user's own kernels cannot be seen.
      if (pattern_is_shared_ && (!is_checked_ || checked_writes_ != arrays_.writes())) {
        inspect(arrays_.entries());
        is_checked_ = true;
        checked_writes_ = arrays_.writes();
      }
      if (!loop_ || values_are_shared_) loop_ = arrays_.loop();
      if (loop_) return loop_;
    }
    return current()->loop_for(product);
  }

 private:
  Format arrays_;
  bool values_are_shared_ = false, pattern_is_shared_ = false;
  mutable std::mutex mutex_;
  mutable bool is_checked_ = false;
  mutable std::uint64_t checked_writes_ = 0;
  mutable counted_ptr<csr_storage> twin_;
  mutable counted_ptr<const scheduler::row_loop> loop_;
};

}  // namespace danube::detail
DANUBE_COLD_END
