// Everything distributed: vectors, matrices and preconditioners. Include the solvers' headers as without MPI.
#pragma once

#include "danube/mpi/environment.hpp"
#include "danube/mpi/jacobi.hpp"
#include "danube/mpi/matrix_market.hpp"
#include "danube/mpi/matrix_product.hpp"
#include "danube/mpi/multigrid.hpp"
#include "danube/mpi/operator.hpp"
#include "danube/mpi/schwarz.hpp"
#include "danube/mpi/sparse_matrix.hpp"
#include "danube/mpi/vector.hpp"
