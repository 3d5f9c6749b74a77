#include <atomic>
#include <boost/test/unit_test.hpp>
#include <cstring>
#include <thread>
#include <vector>

#include "support.hpp"

using namespace danube;
using namespace danube::backend;
using namespace runtime_test;

static_assert(std::is_trivially_copyable_v<argument> && std::is_default_constructible_v<argument>);
static_assert(std::is_nothrow_move_constructible_v<mem_handle> && sizeof(mem_handle) == sizeof(void*));

BOOST_AUTO_TEST_SUITE(launching)

BOOST_AUTO_TEST_CASE(keys_are_bytes_and_sources_are_built_once) {
  const std::string_view key("k\0a", 3), other_key("k\0b", 3);
  BOOST_CHECK(find_kernel({}, key) == nullptr);
  compiled_kernel& first = build_kernel({}, key, kernel_source, "affine");
  BOOST_CHECK(find_kernel({}, key) == &first && find_kernel(context(MAIN_MEMORY), key) == &first);
  BOOST_CHECK(find_kernel({}, other_key) == nullptr);
  const auto program_of = [](const compiled_kernel& kernel) {
    return ocl::detail::query<cl_program>(clGetKernelInfo, kernel.handle(), CL_KERNEL_PROGRAM);
  };
  BOOST_CHECK(program_of(build_kernel({}, other_key, kernel_source, "crawl")) == program_of(first));
  BOOST_CHECK_THROW(build_kernel({}, "absent", kernel_source, "absent"), ocl::kernel_not_found);
  BOOST_CHECK(find_kernel({}, "absent") == nullptr);
}

BOOST_AUTO_TEST_CASE(changed_arguments_are_rebound) {
  const mem_handle y = upload({0, 0});
  for (int round = 0; round < 20; ++round) {
    // Each x is freed, so the next may well get its address.
    const mem_handle x = upload({round, 1});
    x.opencl_handle();
    affine(y, x, 2, round / 2);
    BOOST_TEST(download(y) == (ints{2 * round + round / 2, 2 + round / 2}));
  }
  affine(y, mem_handle(), 2, 7);
  BOOST_TEST(download(y) == (ints{7, 7}));
  affine(y, allocate(0, {}), 2, 8);
  BOOST_TEST(download(y) == (ints{8, 8}));
  BOOST_TEST(!y.exposed());
}

BOOST_AUTO_TEST_CASE(bad_launches_change_nothing) {
  const mem_handle y = upload({1}), elsewhere = upload({2}, ocl::get_context(fresh_id()));
  BOOST_CHECK_THROW(affine(y, elsewhere, 1, 1), memory_exception);
  BOOST_CHECK_THROW(run({}, "affine", 1, {y, y, 1}), ocl::invalid_kernel_args);
  for (int again = 0; again < 2; ++again)
    BOOST_CHECK_THROW(run({}, "affine", 1, {y, y, 1.0, 1}), ocl::invalid_arg_size);
  const char wide[17] = {};
  BOOST_CHECK_THROW(argument(wide, sizeof wide), ocl::invalid_arg_size);
  run({}, "affine", 0, {y, y, 5, 5});
  BOOST_TEST(download(y) == ints{1});
}

BOOST_AUTO_TEST_CASE(host_memory_at_any_alignment) {
  const ints expected = counting(3000, 2);
  for (const int shift : {0, 1, 4, 16}) {
    std::vector<char> storage(expected.size() * sizeof(int) + 16);
    char* const host = storage.data() + shift;
    const mem_handle y = wrap(host, expected.size() * sizeof(int), {});
    affine(y, upload(counting(3000)), 1, 0);
    std::memcpy(host, counting(3000, 1).data(), y.raw_size());
    affine(y, y, 1, 1);
    BOOST_TEST(std::memcmp(host, expected.data(), y.raw_size()) == 0);
  }
}

