// What needs a process of its own: start-up, exit and the environment. Each scenario runs in a child.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <thread>

#include "../backend/support.hpp"

using namespace danube;
using namespace runtime_test;

namespace {

void require(bool condition, const char* what) {
  if (condition) return;
  std::fprintf(stderr, "failed: %s\n", what);
  std::_Exit(1);
}

template <class Error, class Action>
bool throws(const char* words, Action action) {
  try {
    action();
  } catch (const Error& error) {
    return says(words)(error);
  }
  return false;
}

bool computes(const context& where = {}) {
  const mem_handle y = upload({1, 2}, where);
  affine(y, y, 2, 1);
  return download(y) == ints{3, 5};
}

void leave_work_pending() {
  const mem_handle y = upload({0});
  for (int i = 0; i < 20; ++i) crawl(y);
}

/// Built before the library's first use, so destroyed after the driver's static objects.
struct last_to_go {
  void (*action)() = nullptr;
  ~last_to_go() {
    if (action != nullptr) action();
  }
} at_exit;

const bool computed_before_main = std::getenv("COMPUTE_BEFORE_MAIN") != nullptr && computes();
const char* program_path = nullptr;

void before_main() {
  setenv("COMPUTE_BEFORE_MAIN", "1", 1);
  execl(program_path, program_path, nullptr);
  require(false, "starting the program again");
}

void pending_at_return() { leave_work_pending(); }
void pending_from_a_worker() { std::thread(leave_work_pending).join(); }

void exit_from_another_thread() {
  leave_work_pending();
  std::thread([] { std::exit(0); }).join();
}

void computing_at_exit() {
  require(computes(), "computing in main");
  leave_work_pending();
  at_exit.action = [] {
    if (throws<ocl::device_not_available>("Intel's CPU runtime", [] { computes(); })) return;
    require(computes(), "computing at exit");
    leave_work_pending();
    require(throws<ocl::compiler_not_available>("exit",
                                                [] { backend::build_kernel({}, "new", "kernel void k() {}", "k"); }),
            "refusing to compile without a compiler");
  };
}

void computing_at_exit_after_loading_the_drivers() {
  ocl::get_platforms();
  static const last_to_go younger{[] { require(computes(), "computing at exit"); }};
  require(computes(), "computing in main");
}

void first_use_after_the_drivers_end() {
  ocl::get_platforms();
  at_exit.action = [] { require(throws<ocl::device_not_available>("exit", [] { computes(); }), "refusing to start"); };
}

void first_use_at_exit() {
  at_exit.action = [] { require(computes(), "starting OpenCL at exit"); };
}

void exit_of_a_forked_child() {
  if (!ocl::current_device().is_cpu()) return;  // GPU drivers do not survive a fork
  leave_work_pending();
  const pid_t child = fork();
  if (child == 0) {
    ocl::detail::begin_exit();
    std::_Exit(0);
  }
  int status = 1;
  require(waitpid(child, &status, 0) == child && status == 0, "not waiting for the parent's queues");
}

void device_from_the_environment() {
  setenv("DANUBE_DEVICE", "abacus", 1);
  const mem_handle empty = backend::allocate(0, context());
  require(download(upload({7}, context(MAIN_MEMORY))) == ints{7}, "host memory needs no device");
  backend::finish();
  require(throws<ocl::device_not_found>("\n  0: ", [] { computes(); }), "listing the devices");
  setenv("DANUBE_DEVICE", "0", 1);
  require(ocl::current_device() == ocl::all_devices()[0], "choosing by index");
}

void gpu_by_default() {
  unsetenv("DANUBE_DEVICE");
  for (const ocl::device& device : ocl::all_devices()) {
    require(!device.is_gpu() || ocl::current_device().is_gpu(), "preferring a GPU");
  }
}

void no_driver() {
  std::filesystem::create_directory("no-drivers");
  setenv("OCL_ICD_VENDORS", "./no-drivers/", 1);
  if (!ocl::get_platforms().empty()) return;  // this loader has other sources
  require(throws<ocl::device_not_found>("pocl-opencl-icd", [] { computes(); }), "saying what to install");
}

void cache_from_the_environment() {
  const ocl::context unused;
  setenv("XDG_CACHE_HOME", "/xdg", 1);
  setenv("VIENNACL_CACHE_PATH", "/viennacl/prefix-", 1);
  setenv("DANUBE_CACHE_DIR", "/folder", 1);
  require(unused.cache_path() == "/folder/", "DANUBE_CACHE_DIR");
  setenv("DANUBE_CACHE_DIR", "", 1);
  require(unused.cache_path().empty(), "an empty DANUBE_CACHE_DIR");
  unsetenv("DANUBE_CACHE_DIR");
  require(unused.cache_path() == "/viennacl/prefix-", "VIENNACL_CACHE_PATH");
  unsetenv("VIENNACL_CACHE_PATH");
  require(unused.cache_path() == "/xdg/danube/", "XDG_CACHE_HOME");
}

void two_devices_in_one_context() {
  setenv("POCL_DEVICES", "pthread pthread", 1);
  ocl::set_context_device_type(0, ocl::cpu_tag());
  ocl::set_context_device_num(0, 2);
  if (throws<ocl::device_not_found>("", ocl::current_context) || ocl::current_context().device_num() < 2) return;
  const ocl::context& both = ocl::current_context();
  const mem_handle y = upload({0});
  for (std::size_t round = 0; round < 6; ++round) {
    both.switch_device(round % 2);
    require(both.current_queue() == ocl::get_queue(both.devices()[round % 2]), "the device's own queue");
    crawl(y);
  }
  require(download(y) == ints{6 * crawl_steps}, "order between devices");
  ocl::setup_context(1, both.devices()[0]);
  require(throws<ocl::invalid_device>("not part", [&] { ocl::get_context(1).switch_device(both.devices()[1]); }),
          "refusing a foreign device");
}

}  // namespace

int main(int, char** argv) {
  if (std::getenv("COMPUTE_BEFORE_MAIN") != nullptr) return computed_before_main ? 0 : 1;
  program_path = argv[0];
#define SCENARIO(function) std::pair(#function, &(function))
  int failures = 0;
  for (const auto& [name, scenario] :
       {SCENARIO(pending_at_return), SCENARIO(pending_from_a_worker), SCENARIO(exit_from_another_thread),
        SCENARIO(before_main), SCENARIO(computing_at_exit), SCENARIO(computing_at_exit_after_loading_the_drivers),
        SCENARIO(first_use_after_the_drivers_end), SCENARIO(first_use_at_exit), SCENARIO(exit_of_a_forked_child),
        SCENARIO(device_from_the_environment), SCENARIO(gpu_by_default), SCENARIO(no_driver),
        SCENARIO(cache_from_the_environment), SCENARIO(two_devices_in_one_context)}) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(120);
      scenario();
      return 0;
    }
    int status = 1;
    waitpid(child, &status, 0);
    std::fprintf(stderr, "%s: %s\n", name, status == 0 ? "ok" : "FAILED");
    failures += status != 0;
  }
  return failures;
}
