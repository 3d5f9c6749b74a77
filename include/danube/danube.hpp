// All of danube's core. Files and tools have headers of their own, under io/ and tools/.
#pragma once

#include "danube/dense/matrix.hpp"
#include "danube/dense/vector.hpp"
#include "danube/preconditioners/jacobi.hpp"
#include "danube/solvers/bicgstab.hpp"
#include "danube/solvers/cg.hpp"
#include "danube/solvers/gmres.hpp"
#include "danube/solvers/idr.hpp"
#include "danube/solvers/lsqr.hpp"
#include "danube/solvers/minres.hpp"
#include "danube/solvers/refinement.hpp"
#include "danube/sparse/compressed_matrix.hpp"
#include "danube/sparse/matrix_product.hpp"
#include "danube/version.hpp"
