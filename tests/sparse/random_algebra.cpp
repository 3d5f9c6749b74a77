// Random sparse structures through every format and operation, compared exactly with plain loops on the host.
#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <complex>
#include <numeric>
#include <vector>

#include "common/dense.hpp"
#include "danube/sparse/algebra.hpp"
#include "danube/sparse/compressed_compressed_matrix.hpp"
#include "danube/sparse/coordinate_matrix.hpp"
#include "danube/sparse/ell_matrix.hpp"
#include "danube/sparse/hyb_matrix.hpp"
#include "danube/sparse/sliced_ell_matrix.hpp"
#include "sparse/random_structures.hpp"

namespace {

using namespace sparse_problems;
using namespace danube::linalg;
using danube::slice;
using dense_test::on_device;
using dense_test::tabulate;
using std::size_t;

template <class T>
class trial {
  using sparse = danube::compressed_matrix<T>;
  using numbers = std::vector<T>;
  using dense = dense_test::host_matrix<T>;

 public:
  explicit trial(unsigned seed) : random_(seed), kind_(structure(seed % unsigned(structure::count))) {
    // The large sizes take several groups on a CPU, and every tier of the sparse product.
    const size_t scale = seed / unsigned(structure::count) % 5;
    const size_t least[] = {0, 6, 100, 4100, 1}, most[] = {5, 70, 700, 6000, 300};
    const size_t rows = random_.between(least[scale], most[scale]);
    const bool is_square = kind_ == structure::symmetric_band || random_.one_in(2);
    const size_t cols = is_square ? rows : random_.between(least[scale] / 2, most[scale]);
    random_matrix<T> made(kind_, rows, cols, random_);
    host_ = made.sums;
    host_transposed_ = transposed(host_);
    check_filling(made);
  }

  void check() {
    BOOST_TEST_CONTEXT("unpacked") { check_products(A_); }
    A_.pack();
    BOOST_TEST_CONTEXT(A_.layout_name()) { check_products(A_); }
    check_formats();
    check_with_dense();
    check_sums_and_scalings();
    check_sparse_product();
    check_rearrangements();
    if constexpr (!std::is_integral_v<T>) check_triangular_solves();
    BOOST_TEST(holds(A_, host_));
  }

 private:
  size_t rows() const { return host_.rows.size(); }
  size_t cols() const { return host_.cols; }

  numbers any_numbers(size_t count) {
    return tabulate(count, [&](size_t) { return whole_value<T>(random_); });
  }
  dense any_dense(size_t down, size_t across) { return {down, across, any_numbers(down * across)}; }
  host_matrix<T> any_sparse(size_t down, size_t across) {
    return random_matrix<T>(structure(random_.below(size_t(structure::count))), down, across, random_).sums;
  }

  static numbers times(const host_matrix<T>& A, const numbers& x) {
    return tabulate(A.rows.size(), [&](size_t i) {
      T total = 0;
      for (const auto& [j, value] : A.rows[i]) total += value * x[j];
      return total;
    });
  }

  void check_filling(random_matrix<T>& made) {
    auto& entries = made.entries;
    const size_t count = entries.size();
    const auto row_of = [&](size_t k) { return unsigned(entries[k].row); };
    const auto column_of = [&](size_t k) { return unsigned(entries[k].col); };
    const auto value_of = [&](size_t k) { return entries[k].value; };
    const auto i = tabulate(count, row_of), j = tabulate(count, column_of);
    A_.set_triplets(i.data(), j.data(), tabulate(count, value_of).data(), rows(), cols(), count);
    BOOST_TEST_REQUIRE(holds(A_, host_));
    BOOST_TEST(
        holds(assemble(on_device(i), on_device(j), on_device(tabulate(count, value_of)), rows(), cols()), host_));

    // Rows in order, but their columns in none.
    std::stable_sort(entries.begin(), entries.end(), [](const auto& a, const auto& b) { return a.row < b.row; });
    danube::host_csr<T> arrays{rows(), cols(), std::vector<unsigned>(rows() + 1), tabulate(count, column_of),
                               tabulate(count, value_of)};
    for (const auto& entry : entries) ++arrays.offsets[entry.row + 1];
    std::partial_sum(arrays.offsets.begin(), arrays.offsets.end(), arrays.offsets.begin());
    sparse copied;
    copied.set(arrays);
    BOOST_TEST(holds(copied, host_));
    if (count == 0) return;
    const sparse wrapped(arrays.offsets.data(), arrays.columns.data(), arrays.values.data(), danube::MAIN_MEMORY,
                         rows(), cols(), count);
    BOOST_TEST(holds(wrapped, host_));
    const numbers x = any_numbers(cols());
    BOOST_TEST(dense_test::holds(prod(wrapped, on_device(x)), times(host_, x)));
  }

