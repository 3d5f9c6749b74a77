// A short run of each fuzz target on seeded mutations of its samples, without libFuzzer.
#include <boost/test/unit_test.hpp>
#include <exception>
#include <string>

#include "fuzz/target.hpp"

namespace {

void check_mutations(const fuzz::target& target) {
  std::size_t accepted = 0, refused = 0;
  for (const unsigned seed : seeded::seeds(20)) {
    seeded::dice random(seed);
    std::string kept;
    for (int step = 0; step < 100; ++step) {
      const std::string bytes = fuzz::mutated(step % 20 == 0 ? "" : kept, target, random);
      try {
        const bool is_accepted = target.check(bytes);
        ++(is_accepted ? accepted : refused);
        if (is_accepted || random.one_in(8) || step % 20 == 0) kept = bytes;
      } catch (const std::exception& error) {
        BOOST_ERROR("seed " << seed << ": " << error.what() << ", on:\n" << bytes);
      }
    }
  }
  BOOST_TEST(accepted > refused / 20);
  BOOST_TEST(refused > accepted / 20);
  BOOST_TEST_MESSAGE(accepted << " accepted and " << refused << " refused");
}

}  // namespace

BOOST_AUTO_TEST_SUITE(random_bytes)

BOOST_AUTO_TEST_CASE(matrix_market) { check_mutations(fuzz::matrix_market()); }
BOOST_AUTO_TEST_CASE(stored_profile) { check_mutations(fuzz::stored_profile()); }

BOOST_AUTO_TEST_SUITE_END()
