// All of danube's core. Files and tools have headers of their own, under io/ and tools/.
#pragma once

#include "danube/dense/matrix.hpp"
#include "danube/dense/vector.hpp"
#include "danube/preconditioners/jacobi.hpp"
#include "danube/solvers/cg.hpp"
#include "danube/sparse/compressed_matrix.hpp"
#include "danube/version.hpp"
