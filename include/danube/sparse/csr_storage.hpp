// The CSR arrays of a matrix together with the layout that its products use, which is never stale.
#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <utility>

#include "danube/sparse/assembly.hpp"
#include "danube/sparse/balanced_layout.hpp"
#include "danube/sparse/csr_layout.hpp"
#include "danube/sparse/diagonal_layout.hpp"
#include "danube/sparse/sliced_layout.hpp"

namespace danube::detail {

/// Chooses a packed layout. What it learns of the first matrix's pattern serves later ones, which must have the same.
class layout_packer {
 public:
  /// A layout that takes at most `most_bytes`, or null.
  DANUBE_COLD counted_ptr<const scheduler::row_loop> pack(const csr_arrays& A, const csr_structure& structure,
                                                          std::size_t most_bytes) {
    if (structure.ordered && !knows_diagonals_) diagonals_.inspect(A, structure);
    knows_diagonals_ = true;
    // Diagonals must beat the slices, whose entries carry two bytes of index.
    const std::size_t sliced_bytes = structure.entries * (size_of(A.type) + 2) + 4 * A.rows + 16384;
    const bool cpu = device_specific::profile_of(A.context()).is_cpu();
    auto packed = diagonals_.pack(A, cpu ? most_bytes : sliced_bytes);
    return packed || cpu ? packed : slices_.pack(A, structure, most_bytes);
  }

 private:
  bool knows_diagonals_ = false;
  diagonal_packer diagonals_;
  sliced_packer slices_;
};

class csr_storage : public scheduler::sparse_operand {
  using loop_pointer = counted_ptr<const scheduler::row_loop>;
  using lock = std::lock_guard<std::mutex>;

 public:
  /// Packing costs several products, so it waits until the matrix has shown that it is used repeatedly.
  static constexpr unsigned products_before_packing = 8;

  DANUBE_COLD explicit csr_storage(csr_arrays arrays, const csr_structure& structure = {})
      : arrays_(std::move(arrays)), structure_(structure) {}

  DANUBE_COLD ~csr_storage() override = default;

  DANUBE_TRIVIAL const csr_arrays& arrays() const { return arrays_; }

  /// `shared` arrays are the user's, who may change them at any time.
  DANUBE_COLD void reset(csr_arrays arrays, const csr_structure& structure, bool shared = false) {
    const lock guard(mutex_);
    arrays_ = std::move(arrays);
    structure_ = structure;
    structure_is_known_ = true;
    is_shared_ = pattern_is_shared_ = shared;
    forget_layout();
    derived_[0] = derived_[1] = nullptr;
  }

  /// Takes arrays in any order, or throws and changes nothing.
  DANUBE_COLD void check_and_reset(const csr_arrays& arrays) {
    const csr_structure structure = inspect(arrays);
    const csr_arrays ordered = ordered_csr(arrays, structure);
    reset(ordered, structure.ordered ? structure : inspect(ordered));
  }

  /// The arrays for the user, who from now on may change them at any time.
  DANUBE_COLD csr_arrays& hand_out(bool structure_too) {
    const lock guard(mutex_);
    is_shared_ = true;
    pattern_is_shared_ = pattern_is_shared_ || structure_too;
    structure_is_known_ = structure_is_known_ && !structure_too;
    forget_layout();
    return arrays_;
  }

  /// To be called when a kernel has written to the values.
  DANUBE_OUTLINE void values_have_changed() {
    const lock guard(mutex_);
    forget_layout();
    derived_[1] = nullptr;
  }

  /// The one `Cache` for what follows from the pattern alone or from the values too. It is new after each change.
  template <class Cache>
  counted_ptr<Cache> cache(bool of_values) const {
    const lock guard(mutex_);
    if (std::exchange(derived_writes_, arrays_.values.writes()) != arrays_.values.writes()) derived_[1] = nullptr;
    counted_ptr<counted>& held = derived_[of_values ? 1 : 0];
    if (!held || (of_values ? is_shared_ : pattern_is_shared_)) held = make_counted<Cache>();
    return counted_ptr<Cache>(static_cast<Cache*>(held.get()));
  }

  DANUBE_COLD bool is_shared() const {
    const lock guard(mutex_);
    return is_shared_;
  }

  /// What the arrays hold right now; throws if that is no matrix.
  DANUBE_COLD csr_structure structure() const {
    const lock guard(mutex_);
    if (is_shared_) structure_is_known_ = false;
    return known_structure();
  }

