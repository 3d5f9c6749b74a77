// Random groups of statements on overlapping views, against a host model that runs them one by one.
//
// A seed fixes the element type and the form of the statements, and so nearly all kernels. Its rounds vary the sizes,
// the positions of the views and the values, which costs no compilation.
#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <memory>
#include <vector>

#include "common/seeds.hpp"
#include "device_specific/any_type.hpp"

namespace {

using namespace dense_test;
using danube::element_type;
using danube::slice;
using seeded::dice;

/// No matrix has two long axes.
struct axis {
  size_t size = 1;
  bool is_long = false;
};

struct shape {
  int rank = 0;
  axis rows, cols;
};

shape vector_of(axis size) { return {1, size, {}}; }
shape matrix_of(axis rows, axis cols) { return {2, rows, cols}; }

struct value {
  tree device;
  host_matrix<whole> host;

  /// A scalar stands for every entry.
  whole operator[](size_t k) const { return host.entries[device->rank() == 0 ? 0 : k]; }
};

struct window {
  size_t buffer = 0;
  shape extent;
  tree device;
  size_t offset = 0, row_step = 0, col_step = 0;

  size_t position(size_t i, size_t j) const { return offset + i * row_step + j * col_step; }
};

class model {
  using op = operation;
  static constexpr size_t buffers = 3, foreign = buffers;

 public:
  model(unsigned seed, unsigned round)
      : form_(seed), data_(seed * 1000UL + round), type_(element_type(seed % 12)), numbers_(type_) {
    choose_sizes(round);
    const size_t short_side = std::max(axes_[1].size, axes_[2].size);
    const size_t capacity = (2 * std::max(axes_[0].size, short_side) + 8) * (2 * short_side + 8);
    foreign_type_ = element_type(form_.below(10));
    for (size_t k = 0; k <= foreign; ++k) {
      const element_type type = k == foreign ? foreign_type_ : type_;
      host_.push_back(small_numbers(type, capacity));
      device_.push_back(buffer_of(type, host_.back()));
    }
  }

  /// Returns false, and runs nothing, if the values grow too large for an exact comparison.
  bool check_statements() {
    std::vector<danube::scheduler::assignment> statements(form_.between(1, 4));
    const shape usual = any_shape(form_.one_in(2) ? 1 : 2);
    for (auto& statement : statements) statement = next_statement(form_.one_in(3) ? any_shape(any_rank()) : usual);
    if (!numbers_.is_exact()) return false;
    if (statements.size() == 1) {
      danube::detail::assign_view(statements[0].target, statements[0].value);
    } else {
      danube::device_specific::execute(statements.data(), statements.size());
    }
    for (size_t k = 0; k <= foreign; ++k) BOOST_TEST(device_[k]->holds(host_[k]));
    return true;
  }

 private:
  // Most rounds are tiny, and many of those empty. Others cross the tiles of products or take several groups.
  void choose_sizes(unsigned round) {
    const size_t most = round == 1 ? 150 : round == 2 ? 2 : round % 3 == 0 ? 50 : 9;
    const size_t least = round == 1 ? 65 : round < 4 ? 2 : 0;
    axes_[0] = {round == 2 ? data_.between(17000, 20000) : data_.between(least, most), true};
    axes_[1] = {data_.between(least, most)};
    axes_[2] = {data_.between(std::max<size_t>(least, 1), most)};
  }

  std::vector<whole> small_numbers(element_type type, size_t count) {
    const long lowest = is_unsigned(type) ? 0 : -2;
    const bool has_imaginary_parts = is_complex(type);
    std::vector<whole> values(count);
    for (whole *next = values.data(), *end = next + count; next != end; ++next) {
      const auto digits = long(data_.below(25));
      *next = {lowest + digits % 5, has_imaginary_parts ? lowest + digits / 5 : 0};
    }
    return values;
  }

