// The prolongator P from a coarse level: smoothed aggregation (P. Vanek, J. Mandel and M. Brezina, 1996), plain
// aggregation, or direct interpolation (K. Stueben, 2001). Its pattern is found once, and its values for each matrix.
#pragma once

#include <cstddef>

#include "danube/preconditioners/amg/coarsening.hpp"
#include "danube/preconditioners/amg/tag.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail::amg {

// `modes` holds the near-null-space vectors of the scaled matrix, `width` numbers for each row. An aggregate has as
// many coarse unknowns.
inline constexpr device_specific::program_source interpolation_kernels{R"cl(
#define MOST_OWNERS 40
#define PROLONGATOR global const uint* p_offsets, global const uint* p_columns, global T* p_values

// The magnitude of the row's third strongest entry towards a coarse point, or 0.
static T third_strongest(global const uint* offsets, global const uint* columns, global const T* values,
                         global const uint* owners, long i) {
  T first = 0, second = 0, third = 0;
  FOR_ROW(k, i) {
    const T strength = owners[columns[k]] == NONE ? 0 : -values[k];
    third = fmax(third, fmin(second, strength));
    second = fmax(second, fmin(first, strength));
    first = fmax(first, strength);
  }
  return third;
}

// Lists the owners of the row's strong neighbours and its own in ascending order, or without `p_columns` counts them.
// A row that reaches too many keeps only its own, which bounds the fill; so does direct interpolation
// by taking only the strongest.
KERNEL amg_list_owners(MATRIX, global const T* limits, global const uint* owners, uint block, uint width, int is_plain,
                       int is_direct, global uint* p_offsets, global uint* p_columns) {
  FOR_EACH(i, rows) {
    const uint own = owners[(uint)i / block];
    T limit = limits ? limits[i] : 0;
    if (is_direct && own == NONE) limit = fmax(limit, third_strongest(offsets, columns, values, owners, i));
    uint found[MOST_OWNERS + 1], count = 0;
    if (own != NONE) found[count++] = own;
    if (!is_plain && !(is_direct && own != NONE)) FOR_ROW(k, i) {
      const uint owner = owners[columns[k] / block];
      if (owner == NONE || owner == own || (limits && !IS_STRONG(values[k], limit))) continue;
      uint place = 0;
      while (place < count && found[place] < owner) ++place;
      if (place < count && found[place] == owner) continue;
      for (uint later = count++; later > place; --later) found[later] = found[later - 1];
      found[place] = owner;
      if (count <= MOST_OWNERS) continue;
      found[0] = is_direct ? owner : own;
      count = found[0] != NONE;
      break;
    }
    if (!p_columns) p_offsets[i] = count * width;
    else for (uint k = 0; k < count * width; ++k) p_columns[p_offsets[i] + k] = found[k / width] * width + k % width;
  }
}

// The `given` vectors follow one another. Without them, vector c is 1 in each unknown c of a node.
KERNEL amg_scale_modes(long rows, uint width, global const T* given, global const T* scales, global T* modes) {
  FOR_EACH(i, rows) for (uint c = 0; c < width; ++c) {
    const T entry = given ? given[c * rows + i] : (uint)i % width == c;
    modes[i * width + c] = scales[i] == 0 ? 0 : entry / fabs(scales[i]);
  }
}

KERNEL amg_owner_rows(long nodes, global const uint* owners, uint count, global uint* owner_rows) {
  FOR_EACH(i, nodes) owner_rows[i] = min(owners[i], count);
}

static T group_sum(T own, local T* shared) {
  SYNC;
  shared[ITEM] = own;
  SYNC;
  T total = 0;
  for (int item = 0; item < GROUP; ++item) total += shared[item];
  return total;
}

// Gram-Schmidt on each aggregate's part of the modes, by a group whose items share its rows. The triangular factors are
// the coarse level's modes. A mode that depends on earlier ones becomes zero.
#define FOR_MEMBERS(at) \
  for (long k = ITEM, at; k < size && (at = ((long)(uint)members[offsets[a] + (uint)k / block] * block + (uint)k % block) * width, true); k += GROUP)
KERNEL amg_orthogonalise(global const uint* offsets, global const ulong* members, long count, uint block, uint width,
                         global T* modes, global T* coarse_modes) {
  local T shared[GROUP];
  FOR_EACH_TILE(a, count) ROLLED for (uint c = 0; c < width; ++c) {
    global T* const factors = coarse_modes + (c * count + a) * width;
    const long size = (long)(offsets[a + 1] - offsets[a]) * block;
    T removed = 0;
    ROLLED for (uint other = 0; other <= c; ++other) {
      T overlap = 0;
      FOR_MEMBERS(at) overlap += modes[at + other] * modes[at + c];
      overlap = group_sum(overlap, shared);
      const T norm = overlap > 16 * EPSILON * (overlap + removed) ? sqrt(overlap) : 0;
      FOR_MEMBERS(at) modes[at + c] = other < c ? modes[at + c] - overlap * modes[at + other] : norm == 0 ? 0 : modes[at + c] / norm;
      removed += overlap * overlap;
      if (ITEM == 0) factors[other] = other < c ? overlap : norm;
    }
    for (uint other = c + 1 + ITEM; other < width; other += GROUP) factors[other] = 0;
  }
}

static long place_of(global const uint* p_columns, long begin, long end, uint width, uint owner) {
  while (begin < end && p_columns[begin] != owner * width) begin += width;
  return begin;
}

// P = (I - weight A) times the modes, cut into aggregates. With one mode, what falls outside the pattern goes to the
// row's own aggregate, so that the mode is interpolated as before; with more, such a row is not smoothed.
KERNEL amg_smooth_modes(MATRIX, global const uint* owners, uint block, uint width, global const T* modes, T weight, PROLONGATOR) {
  FOR_EACH(item, rows * width) {
    const long i = width == 1 ? item : item / width, c = item - i * width, begin = p_offsets[i], end = p_offsets[i + 1];
    const uint own = owners[(uint)i / block];
    const long home = own == NONE ? end : place_of(p_columns, begin, end, width, own);
    bool is_whole = true;
    for (long q = begin + c; q < end; q += width) p_values[q] = 0;
    if (weight != 0) FOR_ROW(k, i) {
      const uint owner = owners[columns[k] / block];
      if (owner == NONE) continue;
      long place = place_of(p_columns, begin, end, width, owner);
      is_whole &= place < end || width == 1;
      if (place == end) place = home;
      if (place < end) p_values[place + c] -= weight * values[k] * modes[(long)columns[k] * width + c];
    }
    if (!is_whole) for (long q = begin + c; q < end; q += width) p_values[q] = 0;
    if (home < end) p_values[home + c] += modes[item];
  }
}

// A fine point takes its strong coarse neighbours, weighted up to stand for all its negative entries. Positive entries
// go to the diagonal.
KERNEL amg_interpolate_directly(MATRIX, global const uint* owners, global const T* modes, PROLONGATOR) {
  FOR_EACH(i, rows) {
    const long begin = p_offsets[i], end = p_offsets[i + 1];
    if (owners[i] != NONE) {
      p_values[begin] = modes[i];
      continue;
    }
    T positive = 0, negative = 0, kept = 0;
    long q = begin;
    FOR_ROW(k, i) {
      const T entry = values[k] * modes[columns[k]];
      positive += fmax(entry, (T)0);
      negative += fmin(entry, (T)0);
      if (q < end && p_columns[q] == owners[columns[k]]) kept += p_values[q++] = fmin(entry, (T)0);
    }
    for (q = begin; q < end; ++q) p_values[q] = kept == 0 || positive == 0 ? 0 : p_values[q] / kept * (-negative / positive) * modes[i];
  }
})cl",
                                                                       &strength_source};

