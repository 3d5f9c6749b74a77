// Blocks of rows that are padded to the length of their longest and stored column by column. ELL has one such block.
//
// Padding has column 0 and the value minus zero (plain zero for integers). Kernels that know nothing of it add zeros;
// those here skip it, so that it never meets an infinite factor and stored zeros survive a conversion.
#pragma once

#include <cstddef>
#include <stdexcept>

#include "danube/sparse/formats/format_storage.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail {

inline constexpr device_specific::program_source ell_padding{R"cl(
#undef IS_STORED
#if IS_INTEGER
#define IS_STORED(a) ((a) != 0)
#else
#define IS_STORED IS_ENTRY
#endif
)cl",
                                                             &absent_entries};

// Entry k of row r of a block lies in slot `starts[block] + k * height + r`. Conversions to CSR number the same slots
// row by row, as positions. All work goes by entries or by slots, so that a long row is no slower than others.
inline constexpr device_specific::program_source ell_kernels{R"cl(
KERNEL measure_blocks(global const uint* offsets, long rows, uint height, global uint* widths) {
  FOR_EACH(i, rows) atomic_max(widths + (uint)i / height, offsets[i + 1] - offsets[i]);
}

KERNEL pad_slots(long slots, global uint* columns, global T* values) {
  FOR_EACH(slot, slots) { columns[slot] = 0; values[slot] = ABSENT; }
}

// Adding zero turns minus zero into zero.
KERNEL fill_slots(global const uint* offsets, global const uint* row_ids, global const uint* csr_columns,
                  global const T* csr_values, long count, uint height, global const uint* widths, global const uint* starts,
                  global uint* columns, global T* values) {
  FOR_EACH(entry, count) {
    const uint row = row_ids[entry], block = row / height, k = (uint)entry - offsets[row];
    if (k >= widths[block]) continue;
    const uint slot = starts[block] + k * height + (row - block * height);
    columns[slot] = csr_columns[entry];
    values[slot] = csr_values[entry] + (T)(0);
  }
}

KERNEL check_blocks(global const uint* widths, global const uint* starts, long blocks, uint height, long slots,
                    global uint* first_bad) {
  FOR_EACH(block, blocks) {
    const ulong end = starts[block] + (ulong)widths[block] * height;
    if (end != starts[block + 1] || (block == 0 && starts[0] != 0) || (block == blocks - 1 && end != slots))
      atomic_max(first_bad, ~(uint)block);
  }
}

// The slot at a position, or -1 in a row beyond the last. Without `block_ids` there is one block.
static long slot_at(long position, global const uint* block_ids, global const uint* widths, global const uint* starts,
                    uint height, long rows) {
  const long block = block_ids ? block_ids[position] : 0;
  const uint within = (uint)position - starts[block], row = within / widths[block], k = within - row * widths[block];
  return block * height + row < rows ? (long)(starts[block] + k * height + row) : -1;
}

KERNEL mark_slots(global const uint* block_ids, global const uint* widths, global const uint* starts, uint height, long rows,
                  long slots, global const T* values, global uint* places) {
  FOR_EACH(position, slots) {
    const long slot = slot_at(position, block_ids, widths, starts, height, rows);
    places[position] = slot >= 0 && IS_STORED(values[slot]);
  }
}

KERNEL collect_slots(global const uint* block_ids, global const uint* widths, global const uint* starts, uint height, long rows,
                     long slots, global const uint* columns, global const T* values, global const uint* places,
                     global uint* offsets, global uint* csr_columns, global T* csr_values) {
  FOR_EACH(i, rows + 1) {
    const uint block = (uint)i / height;
    offsets[i] = places[i == rows ? slots : starts[block] + (i - block * height) * widths[block]];
  }
  FOR_EACH(position, slots) {
    if (places[position + 1] == places[position]) continue;
    const long slot = slot_at(position, block_ids, widths, starts, height, rows);
    csr_columns[places[position]] = columns[slot];
    csr_values[places[position]] = values[slot];
  }
})cl",
                                                             &ell_padding};

inline constexpr const char* ell_loop_source = R"cl(
  ANY_LANE {
    const uint block = (uint)I / height;
    long slot = starts[block] + ((uint)I - block * height);
    T total = 0;
#if CPU_SHAPE
    for (uint left = widths[block]; left > 0; --left, slot += height)
      if (IS_STORED(values[slot])) total += MULTIPLY(values[slot], X(columns[slot]));
#else
    ROLLED for (long left = widths[block]; left > 0; left -= 4, slot += 4L * height) {
      T entry[4], factor[4];
      uint column[4];
      UNROLL for (int k = 0; k < 4; ++k) {
        entry[k] = k < left ? STREAMED(values + slot + (long)k * height) : ABSENT;
        column[k] = k < left ? streamed_uint(columns + slot + (long)k * height) : 0;
      }
      UNROLL for (int k = 0; k < 4; ++k) factor[k] = IS_STORED(entry[k]) ? X(column[k]) : (T)(0);
      UNROLL for (int k = 0; k < 4; ++k) total += MULTIPLY(entry[k], factor[k]);
    }
#endif
    sum[lane] = total;
  }
)cl";

struct sliced_ell_format : format_arrays {
  static constexpr int columns = 0, widths = 1, starts = 2;
  static constexpr bool has_loop = true;
  static constexpr std::size_t default_height = 32;

  std::size_t height = default_height;  ///< The rows of a block.
  std::size_t widest = 0, slots = 0;

  DANUBE_COLD void fill(const csr_arrays& A, const csr_structure& structure) {
    widest = structure.longest_row;
    indices[widths] = new_indices(blocks());
    if (A.nnz > 0) {
      launch_for(A, ell_kernels, "measure_blocks", rows,
                 {A.offsets, device_specific::as_long(rows), narrow_height(), indices[widths]});
    }
    fill_blocks(A);
  }

