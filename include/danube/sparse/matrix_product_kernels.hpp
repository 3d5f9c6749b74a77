// The kernels of the product of two ordered sparse matrices, C = A B. Each row of C goes to the first tier that can
// take it: a merge by one item, a hash set in a group's local memory, small or large, or a sort of all its products.
// A CPU has one hash table in place of the first tiers. Every tier adds an entry's products in the order of A's row.
#pragma once

#include "danube/device_specific/launch.hpp"

namespace danube::detail {

inline constexpr device_specific::program_source product_operands{R"cl(
#define PATTERNS global const uint* a_offsets, global const uint* a_columns, global const uint* b_offsets, global const uint* b_columns
#define VALUES global const T* a_values, global const T* b_values
#define RESULT global const uint* offsets, global uint* columns, global T* values, int writes_columns
#define NONE UINT_MAX
)cl"};

// An item merges the rows of B that a short row of A names, VARIANT at most, in registers.
inline constexpr device_specific::program_source merged_rows{R"cl(
#define WAYS UNROLL for (int way = 0; way < VARIANT; ++way)
#define OPEN_WAYS \
  const uint first = a_offsets[i], length = a_offsets[i + 1] - first; \
  uint at[VARIANT], end[VARIANT], next[VARIANT]; \
  ulong products = 0; \
  WAYS { \
    at[way] = end[way] = 0; \
    if (way < length) { at[way] = b_offsets[a_columns[first + way]]; end[way] = b_offsets[a_columns[first + way] + 1]; } \
    products += end[way] - at[way]; \
  } \
  const bool is_short = length <= VARIANT && products <= most_products; \
  WAYS next[way] = is_short && at[way] < end[way] ? b_columns[at[way]] : NONE;
#define LEAST_COLUMN uint column = NONE; WAYS column = min(column, next[way]); if (column == NONE) break;
#define ADVANCE next[way] = ++at[way] < end[way] ? b_columns[at[way]] : NONE

// Other rows go on the list.
KERNEL count_merged(PATTERNS, long rows, uint most_products, global uint* lengths, global uint* list, global uint* listed) {
  FOR_EACH(i, rows) {
    OPEN_WAYS
    uint count = 0;
    ROLLED for (; count < products; ++count) {
      LEAST_COLUMN
      WAYS if (next[way] == column) ADVANCE;
    }
    lengths[i] = count;
    if (!is_short) list[atomic_inc(listed)] = (uint)i;
  }
}

// Neighbouring items write far apart, so each gathers four entries for one wide store.
typedef struct __attribute__((aligned(sizeof(T) >= 4 ? 16 : 4))) { T entry[4]; } four_values;

KERNEL fill_merged(PATTERNS, VALUES, RESULT, long rows, uint most_products) {
  FOR_EACH(i, rows) {
    OPEN_WAYS
    T factor[VARIANT];
    WAYS if (way < length) factor[way] = a_values[first + way];
    const long begin = offsets[i], stop = offsets[i + 1];
    uint4 last_columns = 0;
    four_values last_values = {0};
    ROLLED for (long k = begin; k < stop; ++k) {
      LEAST_COLUMN
      T total = 0;
      WAYS if (next[way] == column) { total += MULTIPLY(factor[way], b_values[at[way]]); ADVANCE; }
      if ((k & ~3) < begin || (k | 3) >= stop) {
        if (writes_columns) columns[k] = column;
        values[k] = total;
        continue;
      }
      last_columns = (uint4)(last_columns.yzw, column);
      UNROLL for (int j = 0; j < 4; ++j) last_values.entry[j] = j < 3 ? last_values.entry[j + 1] : total;
      if (k % 4 == 3 && writes_columns) ((global uint4*)columns)[k / 4] = last_columns;
      if (k % 4 == 3) ((global four_values*)values)[k / 4] = last_values;
    }
  }
})cl",
                                                             &product_operands};