  int any_rank() { return int(form_.below(3)); }
  axis axis_beside(axis other) { return axes_[form_.between(other.is_long ? 1 : 0, 2)]; }
  shape any_shape(int rank) {
    if (rank == 0) return {};
    const axis rows = axis_beside({});
    return rank == 1 ? vector_of(rows) : matrix_of(rows, axis_beside(rows));
  }

  /// All of an axis, a range, a slice, or a part of one of those. Sets `length` to that of the axis.
  nested_part any_part(size_t size, size_t& length) {
    const size_t kind = form_.below(6), start = kind < 2 ? 0 : data_.below(2), skipped = kind < 4 ? 0 : data_.below(2);
    length = kind < 2 ? size : 2 * size + 3;
    if (kind == 5) return {slice(start, 1, 2 * size + 1), slice(skipped, 2, size)};
    return {slice(start, kind < 3 ? 1 : 2, size + skipped), danube::range(skipped, skipped + size)};
  }

  window any_window(const shape& extent, size_t buffer) {
    const any_buffer& memory = *device_[buffer];
    if (extent.rank == 0) {
      const size_t position = form_.one_in(2) ? 0 : host_[buffer].size() - 1;
      return {buffer, extent, memory.scalar_at(position), position};
    }
    size_t rows = 0, cols = 0;
    const nested_part down = any_part(extent.rows.size, rows);
    if (extent.rank == 1) return {buffer, extent, memory.vector_at(down), down.start(), down.stride()};
    const nested_part across = any_part(extent.cols.size, cols);
    const bool by_rows = form_.one_in(2);
    const size_t below = by_rows ? cols : 1, beside = by_rows ? 1 : rows;
    return {buffer,
            extent,
            memory.matrix_at(rows, cols, by_rows, down, across),
            down.start() * below + across.start() * beside,
            down.stride() * below,
            across.stride() * beside};
  }

  // The host runs the statement at once.
  danube::scheduler::assignment next_statement(const shape& extent) {
    const window target = any_window(extent, form_.below(buffers));
    targets_.push_back(target);
    const value source = extent.rank == 2 && form_.one_in(3) ? scaled_product(extent) : computed(extent, 3);
    for (size_t i = 0; i < source.host.rows; ++i) {
      for (size_t j = 0; j < source.host.cols; ++j) host_[target.buffer][target.position(i, j)] = source.host(i, j);
    }
    return danube::scheduler::assign(target.device, source.device);
  }

  template <class Entry>
  static value valued(const shape& extent, tree device, Entry entry) {
    return {std::move(device),
            {extent.rows.size, extent.cols.size, tabulate(extent.rows.size, extent.cols.size, entry)}};
  }

  tree apply(op code, const value& a, const value& b = {}, const value& c = {}, long number = 0) const {
    return device_[0]->apply(code, a.device, b.device, c.device, number);
  }

  // Often the very view that this or an earlier statement writes.
  value leaf(const shape& extent) {
    const size_t kind = form_.below(8);
    window at = any_window(extent, kind == 0 ? foreign : form_.below(buffers));
    const window& written = targets_[form_.below(targets_.size())];
    const shape& other = written.extent;
    if (kind > 4 && other.rank == extent.rank && other.rows.size == extent.rows.size &&
        other.cols.size == extent.cols.size) {
      at = written;
    }
    const whole* const entries = host_[at.buffer].data();
    if (kind != 0) return valued(extent, at.device, [&](size_t i, size_t j) { return entries[at.position(i, j)]; });
    return valued(extent, apply(op::convert, {at.device, {}}),
                  [&](size_t i, size_t j) { return numbers_.converted(entries[at.position(i, j)], foreign_type_); });
  }

  value any(const shape& extent, int depth) {
    return depth <= 0 || form_.one_in(3) ? leaf(extent) : computed(extent, depth);
  }

  value computed(const shape& extent, int depth) {
    if (form_.below(5) < 3) return element_wise(any_element_wise(), extent, depth - 1);
    if (extent.rank == 0) return reduction(depth - 1);
    return extent.rank == 1 ? made_vector(extent.rows, depth - 1) : made_matrix(extent.rows, extent.cols, depth - 1);
  }

