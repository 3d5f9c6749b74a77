#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <map>
#include <thread>
#include <vector>

#include "danube/ocl/utils.hpp"
#include "support.hpp"

using namespace danube;
using namespace runtime_test;

BOOST_AUTO_TEST_SUITE(errors)

static void check_status(cl_int status){VIENNACL_ERR_CHECK(status)}

BOOST_AUTO_TEST_CASE(each_status_has_its_class) {
  BOOST_CHECK_NO_THROW(check_status(CL_SUCCESS));
  BOOST_CHECK_THROW(check_status(CL_DEVICE_NOT_FOUND), ocl::device_not_found);
  BOOST_CHECK_THROW(check_status(CL_OUT_OF_RESOURCES), ocl::out_of_resources);
  BOOST_CHECK_THROW(check_status(CL_INVALID_PROPERTY), ocl::invalid_property);
  BOOST_CHECK_EXCEPTION(check_status(CL_INVALID_VALUE), ocl::invalid_value, says("invalid_value (-30)"));
  BOOST_CHECK_EXCEPTION(check_status(-1001), ocl::unknown_error, says("contexts.cpp:"));
  for (cl_int status = -1; status > -80; --status) {
    BOOST_CHECK_EXCEPTION(check_status(status), ocl::error, [=](const ocl::error& e) { return e.status() == status; });
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(devices)

BOOST_AUTO_TEST_CASE(properties_are_the_drivers) {
  for (const ocl::device& device : ocl::all_devices()) {
    char name[512] = {};
    cl_ulong memory = 0;
    cl_uint units = 0, bits = 0;
    clGetDeviceInfo(device.id(), CL_DEVICE_NAME, sizeof name, name, nullptr);
    clGetDeviceInfo(device.id(), CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory, &memory, nullptr);
    clGetDeviceInfo(device.id(), CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, nullptr);
    clGetDeviceInfo(device.id(), CL_DEVICE_ADDRESS_BITS, sizeof bits, &bits, nullptr);
    BOOST_TEST(std::string(name).rfind(device.name(), 0) == 0u);
    BOOST_TEST(device.global_mem_size() == memory);
    BOOST_TEST(device.max_compute_units() == units);
    BOOST_TEST(device.address_bits() == bits);
    BOOST_TEST(device.max_work_item_sizes().size() == device.max_work_item_dimensions());
    BOOST_TEST(device.double_support() == (device.double_fp_config() != 0));
    BOOST_TEST(device.info(2, '#').rfind("##Name:", 0) == 0u);
    BOOST_TEST(device.full_info().find("address_bits: " + std::to_string(bits)) != std::string::npos);
    BOOST_CHECK(ocl::device(device.id()) == device);
  }
  BOOST_CHECK_THROW(ocl::device().name(), ocl::invalid_device);
}

BOOST_AUTO_TEST_CASE(platforms_hold_all_devices) {
  const std::vector<ocl::platform> platforms = ocl::get_platforms();
  BOOST_TEST(ocl::platform().id() == platforms.at(0).id());
  BOOST_CHECK_THROW(ocl::platform{platforms.size()}, ocl::invalid_platform);
  for (const ocl::device& device : ocl::all_devices()) {
    const ocl::platform platform(device.platform());
    const std::vector<ocl::device> members = platform.devices(CL_DEVICE_TYPE_ALL);
    BOOST_TEST(std::count(members.begin(), members.end(), device) == 1);
    BOOST_TEST(!platform.devices().empty());
    BOOST_TEST(!platform.info().empty());
  }
}

BOOST_AUTO_TEST_CASE(found_by_index_or_name) {
  const std::vector<ocl::device> all = ocl::all_devices();
  for (std::size_t i = 0; i < all.size(); ++i) BOOST_CHECK(ocl::find_device(std::to_string(i)) == all[i]);
  std::string shouted = all[0].name().substr(1);
  for (char& c : shouted) c = static_cast<char>(std::toupper(c));
  BOOST_TEST(ocl::find_device(shouted).name() == all[0].name());
  BOOST_CHECK_EXCEPTION(ocl::find_device("abacus"), ocl::device_not_found, says(all[0].name().c_str()));
  BOOST_CHECK_THROW(ocl::find_device(std::to_string(all.size())), ocl::device_not_found);
}

BOOST_AUTO_TEST_CASE(type_names_and_double_precision) {
  BOOST_TEST(ocl::type_to_string<char>::apply() == "char");
  BOOST_TEST(ocl::type_to_string<unsigned short>::apply() == "unsigned short");
  BOOST_TEST(ocl::type_to_string<unsigned long>::apply() == "unsigned long");
  BOOST_TEST(ocl::type_to_string<double>::apply() == "double");
  const ocl::context& context = ocl::current_context();
  std::string source;
  ocl::append_double_precision_pragma<float>(context, source);
  BOOST_TEST(source.empty());
  if (context.current_device().double_support()) {
    ocl::append_double_precision_pragma<double>(context, source);
    BOOST_TEST(source.find("_fp64 : enable") != std::string::npos);
  } else {
    BOOST_CHECK_THROW(ocl::DOUBLE_PRECISION_CHECKER<double>::apply(context), ocl::double_precision_not_provided_error);
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_FIXTURE_TEST_SUITE(contexts, back_to_context_zero)

BOOST_AUTO_TEST_CASE(registry_switches_and_copies_share) {
  const ocl::context zero = ocl::current_context();
  BOOST_TEST(zero.device_num() == 1u);
  BOOST_CHECK(zero.current_device() == ocl::default_device());
  const long id = fresh_id();
  ocl::switch_context(id);
  BOOST_CHECK(ocl::current_context() != zero);
  BOOST_CHECK(ocl::current_context() == ocl::backend<>::context(id));
  BOOST_TEST(ocl::current_context().handle().get() != zero.handle().get());
  const ocl::context copy = ocl::current_context();
  copy.build_options("-DSHARED");
  BOOST_TEST(ocl::current_context().build_options() == "-DSHARED");
  BOOST_CHECK(copy.handle().context() == copy);
}

BOOST_AUTO_TEST_CASE(configuration_precedes_use) {
  const ocl::device last = ocl::all_devices().back();
  const long id = fresh_id();
  ocl::set_context_device_type(id, last.type());
  ocl::set_context_device_num(id, 1);
  BOOST_TEST(ocl::get_context(id).current_device().type() == last.type());
  BOOST_CHECK_THROW(ocl::set_context_device_num(id, 2), ocl::invalid_operation);
  BOOST_CHECK_THROW(ocl::set_context_platform_index(id, 7), ocl::invalid_operation);
  BOOST_CHECK_THROW(ocl::add_context(id, ocl::context()), ocl::invalid_operation);
  BOOST_CHECK_NO_THROW(ocl::setup_context(id, ocl::get_context(id).current_device()));
  const native_objects late;
  BOOST_CHECK_THROW(ocl::setup_context(id, late.context, late.device, late.queue), ocl::invalid_operation);

  const long chosen = fresh_id();
  ocl::backend<>::setup_context(chosen, last);
  BOOST_CHECK(ocl::get_context(chosen).current_device() == last);
  BOOST_TEST(ocl::platform(ocl::get_context(chosen).platform_index()).id() == last.platform());
}

BOOST_AUTO_TEST_CASE(impossible_wishes_can_be_mended) {
  const long id = fresh_id();
  ocl::set_context_device_type(id, CL_DEVICE_TYPE_CUSTOM);
  BOOST_CHECK_THROW(ocl::get_context(id), ocl::device_not_found);
  ocl::set_context_device_type(id, ocl::default_tag());
  BOOST_CHECK_NO_THROW(ocl::get_context(id));
  const long other = fresh_id();
  ocl::set_context_platform_index(other, 99);
  BOOST_CHECK_THROW(ocl::get_context(other), ocl::invalid_platform);
  BOOST_CHECK_THROW(ocl::setup_context(other, std::vector<cl_device_id>()), ocl::invalid_value);
}

BOOST_AUTO_TEST_CASE(adopted_objects_outlive_the_users_references) {
  const long id = fresh_id();
  cl_command_queue second = nullptr;
  {
    const native_objects user, stranger;
    const auto extra = user.make_queue();
    second = extra;
    const std::vector<cl_device_id> ids{user.device};
    BOOST_CHECK_THROW(ocl::setup_context(id, user.context, user.device, stranger.queue), ocl::invalid_command_queue);
    BOOST_CHECK_THROW(ocl::setup_context(id, user.context, ids, std::vector<cl_command_queue>()), ocl::invalid_value);
    std::map<cl_device_id, std::vector<cl_command_queue>> queues;
    queues[user.device] = {user.queue, extra};
    ocl::setup_context(id, user.context, ids, queues);
    BOOST_TEST(ocl::get_context(id).handle().get() == user.context.get());
    BOOST_TEST(ocl::get_context(id).get_queue().handle().get() == user.queue.get());
  }
  ocl::switch_context(id);
  BOOST_TEST(ocl::get_queue(ocl::current_device(), 1).handle().get() == second);
  BOOST_CHECK_NO_THROW(ocl::get_queue(ocl::current_device(), 1).finish());
}

BOOST_AUTO_TEST_CASE(built_by_hand_and_registered) {
  const native_objects user;
  const ocl::context context;
  context.add_device(user.device);
  context.init(user.context);
  context.add_queue(user.device, user.queue);
  const long id = fresh_id();
  ocl::backend<>::add_context(id, context);
  BOOST_TEST(ocl::get_context(id).current_queue().handle().get() == user.queue.get());
}

BOOST_AUTO_TEST_CASE(queues_are_added_and_switched) {
  const ocl::context& context = ocl::get_context(fresh_id());
  const ocl::command_queue first = context.current_queue();
  context.add_queue(context.current_device());
  BOOST_CHECK(context.current_queue() == first);
  context.switch_queue(1);
  BOOST_CHECK(context.current_queue() != first);
  BOOST_CHECK_THROW(context.switch_queue(2), ocl::queue_not_found);
  BOOST_CHECK_THROW(context.switch_queue(ocl::get_context(0).get_queue()), ocl::queue_not_found);
  BOOST_CHECK_THROW(context.switch_device(1), ocl::invalid_device);
  BOOST_CHECK(context.current_queue() == context.get_queue(context.current_device().id(), 1));
  context.switch_queue(first);
  BOOST_CHECK(context.current_queue() == first);
}

BOOST_AUTO_TEST_CASE(threads_agree_on_a_new_context) {
  const long id = fresh_id();
  cl_command_queue seen[4] = {};
  std::vector<std::thread> threads;
  for (auto& queue : seen) threads.emplace_back([&queue, id] { queue = ocl::get_context(id).get_queue().handle(); });
  for (auto& thread : threads) thread.join();
  BOOST_TEST(std::count(seen, seen + 4, ocl::get_context(id).get_queue().handle().get()) == 4);
}

BOOST_AUTO_TEST_CASE(handles_count_references) {
  ocl::handle<cl_mem> memory = ocl::current_context().create_memory(CL_MEM_READ_WRITE, 64);
  {
    const std::vector<ocl::handle<cl_mem>> copies(2, memory);
    BOOST_TEST(reference_count(memory) == 3u);
  }
  memory.inc();
  BOOST_TEST(reference_count(memory) == 2u);
  memory.dec();
  const ocl::handle<cl_mem> moved = std::move(memory);
  BOOST_TEST(reference_count(moved) == 1u);
  BOOST_CHECK(moved.context() == ocl::current_context());
}

BOOST_AUTO_TEST_SUITE_END()
