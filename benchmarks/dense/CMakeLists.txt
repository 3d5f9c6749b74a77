# bench_dense times danube, and beside it each peer that is installed.
danube_add_executable(bench_dense main.cpp danube.cpp LINK bench_device danube::danube)
# It is not timed.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O1)

function(add_dense_peer name)
  string(TOUPPER ${name} macro)
  target_sources(bench_dense PRIVATE ${name}.cpp)
  target_compile_definitions(bench_dense PRIVATE WITH_${macro})
  target_link_libraries(bench_dense PRIVATE ${ARGN})
  message(STATUS "Dense benchmark peer: ${name}")
endfunction()

find_package(CUDAToolkit 12.8 QUIET)
if(TARGET CUDA::cublas AND TARGET CUDA::cusolver)
  add_dense_peer(cuda CUDA::cudart CUDA::cublas CUDA::cusolver)
endif()

find_library(CLBLAST_LIBRARY clblast)
find_path(CLBLAST_INCLUDE_DIR clblast.h)
if(CLBLAST_LIBRARY AND CLBLAST_INCLUDE_DIR)
  add_dense_peer(clblast ${CLBLAST_LIBRARY})
  target_include_directories(bench_dense SYSTEM PRIVATE ${CLBLAST_INCLUDE_DIR})
endif()

find_library(OPENBLAS_LIBRARY openblas)
find_path(CBLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas)
if(OPENBLAS_LIBRARY AND CBLAS_INCLUDE_DIR)
  add_dense_peer(openblas ${OPENBLAS_LIBRARY})
  target_include_directories(bench_dense SYSTEM PRIVATE ${CBLAS_INCLUDE_DIR})
endif()

if(BUILD_TESTING)
  danube_add_test(benchmark.dense COMMAND bench_dense danube,openblas "dgemm 97" "lu 64")
endif()