  template <class Sparse>
  void check_plain_products(const Sparse& A) {
    const numbers x = any_numbers(cols()), b = any_numbers(rows());
    auto y = on_device(b);
    BOOST_TEST(dense_test::holds(prod(trans(A), y), times(host_transposed_, b)));
    y = prod(A, on_device(x));
    BOOST_TEST(dense_test::holds(y, times(host_, x)));
  }

  void check_products(const sparse& A) {
    check_plain_products(A);

    // A residual and its sum in one kernel, from one slice into another, which may overlap it.
    numbers all = any_numbers(2 * (rows() + cols()) + 2);
    const auto memory = on_device(all);
    const slice in(random_.below(2), 2, cols()), out(random_.one_of({size_t{1}, 2 * cols() + 1}), 2, rows());
    danube::scalar<T> total;
    danube::fuse(let(project(memory, out)) -= prod(A, project(memory, in)), let(total) = sum(project(memory, out)));
    const numbers product = times(host_, tabulate(cols(), [&](size_t j) { return all[in(j)]; }));
    T expected = 0;
    for (size_t i = 0; i < rows(); ++i) expected += all[out(i)] -= product[i];
    BOOST_TEST(dense_test::holds(memory, all));
    BOOST_TEST(T(total) == expected);
  }

  template <class Format>
  void check_format(const char* name, Format A) {
    BOOST_TEST_CONTEXT(name) {
      danube::copy(A_, A);
      BOOST_TEST(holds(A, host_));
      check_plain_products(A);
    }
  }

  void check_formats() {
    check_format("coordinates", danube::coordinate_matrix<T>());
    check_format("doubly compressed", danube::compressed_compressed_matrix<T>());
    check_format("sliced ELL", danube::sliced_ell_matrix<T>(0, 0, random_.one_of({1U, 3U, 32U, 100U})));
    danube::hyb_matrix<T> hybrid;
    hybrid.csr_threshold(random_.one_of({0.0, 0.5, 0.9}));
    check_format("HYB", hybrid);
    if (kind_ != structure::hubs || rows() < 1000) check_format("ELL", danube::ell_matrix<T>());
  }

  /// A view of the values in either layout, within a larger matrix.
  danube::matrix_slice<danube::matrix_base<T>> any_view_of(const dense& values) {
    const size_t margin = random_.one_of({0U, 0U, 1U, 4U}), stride = random_.one_of({1U, 1U, 2U});
    const danube::matrix_base<T> all(stride * values.rows + margin, values.cols + margin, random_.one_in(2));
    auto view = project(all, slice(margin, stride, values.rows), slice(margin, 1, values.cols));
    danube::copy(values, view);
    return view;
  }

  void check_with_dense() {
    const size_t width = rows() > 1000 ? 3 : random_.one_of({0U, 1U, 3U, 16U, 19U});
    const dense right = any_dense(cols(), width), left = any_dense(width, rows());
    const auto columns = tabulate(
        width, [&](size_t k) { return times(host_, tabulate(cols(), [&](size_t j) { return right(j, k); })); });
    const auto lines = tabulate(width, [&](size_t k) {
      return times(host_transposed_, tabulate(rows(), [&](size_t i) { return left(k, i); }));
    });
    auto C = any_view_of(any_dense(rows(), width)), D = any_view_of(any_dense(width, cols()));
    C = prod(A_, any_view_of(right));
    D = prod(any_view_of(left), A_);
    BOOST_TEST(dense_test::holds(C, tabulate(rows(), width, [&](size_t i, size_t k) { return columns[k][i]; })));
    BOOST_TEST(dense_test::holds(D, tabulate(width, cols(), [&](size_t k, size_t j) { return lines[k][j]; })));
  }

