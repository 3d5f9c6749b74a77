// A program in ViennaCL's spelling that renumbers the nodes of a ring, so that its matrix becomes a narrow band.
#include <algorithm>
#include <iostream>
#include <map>
#include <vector>
#include <viennacl/misc/bandwidth_reduction.hpp>

int main() {
  const unsigned n = 1000;
  std::vector<std::map<unsigned, float>> ring(n);
  for (unsigned i = 0; i < n; ++i) ring[i][(i + 377) % n] = 1;

  const std::vector<unsigned> new_index = viennacl::reorder(ring, viennacl::cuthill_mckee_tag());

  unsigned bandwidth = 0;
  for (unsigned i = 0; i < n; ++i) {
    const auto [low, high] = std::minmax(new_index[i], new_index[ring[i].begin()->first]);
    bandwidth = std::max(bandwidth, high - low);
  }
  std::cout << "bandwidth " << n - 377 << " before, " << bandwidth << " after\n";
  return bandwidth == 2 ? 0 : 1;
}