  DANUBE_COLD csr_arrays entries() const {
    using device_specific::as_long;
    csr_arrays A = zeros();
    if (rows == 0) return A;
    require_buffers();
    device_counters<1> first_bad(context());
    launch_for(
        A, ell_kernels, "check_blocks", blocks(),
        {indices[widths], indices[starts], as_long(blocks()), narrow_height(), as_long(slots), first_bad.memory()});
    if (const cl_uint found = *first_bad.read()) {
      fail<std::out_of_range>("block $0 has a wrong start or width: the blocks must fill the $1 slots in order",
                              {~found, slots});
    }
    if (slots == 0) return A;
    const backend::mem_handle places = backend::allocate(4 * (slots + 1), context());
    const backend::mem_handle block_ids =
        blocks() == 1 ? backend::mem_handle() : row_ids_of({type, blocks(), 0, slots, indices[starts], {}, {}}, slots);
    launch_for(
        A, ell_kernels, "mark_slots", slots,
        {block_ids, indices[widths], indices[starts], narrow_height(), as_long(rows), as_long(slots), values, places});
    lengths_to_offsets(places, slots);
    A = allocate_csr(type, rows, cols, read_index(places, slots), context());
    launch_for(A, ell_kernels, "collect_slots", slots > rows ? slots : rows,
               {block_ids, indices[widths], indices[starts], narrow_height(), as_long(rows), as_long(slots),
                indices[columns], values, places, A.offsets, A.columns, A.values});
    return A;
  }

  /// Null if a GPU would spend most of its time waiting for the longest row.
  DANUBE_COLD counted_ptr<const scheduler::row_loop> loop() const {
    require_buffers();
    const bool is_uneven = widest > longest_serial_row && widest > slots / 32768;
    if (is_uneven && !device_specific::profile_of(context()).is_cpu()) return nullptr;
    auto made = make_counted<scheduler::row_loop>("ELL");
    made->set_source(text("$0$1$2", {absent_entries.text, ell_padding.text, ell_loop_source}));
    const cl_uint rows_per_block = narrow_height();
    made->add_number("uint", "height", &rows_per_block, sizeof rows_per_block);
    made->add_buffer(element_type::u32, "widths", indices[widths]);
    made->add_buffer(element_type::u32, "starts", indices[starts]);
    made->add_buffer(element_type::u32, "columns", indices[columns]);
    made->add_buffer(type, "values", values);
    return made;
  }

 protected:
  /// Stores as many entries of each row as the widths have room for.
  DANUBE_COLD void fill_blocks(const csr_arrays& A) {
    using device_specific::as_long;
    indices[starts] = new_indices(rows == 0 ? 0 : blocks() + 1);
    indices[columns] = new_indices(0);
    slots = 0;
    if (widest == 0) return;
    backend::memory_copy(indices[widths], indices[starts], 0, 0, 4 * blocks());
    lengths_to_offsets(indices[starts], blocks());
    slots = read_index(indices[starts], blocks()) * height;
    require_memory(A);
    const scheduler::tree lines = leaf(packed_view(indices[starts], element_type::u32, blocks() + 1));
    assign_view(lines,
                element_wise(scheduler::op::multiply, element_type::u32, lines, scheduler::constant(narrow_height())));
    indices[columns] = backend::allocate(4 * slots, context());
    values = backend::allocate(size_of(type) * slots, context());
    launch_for(A, ell_kernels, "pad_slots", slots, {as_long(slots), indices[columns], values});
    launch_for(A, ell_kernels, "fill_slots", A.nnz,
               {A.offsets, row_ids_of(A, A.nnz), A.columns, A.values, as_long(A.nnz), narrow_height(), indices[widths],
                indices[starts], indices[columns], values});
  }

 private:
  std::size_t blocks() const { return rows == 0 ? 0 : device_specific::divide_up(rows, height); }
  cl_uint narrow_height() const { return static_cast<cl_uint>(height); }

  DANUBE_COLD void require_buffers() const {
    require_room(values, type, slots);
    require_room(indices[columns], element_type::u32, slots);
    require_room(indices[widths], element_type::u32, blocks());
    require_room(indices[starts], element_type::u32, blocks() + 1);
  }

  DANUBE_COLD void require_memory(const csr_arrays& A) const {
    const cl_ulong largest_buffer = context().opencl_context().current_device().max_mem_alloc_size();
    if (slots <= max_sparse_index && slots * size_of(type) <= largest_buffer &&
        slots * (4 + size_of(type)) <= backend::available_memory(context())) {
      return;
    }
    fail<memory_exception>(
        "padding rows of up to $0 entries would turn $1 entries into $2, more than the device can hold; "
        "compressed_matrix suits such uneven rows",
        {widest, A.nnz, slots});
  }
};

struct ell_format : sliced_ell_format {
  ell_format() { height = 0; }

  void fill(const csr_arrays& A, const csr_structure& structure) { fill_to_width(A, structure.longest_row); }

 protected:
  DANUBE_COLD void fill_to_width(const csr_arrays& A, std::size_t width) {
    // Aligned columns load faster, which is worth a little padding.
    const std::size_t aligned = device_specific::divide_up(rows, 32) * 32;
    height = rows < 1024 || aligned > max_sparse_index ? rows : aligned;
    widest = width;
    const auto narrow = static_cast<cl_uint>(width);
    backend::memory_create(indices[widths], rows == 0 ? 0 : sizeof narrow, context(), &narrow);
    fill_blocks(A);
  }
};

}  // namespace danube::detail
DANUBE_COLD_END
