// The suites share one translation unit, since most of its time goes into the library's code.
#include <optional>

#include "failures.hpp"
#include "operations.hpp"
#include "solves.hpp"

namespace {

struct running_mpi {
  void setup() { environment.emplace(); }
  void teardown() { environment.reset(); }

  std::optional<danube::mpi::environment> environment;
};

BOOST_TEST_GLOBAL_FIXTURE(running_mpi);

}  // namespace