BOOST_AUTO_TEST_CASE(host_operands_that_are_only_read_stay_untouched) {
  static const int constants[] = {0, 1, 2};
  alignas(16) int values[] = {0, 0, 0, 0};
  affine(wrap(values, 8, {}), wrap(const_cast<int*>(constants + 1), 8, {}), 3, 0);
  BOOST_CHECK(values[0] == 3 && values[1] == 6);
  // The second operand covers the first one's result.
  affine(wrap(values, 8, {}), wrap(values + 1, 12, {}), 0, 9);
  affine(wrap(values + 3, 4, {}), wrap(values, 16, {}), 1, 1);
  BOOST_TEST(ints(values, values + 4) == (ints{9, 9, 0, 10}));
}

BOOST_AUTO_TEST_CASE(custom_kernels_take_containers_of_either_domain) {
  struct container {
    mem_handle memory;
    const mem_handle& handle() const { return memory; }
  };
  ocl::kernel& kernel = ocl::current_context().add_program(kernel_source, "custom").get_kernel("affine");
  kernel.local_work_size(0, 1);
  kernel.global_work_size(0, 2);
  for (const memory_types domain : {OPENCL_MEMORY, MAIN_MEMORY}) {
    const container y{upload({0, 0}, context(domain))};
    kernel(y, container{upload({1, 2})}, 3, 1);
    ocl::enqueue(kernel);
    BOOST_TEST(download(y.memory) == (ints{4, 7}));
    BOOST_TEST(y.memory.exposed());
    ocl::enqueue(kernel(y.memory, container{}, 3, 1));
    BOOST_TEST(download(y.memory) == (ints{1, 1}));
  }
  BOOST_CHECK_THROW(ocl::enqueue(kernel(upload({0, 0}, ocl::get_context(fresh_id())))), ocl::invalid_context);
}

BOOST_AUTO_TEST_CASE(queues_are_ordered_by_their_buffers) {
  const ocl::context& owner = ocl::get_context(fresh_id());
  owner.add_queue(owner.current_device());
  const mem_handle y = upload({0}, owner);
  for (std::size_t round = 0; round < 10; ++round) {
    owner.switch_queue(round % 2);
    crawl(y);
  }
  BOOST_TEST(download(y) == ints{10 * crawl_steps});

  for (std::size_t round = 0; round < 10; ++round) {
    crawl(upload({0}, owner));
    owner.switch_queue(round % 2);
    const mem_handle reused = upload({5}, owner);
    finish(owner);
    BOOST_TEST(download(reused) == ints{5});
  }

  const danube::context where(owner);
  const mem_handle& scratch = zeroed_scratch(where);
  BOOST_CHECK(&scratch == &zeroed_scratch(owner) && download(scratch) == ints(scratch_bytes / sizeof(int)));
  owner.switch_queue(0);
  BOOST_CHECK(scratch != zeroed_scratch(owner));
}

BOOST_AUTO_TEST_CASE(out_of_order_queue) {
  if ((ocl::current_device().queue_properties() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0) return;
  const context where = native_objects(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE).adopt();
  const mem_handle x = allocate(4, where), y = allocate(4, where);
  for (int round = 0; round < 10; ++round) {
    memory_fill_zero(x, 0, 4);
    crawl(x);
    affine(x, x, 2, round);
    memory_copy(x, y, 0, 0, 4);
    BOOST_TEST(download(y) == ints{2 * crawl_steps + round});
  }
}

BOOST_AUTO_TEST_CASE(threads_on_a_cold_context) {
  const ocl::context cold;
  std::atomic<int> wrong{0};
  std::vector<std::thread> threads;
  for (int step = 1; step <= 4; ++step) {
    threads.emplace_back([&, step] {
      const context where(step == 4 ? MAIN_MEMORY : OPENCL_MEMORY, cold);
      mem_handle sum = upload(ints(64), where);
      for (int round = 0; round < 300; ++round) {
        const mem_handle next = upload(ints(64, -1), where);
        affine(next, sum, 1, step);
        sum = next;
      }
      wrong += download(sum) != ints(64, 300 * step);
    });
  }
  for (auto& thread : threads) thread.join();
  BOOST_TEST(wrong == 0);
}

BOOST_AUTO_TEST_SUITE_END()
