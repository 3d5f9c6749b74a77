#include "harness/contestants.hpp"

#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <utility>

#include "harness/device.hpp"
#include "problems/matrices.hpp"

namespace bench {
namespace {

/// Modules lie beside the executable, and stay loaded until it ends.
std::unique_ptr<peer> start(const std::string& name, device_choice& device) {
  void* const module = dlopen(("peer_" + name + ".so").c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const entry = module != nullptr ? dlsym(module, "start_peer") : nullptr;
  if (entry == nullptr) throw std::runtime_error(dlerror());
  return std::unique_ptr<peer>(reinterpret_cast<decltype(&start_peer)>(entry)(device));
}

/// Eigen is compiled for the processor that built it, so it is first tried in a process that may die.
bool eigen_crashes_here() {
  const pid_t child = fork();
  if (child == 0) {
    const rlimit no_core_dump{0, 0};
    setrlimit(RLIMIT_CORE, &no_core_dump);
    try {
      device_choice device;
      const csr_matrix a = poisson({8, 8, 8});
      start("eigen", device)->solve(a, host_vector(a.size(), 1), solver::cg, preconditioner::jacobi).run();
    } catch (const std::exception&) {  // the real start reports it
    }
    std::_Exit(0);
  }
  int status = 0;
  return child > 0 && waitpid(child, &status, 0) == child && WIFSIGNALED(status);
}

}  // namespace

line_up start_contestants(std::vector<std::string> names) {
  const auto named = [&](const char* name) { return std::find(names.begin(), names.end(), name) != names.end(); };
  const bool eigen_crashes = (names.empty() || named("eigen")) && eigen_crashes_here();

  line_up result;
  const std::string chooser = named("viennacl") && !named("danube") ? "viennacl" : "danube";
  std::unique_ptr<peer> choosing_library = start(chooser, result.device);
  if (names.empty()) names = {"danube", "viennacl", is_cpu(result.device.id) ? "eigen" : "cuda"};

  for (auto name = names.begin(); name != names.end(); ++name) {
    if (std::find(names.begin(), name, *name) != name) continue;
    try {
      if (*name == "eigen" && eigen_crashes) throw std::runtime_error("it was built for another processor");
      auto library = *name == chooser ? std::exchange(choosing_library, nullptr) : start(*name, result.device);
      result.present.push_back({*name, std::move(library)});
    } catch (const std::exception& error) {
      result.absent.push_back(*name + " (" + error.what() + ")");
    }
  }
  return result;
}

}  // namespace bench