  void check_sums_and_scalings() {
    const auto other = any_sparse(rows(), cols());
    BOOST_TEST(holds(A_ + uploaded(other), mapped(other, host_, [](auto& S, auto i, auto j, T b) { S(i, j) += b; })));
    BOOST_TEST(holds(A_ - trans(uploaded(transposed(other))),
                     mapped(other, host_, [](auto& S, auto i, auto j, T b) { S(i, j) -= b; })));
    const numbers left = any_numbers(rows()), right = any_numbers(cols());
    BOOST_TEST(holds(scale(on_device(left), A_, on_device(right)),
                     mapped(host_, host_, [&](auto& S, auto i, auto j, T a) { S(i, j) = left[i] * a * right[j]; })));
  }

  void check_sparse_product() {
    auto other = any_sparse(cols(), random_.below(2 * cols() + 3));
    // A full column times a full row would be too much for the host.
    for (size_t k = 0; k < cols(); ++k) {
      if (host_transposed_.rows[k].size() * other.rows[k].size() > 20000) other.rows[k].clear();
    }
    const auto expected = mapped(host_, {rows(), other.cols}, [&](auto& C, auto i, auto k, T a) {
      for (const auto& [j, b] : other.rows[k]) C(i, j) += a * b;
    });
    const sparse B = uploaded(other);
    BOOST_TEST(holds(prod(A_, B), expected));
    BOOST_TEST(holds(-sparse_product_plan<T>(A_, B)(A_, -B), expected));
  }

  std::vector<unsigned> any_permutation(size_t size) {
    auto order = tabulate(size, [](size_t i) { return unsigned(i); });
    random_.shuffle(order);
    return order;
  }

  void check_rearrangements() {
    BOOST_TEST(holds(trans(A_), host_transposed_));
    const auto new_row = any_permutation(rows()), new_column = any_permutation(cols());
    BOOST_TEST(holds(
        permute(A_, on_device(new_row), on_device(new_column)),
        mapped(host_, {rows(), cols()}, [&](auto& B, auto i, auto j, T a) { B(new_row[i], new_column[j]) = a; })));
    auto with_diagonal = host_;
    BOOST_TEST(
        dense_test::holds(diag(A_), tabulate(std::min(rows(), cols()), [&](size_t i) { return with_diagonal(i, i); })));
  }

  // The right side is made from the solution, and the diagonal holds powers of two, so no step rounds.
  template <class Tag>
  void check_solve(const sparse& A, const host_matrix<T>& host) {
    const bool transposes = random_.one_in(2);
    const auto triangle = mapped(host, {host.cols, host.cols}, [&](auto& B, auto i, auto j, T value) {
      if (transposes) std::swap(i, j);
      if (i == j) B(i, j) = Tag::is_unit ? T(1) : value;
      if (Tag::is_lower ? j < i : j > i) B(i, j) = value;
    });
    const numbers solution = any_numbers(host.cols);
    auto x = on_device(times(triangle, solution));
    transposes ? inplace_solve(trans(A), x, Tag()) : inplace_solve(A, x, Tag());
    BOOST_TEST(dense_test::holds(x, solution), Tag::name());
  }

  void check_triangular_solves() {
    const size_t size = std::max(rows(), cols());
    auto square = mapped(host_, {size, size}, [](auto& B, auto i, auto j, T value) { B(i, j) = value; });
    for (size_t i = 0; i < size; ++i) square(i, i) = random_.one_of({T(-1), T(2), T(4)});
    const sparse A = uploaded(square);
    check_solve<lower_tag>(A, square);
    check_solve<upper_tag>(A, square);
    random_.one_in(2) ? check_solve<unit_lower_tag>(A, square) : check_solve<unit_upper_tag>(A, square);
  }

  seeded::dice random_;
  structure kind_;
  host_matrix<T> host_{0, 0}, host_transposed_{0, 0};
  sparse A_;
};

}  // namespace

BOOST_AUTO_TEST_SUITE(random_algebra)

// Forty seeds take each structure at each size. They share an element type, and so their kernels.
BOOST_AUTO_TEST_CASE(agrees_with_the_host) {
  for (const unsigned seed : seeded::seeds(40)) {
    BOOST_TEST_CONTEXT("seed " << seed) {
      switch (seed / 40 % 4) {
        case 0: trial<double>(seed).check(); break;
        case 1: trial<complex>(seed).check(); break;
        case 2: trial<float>(seed).check(); break;
        default: trial<int>(seed).check();
      }
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