/// What the unknowns of a level stand for.
struct unknowns {
  std::size_t block = 1;  ///< Unknowns of a node.
  std::size_t width = 1;  ///< Near-null-space vectors.
  mem_handle modes;       ///< Those vectors, one after the other, unless they are the constants.
};

class interpolation {
 public:
  /// A is scaled. If there are too few or too many coarse unknowns, the object is of no further use.
  interpolation(const csr_arrays& A, const unknowns& fine, const linalg::amg_tag& tag)
      : block_(static_cast<cl_uint>(fine.block)),
        width_(static_cast<cl_uint>(fine.width)),
        threshold_(tag.get_strong_connection_threshold()),
        is_direct_(tag.is_classical()),
        is_plain_(!is_direct_ && tag.get_interpolation_method() == linalg::AMG_INTERPOLATION_METHOD_AGGREGATION) {
    const bool by_nodes = block_ > 1 || !fine.modes.empty();
    const coarsening chosen =
        by_nodes ? coarsen(node_graph(A, block_), threshold_ * threshold_, true) : coarsen(A, threshold_, !is_direct_);
    owners_ = chosen.owners;
    const std::size_t coarse_rows = chosen.count * width_;
    if (coarse_rows == 0 || 10 * coarse_rows > 9 * A.rows) return;
    find_pattern(A, by_nodes ? mem_handle() : chosen.limits, coarse_rows);
    if (width_ > 1) list_members(A, chosen.count);
  }

  bool coarsens() const { return pattern_.rows > 0; }

