// How work is timed: on the host's clock, from an idle device until it is idle again.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <functional>
#include <vector>

namespace bench {

/// The median of `batches` batches of `calls` calls each, after a warm-up of `warm_up_calls`.
struct schedule {
  int calls = 1;
  int batches = 5;
  int warm_up_calls = 1;
};

/// Seconds per call. `prepare`, if given, runs before each batch and is not timed.
inline double time_per_call(schedule plan, const std::function<void()>& call, const std::function<void()>& wait,
                            const std::function<void()>& prepare = {}) {
  using clock = std::chrono::steady_clock;
  const auto run = [&](int calls) {
    for (int done = 0; done < calls; ++done) call();
    wait();
  };
  run(plan.warm_up_calls);
  std::vector<double> seconds(static_cast<std::size_t>(plan.batches));
  for (double& batch : seconds) {
    if (prepare) prepare();
    wait();
    const auto start = clock::now();
    run(plan.calls);
    batch = std::chrono::duration<double>(clock::now() - start).count();
  }
  std::sort(seconds.begin(), seconds.end());
  return seconds[seconds.size() / 2] / plan.calls;
}

}  // namespace bench
