// A model of weak scaling: each GPU has a cube of the grid, with six neighbours. docs/mpi.md explains it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace bench {

/// Assumed, not measured.
struct network {
  double latency = 3e-6, bytes_per_second = 20e9;

  double all_reduce(double ranks) const { return 2 * std::log2(ranks) * latency; }
  double exchange(double messages, double bytes) const { return messages * latency + bytes / bytes_per_second; }
  double all_gather(double ranks, double bytes) const { return std::log2(ranks) * latency + bytes / bytes_per_second; }
};

/// Seconds on one device.
struct measured_times {
  double side = 0;
  double product = 0, product_with_halo = 0;
  double cg = 0, cg_with_halo = 0;  ///< An iteration with Jacobi.
  double cg_with_cycle = 0;         ///< An iteration with the distributed cycle but no halo; 0 if unknown.
  double round_trip = 0;            ///< Of a total to the host and back, with the kernel that uses it.
};

inline void print_model(const measured_times& t, const network& net = {}) {
  constexpr double replicated_rows = 20000, coarsening = 12;
  const double rows = t.side * t.side * t.side, halo_bytes = 6 * t.side * t.side * sizeof(double);
  const double fine_wait = std::max(0.0, net.exchange(6, halo_bytes) - t.product);
  std::printf("| GPUs | rows | Jacobi, ms | efficiency | levels | multigrid, ms | efficiency |\n");
  for (const double ranks : {8, 64, 512, 1024}) {
    const double reduction = t.round_trip + net.all_reduce(ranks);
    const double jacobi = t.cg_with_halo + fine_wait + 2 * reduction;
    std::printf("| %.0f | %.2g | %.3f | %.0f%% |", ranks, ranks * rows, 1e3 * jacobi, 100 * t.cg / jacobi);

    // Every exchange costs the device as much as one on the finest level, and coarse ones hide nothing.
    const double levels = std::ceil(std::log(ranks * rows / replicated_rows) / std::log(coarsening));
    const double halos = (1 + 6 * levels) * (t.product_with_halo - t.product) + 7 * fine_wait +
                         6 * (levels - 1) * net.exchange(26, halo_bytes / 4);
    const double multigrid =
        t.cg_with_cycle + halos + 3 * reduction + net.all_gather(ranks, replicated_rows * sizeof(double));
    if (t.cg_with_cycle > 0)
      std::printf(" %.0f | %.2f | %.0f%% |", levels, 1e3 * multigrid, 100 * t.cg_with_cycle / multigrid);
    std::printf("\n");
  }
}

}  // namespace bench