  /// Whether A P, or with `is_coarse` the coarse matrix, has far more entries than on a mesh. On graphs of a small
  /// diameter the coarse levels would be nearly dense.
  bool fills_in(const csr_arrays& A, std::size_t entries, bool is_coarse) const {
    const double growth = static_cast<double>(width_) / block_;
    return !is_plain_ && static_cast<double>(entries) > static_cast<double>(A.nnz) * growth * (is_coarse ? growth : 2);
  }

  /// Turns to plain aggregation, which adds no entries.
  void make_plain(const csr_arrays& A) {
    std::size_t coarse_rows = pattern_.cols;
    if (is_direct_) {
      const coarsening chosen = coarsen(A, threshold_, true);
      owners_ = chosen.owners;
      coarse_rows = chosen.count;
    }
    is_direct_ = false;
    is_plain_ = true;
    find_pattern(A, {}, coarse_rows);
  }

  void add_to(memory_tally& tally) const {
    tally(pattern_);
    for (const mem_handle* held : {&owners_, &members_, &member_offsets_}) tally(*held);
  }

  /// P for a scaled matrix with the constructor's pattern. `coarse` gets the next level's unknowns.
  csr_arrays prolongator(const csr_arrays& A, const view& scales, double spectral_radius, const unknowns& fine,
                         unknowns& coarse) const {
    const context ctx = A.context();
    const cl_long rows = as_long(A.rows);
    const mem_handle modes = new_vector(A.type, A.rows * width_, ctx).memory;
    launch_for(A, interpolation_kernels, "amg_scale_modes", A.rows, {rows, width_, fine.modes, scales.memory, modes});
    coarse = {width_, width_, {}};
    if (width_ > 1) {
      const std::size_t count = pattern_.cols / width_;
      coarse.modes = new_vector(A.type, pattern_.cols * width_, ctx).memory;
      launch(ctx, interpolation_kernels, "amg_orthogonalise", A.type,
             device_specific::profile_of(ctx).groups_for(256 * count),
             {member_offsets_, members_, as_long(count), block_, width_, modes, coarse.modes}, {0, 32});
    }
    csr_arrays P = pattern_;
    P.values = new_vector(A.type, P.nnz, ctx).memory;
    if (is_direct_) {
      launch_over_rows(A, interpolation_kernels, "amg_interpolate_directly",
                       {A.offsets, A.columns, A.values, rows, owners_, modes, P.offsets, P.columns, P.values});
    } else {
      launch_over_rows(A, interpolation_kernels, "amg_smooth_modes",
                       {A.offsets, A.columns, A.values, rows, owners_, block_, width_, modes,
                        number_argument(A.type, is_plain_ ? 0 : 1.5 / spectral_radius), P.offsets, P.columns, P.values},
                       width_);
    }
    return P;
  }

 private:
  void find_pattern(const csr_arrays& A, const mem_handle& limits, std::size_t coarse_rows) {
    pattern_ = allocate_csr(A.type, A.rows, coarse_rows, 0, A.context());
    const auto list = [&] {
      launch_over_rows(A, interpolation_kernels, "amg_list_owners",
                       {A.offsets, A.columns, A.values, as_long(A.rows), limits, owners_, block_, width_,
                        cl_int{is_plain_}, cl_int{is_direct_}, pattern_.offsets, pattern_.columns});
    };
    list();
    const tree lengths = leaf(packed_view(pattern_.offsets, element_type::u32, A.rows));
    pattern_.nnz = read_scalar<cl_ulong>(reduction(op::sum, element_type::u64, cast(element_type::u64, lengths)));
    require_sparse_sizes(A.rows, coarse_rows, pattern_.nnz);
    lengths_to_offsets(pattern_.offsets, A.rows);
    pattern_.columns = backend::allocate(4 * pattern_.nnz, A.context());
    list();
  }

  // Nodes without an aggregate come last.
  void list_members(const csr_arrays& A, std::size_t count) {
    const std::size_t nodes = A.rows / block_;
    const mem_handle rows = backend::allocate(4 * nodes, A.context());
    launch_for(A, interpolation_kernels, "amg_owner_rows", nodes,
               {as_long(nodes), owners_, static_cast<cl_uint>(count), rows});
    const keyed_entries sorted = sorted_triplets({A.type, nodes, rows, rows, {}}, count + 1, count + 1, A.context());
    member_offsets_ = sorted.arrays().offsets;
    members_ = sorted.keys();
  }

  cl_uint block_, width_;
  double threshold_;
  bool is_direct_, is_plain_;
  mem_handle owners_, member_offsets_, members_;
  csr_arrays pattern_;
};

}  // namespace danube::detail::amg
DANUBE_COLD_END
