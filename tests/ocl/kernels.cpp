#include <atomic>
#include <boost/test/unit_test.hpp>
#include <filesystem>
#include <fstream>
#include <thread>
#include <vector>

#include "support.hpp"

using namespace danube;
using namespace runtime_test;

namespace {

const char* const source = R"cl(
kernel void add(global int* x, int amount, uint n) {
  for (size_t i = get_global_id(0); i < n; i += get_global_size(0)) x[i] += amount;
}
kernel void mirror(global int* x, local int* tile, int2 weights) {
  const size_t i = get_global_id(1) * 2 + get_global_id(0);
  tile[i] = x[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  x[i] = weights.x * tile[3 - i] + weights.y;
})cl";

using ints = std::vector<int>;

ocl::program& shared_program() {
  static ocl::program& program = ocl::get_context(0).add_program(source, "shared");
  return program;
}

ocl::handle<cl_mem> upload(const ints& values, const ocl::context& context = ocl::get_context(0)) {
  return context.create_memory(CL_MEM_READ_WRITE, values);
}

ints download(const ocl::handle<cl_mem>& memory, std::size_t count) {
  ints values(count);
  clEnqueueReadBuffer(memory.context().get_queue().handle(), memory, CL_TRUE, 0, count * sizeof(int), values.data(), 0,
                      nullptr, nullptr);
  return values;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(kernels)

BOOST_AUTO_TEST_CASE(default_sizes_and_kept_arguments) {
  ocl::kernel& add = shared_program().get_kernel("add");
  BOOST_TEST(&add == &ocl::get_kernel("shared", "add"));
  BOOST_TEST(add.local_work_size() == (ocl::current_device().is_cpu() ? 1u : 128u));
  BOOST_TEST(add.local_work_size(1) == 0u);
  const auto x = upload({1, 2, 3});
  ocl::enqueue(add(x, 10, 3u));
  ocl::kernel copy = add;
  copy.arg(1, 1000);
  ocl::enqueue(add);
  ocl::enqueue(copy, ocl::get_queue());
  BOOST_TEST(download(x, 3) == (ints{1021, 1022, 1023}));
}

BOOST_AUTO_TEST_CASE(two_dimensions_and_local_memory) {
  ocl::kernel mirror = shared_program().get_kernel("mirror");
  for (const int dimension : {0, 1}) {
    mirror.local_work_size(dimension, 2);
    mirror.global_work_size(dimension, 2);
  }
  const auto x = upload({1, 2, 3, 4});
  ocl::enqueue(mirror(x, ocl::local_mem(16), cl_int2{{10, 5}}));
  BOOST_TEST(download(x, 4) == (ints{45, 35, 25, 15}));
}

BOOST_AUTO_TEST_CASE(misuse_is_named) {
  ocl::kernel add = shared_program().get_kernel("add");
  const auto x = upload({1});
  BOOST_CHECK_EXCEPTION(add(x, 1, 1u, 1), ocl::invalid_arg_index, says("add has 3 arguments"));
  BOOST_CHECK_THROW(add.local_work_size(3, 1), ocl::invalid_work_dimension);
  BOOST_CHECK_EXCEPTION(ocl::enqueue(add(x, cl_long{1}, 1u)), ocl::invalid_arg_size,
                        says("argument 1 of the kernel add"));
  add.local_work_size(0, 1 << 20);
  add.global_work_size(0, 1 << 20);
  BOOST_CHECK_EXCEPTION(ocl::enqueue(add(x, 1, 1u)), ocl::error, says("local size (1048576"));
  BOOST_CHECK_THROW(shared_program().get_kernel("absent"), ocl::kernel_not_found);
  BOOST_CHECK_THROW(ocl::get_kernel("absent", "add"), ocl::program_not_found);
  ocl::kernel null;
  BOOST_CHECK_THROW(ocl::enqueue(null), ocl::invalid_kernel);
  BOOST_TEST(download(x, 1) == ints{1});
}

BOOST_AUTO_TEST_CASE(failed_build_carries_log_and_source) {
  const auto build = [] { ocl::current_context().add_program("kernel void k() { /* mark */ stray = 1; }", "broken"); };
  BOOST_CHECK_EXCEPTION(build(), ocl::build_program_failure,
                        [](const std::exception& e) { return says("error")(e) && says("/* mark */")(e); });
  BOOST_TEST(!ocl::current_context().has_program("broken"));
}

BOOST_AUTO_TEST_CASE(programs_are_listed_adopted_and_deleted) {
  const ocl::context& context = ocl::get_context(fresh_id());
  context.add_program(context.add_program(source, "first").handle(), "second");
  BOOST_TEST(context.program_num() == 2u);
  BOOST_TEST(context.get_program(1).name() == "second");
  BOOST_CHECK_THROW(context.add_program(shared_program().handle(), "foreign"), ocl::invalid_context);
  const ocl::program& second = context.get_program("second");
  const ocl::kernel& adopted = second.add_kernel(context.get_kernel("first", "add").handle(), "alias");
  BOOST_TEST(&adopted == &second.get_kernel("alias"));
  BOOST_CHECK_THROW(second.add_kernel(shared_program().get_kernel("add").handle(), "foreign"), ocl::invalid_context);
  ocl::kernel survivor = context.get_kernel("first", "add");
  context.delete_program("first");
  BOOST_TEST(!context.has_program("first"));
  BOOST_CHECK_THROW(context.get_program(1), ocl::program_not_found);
  const auto x = upload({1}, context);
  ocl::enqueue(survivor(x, 1, 1u));
  BOOST_TEST(download(x, 1) == ints{2});
}

BOOST_AUTO_TEST_CASE(threads_share_one_kernel_object) {
  ocl::kernel& add = shared_program().get_kernel("add");
  std::atomic<int> wrong{0};
  std::vector<std::thread> threads;
  for (int amount = 1; amount <= 4; ++amount) {
    threads.emplace_back([&, amount] {
      const auto x = upload({0});
      for (int round = 0; round < 300; ++round) {
        add(x, amount, 1u);
        std::this_thread::yield();
        ocl::enqueue(add);
      }
      wrong += download(x, 1) != ints{300 * amount};
    });
  }
  for (auto& thread : threads) thread.join();
  BOOST_TEST(wrong == 0);
}

BOOST_AUTO_TEST_CASE(cache_is_keyed_on_options_and_survives_damage) {
  namespace fs = std::filesystem;
  const fs::path folder = fs::temp_directory_path() / ("danube-cache-test-" + std::to_string(getpid()));
  const ocl::context& context = ocl::get_context(fresh_id());
  context.cache_path((folder / "nested" / "prefix-").string());
  const auto result_with = [&](const char* options) {
    context.build_options(options);
    ocl::kernel& set = context.add_program("kernel void set(global int* x) { *x = VALUE; }", "set").get_kernel("set");
    const auto x = upload({0}, context);
    ocl::enqueue(set(x));
    return download(x, 1)[0];
  };
  const auto file_count = [&] { return std::distance(fs::directory_iterator(folder / "nested"), {}); };

  BOOST_TEST(result_with("-DVALUE=1") == 1);
  BOOST_TEST_REQUIRE(file_count() == 1);
  const fs::path file = *fs::directory_iterator(folder / "nested");
  BOOST_TEST(file.filename().string().rfind("prefix-", 0) == 0u);
  const auto long_ago = fs::last_write_time(file) - std::chrono::hours(24);
  const auto is_rebuilt = [&] {
    fs::last_write_time(file, long_ago);
    BOOST_TEST(result_with("-DVALUE=1") == 1);
    return fs::last_write_time(file) > long_ago;
  };
  BOOST_TEST(!is_rebuilt());
  fs::resize_file(file, fs::file_size(file) / 2);
  BOOST_TEST(is_rebuilt());
  std::fstream(file, std::ios::in | std::ios::out).seekp(-100, std::ios::end) << "damage";
  BOOST_TEST(is_rebuilt());
  BOOST_TEST(result_with("-DVALUE=2") == 2);
  BOOST_TEST(file_count() == 2);

  context.cache_path((file / "not-a-folder" / "").string());
  BOOST_TEST(result_with("-DVALUE=2") == 2);
  fs::remove_all(folder);
}

BOOST_AUTO_TEST_CASE(the_cache_drops_its_oldest_files_and_no_others) {
  namespace fs = std::filesystem;
  const fs::path folder = fs::temp_directory_path() / ("danube-trim-test-" + std::to_string(getpid()));
  fs::create_directory(folder);
  const auto write = [&](const char* name, std::string_view start, int hours_ago) {
    std::ofstream(folder / name) << start << std::string(1000 - start.size(), ' ');
    fs::last_write_time(folder / name, fs::file_time_type::clock::now() - std::chrono::hours(hours_ago));
  };
  const std::string_view own = ocl::detail::cache_file_start;
  write("a-1.bin", own, 2), write("a-2.bin", own, 4), write("a-3.bin", own, 1), write("a-4.bin.draft", own, 3);
  write("a-5.bin", "the user's data", 9), write("b-6.bin", own, 9), write("a-notes.bin", own, 9);
  const auto file_count = [&] { return std::distance(fs::directory_iterator(folder), {}); };
  ocl::detail::trim_cache((folder / "a-").string(), 5000);
  BOOST_TEST(file_count() == 7);
  ocl::detail::trim_cache((folder / "a-").string(), 3000);
  BOOST_TEST((file_count() == 5 && !fs::exists(folder / "a-2.bin") && !fs::exists(folder / "a-4.bin.draft")));
  fs::remove_all(folder);
}

BOOST_AUTO_TEST_SUITE_END()
