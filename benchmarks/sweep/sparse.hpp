// The operations on sparse matrices, and the solvers and preconditioners.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "danube/preconditioners/ilut.hpp"
#include "problems/csr_matrix.hpp"
#include "sweep/operands.hpp"

namespace sweep {

template <class T>
class sparse_operations {
  using csr = compressed_matrix<T>;

 public:
  sparse_operations(sheet& out, const bench::csr_matrix& given)
      : out_(out), size_(given.size()), bytes_(given.bytes(sizeof(T))), x_(sample<T>(size_)), y_(size_) {
    const std::vector<T> values(given.values.begin(), given.values.end());
    A_.set(given.offsets.data(), given.columns.data(), values.data(), size_, size_, values.size());
  }

  void products() {
    csr unpacked = A_;
    unpacked.handle();
    out_.row("product from CSR arrays", passes(1, 2), [&] { y_ = prod(unpacked, x_); });
    A_.pack();
    out_.row("product with a vector", passes(1, 2), [&] { y_ = prod(A_, x_); });
    out_.row("transposed product with a vector", passes(1, 2), [&] { y_ = prod(trans(A_), x_); });
    for (const bool by_rows : {true, false}) {
      const std::string layout = by_rows ? " 8 vectors by rows" : " 8 vectors by columns";
      const matrix_base<T> tall = sample<T>(size_, 8, by_rows), wide = sample<T>(8, size_, by_rows);
      matrix_base<T> tall_result = sample<T>(size_, 8, by_rows), wide_result = sample<T>(8, size_, by_rows);
      out_.row("product with" + layout, passes(1, 16), [&] { tall_result = prod(A_, tall); });
      out_.row("product of" + layout, passes(1, 16), [&] { wide_result = prod(wide, A_); });
    }
    out_.row("lower solve", passes(0.5, 2), [&] { y_ = solve(A_, x_, unit_lower_tag()); });
    out_.row("first lower solve", passes(2.5, 2), [&] { y_ = solve(csr(A_), x_, unit_lower_tag()); });
  }

  /// ELL is left out where it would be nearly all padding.
  void formats() {
    format<coordinate_matrix<T>>("COO");
    format<compressed_compressed_matrix<T>>("doubly compressed CSR");
    if (A_.shared_storage()->structure().longest_row * size_ < 10 * A_.nnz()) format<ell_matrix<T>>("ELL");
    format<sliced_ell_matrix<T>>("sliced ELL");
    format<hyb_matrix<T>>("HYB");
  }

  void algebra() {
    csr C = trans(A_);
    const csr B = C;
    const vector<unsigned> new_index = random_permutation(size_);
    out_.row("transpose", passes(2), [&] { C = trans(A_); });
    out_.row("sum of matrices", passes(3), [&] { C = A_ + B; });
    out_.row("multiple", passes(2), [&] { C = 2 * A_; });
    out_.row("scaling on both sides", passes(2, 1), [&] { C = scale(x_, A_, x_); });
    out_.row("diagonal", passes(0.3, 1), [&] { y_ = diag(A_); });
    out_.row("random permutation", passes(2), [&] { C = permute(A_, new_index); });
    out_.row("resize", passes(2), [&] { (C = A_).resize(size_ - 1, size_ - 1); });
    // The work is on the host, which needs the pattern.
    const cost reordering{bytes_, 0, 4 * real(A_.nnz() + size_)};
    out_.row("Cuthill-McKee", reordering, [&] { reorder(A_, cuthill_mckee_tag()); });
    out_.row("Gibbs-Poole-Stockmeyer", reordering, [&] { reorder(A_, gibbs_poole_stockmeyer_tag()); });
  }

