#include <atomic>
#include <boost/test/unit_test.hpp>
#include <filesystem>
#include <fstream>
#include <thread>
#include <vector>

#include "common/scratch.hpp"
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

BOOST_AUTO_TEST_SUITE_END()

namespace fs = std::filesystem;

struct cache_folder : scratch {
  const std::string prefix = (folder / "a-").string();

  ocl::detail::cache_entry entry(const char* program, const char* options = "") const {
    return {prefix, ocl::default_device(), options, program};
  }
  void write(const char* name, std::string_view start, int hours_ago, std::size_t bytes = 1000) const {
    std::ofstream(folder / name) << start;
    fs::resize_file(folder / name, bytes);
    fs::last_write_time(folder / name, fs::file_time_type::clock::now() - std::chrono::hours(hours_ago));
  }
};

BOOST_FIXTURE_TEST_SUITE(cache, cache_folder)

BOOST_AUTO_TEST_CASE(is_keyed_on_options_and_survives_damage) {
  const char* const program = "kernel void set(global int* x) { *x = VALUE; }";
  const ocl::context& context = ocl::get_context(fresh_id());
  context.cache_path(prefix);
  const auto result_with = [&](const char* options) {
    context.build_options(options);
    ocl::kernel& set = context.add_program(program, "set").get_kernel("set");
    const auto x = upload({0}, context);
    ocl::enqueue(set(x));
    return download(x, 1)[0];
  };

  BOOST_TEST(result_with("-DVALUE=1") == 1);
  BOOST_TEST_REQUIRE(file_count() == 1);
  const fs::path file = *fs::directory_iterator(folder);
  BOOST_TEST(file.filename().string().rfind("a-", 0) == 0u);
  const auto long_ago = fs::last_write_time(file) - std::chrono::hours(24);
  const auto is_rebuilt = [&] {
    fs::last_write_time(file, long_ago);
    BOOST_TEST(result_with("-DVALUE=1") == 1);
    return fs::last_write_time(file) > long_ago;
  };
  const ocl::detail::cache_entry stored = entry(program, "-DVALUE=1 -w");
  const bool waits_for_a_second_build = context.current_device().is_pocl();
  BOOST_TEST(stored.load().empty() == waits_for_a_second_build);
  BOOST_TEST(is_rebuilt() == waits_for_a_second_build);
  BOOST_TEST(!is_rebuilt());
  fs::resize_file(file, fs::file_size(file) / 2);
  BOOST_TEST(is_rebuilt());
  stored.store("a binary that the driver refuses");
  BOOST_TEST(is_rebuilt());
  BOOST_TEST(!is_rebuilt());
  BOOST_TEST(result_with("-DVALUE=2") == 2);
  BOOST_TEST(file_count() == 2);

  fs::remove(file);
  fs::create_directory(file);
  BOOST_TEST(result_with("-DVALUE=1") == 1);
  BOOST_TEST(file_count() == 2);

  write("file", "", 0);
  for (const char* place : {"new/nested/", "file/"}) {
    context.cache_path((folder / place).string());
    BOOST_TEST(result_with("-DVALUE=2") == 2);
  }
  BOOST_TEST(!fs::is_empty(folder / "new/nested"));
}

BOOST_AUTO_TEST_CASE(any_cut_or_changed_byte_is_a_miss) {
  const ocl::detail::cache_entry stored = entry("source");
  stored.store("binary");
  const fs::path file = *fs::directory_iterator(folder);
  const std::string whole = ocl::detail::read_file(file);
  const auto loaded_from = [&](const std::string& contents) {
    std::ofstream(file) << contents;
    return stored.load();
  };
  BOOST_TEST(loaded_from(whole) == "binary");
  BOOST_TEST(loaded_from(whole + ' ').empty());
  for (std::size_t at = 0; at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] ^= 1;
    BOOST_TEST((loaded_from(changed).empty() && loaded_from(whole.substr(0, at)).empty()), "at byte " << at);
  }
  fs::remove(file);
  entry("sorcer").store("binary");
  fs::rename(*fs::directory_iterator(folder), file);
  BOOST_TEST(stored.load().empty());
}

BOOST_AUTO_TEST_CASE(readers_get_whole_binaries_while_others_write) {
  const ocl::detail::cache_entry shared = entry("source");
  const auto binary = [](char number) { return std::string(static_cast<std::size_t>(number) * 9000, number); };
  std::atomic<int> wrong{0};
  std::vector<std::thread> threads;
  for (const char number : {'\1', '\2', '\3', '\4'}) {
    threads.emplace_back([&, number] {
      for (int round = 0; round < 50; ++round) {
        shared.store(binary(number));
        const std::string found = shared.load();
        wrong += found.empty() || found != binary(found[0]);
      }
    });
  }
  for (auto& thread : threads) thread.join();
  BOOST_TEST(wrong == 0);
  BOOST_TEST(file_count() == 1);
}

BOOST_AUTO_TEST_CASE(a_read_only_folder_is_read) {
  const ocl::detail::cache_entry stored = entry("source"), other = entry("other");
  stored.store("binary");
  fs::permissions(*fs::directory_iterator(folder), fs::perms{0444});
  fs::permissions(folder, fs::perms{0555});
  const bool was_root = geteuid() == 0 && seteuid(65534) == 0;
  if (geteuid() != 0) {
    stored.store("changed");
    other.store("added");
    BOOST_TEST(stored.load() == "binary");
    BOOST_TEST(!other.is_known());
  }
  BOOST_TEST_REQUIRE((!was_root || seteuid(0) == 0));
  fs::permissions(folder, fs::perms::owner_all);
  BOOST_TEST(file_count() == 1);
}

BOOST_AUTO_TEST_CASE(drops_its_oldest_files_and_no_others) {
  const std::string_view own = ocl::detail::cache_file_start;
  write("a-1.bin", own, 2), write("a-2.bin", own, 4), write("a-3.bin", own, 1), write("a-4.bin.draft", own, 3);
  write("a-5.bin", "the user's data", 9), write("b-6.bin", own, 9), write("a-notes.bin", own, 9);
  ocl::detail::trim_cache(prefix, 5000);
  BOOST_TEST(file_count() == 7);
  ocl::detail::trim_cache(prefix, 3000);
  BOOST_TEST((file_count() == 5 && !fs::exists(folder / "a-2.bin") && !fs::exists(folder / "a-4.bin.draft")));
}

BOOST_AUTO_TEST_CASE(storing_keeps_it_within_its_size) {
  const std::size_t half = ocl::detail::most_cache_bytes / 2;
  write("a-1.bin", ocl::detail::cache_file_start, 2, half), write("a-2.bin", ocl::detail::cache_file_start, 1, half);
  for (unsigned i = 0; i < ocl::detail::stores_between_trims; ++i) entry("source").store("binary");
  BOOST_TEST((file_count() == 2 && !fs::exists(folder / "a-1.bin")));
}

BOOST_AUTO_TEST_SUITE_END()
