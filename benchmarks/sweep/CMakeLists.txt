danube_add_executable(bench_sweep main.cpp operations.cpp LINK danube::danube bench_problems bench_device)

if(BUILD_TESTING)
  danube_add_test(benchmark.sweep COMMAND bench_sweep "^(sum|row sums|lower solve), .*, double" 1000)
endif()