  /// Packs now, if the arrays are the library's alone. A `packer` that is given has only seen this pattern.
  DANUBE_COLD void pack(layout_packer* packer = nullptr) const {
    const lock guard(mutex_);
    if (arrays_.rows == 0) return;
    current_loop();
    if (!is_shared_ && products_ <= products_before_packing) choose_layout(packer);
  }

  DANUBE_COLD loop_pointer layout() const {
    const lock guard(mutex_);
    return current_loop();
  }

  DANUBE_OUTLINE loop_pointer loop_for(const scheduler::node& product) const override {
    const lock guard(mutex_);
    if (arrays_.rows != product.extent().rows || arrays_.cols != product.child(0).extent().rows) {
      fail_shapes("prod", arrays_.extent(), product.child(0).extent());
    }
    current_loop();
    if (!is_shared_ && products_ <= products_before_packing && ++products_ > products_before_packing) choose_layout();
    return loop_;
  }

  DANUBE_OUTLINE bool reads(const backend::mem_handle& memory) const override {
    return scheduler::overlap(arrays_.values, memory) || scheduler::overlap(arrays_.columns, memory) ||
           scheduler::overlap(arrays_.offsets, memory);
  }

 private:
  DANUBE_COLD void forget_layout() const {
    loop_ = nullptr;
    products_ = 0;
  }

  DANUBE_TRIVIAL const csr_structure& known_structure() const {
    if (!structure_is_known_) {
      forget_layout();
      structure_ = inspect(arrays_);
      structure_is_known_ = true;
    }
    return structure_;
  }

  DANUBE_OUTLINE const loop_pointer& current_loop() const {
    // Transfers into a buffer that was handed out are seen at once; the user's own kernels only by `structure()`.
    const std::uint64_t index_writes = arrays_.offsets.writes() + arrays_.columns.writes();
    if (is_shared_ && std::exchange(index_writes_, index_writes) != index_writes) structure_is_known_ = false;
    known_structure();
    const device_specific::profile device = device_specific::profile_of(arrays_.context());
    // Entry proxies write single values behind this object's back.
    if (arrays_.values.writes() != value_writes_ || device.group_size != group_size_) forget_layout();
    if (!loop_) use_arrays(device);
    return loop_;
  }

  DANUBE_COLD void use_arrays(const device_specific::profile& device) const {
    value_writes_ = arrays_.values.writes();
    group_size_ = device.group_size;
    loop_ = structure_.longest_row > longest_serial_row && !device.is_cpu() ? balanced_loop(arrays_, is_shared_)
                                                                            : csr_loop(arrays_);
  }

  // A layout is taken only if it is no larger than the arrays and leaves room for as much again.
  DANUBE_COLD void choose_layout(layout_packer* packer = nullptr) const {
    products_ = products_before_packing + 1;
    const context ctx = arrays_.context();
    const std::size_t bytes = arrays_.bytes() + 16384;
    if (loop_->own_kernels || structure_.entries == 0 || backend::available_memory(ctx) / 3 < bytes) return;
    try {
      layout_packer fresh;
      loop_pointer packed = (packer != nullptr ? *packer : fresh).pack(arrays_, structure_, bytes);
      if (packed) loop_.swap(packed);
    } catch (const memory_exception&) {
      // Memory is short after all, and the arrays serve as they are.
    }
  }

  csr_arrays arrays_;
  mutable std::mutex mutex_;
  mutable csr_structure structure_;
  mutable bool structure_is_known_ = true;
  bool is_shared_ = false, pattern_is_shared_ = false;
  mutable counted_ptr<counted> derived_[2];
  mutable std::uint64_t derived_writes_ = 0;
  mutable loop_pointer loop_;
  mutable unsigned products_ = 0;
  mutable std::uint64_t value_writes_ = 0, index_writes_ = 0;
  mutable std::size_t group_size_ = 0;
};

DANUBE_COLD counted_ptr<csr_storage> new_csr_storage(element_type type) {
  csr_arrays none;
  none.type = type;
  return make_counted<csr_storage>(none);
}

/// The matrix in its quickest form for the products of one solve, during which it does not change.
DANUBE_COLD counted_ptr<const csr_storage> packed_for_solve(counted_ptr<const csr_storage> matrix) {
  if (matrix->is_shared()) make_counted<const csr_storage>(matrix->arrays(), matrix->structure()).swap(matrix);
  matrix->pack();
  return matrix;
}

}  // namespace danube::detail
