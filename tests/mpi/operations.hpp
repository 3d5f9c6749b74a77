// Distributed vectors and matrices against sums on the host.
#pragma once

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>
#include <numeric>

#include "common/sparse_references.hpp"
#include "danube/dense/matrix_functions.hpp"
#include "support.hpp"

namespace mpi_operations {

using namespace mpi_support;
using namespace danube::linalg;
using danube::let;

template <class T>
bool has_rows_of(const mpi::sparse_matrix<T>& A, const host_matrix<T>& expected, double tolerance = 0) {
  const mpi::host_rows<T> own = A.to_host();
  bool is_same =
      own.rows() == A.row_partition().size() && A.size1() == expected.rows.size() && A.size2() == expected.cols;
  for (std::size_t i = 0; is_same && i < own.rows(); ++i) {
    const auto& row = expected.rows[A.row_partition().first() + i];
    std::size_t k = own.offsets[i];
    is_same = own.offsets[i + 1] - k == row.size();
    for (auto entry = row.begin(); is_same && entry != row.end(); ++entry, ++k)
      is_same = own.columns[k] == entry->first && std::abs(own.values[k] - entry->second) <= tolerance;
  }
  return is_same;
}

BOOST_AUTO_TEST_SUITE(operations)

BOOST_AUTO_TEST_CASE(partitions_cover_the_rows) {
  const mpi::communicator world;
  for (const mpi::partition& rows : partitions(23)) {
    BOOST_TEST(rows.global_size() == 23U);
    BOOST_TEST((mpi::partition::by_own_rows(rows.size()) == rows));
    for (mpi::global_index i = 0; i < 23; ++i) BOOST_TEST((rows.owner(i) == world.rank()) == rows.owns(i));
    BOOST_CHECK_THROW(rows.owner(23), std::out_of_range);
  }
  BOOST_TEST(mpi::partition::evenly(23, world, 3).first() % 3 == 0U);
  BOOST_TEST(mpi::partition::evenly(23, world, 3).global_size() == 23U);
}

// Whole numbers, whose sums are exact in any order.
BOOST_AUTO_TEST_CASE(a_fused_group_takes_one_all_reduce) {
  const mpi::communicator world;
  std::vector<double> host(1001);
  for (std::size_t i = 0; i < host.size(); ++i) host[i] = static_cast<double>(i * 7 % 31) - 12;
  host[400] = host[900] = -40;
  const double total = std::accumulate(host.begin(), host.end(), 0.0);
  const double squares = std::inner_product(host.begin(), host.end(), host.begin(), 0.0);
  for (const mpi::partition& rows : partitions(host.size())) {
    danube::vector<double> x = distributed(host, rows), y = x;
    danube::scalar<double> xy, length, top, bottom;
    const auto before = world.sent().all_reduces;
    fuse(let(y) += x, let(xy) = inner_prod(x, y), let(length) = norm_2(x), let(xy) -= sum(x), let(top) = max(x),
         let(bottom) = min(y), let(y) *= xy);
    BOOST_TEST(world.sent().all_reduces - before == (world.size() > 1 ? 1U : 0U));
    BOOST_TEST(double(xy) == 2 * squares - total);
    BOOST_TEST(double(length) == std::sqrt(squares), boost::test_tools::tolerance(1e-15));
    BOOST_TEST(world.min<double>(length) == world.max<double>(length));
    BOOST_TEST(double(top) == 18);
    BOOST_TEST(double(bottom) == -80);
    BOOST_TEST(mpi::all_gather(y)[900] == -80 * (2 * squares - total));
    BOOST_TEST(mpi::gather(x, world.size() - 1) == (world.rank() == world.size() - 1 ? host : std::vector<double>()));
    BOOST_TEST(index_norm_inf(x) == 400U);
    BOOST_TEST(int(sum(element_cast<int>(x))) == total);
    for (const double scale : {1e-300, 1e300}) {
      y = scale * x;
      BOOST_TEST(double(norm_2(y)) == scale * std::sqrt(squares), boost::test_tools::tolerance(1e-15));
    }
    if (rows.owns(700)) x[700 - rows.first()] = std::nan("");
    BOOST_TEST(std::isnan(double(norm_2(x))));
    BOOST_TEST(index_norm_inf(x) == 700U);
  }
}

BOOST_AUTO_TEST_CASE(products_match_the_host) {
  const auto wide = with_hubs<double>(90, 140), square = scattered<double>(140, 140, 0, 6, 140);
  const auto host = random_vector<double>(140), short_host = random_vector<double>(90);
  host_matrix<double> product(90, 140);
  for (std::size_t i = 0; i < 90; ++i) {
    for (const auto& [k, left] : wide.rows[i]) {
      for (const auto& [j, right] : square.rows[k]) product(i, j) += left * right;
    }
  }
  const auto all_rows = partitions(90), all_columns = partitions(140);
  for (std::size_t k = 0; k < all_rows.size(); ++k) {
    const mpi::partition &rows = all_rows[k], &columns = all_columns[(k + 1) % all_columns.size()];
    const auto A = distributed(wide, rows, columns), B = distributed(square, columns);
    danube::vector<double> x = distributed(host, columns);
    BOOST_TEST(has_rows_of(A, wide));
    BOOST_TEST(has_rows_of(trans(A), transposed(wide)));
    BOOST_TEST(has_rows_of(prod(A, B), product, 1e-13));
    BOOST_TEST(wrong_rows(wide, host, mpi::all_gather(prod(A, x))) == 0U);
    BOOST_TEST(
        wrong_rows(transposed(wide), short_host, mpi::all_gather(prod(trans(A), distributed(short_host, rows)))) == 0U);
    const auto nested = mpi::all_gather(prod(A, prod(B, x)));
    x = prod(B, x);
    BOOST_TEST(wrong_rows(square, host, mpi::all_gather(x)) == 0U);
    BOOST_TEST(wrong_rows(wide, mpi::all_gather(x), nested) == 0U);
    BOOST_TEST(downloaded(prod(A, x)).size() == rows.size());
  }
}

BOOST_AUTO_TEST_CASE(any_rank_may_give_any_entry) {
  const mpi::communicator world;
  const auto host = banded<double>(50, {1, 20}, symmetry::none);
  std::vector<mpi::entry<double>> entries;
  int turn = 0;
  for (std::size_t i = 0; i < 50; ++i) {
    for (const auto& [j, value] : host.rows[i]) {
      for (int half = 0; half < 2; ++half) {
        if (turn++ % world.size() == world.rank()) entries.push_back({i, j, value / 2});
      }
    }
  }
  for (const mpi::partition& rows : partitions(50)) {
    const mpi::sparse_matrix<double> A(rows, entries);
    BOOST_TEST(has_rows_of(A, host));
    BOOST_TEST(A.nnz() == static_cast<mpi::global_index>(turn / 2));
  }
}

// A vector of stride 0 needs no memory, however long it is.
BOOST_AUTO_TEST_CASE(indices_have_64_bits) {
  const mpi::communicator world;
  const std::size_t each = 4'000'000'000;
  const auto rows = mpi::partition::by_own_rows(1), columns = mpi::partition::by_own_rows(each);
  const int next = (world.rank() + 1) % world.size();
  const mpi::global_index far = columns.first(next) + each - 1;
  const mpi::sparse_matrix<double> A(rows, columns, mpi::host_rows<double>{{0, 2}, {far, columns.first()}, {10, 1}});
  BOOST_TEST(A.size2() == each * rows.global_size());
  BOOST_TEST(A.to_host().columns.back() == std::max(far, columns.first()));
  const danube::vector<double> one = uploaded(std::vector<double>{1.0 + world.rank()});
  const auto x = mpi::as_distributed(columns, danube::vector_base<double>(one.handle(), each, 0, 0));
  BOOST_TEST(downloaded(prod(A, x))[0] == 10 * (1 + next) + 1 + world.rank());
}

BOOST_AUTO_TEST_CASE(files_are_read_in_pieces) {
  const mpi::communicator world;
  const auto written = [&](const std::string& text) {
    if (world.rank() == 0) std::ofstream("matrix.mtx") << "%%MatrixMarket matrix " << text;
    return "matrix.mtx";
  };
  const std::size_t size = 30000;
  host_matrix<double> host(size, size);
  std::string text = "coordinate real symmetric\n30000 30000 59999\n";
  for (std::size_t i = 0; i < size; ++i) {
    host(i, i) = static_cast<double>(i);
    text += danube::detail::text("$0 $0 $1\n", {i + 1, i});
    if (i == 0) continue;
    host(i, i / 2) = host(i / 2, i) = -1;
    text += danube::detail::text(i % 2 == 0 ? "$0 $1 -1\n" : "$1 $0 -1\n", {i + 1, i / 2 + 1});
  }
  BOOST_TEST(has_rows_of(mpi::read_matrix_market_file<double>(written(text)), host));

  host_matrix<double> skew(3, 3);
  skew(0, 1) = -(skew(1, 0) = 5);
  skew(1, 2) = -(skew(2, 1) = 7);
  BOOST_TEST(
      has_rows_of(mpi::read_matrix_market_file<double>(written("array real skew-symmetric\n3 3\n5\n0\n7\n")), skew));

  const auto refuses = [&](const std::string& file, const char* cause) {
    return raises<danube::io::file_error>(cause, [&] { mpi::read_matrix_market_file<double>(written(file)); });
  };
  BOOST_TEST(refuses(text.substr(0, text.rfind('\n', text.size() - 2)), "ends after 59998 of"));
  BOOST_TEST(refuses("coordinate real symmetric\n4 4 2\n4 3 1\n3 4 1\n", "lists both"));
  BOOST_TEST(refuses("coordinate real general\n4000000000 4000000000 0\n", "out of proportion"));
}

BOOST_AUTO_TEST_CASE(what_would_see_one_rank_is_refused) {
  const auto host = diffusion<double>(4);
  const mpi::partition rows = partitions(16).back();
  const auto A = distributed(host, rows);
  danube::vector<double> x = distributed(random_vector<double>(16), rows), own = mpi::local_part(x);
  const auto before = mpi::all_gather(x);
  using refusal = std::invalid_argument;
  BOOST_TEST(raises<refusal>("distributed", [&] { x += own; }));
  BOOST_TEST(raises<refusal>("distributed", [&] { x = prod(A, own); }));
  BOOST_TEST(raises<refusal>("distributed", [&] { own = prod(A.local(), x); }));
  BOOST_TEST(raises<refusal>("distributed", [&] { x = mpi::make_vector<double>(mpi::partition::evenly(17)) + x; }));
  BOOST_TEST(raises<refusal>("distributed", [&] { inclusive_scan(x); }));
  BOOST_TEST(raises<refusal>("distributed", [&] { outer_prod(x, x); }));
  BOOST_TEST(raises<refusal>("distributed", [&] { x.resize(3); }));
  BOOST_TEST(raises<refusal>("distributed", [&] { plane_rotation(x, x, norm_2(x), 1); }));
  BOOST_TEST(mpi::all_gather(x) == before);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace mpi_operations
