// The entry point of every test executable, and Boost.Test itself where it is not installed as a library.
#define BOOST_TEST_MODULE danube

#ifdef BOOST_TEST_DYN_LINK
#include <boost/test/unit_test.hpp>
#else
#include <boost/test/included/unit_test.hpp>
#endif
