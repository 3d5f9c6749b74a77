// The libraries that ViennaCL's macros bring with them. danube itself needs no macro.
#pragma once

#if defined(VIENNACL_HAVE_UBLAS) && !defined(VIENNACL_WITH_UBLAS)
#define VIENNACL_WITH_UBLAS
#endif
#if defined(VIENNACL_HAVE_EIGEN) && !defined(VIENNACL_WITH_EIGEN)
#define VIENNACL_WITH_EIGEN
#endif

#ifdef VIENNACL_WITH_UBLAS
#include "danube/interop/ublas_if_installed.hpp"
#endif
#ifdef VIENNACL_WITH_EIGEN
#include <Eigen/Core>
#include <Eigen/Sparse>
#endif
#ifdef VIENNACL_WITH_ARMADILLO
#include <armadillo>
#endif
