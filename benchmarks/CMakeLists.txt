# Everything lands in one folder, which can be copied to another machine.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
include_directories(${CMAKE_CURRENT_SOURCE_DIR})

# Each file in this folder is a program of its own.
file(GLOB programs CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS programs)
  get_filename_component(stem ${source} NAME_WE)
  danube_add_executable(bench_${stem} ${source} LINK danube::viennacl $<TARGET_NAME_IF_EXISTS:CLI11::CLI11>)
endforeach()

add_library(bench_problems OBJECT problems/matrices.cpp)
add_library(bench_device OBJECT harness/device.cpp)
target_link_libraries(bench_problems PRIVATE danube_warnings)
target_link_libraries(bench_device PRIVATE danube_warnings OpenCL::OpenCL)
target_link_libraries(bench_preconditioners PRIVATE bench_problems)
target_link_libraries(bench_right_sides PRIVATE bench_problems)

add_subdirectory(batched)
add_subdirectory(dense)
add_subdirectory(fft)
add_subdirectory(interop)
add_subdirectory(mpi)
add_subdirectory(sweep)

find_package(Eigen3 3.4 CONFIG QUIET)
if(TARGET Eigen3::Eigen)
  danube_add_executable(bench_iteration_counts counts/iteration_counts.cpp LINK danube::danube Eigen3::Eigen)
  # It counts and does not time.
  target_compile_options(bench_iteration_counts PRIVATE -O1)
endif()

if(NOT TARGET CLI11::CLI11)
  message(WARNING "Skipping danube-bench: it needs CLI11 (Debian, Ubuntu: libcli11-dev).")
  return()
endif()

file(GLOB harness CONFIGURE_DEPENDS harness/*.cpp)
list(FILTER harness EXCLUDE REGEX "/device\\.cpp$")
danube_add_executable(danube-bench ${harness}
                      LINK bench_problems bench_device CLI11::CLI11 OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(danube-bench PROPERTIES BUILD_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
# Parsing options takes long to optimise and no time to run.
set_source_files_properties(harness/main.cpp PROPERTIES COMPILE_OPTIONS -O0)

# add_peer(<name> <source> <library>...): the module peer_<name>.so, which danube-bench loads.
function(add_peer name source)
  add_library(peer_${name} MODULE peers/${source})
  target_link_libraries(peer_${name} PRIVATE danube_warnings OpenCL::OpenCL ${ARGN})
  set_target_properties(peer_${name} PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  add_dependencies(danube-bench peer_${name})
  message(STATUS "Benchmark peer: ${name}")
endfunction()

add_peer(danube viennacl_api.cpp danube::viennacl)

find_path(VIENNACL_INCLUDE_DIR viennacl/linalg/opencl/kernels/vector.hpp)
if(VIENNACL_INCLUDE_DIR)
  add_peer(viennacl viennacl_api.cpp)
  target_include_directories(peer_viennacl SYSTEM PRIVATE ${VIENNACL_INCLUDE_DIR})
  target_compile_definitions(peer_viennacl PRIVATE VIENNACL_WITH_OPENCL)
  set_target_properties(peer_viennacl PROPERTIES CXX_STANDARD 14 EXPORT_COMPILE_COMMANDS OFF)
endif()

find_package(CUDAToolkit 12.4 QUIET)
if(TARGET CUDA::cublas AND TARGET CUDA::cusparse)
  add_peer(cuda cuda.cpp CUDA::cudart CUDA::cublas CUDA::cusparse)
  # The toolkit's usual folder, for a machine whose installation is laid out differently.
  set_target_properties(peer_cuda PROPERTIES BUILD_RPATH ${CUDAToolkit_BIN_DIR}/../lib64)
endif()

find_package(OpenMP QUIET COMPONENTS CXX)
if(TARGET Eigen3::Eigen AND TARGET OpenMP::OpenMP_CXX)
  add_peer(eigen eigen.cpp Eigen3::Eigen OpenMP::OpenMP_CXX)
  # g++ 12 warns about its own AVX-512 intrinsics.
  target_compile_options(peer_eigen PRIVATE -march=native
                         "$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-uninitialized>")
endif()

if(BUILD_TESTING)
  danube_add_test(benchmark.tiny COMMAND danube-bench --peers danube --sizes tiny --problems all --float --first)
endif()
