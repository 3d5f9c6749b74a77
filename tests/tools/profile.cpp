#include "danube/tools/profile.hpp"

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <optional>
#include <sstream>
#include <thread>
#include <vector>

#include "danube/dense/vector.hpp"

namespace {

using danube::ocl::activity;
using danube::tools::profile;

profile::entry entry_of(const profile& given, activity kind, const std::string& name = {}) {
  for (const profile::entry& each : given.entries()) {
    if (each.kind == kind && each.name == name) return each;
  }
  return {kind, name};
}

}  // namespace

BOOST_AUTO_TEST_SUITE(profiles)

BOOST_AUTO_TEST_CASE(kernels_and_transfers_are_counted) {
  std::vector<float> host(1000, 1);
  danube::vector<float> x(1000), y(1000);
  profile seen;
  danube::copy(host, x);
  for (int turn = 0; turn < 3; ++turn) y += 2 * x;
  x = y;
  y.clear();
  danube::ocl::program& own =
      danube::ocl::current_context().add_program("kernel void idle(global float* x) {}", "idle");
  danube::ocl::enqueue(own.get_kernel("idle")(x));
  danube::copy(x, host);
  BOOST_TEST(host[999] == 6);

  BOOST_TEST(entry_of(seen, activity::kernel, "expression: reads 2, writes 1").calls == 3U);
  BOOST_TEST(entry_of(seen, activity::kernel, "idle").calls == 1U);
  BOOST_TEST(entry_of(seen, activity::build).calls >= 1U);
  for (const activity kind : {activity::upload, activity::download, activity::copy, activity::clear})
    BOOST_TEST((entry_of(seen, kind).calls == 1 && entry_of(seen, kind).bytes == 4000));
  const auto entries = seen.entries();
  BOOST_TEST(std::is_sorted(entries.rbegin(), entries.rend(), [](auto& a, auto& b) { return a.seconds < b.seconds; }));
  std::ostringstream table;
  table << seen;
  BOOST_TEST(table.str().find("1      0.004  upload\n") != std::string::npos);
  seen.clear();
  BOOST_TEST(seen.entries().empty());
}

BOOST_AUTO_TEST_CASE(only_the_youngest_of_the_same_thread_listens) {
  danube::vector<float> x(10);
  std::optional<profile> oldest(std::in_place), middle(std::in_place), youngest(std::in_place);
  x.clear();
  std::thread([&] { x.clear(); }).join();
  BOOST_TEST((entry_of(*youngest, activity::clear).calls == 1 && oldest->entries().empty()));
  middle.reset();
  youngest.reset();
  x.clear();
  BOOST_TEST(entry_of(*oldest, activity::clear).calls == 1U);
}

BOOST_AUTO_TEST_SUITE_END()
