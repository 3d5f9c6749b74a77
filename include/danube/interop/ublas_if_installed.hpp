// The parts of uBLAS that some of ViennaCL's headers include, and that its programs therefore use unasked.
#pragma once

#if __has_include(<boost/numeric/ublas/matrix.hpp>)
#include <boost/version.hpp>

// Before Boost 1.75, uBLAS does not compile as C++20.
#if __cplusplus < 202002L || BOOST_VERSION >= 107500
#include <boost/numeric/ublas/io.hpp>
#include <boost/numeric/ublas/matrix.hpp>
#include <boost/numeric/ublas/matrix_proxy.hpp>
#include <boost/numeric/ublas/matrix_sparse.hpp>
#include <boost/numeric/ublas/vector.hpp>
#include <boost/numeric/ublas/vector_proxy.hpp>
#endif
#endif
