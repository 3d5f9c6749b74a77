// Starting and ending MPI, and giving each rank a device.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <string>
#include <vector>

#include "danube/mpi/communicator.hpp"
#include "danube/ocl/backend.hpp"

DANUBE_COLD_BEGIN
namespace danube::mpi {

/// The ranks of a machine take turns among its devices that are like `ocl::find_device(choice)` and that the choice, or
/// else DANUBE_DEVICE, names too. All ranks must call it.
inline ocl::device own_device(const communicator& ranks = {}, const std::string& choice = {}) {
  return ranks.together([&] {
    MPI_Comm machine = MPI_COMM_NULL;
    ranks.team().when_all_are_here(
        [&](MPI_Comm all) { return MPI_Comm_split_type(all, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine); });
    int turn = 0;
    detail::check(MPI_Comm_rank(machine, &turn));
    detail::check(MPI_Comm_free(&machine));

    const ocl::device best = ocl::find_device(choice);
    const char* const named = choice.empty() ? std::getenv("DANUBE_DEVICE") : choice.c_str();
    const std::vector<ocl::device> devices = ocl::all_devices();
    std::vector<ocl::device> alike;
    for (std::size_t i = 0; i < devices.size(); ++i) {
      const bool is_named = named == nullptr || *named == '\0' || ocl::detail::is_chosen(named, devices, i);
      if (is_named && devices[i].platform() == best.platform() && devices[i].name() == best.name())
        alike.push_back(devices[i]);
    }
    return alike[static_cast<std::size_t>(turn) % alike.size()];
  });
}

/// Runs MPI for as long as it lives, unless that was running already.
class runtime {
 public:
  runtime() : is_owner_(!detail::is_running()) {
    int ended = 0, threading = 0;
    MPI_Finalized(&ended);
    if (ended != 0) detail::fail<std::logic_error>("MPI cannot be started again");
    if (is_owner_) detail::check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &threading));
    // From now on the others notice if this rank ends early.
    detail::team::of(MPI_COMM_WORLD);
  }
  runtime(const runtime&) = delete;
  runtime& operator=(const runtime&) = delete;
  ~runtime() {
    if (is_owner_ && detail::is_running()) MPI_Finalize();
  }

 private:
  bool is_owner_;
};

/// Also makes `own_device()` the device of context 0, which must not have been used yet.
class environment : runtime {
 public:
  environment() {
    const communicator world;
    world.together([&] { ocl::setup_context(0, own_device(world)); });
  }
};

}  // namespace danube::mpi
DANUBE_COLD_END
