// Roots of unity, and straight-line OpenCL C for the short transforms that one item computes in its registers.
#pragma once

#include <cmath>
#include <complex>
#include <cstdint>
#include <string>

#include "danube/support/text.hpp"

DANUBE_COLD_BEGIN
namespace danube::detail::fourier {

/// Lengths with a larger prime factor are transformed as convolutions.
inline constexpr unsigned largest_prime_radix = 31;

/// exp(-2 pi i k / n). The angle is reduced in integers, so the symmetries of the circle hold exactly.
DANUBE_COLD std::complex<long double> unit_root(std::uint64_t k, std::uint64_t n) {
  constexpr long double right_angle = 1.57079632679489661923132169163975144L;
  const std::uint64_t quarters = (8 * (k % n) + n) / (2 * n);
  const auto rest = static_cast<std::int64_t>(4 * (k % n) - quarters * n);
  const long double angle = right_angle * static_cast<long double>(rest) / static_cast<long double>(n);
  std::complex<long double> root(std::cos(angle), -std::sin(angle));
  for (std::uint64_t turned = 0; turned < quarters; ++turned) root = {root.imag(), -root.real()};
  return root;
}

/// For n > 1.
constexpr unsigned smallest_factor(unsigned n) {
  unsigned factor = 2;
  while (n % factor != 0) ++factor;
  return factor;
}

/// Names each intermediate value by a number.
class butterfly_writer {
 public:
  /// The function `butterfly_<radix>(C* v)`, a forward transform in place.
  DANUBE_COLD static std::string source(unsigned radix) {
    butterfly_writer writer;
    unsigned values[largest_prime_radix] = {};
    for (unsigned i = 0; i < radix; ++i) values[i] = writer.let("v[$0]", {i});
    writer.transform(values, radix);
    for (unsigned i = 0; i < radix; ++i) append(writer.body_, "  v[$0] = t$1;\n", {i, values[i]});
    return text("INLINED void butterfly_$0(C* v) {\n$1}\n", {radix, writer.body_});
  }

 private:
  // As a whole number of 2^-62, which needs neither doubles nor the locale's decimal point.
  static std::string literal(long double value) { return text("FIXED($0L)", {std::llround(std::ldexp(value, 62))}); }

  unsigned let(const char* pattern, text_pieces pieces) {
    append(body_, "  const C t$0 = $1;\n", {count_, text(pattern, pieces)});
    return count_++;
  }

  unsigned turned(unsigned value, unsigned k, unsigned n) {
    if (k == 0) return value;
    const char* const quarter_turns[] = {"t$0", "over_i(t$0)", "-t$0", "-over_i(t$0)"};
    if (4 * k % n == 0) return let(quarter_turns[4 * k / n], {value});
    const std::complex<long double> root = unit_root(k, n);
    return let("turn(t$0, (C)($1), (C)($2))", {value, literal(root.real()), literal(root.imag())});
  }

  void transform(unsigned* x, unsigned n) {
    if (n < 2) return;
    const unsigned factor = n > 4 && n % 4 == 0 ? 4 : smallest_factor(n);
    if (n == 2) {
      const unsigned sum = let("t$0 + t$1", {x[0], x[1]});
      x[1] = let("t$0 - t$1", {x[0], x[1]});
      x[0] = sum;
    } else if (factor == n) {
      transform_odd(x, n);
    } else {
      transform_in_two_steps(x, factor, n / factor);
    }
  }

  // Entries j and n - j share their cosines and sines, and so do results k and n - k.
  void transform_odd(unsigned* x, unsigned n) {
    unsigned sums[largest_prime_radix] = {}, differences[largest_prime_radix] = {};
    const unsigned first = x[0];
    for (unsigned j = 1; 2 * j < n; ++j) {
      sums[j] = let("t$0 + t$1", {x[j], x[n - j]});
      differences[j] = let("over_i(t$1 - t$0)", {x[j], x[n - j]});
      x[0] = let("t$0 + t$1", {x[0], sums[j]});
    }
    for (unsigned k = 1; 2 * k < n; ++k) {
      unsigned even = first, odd = 0;
      for (unsigned j = 1; 2 * j < n; ++j) {
        const std::complex<long double> root = unit_root(j * k, n);
        const char* const update = "fma(t$0, (C)($1), t$2)";
        even = let(update, {sums[j], literal(root.real()), even});
        odd = let(j == 1 ? "t$0 * $1" : update, {differences[j], literal(root.imag()), odd});
      }
      x[k] = let("t$0 + t$1", {even, odd});
      x[n - k] = let("t$0 - t$1", {even, odd});
    }
  }

  // Cooley and Tukey: the columns of a table, a twiddle factor for each entry, and then the rows.
  void transform_in_two_steps(unsigned* x, unsigned rows, unsigned cols) {
    unsigned table[largest_prime_radix] = {}, column[largest_prime_radix] = {};
    for (unsigned j = 0; j < cols; ++j) {
      for (unsigned i = 0; i < rows; ++i) column[i] = x[i * cols + j];
      transform(column, rows);
      for (unsigned i = 0; i < rows; ++i) table[i * cols + j] = turned(column[i], i * j, rows * cols);
    }
    for (unsigned i = 0; i < rows; ++i) {
      transform(table + i * cols, cols);
      for (unsigned j = 0; j < cols; ++j) x[j * rows + i] = table[i * cols + j];
    }
  }

  std::string body_;
  unsigned count_ = 0;
};

}  // namespace danube::detail::fourier
DANUBE_COLD_END
