#include <boost/test/unit_test.hpp>
#include <cstdint>
#include <vector>

#include "support.hpp"

using namespace danube;
using namespace danube::backend;
using namespace runtime_test;

namespace {

const ocl::context& second_context() {
  static const ocl::context& second = ocl::get_context(fresh_id());
  return second;
}

std::vector<context> domains() { return {context(OPENCL_MEMORY), context(MAIN_MEMORY)}; }

/// Tells buffers apart without exposing them.
std::uint64_t serial(const mem_handle& memory) { return memory.record()->serial; }

}  // namespace

BOOST_AUTO_TEST_SUITE(memory)

BOOST_AUTO_TEST_CASE(contexts_and_domains) {
  BOOST_CHECK(context() == context(ocl::current_context()));
  BOOST_CHECK(context() != context(MAIN_MEMORY));
  BOOST_CHECK(context() != context(second_context()));
  BOOST_CHECK(context(MAIN_MEMORY).opencl_context() == ocl::current_context());
  BOOST_CHECK_THROW(context{CUDA_MEMORY}, cuda_not_available_exception);
  BOOST_CHECK_THROW(default_memory_type(CUDA_MEMORY), cuda_not_available_exception);
  default_memory_type(MAIN_MEMORY);
  BOOST_TEST(context().memory_type() == MAIN_MEMORY);
  default_memory_type(OPENCL_MEMORY);
}

BOOST_AUTO_TEST_CASE(null_empty_and_shared_handles) {
  const mem_handle null, empty = allocate(0, second_context());
  BOOST_CHECK(null.empty() && null.context() == context() && null.get_active_handle_id() == MEMORY_NOT_INITIALIZED);
  BOOST_CHECK(empty.empty() && empty.context() == context(second_context()));
  BOOST_CHECK(null.opencl_handle().get() == nullptr && empty.opencl_handle().get() == nullptr);
  BOOST_CHECK_NO_THROW(memory_read(null, 0, 0, nullptr));

  mem_handle one = upload({1, 2}), other;
  BOOST_TEST(one.unique());
  memory_shallow_copy(one, other);
  BOOST_CHECK(one == other && !one.unique());
  one.switch_active_handle_id(MAIN_MEMORY);
  BOOST_CHECK(one.empty() && one.get_active_handle_id() == MAIN_MEMORY);
  one.switch_active_handle_id(OPENCL_MEMORY);
  BOOST_CHECK(one == other);
}

BOOST_AUTO_TEST_CASE(parts_are_written_cleared_and_counted) {
  for (const context& where : domains()) {
    const mem_handle memory = upload({1, 2, 3, 4, 5}, where);
    const std::uint64_t before = memory.writes();
    const int values[] = {-1, 8};
    memory_write(memory, 4, 8, values);
    memory_fill_zero(memory, 12, 4);
    memory_fill_zero(memory, 5, 3);
    int read[2] = {};
    memory_read(memory, 8, 8, read, true);
    finish();
    BOOST_CHECK(read[0] == 8 && read[1] == 0);
    BOOST_TEST(download(memory) == (ints{1, 255, 8, 0, 5}));
    BOOST_TEST(memory.writes() > before);
    BOOST_TEST(!memory.exposed());
  }
}

BOOST_AUTO_TEST_CASE(bad_ranges_change_nothing) {
  for (const context& where : domains()) {
    mem_handle memory = upload({1, 2}, where);
    int values[3] = {};
    BOOST_CHECK_EXCEPTION(memory_read(memory, 4, 8, values), memory_exception, says("8 bytes at offset 4"));
    BOOST_CHECK_THROW(memory_write(memory, SIZE_MAX - 1, 4, values), memory_exception);
    BOOST_CHECK_THROW(memory_write(memory, std::size_t{1} << 32, 4, values), memory_exception);
    BOOST_CHECK_THROW(memory_write(memory, 0, 4, nullptr), memory_exception);
    BOOST_CHECK_THROW(memory_fill_zero(memory, 0, 9), memory_exception);
    BOOST_CHECK_THROW(memory_copy(upload({7, 8, 9}), memory, 0, 0, 12), memory_exception);
    BOOST_CHECK_EXCEPTION(memory_create(memory, SIZE_MAX - 7, where), memory_exception, says("cannot allocate"));
    BOOST_TEST(download(memory) == (ints{1, 2}));
  }
  BOOST_CHECK_THROW(allocate(ocl::current_device().global_mem_size() + 1, {}), memory_exception);
  BOOST_CHECK_THROW(upload({1}).ram_handle(), memory_exception);
  BOOST_CHECK_THROW(upload({1}, context(MAIN_MEMORY)).opencl_handle(), memory_exception);
}