  void assembly() {
    const host_csr<T> host = A_.to_host();
    std::vector<unsigned> rows;
    for (unsigned i = 0; i < size_; ++i) rows.resize(host.offsets[i + 1], i);
    const vector<unsigned> row_of = uploaded(rows), column_of = uploaded(host.columns);
    const vector<T> values = uploaded(host.values);
    const sparse_assembler<T> assembler(row_of, column_of, size_, size_);
    csr C = A_;
    out_.row("assembly", passes(2), [&] { C = assemble(row_of, column_of, values, size_, size_); });
    out_.row("assembly of new values", passes(2), [&] { C = assembler(values); });
    out_.row("set_values", moving<T>(2 * real(values.size())), [&] { C.set_values(values); });
    out_.row("copy from the host", transferring(passes(1)), [&] { C.set(host); });
    out_.row("copy to the host", transferring(passes(1)), [&] { A_.to_host(); });
    out_.row("set_triplets", transferring(passes(1)),
             [&] { C.set_triplets(rows.data(), host.columns.data(), host.values.data(), size_, size_, rows.size()); });
  }

  /// For a definite matrix with short rows.
  void solvers() {
    csr square = prod(A_, A_);
    out_.row("sparse product", passes(2 + real(square.nnz()) / real(A_.nnz())), [&] { square = prod(A_, A_); });
    constexpr unsigned steps = 20;
    const auto method = [&](const std::string& name, const auto& tag, double products, double vectors) {
      out_.row("20 steps of " + name, passes(steps * products, steps * vectors), [&] { y_ = solve(A_, x_, tag); });
    };
    method("CG", cg_tag(1e-30, steps), 1, 9);
    method("MINRES", minres_tag(1e-30, steps), 1, 13);
    method("BiCGStab", bicgstab_tag(1e-30, steps), 2, 18);
    method("IDR", idr_tag(1e-30, steps), 1, 22);
    method("GMRES", gmres_tag(1e-30, steps, steps), 1, steps + 6);
    method("LSQR", lsqr_tag(1e-30, steps), 2, 12);
    preconditioner<jacobi_precond<csr>>("Jacobi", 0.3, 0);
    preconditioner<row_scaling<csr>>("row scaling", 1, 0);
    preconditioner<block_jacobi_precond<csr>>("block Jacobi", 1, 0.5);
    preconditioner<chebyshev_precond<csr>>("Chebyshev", 1, 3);
    preconditioner<chow_patel_ilu_precond<csr>>("Chow-Patel ILU", 8, 2);
    preconditioner<chow_patel_icc_precond<csr>>("Chow-Patel IC", 5, 2);
    preconditioner<ilu0_precond<csr>>("ILU(0)", 3, 1);
    preconditioner<ichol0_precond<csr>>("IC(0)", 2, 1);
    preconditioner<amg_precond<csr>>("multigrid", 20, 5);
  }

 private:
  /// So many passes over the matrix, and over a vector.
  cost passes(double matrices, double vectors = 0) const {
    return {matrices * bytes_ + moving<T>(vectors * real(size_)).bytes};
  }

  template <class Sparse>
  void format(const std::string& name) {
    Sparse B;
    copy(A_, B);
    csr back;
    out_.row("CSR to " + name, passes(2), [&] { copy(A_, B); });
    out_.row(name + " to CSR", passes(2), [&] { copy(B, back); });
    out_.row("product of " + name, passes(1, 2), [&] { y_ = prod(B, x_); });
  }

  template <class Preconditioner>
  void preconditioner(const std::string& name, double passes_to_set_up, double passes_to_apply) {
    std::optional<Preconditioner> M;
    out_.row("set-up of " + name, passes(passes_to_set_up, 1), [&] { M.emplace(A_); });
    out_.row("application of " + name, passes(passes_to_apply, 5), [&] { (M ? *M : M.emplace(A_)).apply(y_ = x_); });
  }

  sheet& out_;
  std::size_t size_;
  double bytes_;
  csr A_;
  vector<T> x_, y_;
};

template <class T>
void time_sparse(sheet& out, const char* form, const bench::csr_matrix& given, bool is_definite) {
  out.form = form;
  sparse_operations<T> operations(out, given);
  operations.products();
  operations.formats();
  operations.algebra();
  operations.assembly();
  if (is_definite) operations.solvers();
}

}  // namespace sweep
