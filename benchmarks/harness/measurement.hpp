// Runs one workload on one library.
#pragma once

#include <cstddef>
#include <exception>
#include <string>

#include "harness/timing.hpp"
#include "harness/workloads.hpp"

namespace bench {

struct packing_cost {
  /// Empty if the library packs nothing.
  std::string layout;
  double seconds = 0, plain_product_seconds = 0, bytes_over_csr = 0;
};

struct measurement {
  /// Zero if the library does not offer the work, or failed.
  double seconds = 0;
  double bytes = 0;
  std::size_t iterations = 0;
  verdict result;
  packing_cost packed;
  /// What the library threw.
  std::string error;

  bool timed() const { return seconds > 0; }
  bool faulty() const { return !error.empty() || (timed() && !result.correct); }
};

inline packing_cost measure_packing(peer& library, const packing& steps) {
  if (!steps.pack) return {};
  const auto wait = [&] { library.wait(); };
  const double product_seconds = time_per_call({10, 3}, steps.plain_product, wait);
  steps.renew();
  const double seconds = time_per_call({1, 3}, steps.pack, wait, steps.renew);
  return {steps.layout(), seconds, product_seconds, steps.bytes_over_csr()};
}

inline measurement measure(peer& library, const workload& work) {
  measurement figure;
  try {
    const operation prepared = work.prepare(library);
    if (!prepared.run) return figure;
    const auto wait = [&] { library.wait(); };
    const auto before_batch = [&] {
      if (work.from_upload) prepared.reload();
      if (prepared.erase) prepared.erase();
    };
    const double seconds = time_per_call(work.timing, prepared.run, wait, before_batch);
    const outcome last = prepared.fetch();
    const double calls = work.from_upload ? work.timing.calls : 1;
    figure.result = work.check(last.values);
    figure.iterations = last.iterations;
    figure.seconds = calls * seconds;
    figure.bytes = work.bytes * (last.iterations > 0 ? static_cast<double>(last.iterations) : calls);
    if (work.prepare_packing) figure.packed = measure_packing(library, work.prepare_packing(library));
  } catch (const std::exception& error) {
    figure.error = error.what();
  }
  return figure;
}

}  // namespace bench
