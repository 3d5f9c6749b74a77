// compressed_matrix with all operations on sparse matrices.
#pragma once

#include "danube/sparse/assembler.hpp"
#include "danube/sparse/compressed_matrix.hpp"
#include "danube/sparse/dense_copy.hpp"
#include "danube/sparse/dense_product.hpp"
#include "danube/sparse/diagonal.hpp"
#include "danube/sparse/matrix_product.hpp"
#include "danube/sparse/permutation.hpp"
#include "danube/sparse/scaling.hpp"
#include "danube/sparse/sums.hpp"
#include "danube/sparse/transpose.hpp"
#include "danube/sparse/triangular_solve.hpp"
