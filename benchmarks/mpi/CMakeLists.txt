if(TARGET danube_mpi)
  danube_add_executable(bench_mpi main.cpp LINK danube::mpi)
endif()
