# bench_batched times danube, and beside it cuBLAS and cuSOLVER if they are installed.
danube_add_executable(bench_batched main.cpp danube.cpp LINK bench_device danube::danube)
# Their time goes to the device.
set_source_files_properties(main.cpp danube.cpp PROPERTIES COMPILE_OPTIONS -O1)

find_package(CUDAToolkit 12.4 QUIET)
if(TARGET CUDA::cublas AND TARGET CUDA::cusolver)
  target_sources(bench_batched PRIVATE cuda.cpp)
  target_compile_definitions(bench_batched PRIVATE WITH_CUDA)
  target_link_libraries(bench_batched PRIVATE CUDA::cudart CUDA::cublas CUDA::cusolver)
  message(STATUS "Batched benchmark peer: cuda")
endif()

if(BUILD_TESTING)
  danube_add_test(benchmark.batched COMMAND bench_batched danube "dgemm 5 100" "dgetrf 5 100" "dcg 4 10")
endif()