BOOST_AUTO_TEST_CASE(copies_between_any_two_places) {
  std::vector<context> places = domains();
  places.emplace_back(second_context());
  for (const context& from : places) {
    for (const context& to : places) {
      mem_handle source = upload({1, 2, 3}, from), target = upload({0, 0, 0, 0}, to);
      memory_copy(source, target, 4, 8, 8);
      BOOST_TEST(download(target) == (ints{0, 0, 2, 3}));
      typesafe_memory_copy<int>(source, target);
      switch_memory_context<int>(source, to);
      BOOST_CHECK(source.context() == to && target.context() == to && source != target);
      BOOST_CHECK(download(source) == (ints{1, 2, 3}) && download(target) == (ints{1, 2, 3}));
    }
    const mem_handle memory = upload({1, 2, 3, 4}, from);
    memory_copy(memory, memory, 0, 4, 12);
    BOOST_TEST(download(memory) == (ints{1, 1, 2, 3}));
  }
}

BOOST_AUTO_TEST_CASE(many_small_writes_keep_their_own_data) {
  const std::size_t count = 10000;
  const mem_handle memory = allocate(count * sizeof(int), {});
  for (int i = 0; i < static_cast<int>(count); ++i)
    memory_write(memory, static_cast<std::size_t>(i) * sizeof i, sizeof i, &i);
  BOOST_CHECK(download(memory) == counting(count));
}

BOOST_AUTO_TEST_CASE(large_transfers) {
  ocl::detail::context_state& state = ocl::current_context().state();
  static backend::detail::staging_area staging;
  for (const std::size_t count : {std::size_t{1} << 20, std::size_t{9000001}}) {
    ints values = counting(count, 5);
    const mem_handle memory = upload(values);
    BOOST_CHECK(download(memory) == values);
    // Devices that share the host's memory skip the pinned path, so it is also called directly.
    const auto stage = [&](ints& host, bool to_device) {
      return staging.transfer(
          state, state.current_queue().raw(), memory.opencl_handle(), 4, 4 * (count - 1),
          {host.data() + 1, to_device ? backend::detail::copy_from_array : backend::detail::copy_to_array}, to_device);
    };
    ints changed = counting(count, 1000), back(count, changed[0]);
    BOOST_CHECK(stage(changed, true) && stage(back, false));
    BOOST_CHECK(back == changed);
    changed[0] = values[0];
    BOOST_CHECK(download(memory) == changed);
  }
}

BOOST_AUTO_TEST_CASE(pool_reuses_only_private_buffers) {
  const context where = ocl::get_context(fresh_id());
  const std::size_t at_start = available_memory(where);
  mem_handle memory = allocate(100000, where);
  const std::uint64_t first = serial(memory);
  BOOST_TEST(available_memory(where) <= at_start - 100000);
  memory = {};
  BOOST_TEST(available_memory(where) == at_start);
  BOOST_TEST(serial(allocate(1000, where)) != first);
  memory = allocate(99000, where);
  BOOST_CHECK(serial(memory) == first && memory.raw_size() == 99000);

  const ocl::handle<cl_mem> users = memory.opencl_handle();
  BOOST_TEST(memory.exposed());
  memory = {};
  BOOST_TEST(reference_count(users) == 1u);
  const std::uint64_t second = serial(allocate(100000, where));
  release_idle_memory(where);
  BOOST_CHECK(second != first && serial(allocate(100000, where)) != second);

  std::vector<mem_handle> many;
  for (std::size_t i = 0; i < 300; ++i) many.push_back(allocate(64, where));
  many.clear();
  BOOST_TEST(backend::detail::resources_of(where.state()).pool.idle_count == 256u);
  BOOST_TEST(available_memory(where) == at_start);
}

