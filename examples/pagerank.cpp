// PageRank of a small web, by iteration and as a linear system. A surfer on a page without links jumps anywhere.
#include <cstddef>
#include <danube/danube.hpp>
#include <iostream>
#include <random>
#include <vector>

int main() {
  using namespace danube;
  using namespace danube::linalg;
  const unsigned pages = 5000;
  const float damping = 0.85F;

  // Each page links to up to seven older ones.
  std::mt19937 random(1);
  std::vector<unsigned> host_from, host_to;
  for (unsigned page = 1; page < pages; ++page) {
    for (auto links = random() % 8; links > 0; --links) {
      host_from.push_back(page);
      host_to.push_back(static_cast<unsigned>(random() % page));
    }
  }
  vector<unsigned> from, to;
  copy(host_from, from);
  copy(host_to, to);

  const vector<float> ones = scalar_vector<float>(pages, 1);
  const compressed_matrix<float> links = assemble(to, from, scalar_vector<float>(from.size(), 1), pages, pages);
  const vector<float> degrees = prod(trans(links), ones);
  const compressed_matrix<float> follow = scale_columns(links, element_div(damping, element_max(degrees, 1)));

  // Whatever does not follow a link is spread evenly. A turn is two kernels, and the host reads one number.
  vector<float> rank = ones / pages, next(pages);
  scalar<float> followed = 0, change = 1;
  int turns = 0;
  for (; change > 1e-6F && turns < 200; ++turns) {
    fuse(let(next) = prod(follow, rank), let(followed) = sum(next), let(next) += (1 - followed) / pages,
         let(change) = norm_1(next - rank), let(rank) = next);
  }
  std::cout << "after " << turns << " turns, page " << index_norm_inf(rank) << " leads with " << max(rank) << '\n';

  const compressed_matrix<float> system = sparse_diag(ones) - follow;
  const vector<float> visits = linalg::solve(system, ones);
  return norm_1(visits / sum(visits) - rank) < 1e-3F ? 0 : 1;
}