  op any_element_wise() {
    if (!form_.one_in(3)) return form_.one_of({op::add, op::subtract, op::multiply, op::negate, op::triple});
    if (is_complex(type_)) return form_.one_of({op::conj, op::conj, op::real, op::equal, op::select});
    return form_.one_of({op::magnitude, op::larger, op::less, op::select, is_integer(type_) ? op::divide : op::equal});
  }

  value element_wise(op code, const shape& extent, int depth) {
    const value a = any(extent, depth), b = any(form_.one_in(4) ? shape() : extent, depth);
    return combined(code, extent, a, b, code == op::select ? leaf(extent) : a);
  }

  value combined(op code, const shape& extent, const value& a, const value& b, const value& c) {
    return valued(extent, apply(code, a, b, c), [&](size_t i, size_t j) {
      const size_t k = i * extent.cols.size + j;
      return entry(code, a[k], b[k], c[k]);
    });
  }

  whole entry(op code, whole a, whole b, whole c) {
    switch (code) {
      case op::add: return numbers_.add(a, b);
      case op::subtract: return numbers_.add(a, numbers_.negate(b));
      case op::multiply: return numbers_.multiply(a, b);
      case op::negate: return numbers_.negate(a);
      case op::triple: return numbers_.multiply({3}, a);
      case op::conj: return {a.re, -a.im};
      case op::real: return {a.re};
      case op::equal: return {a.re == b.re && a.im == b.im};
      case op::select: return a.re != 0 || a.im != 0 ? b : c;
      case op::divide: return numbers_.divide(a, b);
      case op::magnitude: return numbers_.magnitude(a);
      case op::larger: return numbers_.less(a, b) ? b : a;
      default: return {numbers_.less(a, b)};
    }
  }

  value reduction(int depth) {
    op code = form_.one_of({op::sum, op::inner_prod, is_integer(type_) ? op::sum : op::rounded_norm_2});
    if (!is_complex(type_) && form_.one_in(2)) code = form_.one_of({op::max, op::min, op::norm_1, op::norm_inf});
    const shape extent = any_shape(code == op::inner_prod || form_.one_in(2) ? 1 : 2);
    const value x = any(extent, depth), y = code == op::inner_prod ? any(extent, depth) : x;
    if (x.host.entries.empty() && (code == op::max || code == op::min)) code = op::sum;
    return valued({}, apply(code, x, y), [&](size_t, size_t) { return reduced(code, x, y); });
  }

  whole reduced(op code, const value& x, const value& y) {
    const size_t count = x.host.entries.size();
    const auto term = [&](size_t k) {
      if (code == op::inner_prod || code == op::rounded_norm_2) return numbers_.multiply({x[k].re, -x[k].im}, y[k]);
      return code == op::norm_1 || code == op::norm_inf ? numbers_.magnitude(x[k]) : x[k];
    };
    if (code == op::rounded_norm_2) return numbers_.rounded_root(numbers_.sum(count, term));
    if (code != op::max && code != op::min && code != op::norm_inf) return numbers_.sum(count, term);
    whole best = code == op::norm_inf ? whole() : x[0];
    for (size_t k = 0; k < count; ++k) best = numbers_.less(best, term(k)) == (code != op::min) ? term(k) : best;
    return best;
  }

