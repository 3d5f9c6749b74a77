set(layers_with_kernels device_specific dense sparse fft structured factorizations solvers preconditioners eigen batched)
set(layers support ocl backend scheduler ${layers_with_kernels} interop io fuzz tools)

# Boost.Test: the shared library if there is one, else main.cpp compiles it.
add_library(boost_test INTERFACE)
find_package(Boost CONFIG QUIET COMPONENTS unit_test_framework)
if(TARGET Boost::unit_test_framework)
  get_target_property(boost_definitions Boost::unit_test_framework INTERFACE_COMPILE_DEFINITIONS)
endif()
if(boost_definitions MATCHES DYN_LINK)
  target_link_libraries(boost_test INTERFACE Boost::unit_test_framework)
  target_compile_definitions(boost_test INTERFACE BOOST_TEST_DYN_LINK)
else()
  find_path(BOOST_TEST_INCLUDE_DIR boost/test/included/unit_test.hpp)
  if(NOT BOOST_TEST_INCLUDE_DIR)
    message(FATAL_ERROR "The tests need Boost.Test (Debian, Ubuntu: libboost-test-dev). "
                        "Configure with -DBUILD_TESTING=OFF to build without them.")
  endif()
  target_include_directories(boost_test SYSTEM INTERFACE ${BOOST_TEST_INCLUDE_DIR})
endif()

# main.cpp and the precompiled header are compiled once for all layers. The header holds none of danube, so that an edit
# rebuilds only the tests that it affects.
file(CONFIGURE OUTPUT precompiled.cpp CONTENT "// CMake precompiles a header only if a source uses it.\n")
add_library(test_main OBJECT main.cpp ${CMAKE_CURRENT_BINARY_DIR}/precompiled.cpp)
target_link_libraries(test_main PUBLIC boost_test danube::danube danube_test_options danube_warnings)
target_precompile_headers(test_main PRIVATE
  <boost/test/unit_test.hpp> <boost/mpl/list.hpp> <algorithm> <array> <atomic> <cmath> <complex> <filesystem> <fstream>
  <functional> <map> <memory> <mutex> <numeric> <random> <sstream> <string> <thread> <unordered_map> <vector>)
set_source_files_properties(main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

foreach(layer IN LISTS layers)
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  if(NOT sources)
    continue()
  endif()
  danube_add_executable(test_${layer} ${sources} LINK test_main)
  target_precompile_headers(test_${layer} REUSE_FROM test_main)
  danube_add_test(${layer} COMMAND test_${layer})
  if(layer IN_LIST layers_with_kernels)
    danube_add_test(${layer}.gpu_shape COMMAND test_${layer} ENVIRONMENT DANUBE_KERNEL_SHAPE=gpu)
  endif()
endforeach()

find_package(Eigen3 3.3 CONFIG QUIET)
target_link_libraries(test_interop PRIVATE $<TARGET_NAME_IF_EXISTS:Eigen3::Eigen>)

# The same targets under libFuzzer, for scripts/fuzz.
if(CMAKE_CXX_FLAGS MATCHES "sanitize=fuzzer-no-link")
  danube_add_executable(fuzzer fuzz/libfuzzer/main.cpp fuzz/matrix_market.cpp fuzz/memory_budget.cpp fuzz/stored_profile.cpp
                        LINK danube::danube -fsanitize=fuzzer)
  target_include_directories(fuzzer PRIVATE .)
endif()

# The tour of all kernel families: on a driver that fails, on one without fp64, and in a simulator of a small GPU.
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  danube_add_executable(test_drivers drivers/main.cpp drivers/shim.cpp drivers/tour.cpp
                        LINK danube::danube danube_test_options ${CMAKE_DL_LIBS})
  danube_add_test(drivers.faults COMMAND test_drivers faults)
  foreach(mode commands heap)
    danube_add_test(drivers.${mode} COMMAND test_drivers ${mode} queues_and_domains one_solve)
  endforeach()
  danube_add_test(drivers.repeated COMMAND test_drivers 100 queues_and_domains one_solve)
  danube_add_test(drivers.narrow COMMAND test_drivers narrow ENVIRONMENT DANUBE_KERNEL_SHAPE=gpu)
  danube_add_test(drivers.outdated COMMAND test_drivers outdated)
  find_program(OCLGRIND oclgrind)
  if(OCLGRIND)
    danube_add_test(drivers.oclgrind COMMAND ${OCLGRIND} --data-races --check-api --max-wgsize 64 --local-mem-size 16384
                                             $<TARGET_FILE:test_drivers> no_double
                    ENVIRONMENT DANUBE_DEVICE= DANUBE_KERNEL_SHAPE=gpu)
    # Every finding names its kernel or its call.
    set_tests_properties(drivers.oclgrind PROPERTIES FAIL_REGULAR_EXPRESSION "Kernel: ;OpenCL runtime error")
  endif()
endif()

file(GLOB programs CONFIGURE_DEPENDS programs/*.cpp)
foreach(source IN LISTS programs)
  danube_add_program_test(program ${source})
endforeach()

if(EXISTS "${DANUBE_TEST_DATA}/cases")
  file(GLOB cases ${DANUBE_TEST_DATA}/cases/*.cpp)
  foreach(source IN LISTS cases)
    danube_add_program_test(case ${source})
    get_filename_component(case ${source} NAME_WE)
    target_compile_options(case_${case} PRIVATE -w)
  endforeach()
endif()

if(TARGET CLI11::CLI11)
  danube_add_test(cli.danube_solve
                  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/cli/danube_solve.sh $<TARGET_FILE:danube-solve>)
  danube_add_test(cli.danube_tune COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/cli/danube_tune.sh $<TARGET_FILE:danube-tune>)
endif()

add_subdirectory(docs)
add_subdirectory(mpi)
add_subdirectory(packaging)