// A group takes a listed row with at most VARIANT columns, a power of two. 2^shift items read each row of B.
inline constexpr device_specific::program_source hashed_rows{R"cl(
#define SLOTS (2 * VARIANT)

// Lists the row's distinct columns in `found` and returns their number, or more than VARIANT if they do not fit.
static uint collect(PATTERNS, uint row, uint shift, local uint* table, local uint* found, local uint* count) {
  const long begin = a_offsets[row], end = a_offsets[row + 1];
  SYNC;
  for (int slot = ITEM; slot < SLOTS; slot += GROUP) table[slot] = NONE;
  if (ITEM == 0) *count = end - begin > 2 * VARIANT ? VARIANT + 1 : 0;
  SYNC;
  bool fits = end - begin <= 2 * VARIANT;
  ROLLED for (long k = begin + (ITEM >> shift); k < end && fits; k += GROUP >> shift) {
    const long stop = b_offsets[a_columns[k] + 1];
    ROLLED for (long q = b_offsets[a_columns[k]] + (ITEM & ((1 << shift) - 1)); q < stop && fits; q += 1 << shift) {
      const uint column = b_columns[q];
      ROLLED for (uint tries = 0, slot = mul_hi(column * 0x9e3779b1u, (uint)SLOTS); tries < SLOTS; ++tries, slot = (slot + 1) % SLOTS) {
        const uint held = atomic_cmpxchg(table + slot, NONE, column);
        if (held == NONE) {
          const uint number = atomic_inc(count);
          fits = number < VARIANT;
          if (fits) found[number] = column;
        }
        if (held == NONE || held == column) break;
      }
    }
  }
  SYNC;
  return *count;
}

// A row that does not fit moves to the next list, and leaves NONE behind.
KERNEL count_hashed(PATTERNS, global uint* list, long listed, uint shift, global uint* lengths, global uint* next_list,
                    global uint* next_listed) {
  local uint table[SLOTS], found[VARIANT], count;
  FOR_EACH_TILE(tile, listed) {
    const uint row = list[tile], length = collect(a_offsets, a_columns, b_offsets, b_columns, row, shift, table, found, &count);
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (ITEM == 0 && length <= VARIANT) lengths[row] = length;
    if (ITEM == 0 && length > VARIANT) { next_list[atomic_inc(next_listed)] = row; list[tile] = NONE; }
  }
}

static void sort_bitonic(local uint* keys, uint count) {
  const uint size = count <= 1 ? 1 : 1u << (32 - clz(count - 1));
  for (uint k = count + ITEM; k < size; k += GROUP) keys[k] = NONE;
  ROLLED for (uint run = 2; run <= size; run *= 2) ROLLED for (uint distance = run / 2; distance > 0; distance /= 2) {
    SYNC;
    for (uint pair = ITEM; pair < size / 2; pair += GROUP) {
      const uint low = 2 * pair - (pair & (distance - 1)), a = keys[low], b = keys[low + distance];
      const bool ascends = (low & run) == 0;
      keys[low] = ascends ? min(a, b) : max(a, b);
      keys[low + distance] = ascends ? max(a, b) : min(a, b);
    }
  }
}

static uint place_among(local const uint* sorted, uint length, uint column) {
  uint place = 0;
  for (uint left = length; left > 1; left -= left / 2) place += sorted[place + left / 2] <= column ? left / 2 : 0;
  return place;
}

// Teams of items read several rows of B at once, AHEAD entries for each item, and then take turns to add them.
#define AHEAD 3
KERNEL fill_hashed(PATTERNS, VALUES, RESULT, global const uint* list, long listed, uint shift) {
  local union { uint table[SLOTS]; T sums[VARIANT]; } shared;
  local uint found[VARIANT], count, begins[GROUP], ends[GROUP];
  local T factors[GROUP];
  const int team_shift = max((int)shift - 1, 0), teams = GROUP >> team_shift;
  FOR_EACH_TILE(tile, listed) {
    const uint row = list[tile];
    if (row == NONE) continue;
    const long top = offsets[row], a_end = a_offsets[row + 1];
    const uint length = offsets[row + 1] - offsets[row];
    if (writes_columns) {
      collect(a_offsets, a_columns, b_offsets, b_columns, row, shift, shared.table, found, &count);
      sort_bitonic(found, length);
    }
    SYNC;
    for (uint k = ITEM; k < length; k += GROUP) {
      if (writes_columns) columns[top + k] = found[k]; else found[k] = columns[top + k];
      shared.sums[k] = 0;
    }
    ROLLED for (long first = a_offsets[row]; first < a_end; first += GROUP) {
      if (first + ITEM < a_end) {
        begins[ITEM] = b_offsets[a_columns[first + ITEM]];
        ends[ITEM] = b_offsets[a_columns[first + ITEM] + 1];
        factors[ITEM] = a_values[first + ITEM];
      }
      SYNC;
      const int named = (int)min(a_end - first, (long)GROUP);
      ROLLED for (int batch = 0; batch < named; batch += teams) {
        const int own = batch + (ITEM >> team_shift);
        uint places[AHEAD + 1];
        T products[AHEAD + 1];
        UNROLL for (int j = 0; j < AHEAD; ++j) {
          places[j] = NONE;
          if (own >= named) continue;
          const long q = (long)begins[own] + (j << team_shift) + (ITEM & ((1 << team_shift) - 1));
          if (q >= ends[own]) continue;
          products[j] = MULTIPLY(factors[own], b_values[q]);
          places[j] = place_among(found, length, b_columns[q]);
        }
        ROLLED for (int k = batch; k < min(batch + teams, named); ++k) {
          UNROLL for (int j = 0; j < AHEAD; ++j) if (k == own && places[j] != NONE) shared.sums[places[j]] += products[j];
          ROLLED for (long q = (long)begins[k] + (AHEAD << team_shift) + ITEM; q < ends[k]; q += GROUP)
            shared.sums[place_among(found, length, b_columns[q])] += MULTIPLY(factors[k], b_values[q]);
          SYNC;
        }
      }
    }
    for (uint k = ITEM; k < length; k += GROUP) values[top + k] = shared.sums[k];
    SYNC;
  }
})cl",
                                                             &product_operands};