BOOST_AUTO_TEST_CASE(users_buffers_are_retained_in_their_own_context) {
  const auto users = second_context().create_memory(CL_MEM_READ_WRITE, ints{4, 5, 6});
  {
    const mem_handle wrapped = wrap(users, {});
    BOOST_TEST(reference_count(users) == 2u);
    BOOST_CHECK(wrapped.exposed() && wrapped.context() == context(second_context()));
  }
  BOOST_TEST(reference_count(users) == 1u);
  BOOST_TEST(download(wrap(users, {})) == (ints{4, 5, 6}));

  const native_objects unknown;
  const ocl::handle<cl_mem> foreign(clCreateBuffer(unknown.context, CL_MEM_READ_WRITE, 8, nullptr, nullptr));
  BOOST_CHECK_EXCEPTION(wrap(foreign, {}), memory_exception, says("setup_context"));
  BOOST_CHECK_THROW(wrap(nullptr, 4, {}), memory_exception);
}

BOOST_AUTO_TEST_CASE(opencl_handle_is_assignable) {
  const auto users = ocl::current_context().create_memory(CL_MEM_READ_WRITE, ints{4, 5, 6});
  for (mem_handle memory : {mem_handle(), upload({1})}) {
    memory.switch_active_handle_id(OPENCL_MEMORY);
    memory.opencl_handle() = users.get();
    memory.opencl_handle().inc();
    memory.opencl_handle().context(ocl::current_context());
    memory.raw_size(8);
    affine(memory, memory, 1, 1);
    BOOST_CHECK_THROW(memory.raw_size(13), memory_exception);
  }
  BOOST_TEST(download(wrap(users, {})) == (ints{6, 7, 6}));
}

BOOST_AUTO_TEST_CASE(overlaps) {
  const std::size_t unit = ocl::current_device().mem_base_addr_align() / 8;
  const mem_handle owned = allocate(4 * unit, {}), other = allocate(4 * unit, {});
  const auto part = [&](std::size_t first, std::size_t count) {
    const cl_buffer_region region{first * unit, count * unit};
    return wrap(ocl::handle<cl_mem>(clCreateSubBuffer(owned.opencl_handle(), CL_MEM_READ_WRITE,
                                                      CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr)),
                {});
  };
  BOOST_TEST(wrap(owned.opencl_handle(), {}).may_overlap(owned));
  BOOST_TEST(!wrap(other.opencl_handle(), {}).may_overlap(owned));
  BOOST_TEST(!owned.may_overlap(owned));
  BOOST_TEST(part(3, 1).may_overlap(owned));
  BOOST_TEST(part(0, 2).may_overlap(part(1, 2)));
  BOOST_TEST(!part(0, 2).may_overlap(part(2, 2)));

  const mem_handle host = allocate(16, context(MAIN_MEMORY));
  char* const bytes = host.ram_handle().get();
  BOOST_TEST(wrap(bytes + 15, 1, {}).may_overlap(host));
  BOOST_TEST(!wrap(bytes, 8, {}).may_overlap(wrap(bytes + 8, 8, {})));
  BOOST_TEST(!host.may_overlap(owned));
}

BOOST_AUTO_TEST_CASE(host_array) {
  typesafe_host_array<unsigned int> array(mem_handle(), 2);
  array.set(1, 7L);
  BOOST_CHECK(array[0] == 0 && array[1] == 7 && array.raw_size() == 8 && array.element_size() == 4);
  BOOST_CHECK_THROW(array.set(2, 1), std::out_of_range);
  array.resize(mem_handle(), 3);
  BOOST_CHECK(array.size() == 3 && static_cast<unsigned int*>(array.get())[1] == 0);
}

BOOST_AUTO_TEST_SUITE_END()