  value made_vector(axis size, int depth) {
    const shape extent = vector_of(size);
    const op code = form_.one_of({op::gather, op::row, op::column, size.is_long ? op::matrix_vector : op::diagonal,
                                  op::row_sum, op::column_sum, op::matrix_vector});
    if (code == op::gather) {
      const value x = any(extent, depth);
      const auto from = tabulate(size.size, [&](size_t) { return unsigned(data_.below(size.size)); });
      return valued(extent, apply(code, x, {on_device(from).as_tree(), {}}),
                    [&](size_t i, size_t) { return x[from[i]]; });
    }
    if (code == op::diagonal) {
      const size_t down = data_.below(2), right = down == 0 ? data_.below(2) : 0;
      const value A = any(matrix_of({size.size + down}, {size.size + right}), std::min(depth, 1));
      return valued(extent, apply(code, A, {}, {}, long(right) - long(down)),
                    [&](size_t i, size_t) { return A.host(i + down, i + right); });
    }
    const bool picks = code == op::row || code == op::column, is_across = code == op::row || code == op::column_sum;
    const axis other = picks ? axes_[2] : axis_beside(size);
    const value A = any(is_across ? matrix_of(other, size) : matrix_of(size, other), depth);
    const value x = code == op::matrix_vector ? any(vector_of(other), depth) : value();
    const size_t picked = data_.below(other.size);
    return valued(extent, apply(code, A, x, {}, long(picked)), [&](size_t i, size_t) {
      const auto term = [&](size_t k) { return is_across ? A.host(k, i) : A.host(i, k); };
      if (picks) return term(picked);
      return numbers_.sum(other.size, [&](size_t k) { return x.device ? numbers_.multiply(term(k), x[k]) : term(k); });
    });
  }

  value made_matrix(axis rows, axis cols, int depth) {
    const shape extent = matrix_of(rows, cols);
    const op code = form_.one_of({op::trans, op::trans, op::outer_prod, op::matrix_matrix, op::with_diagonal});
    if (code == op::matrix_matrix) return product(extent, depth);
    if (code == op::trans) {
      const value A = any(matrix_of(cols, rows), depth);
      return valued(extent, apply(code, A), [&](size_t i, size_t j) { return A.host(j, i); });
    }
    const value x = any(vector_of(rows), depth), y = any(vector_of(cols), depth);
    if (code == op::with_diagonal && rows.size == cols.size) {
      return valued(extent, apply(code, x), [&](size_t i, size_t j) { return i == j ? x[i] : whole(); });
    }
    return valued(extent, apply(op::outer_prod, x, y),
                  [&](size_t i, size_t j) { return numbers_.multiply(x[i], y[j]); });
  }

  value product(const shape& extent, int depth) {
    const axis inner = axis_beside(extent.rows.is_long ? extent.rows : extent.cols);
    const value A = any(matrix_of(extent.rows, inner), depth), B = any(matrix_of(inner, extent.cols), depth);
    const whole *const a = A.host.entries.data(), *const b = B.host.entries.data();
    return valued(extent, apply(op::matrix_matrix, A, B), [&](size_t i, size_t j) {
      return numbers_.sum(inner.size,
                          [&](size_t k) { return numbers_.multiply(a[i * inner.size + k], b[k * B.host.cols + j]); });
    });
  }

  // The forms that the product's own kernel takes over.
  value scaled_product(const shape& extent) {
    const auto scaled = [&](const value& A) {
      return form_.one_in(2) ? A : combined(form_.one_of({op::triple, op::negate}), extent, A, A, A);
    };
    const value A = scaled(product(extent, 1)), B = scaled(leaf(extent));
    const op code = form_.one_of({op::add, op::subtract});
    return form_.one_in(2) ? combined(code, extent, A, B, B) : combined(code, extent, B, A, A);
  }

  dice form_, data_;
  element_type type_, foreign_type_;
  whole_arithmetic numbers_;
  axis axes_[3];
  std::vector<std::vector<whole>> host_;
  std::vector<std::unique_ptr<any_buffer>> device_;
  std::vector<window> targets_;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(random_statements)

BOOST_AUTO_TEST_CASE(agree_with_running_them_in_order) {
  size_t checked = 0, too_large = 0;
  for (const unsigned seed : seeded::seeds(12)) {
    for (unsigned round = 0; round < 12; ++round) {
      BOOST_TEST_CONTEXT("seed " << seed << ", round " << round) {
        ++(model(seed, round).check_statements() ? checked : too_large);
      }
    }
  }
  BOOST_TEST(checked > too_large);
  BOOST_TEST_MESSAGE(checked << " rounds checked, and " << too_large << " left out");
}

BOOST_AUTO_TEST_SUITE_END()
