find_package(Eigen3 3.3 CONFIG QUIET)
if(TARGET Eigen3::Eigen)
  danube_add_executable(bench_eigen_copy eigen_copy.cpp LINK danube::danube Eigen3::Eigen)
endif()
