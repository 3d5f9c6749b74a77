// The variables that the manual's snippets use without declaring them. HAS_<KIND> tells whether a kind can be compiled.
#pragma once

#include <cstddef>
#include <iostream>
#include <vector>

#include "danube/batched/batched.hpp"
#include "danube/danube.hpp"

namespace operands {

using namespace danube;

extern std::size_t n, rows, cols;
extern int steps;
extern double alpha, beta;
extern std::vector<double> host_values;

#define HAS_SPARSE 1
namespace sparse {
using namespace linalg;
extern compressed_matrix<double> A, B, A_with_new_values;
extern vector<double> x, y, b, r, v, values, new_values;
extern vector<unsigned> row_of, column_of;
extern matrix<double> V, right_sides;
extern amg_precond<compressed_matrix<double>> M;
extern lobpcg_tag tag;
extern std::vector<std::vector<double>> modes;
extern cl_context my_context;
extern cl_device_id my_device;
extern cl_command_queue my_queue;
}  // namespace sparse

#define HAS_DENSE 1
namespace dense {
using namespace linalg;
extern matrix<double> A, B, C, D, H, L, Q, S, V, W, tall;
extern vector<double> x, y, b, p, q, r;
extern scalar<double> rr;
extern std::vector<double> re, im;
}  // namespace dense

#define HAS_FLOATS 1
namespace floats {
extern vector<float> x, y;
}  // namespace floats

#define HAS_BATCHES 1
namespace batches {
using namespace batched;
extern std::size_t count;
extern std::vector<double> host_matrices, host_vectors, host_solutions;
extern std::vector<unsigned> offsets, columns;
extern compressed_matrix<double> compressed;
extern matrix_batch<double> A, B, C;
extern sparse_batch<double> S;
extern vector_batch<double> x, y, b, guess;
}  // namespace batches

}  // namespace operands

#if __has_include(<Eigen/SparseCore>)
#include <Eigen/SparseCore>
#define HAS_EIGEN 1
namespace operands::eigen {
extern Eigen::SparseMatrix<double> A;
extern Eigen::VectorXd b;
}  // namespace operands::eigen
#endif

#if __has_include(<armadillo>)
#include <armadillo>

#include "danube/interop/armadillo.hpp"
#define HAS_ARMADILLO 1
namespace operands::armadillo {
using namespace linalg;
extern arma::sp_mat A;
extern arma::vec b;
}  // namespace operands::armadillo
#endif

#if __has_include(<mpi.h>)
#include "danube/mpi/mpi.hpp"
#define HAS_RANKS 1
namespace operands::ranks {
extern mpi::communicator ranks;
extern mpi::sparse_matrix<double> A;
extern vector<double> x, b;
extern linalg::cg_tag tag;
}  // namespace operands::ranks
#endif
