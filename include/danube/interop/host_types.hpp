// Makes the containers of Eigen, uBLAS and Armadillo known to `copy`, the solvers and the files.
#pragma once

#include "danube/interop/armadillo.hpp"
#include "danube/interop/eigen.hpp"
#include "danube/interop/ublas.hpp"