// A CPU's core takes the rows with at most VARIANT columns. Whether a column is new cannot be predicted, so only a
// collision branches.
inline constexpr device_specific::program_source cpu_rows{R"cl(
#define SLOTS (2 * VARIANT)
#define EMPTY_TABLE uint table[SLOTS], used[SLOTS + 1]; for (int slot = 0; slot < SLOTS; ++slot) table[slot] = NONE;
#define FOR_NAMED_ROWS(k, i) ROLLED for (uint k = a_offsets[i], k##_end = a_offsets[i + 1]; k < k##_end; ++k)
#define FOR_ENTRIES(q, k) ROLLED for (uint q = b_offsets[a_columns[k]], q##_end = b_offsets[a_columns[k] + 1]; q < q##_end; ++q)

// The first `slots` of the table hold the column or a free place.
static uint slot_of(const uint* table, uint slots, uint column) {
  uint slot = (ulong)(column * 0x9e3779b1u) * slots >> 32;
  ROLLED for (uint tries = 0; min(table[slot] ^ column, ~table[slot]) != 0 && tries < slots; ++tries) slot = slot + 1 < slots ? slot + 1 : 0;
  return slot;
}
#define INSERT(slot, column) used[count] = slot; count += table[slot] == NONE; table[slot] = column;

// Other rows go on the list.
KERNEL count_on_cpu(PATTERNS, long rows, global uint* lengths, global uint* list, global uint* listed) {
  EMPTY_TABLE
  FOR_EACH(i, rows) {
    uint count = 0;
    bool fits = true;
    FOR_NAMED_ROWS(k, i) {
      fits = count <= VARIANT && b_offsets[a_columns[k] + 1] - b_offsets[a_columns[k]] <= VARIANT;
      if (!fits) break;
      FOR_ENTRIES(q, k) {
        const uint column = b_columns[q], slot = slot_of(table, SLOTS, column);
        INSERT(slot, column)
      }
    }
    IN_ORDER for (uint k = 0; k < count; ++k) table[used[k]] = NONE;
    lengths[i] = count;
    if (!fits || count > VARIANT) list[atomic_inc(listed)] = (uint)i;
  }
}

KERNEL fill_on_cpu(PATTERNS, VALUES, RESULT, long rows) {
  EMPTY_TABLE
  T sums[SLOTS];
  uint keys[VARIANT + 16], ranks[VARIANT + 16];
  for (int slot = 0; slot < SLOTS; ++slot) sums[slot] = 0;
  for (int k = 0; k < VARIANT + 16; ++k) keys[k] = 0;
  FOR_EACH(i, rows) {
    const uint top = offsets[i], length = offsets[i + 1] - top, slots = min(16 * length, (uint)SLOTS);
    if (length > VARIANT) continue;
    uint count = 0;
    FOR_NAMED_ROWS(k, i) {
      const T factor = a_values[k];
      FOR_ENTRIES(q, k) {
        const uint column = b_columns[q], slot = slot_of(table, slots, column);
        INSERT(slot, column)
        sums[slot] += MULTIPLY(factor, b_values[q]);
      }
    }
    // Each column's place is the number of smaller ones, counted for 16 at once.
    IN_ORDER for (uint k = 0; k < length && writes_columns; ++k) keys[k] = table[used[k]];
    for (uint first = 0; first < length && writes_columns; first += 16) {
      const uint16 own = vload16(0, keys + first);
      int16 smaller = 0;
      IN_ORDER for (uint k = 0; k < length; ++k) smaller -= keys[k] < own;
      vstore16(as_uint16(smaller), 0, ranks + first);
    }
    IN_ORDER for (uint k = 0; k < length; ++k) {
      if (writes_columns) columns[top + ranks[k]] = keys[k];
      values[top + (writes_columns ? ranks[k] : k)] = sums[writes_columns ? used[k] : slot_of(table, slots, columns[top + k])];
    }
    IN_ORDER for (uint k = 0; k < length; ++k) table[used[k]] = NONE, sums[used[k]] = 0;
  }
})cl",
                                                          &product_operands};

