# bench_fft times danube, and beside it each peer that is installed.
danube_add_executable(bench_fft main.cpp danube_fft.cpp LINK danube::danube)
target_include_directories(bench_fft PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/..)

find_path(VKFFT_INCLUDE_DIR vkFFT.h)
if(VKFFT_INCLUDE_DIR)
  target_sources(bench_fft PRIVATE vkfft.cpp)
  target_include_directories(bench_fft SYSTEM PRIVATE ${VKFFT_INCLUDE_DIR})
  # Its code generator takes minutes to optimise, and is not timed.
  set_source_files_properties(vkfft.cpp PROPERTIES COMPILE_OPTIONS "-O0;-w")
  message(STATUS "FFT benchmark peer: vkfft")
endif()

find_package(CUDAToolkit QUIET)
if(TARGET CUDA::cufft)
  target_sources(bench_fft PRIVATE cuda_fft.cpp)
  target_link_libraries(bench_fft PRIVATE CUDA::cudart CUDA::cufft)
  message(STATUS "FFT benchmark peer: cufft")
endif()

if(BUILD_TESTING)
  danube_add_test(benchmark.fft COMMAND bench_fft danube d64*3 s6x8)
endif()
