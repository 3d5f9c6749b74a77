#include "drivers/tour.hpp"

#include <cmath>
#include <complex>
#include <cstddef>
#include <map>
#include <vector>

#include "danube/batched/batched.hpp"
#include "danube/danube.hpp"
#include "danube/tools/matrix_generation.hpp"

namespace tour {
namespace {

using namespace danube;
using namespace danube::linalg;
using numbers = vector<float>;
using dense = matrix<float>;
using sparse = compressed_matrix<float>;

float entry(std::size_t k) { return static_cast<float>((k * k * 31 + k * 17 + 5) % 101) / 50 - 1; }

std::vector<float> entries(std::size_t count) {
  std::vector<float> host(count);
  for (std::size_t k = 0; k < count; ++k) host[k] = entry(k);
  return host;
}

numbers sample(std::size_t size) {
  numbers x;
  copy(entries(size), x);
  return x;
}

/// With a heavy diagonal.
dense sample(std::size_t rows, std::size_t cols) {
  std::vector<float> host = entries(rows * cols);
  for (std::size_t i = 0; i < rows && i < cols; ++i) host[i * cols + i] += 12;
  dense A(rows, cols);
  fast_copy(host.data(), host.data() + host.size(), A);
  return A;
}

sparse laplacian(std::size_t side) {
  sparse A;
  tools::generate_fdm_laplace(A, side, side);
  return A;
}

/// Row i has `length(i)` runs of `run` columns, and so have the other rows of its block.
template <class Length>
sparse irregular(unsigned size, unsigned run, Length length) {
  std::vector<std::map<unsigned, float>> rows(size);
  for (unsigned i = 0; i < size; ++i) {
    for (unsigned k = 0; k < length(i / run) * run; ++k)
      rows[i][(i / run + k / run * (i / run % 3 == 0 ? 1 : 7)) * run % size + k % run] = entry(i + k);
  }
  sparse A(size, size);
  copy(rows, A);
  return A;
}

template <class X>
std::vector<float> on_host(const X& x) {
  dense whole;
  if constexpr (danube::detail::rank_v<X> == 1) {
    whole = outer_prod(x, scalar_vector<float>(1, 1));
  } else {
    whole = x;
  }
  std::vector<float> host(whole.internal_size());
  fast_copy(whole, host.data());
  return host;
}

bool agree(const std::vector<float>& a, const std::vector<float>& b) {
  double error = 0, size = 0;
  for (std::size_t k = 0; k < a.size() && k < b.size(); ++k) {
    error = std::hypot(error, a[k] - b[k]);
    size = std::hypot(size, b[k]);
  }
  return a.size() == b.size() && error <= 2e-4 * size;
}

template <class X, class Y>
bool agree(const X& x, const Y& y) {
  return agree(on_host(x), on_host(y));
}

std::vector<float> host_product(const sparse& A, const std::vector<float>& x) {
  const auto csr = A.to_host();
  std::vector<float> y(A.size1());
  for (std::size_t i = 0; i < y.size(); ++i) {
    for (unsigned k = csr.offsets[i]; k < csr.offsets[i + 1]; ++k) y[i] += csr.values[k] * x[csr.columns[k]];
  }
  return y;
}

template <class Format>
bool multiplies(const Format& A, const sparse& same) {
  return agree(on_host(prod(A, sample(A.size2()))), host_product(same, entries(A.size2())));
}

template <class... Formats>
bool formats_multiply(const sparse& A) {
  const auto multiplies_as = [&](auto other) {
    copy(A, other);
    return multiplies(other, A);
  };
  return (multiplies_as(Formats()) && ...);
}

template <class Tag, class Preconditioner = no_precond>
bool solves(const sparse& A, const Tag& tag, const Preconditioner& M = {}) {
  const numbers b = sample(A.size1());
  return agree(host_product(A, on_host(solve(A, b, tag, M))), entries(A.size1())) && tag.converged();
}

/// With a second queue, and with operands in host memory, one of them out of alignment.
bool queues_and_domains() {
  const ocl::context& owner = ocl::current_context();
  static const bool has_second_queue = (owner.add_queue(owner.current_device()), true);
  struct first_queue_again {
    ~first_queue_again() { ocl::current_context().switch_queue(0); }
  } const at_the_end;
  std::vector<float> host = entries(41);
  numbers wrapped(host.data() + 1, MAIN_MEMORY, 40), moved = sample(40), zeros(40);
  owner.switch_queue(has_second_queue ? 1 : 0);
  const numbers copied = moved;
  moved.switch_memory_context(context(MAIN_MEMORY));
  wrapped = zeros + copied;
  moved += wrapped;
  return std::vector<float>(host.begin() + 1, host.end()) == entries(40) && moved[39] == 2 * entry(39);
}

bool one_solve() {
  const sparse A = laplacian(3);
  return solves(A, cg_tag(1e-5), jacobi_precond(A));
}

bool vectors() {
  const numbers x = sample(3001);
  numbers sums(3001), moved(3001);
  inclusive_scan(x, sums);
  std::vector<unsigned> reversed(3001);
  double total = 0, squares = 0;
  for (unsigned k = 0; k < 3001; ++k) reversed[k] = 3000 - k, total += entry(k), squares += entry(k) * entry(k);
  const float lowest = 1.0F / 50 - 1;  // which is also the largest in magnitude
  vector<unsigned> places;
  copy(reversed, places);
  scatter(x, places, moved);
  return std::abs(sums[3000] - total) < 1e-2 && std::abs(norm_2(2 * x) - 2 * std::sqrt(squares)) < 1e-3 &&
         entry(index_norm_inf(x)) == lowest && agree(gather(moved, places), x);
}

bool dense_products() {
  const dense A = sample(37, 45), B = sample(45, 21);
  const numbers x = sample(21), y = sample(37);
  dense C = prod(A, B);
  C += prod(A, trans(dense(trans(B))));
  const dense deep = sample(3, 1500);
  return agree(prod(C, x), 2 * prod(A, prod(B, x))) &&
         agree(prod(trans(C), y), 2 * prod(trans(B), prod(trans(A), y))) &&
         agree(diag(dense(prod(deep, trans(deep)))), row_sum(element_prod(deep, deep)));
}

bool sparse_products() {
  bool right = true;
  for (const sparse& A : {laplacian(12), irregular(150, 1, [](unsigned i) { return 4 + i % 5; }),
                          irregular(150, 3, [](unsigned i) { return 2 + i % 3; }),
                          irregular(300, 1, [](unsigned i) { return i == 9 ? 290U : 2U; })}) {
    right = right && multiplies(A, A);
    A.pack();
    const dense B = sample(A.size2(), 16);
    right = right && multiplies(A, A) && agree(column(dense(prod(A, B)), 5), prod(A, column(B, 5)));
  }
  return right && formats_multiply<coordinate_matrix<float>, ell_matrix<float>, hyb_matrix<float>,
                                   sliced_ell_matrix<float>, compressed_compressed_matrix<float>>(laplacian(7));
}

bool sparse_algebra() {
  const sparse A = irregular(90, 1, [](unsigned i) { return i == 9 ? 80U : 1 + i % 4; }), L = laplacian(9);
  const numbers x = sample(90), b = sample(81);
  const sparse sum = A + trans(A), square = prod(A, A);
  dense lower;
  copy(L, lower);
  sparse edited = L;
  edited.resize(80, 80);
  edited(0, 79) = 1;
  // Only large matrices have their levels found on the device.
  const auto levels = detail::levels_on_device(L.to_csr(), true, 20);
  return edited.nnz() == L.nnz() - 4 && levels && levels->widths.size() == 17 &&
         agree(prod(sum, x), prod(A, x) + prod(trans(A), x)) && agree(prod(square, x), prod(A, prod(A, x))) &&
         agree(solve(L, b, lower_tag()), solve(lower, b, lower_tag()));
}

bool krylov_methods() {
  const sparse A = laplacian(5);
  const dense B = sample(25, 3);
  return solves(A, cg_tag(1e-5), jacobi_precond(A)) && solves(A, bicgstab_tag(1e-5)) && solves(A, gmres_tag(1e-5)) &&
         agree(prod(A, solve(A, B, cg_tag(1e-5))), B) && agree(prod(A, solve(A, sample(25))), sample(25));
}

bool incomplete_factors() {
  const sparse A = laplacian(5);
  const cg_tag tag(1e-5);
  return solves(A, tag, ilu0_precond(A)) && solves(A, tag, chow_patel_icc_precond(A)) &&
         solves(A, tag, block_jacobi_precond(A)) && solves(A, tag, chebyshev_precond(A)) &&
         solves(A, tag, row_scaling(A));
}

bool multigrid() {
  const sparse A = laplacian(9);
  amg_tag settings;
  settings.set_coarsening_cutoff(30);
  amg_precond M(A, settings);
  M.update(A);
  settings.set_coarsening_method(AMG_COARSENING_METHOD_ONEPASS);
  return M.levels() > 1 && solves(A, cg_tag(1e-5), M) && solves(A, cg_tag(1e-5), amg_precond(A, settings));
}

bool factorizations() {
  const dense A = sample(37, 37), S = prod(A, trans(A)), tall = sample(45, 19);
  const numbers b = sample(37), c = sample(19);
  dense unpivoted = A;
  lu_factorize(unpivoted);
  numbers x = b;
  lu_substitute(unpivoted, x);
  return agree(prod(A, x), b) && agree(solve(A, b), x) && agree(prod(S, cholesky_factorization(S).solve(b)), b) &&
         agree(least_squares(tall, prod(tall, c)), c);
}

template <class Values>
auto diagonal_of(const Values& values) {
  numbers on_device;
  copy(values, on_device);
  return dense(diag(on_device));
}

// Only large matrices have their bulges chased on the device.
bool chases_bulges() {
  matrix<float, column_major> H(9, 9), shifts = sample(3, 2), U;
  for (unsigned j = 0; j < 9; ++j)
    project(H, range(0, j < 8 ? j + 2 : 9), range(j, j + 1)) = sample(j < 8 ? j + 2 : 9, 1);
  const dense before = H;
  U.own(detail::spectral::bulge_chain(H.as_view()).chase(H.as_view(), shifts.as_view(), 0, 11));
  return agree(prod(before, U), prod(U, H)) && norm_2(diag(H, -2)) == 0 && !agree(H, before);
}

bool dense_spectra() {
  const dense A = sample(11, 11), S = A + trans(A), B = sample(12, 9);
  dense Q, U, V, blocks = A, vectors(11, 11);
  const dense values = diagonal_of(symmetric_eigenvectors(S, Q)), singular = diagonal_of(thin_svd(B, U, V));
  std::vector<float> real(11), imaginary(11);
  qr_method_nsm(blocks, vectors, real, imaginary);
  return agree(prod(S, Q), prod(Q, values)) && agree(prod(B, V), prod(U, singular)) &&
         agree(prod(A, vectors), prod(vectors, blocks)) && chases_bulges();
}

bool few_eigenvalues() {
  const sparse A = laplacian(4);
  const float lowest = 4 - 4 * std::cos(std::acos(-1.0F) / 5);
  const dense V = element_abs(sample(6, 5));
  dense W = element_abs(sample(6, 2)), H = element_abs(sample(2, 5));
  const float before = norm_frobenius(V - prod(W, H));
  nmf(V, W, H, nmf_config(0, 0, 2));
  return std::abs(eig(A, lanczos_tag(spectrum_end::smallest, 1))[0] - lowest) < 1e-4F &&
         std::abs(eig(A, lobpcg_tag(1, 1e-3))[0] - lowest) < 1e-4F &&
         std::abs(bisect(std::vector<float>(4, 2), std::vector<float>(4, -1))[0] - lowest / 2) < 1e-5F &&
         norm_frobenius(V - prod(W, H)) < before;
}

bool transforms() {
  bool right = true;
  for (const std::size_t length : {60U, 37U, 4096U}) {
    const numbers x = sample(2 * length);
    numbers y;
    fft(x, y);
    right = right && std::abs(y[0] - sum(project(x, slice(0, 2, length)))) < 1e-2F;
    inplace_ifft(y);
    right = right && agree(y, x);
  }
  toeplitz_matrix<float> T;
  copy(entries(2 * 70 - 1), T);
  vandermonde_matrix<float> V;
  copy(entries(9), V);
  dense whole_t, whole_v;
  copy(T, whole_t);
  copy(V, whole_v);
  return right && agree(prod(T, sample(70)), prod(whole_t, sample(70))) &&
         agree(prod(V, sample(9)), prod(whole_v, sample(9)));
}

bool batches() {
  std::vector<float> host = entries(9 * 25);
  for (std::size_t k = 0; k < host.size(); ++k) host[k] += k % 25 % 6 == 0 ? 6.0F : 0.0F;
  const batched::matrix_batch<float> A(host, 9, 5, 5), S = prod(A, trans(A));
  const batched::vector_batch<float> b(entries(9 * 5), 9, 5);
  std::vector<float> values;
  for (int system = 1; system <= 9; ++system) {
    for (const float value : laplacian(3).to_host().values) values.push_back(value * static_cast<float>(system));
  }
  const batched::sparse_batch<float> L(laplacian(3), {values, 9, values.size() / 9});
  const batched::vector_batch<float> c(entries(9 * 9), 9, 9);
  return agree(prod(A, solve(A, b)).entries(), b.entries()) &&
         agree(prod(S, batched::cholesky_factorization(S).solve(b)).entries(), b.entries()) &&
         agree(prod(L, solve(L, c, cg_tag(1e-5))).entries(), c.entries()) &&
         agree(prod(L, solve(L, c, bicgstab_tag(1e-5))).entries(), c.entries());
}

}  // namespace

const std::vector<stop>& stops() {
  static const std::vector<stop> all = {{"queues_and_domains", queues_and_domains},
                                        {"one_solve", one_solve},
                                        {"vectors", vectors},
                                        {"dense_products", dense_products},
                                        {"sparse_products", sparse_products},
                                        {"sparse_algebra", sparse_algebra},
                                        {"krylov_methods", krylov_methods},
                                        {"incomplete_factors", incomplete_factors},
                                        {"multigrid", multigrid},
                                        {"factorizations", factorizations},
                                        {"dense_spectra", dense_spectra},
                                        {"few_eigenvalues", few_eigenvalues},
                                        {"transforms", transforms},
                                        {"batches", batches}};
  return all;
}

}  // namespace tour