// The listed rows become a matrix of their own, with one keyed entry for each product.
inline constexpr device_specific::program_source sorted_rows{R"cl(
KERNEL count_products(PATTERNS, global const uint* list, long listed, global uint* products) {
  FOR_EACH_TILE(tile, listed) {
    uint count = 0;
    for (long k = (long)a_offsets[list[tile]] + ITEM; k < a_offsets[list[tile] + 1]; k += GROUP)
      count += b_offsets[a_columns[k] + 1] - b_offsets[a_columns[k]];
    if (count != 0) atomic_add(products + tile, count);
  }
}

KERNEL expand_products(PATTERNS, VALUES, global const uint* list, long list_offset, long listed, global const uint* offsets,
                       global ulong* keys, global T* products) {
  local uint starts[GROUP + 1], begins[GROUP];
  FOR_EACH_TILE(tile, listed) {
    const long a_end = a_offsets[list[list_offset + tile] + 1];
    long top = offsets[tile];
    ROLLED for (long first = a_offsets[list[list_offset + tile]]; first < a_end; first += GROUP) {
      SYNC;
      starts[ITEM + 1] = 0;
      if (first + ITEM < a_end) {
        begins[ITEM] = b_offsets[a_columns[first + ITEM]];
        starts[ITEM + 1] = b_offsets[a_columns[first + ITEM] + 1] - begins[ITEM];
      }
      SYNC;
      if (ITEM == 0) {
        starts[0] = 0;
        for (int k = 0; k < GROUP; ++k) starts[k + 1] += starts[k];
      }
      SYNC;
      ROLLED for (long p = ITEM; p < starts[GROUP]; p += GROUP) {
        int k = 0;
        UNROLL for (int step = GROUP / 2; step > 0; step /= 2) k += starts[k + step] <= p ? step : 0;
        const long q = begins[k] + (p - starts[k]);
        keys[top + p] = (ulong)b_columns[q] << 32 | (top + p);
        products[top + p] = MULTIPLY(a_values[first + k], b_values[q]);
      }
      top += starts[GROUP];
    }
  }
}

KERNEL place_lengths(global const uint* list, long list_offset, long listed, global const uint* part_offsets, global uint* lengths) {
  FOR_EACH(i, listed) lengths[list[list_offset + i]] = part_offsets[i + 1] - part_offsets[i];
}

KERNEL place_rows(global const uint* list, long list_offset, long listed, global const uint* part_offsets,
                  global const uint* part_columns, global const T* part_values, RESULT) {
  FOR_EACH_TILE(tile, listed) {
    const long shift = (long)offsets[list[list_offset + tile]] - part_offsets[tile];
    for (long k = (long)part_offsets[tile] + ITEM; k < part_offsets[tile + 1]; k += GROUP) {
      if (writes_columns) columns[k + shift] = part_columns[k];
      values[k + shift] = part_values[k];
    }
  }
})cl",
                                                             &product_operands};

}  // namespace danube::detail
