# What all tests share: their compiler options and their environment.

set(default_test_data "")
if(EXISTS ${PROJECT_SOURCE_DIR}/../shared/matrices)
  get_filename_component(default_test_data ${PROJECT_SOURCE_DIR}/../shared ABSOLUTE)
endif()
set(DANUBE_TEST_DATA "${default_test_data}" CACHE PATH "Optional folder of test data: cases/, format/ and matrices/")

# Tests spend their time in the compiler and in kernels, so optimising them does not pay.
add_library(danube_test_options INTERFACE)
target_compile_options(danube_test_options INTERFACE "$<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O0;-UNDEBUG>")
target_include_directories(danube_test_options INTERFACE ${PROJECT_SOURCE_DIR}/tests)

# danube_add_test(<name> COMMAND <word>... [ENVIRONMENT <name=value>...])
# Each test runs in a folder of its own inside the build folder. Exit status 77 means skipped.
function(danube_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "COMMAND;ENVIRONMENT")
  # Asked for a binary to cache, PoCL compiles each kernel a second time, which would double the time of the tests.
  set(environment DANUBE_CACHE_DIR= POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache/pocl DANUBE_PROFILE_DIR=
                  ${arg_ENVIRONMENT})
  if(CMAKE_CXX_FLAGS MATCHES "sanitize=address")
    # Drivers and the context registry keep memory until exit, LLVM sets a signal stack, and Oclgrind is preloaded.
    list(APPEND environment ASAN_OPTIONS=detect_leaks=0:use_sigaltstack=0:verify_asan_link_order=0)
  endif()
  if(DANUBE_TEST_DATA)
    list(APPEND environment DANUBE_TEST_DATA=${DANUBE_TEST_DATA})
  endif()
  set(folder ${PROJECT_BINARY_DIR}/scratch/${name})
  file(MAKE_DIRECTORY ${folder})
  add_test(NAME ${name} COMMAND ${arg_COMMAND} WORKING_DIRECTORY ${folder})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

# danube_add_program_test(<group> <source>): a program that passes by exiting with 0. Its target is <group>_<stem> and
# its test <group>.<stem>.
function(danube_add_program_test group source)
  get_filename_component(stem ${source} NAME_WE)
  danube_add_executable(${group}_${stem} ${source} LINK danube::viennacl danube_test_options)
  danube_add_test(${group}.${stem} COMMAND ${group}_${stem}
                  ENVIRONMENT DANUBE_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache/danube)
endfunction()
