# Provides danube::danube and danube::viennacl, and for the component mpi also danube::mpi.

include(CMakeFindDependencyMacro)
find_dependency(OpenCL)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/danube-targets.cmake")

if("mpi" IN_LIST danube_FIND_COMPONENTS)
  find_package(MPI 3.0 COMPONENTS CXX QUIET)
  set(danube_mpi_FOUND ${MPI_CXX_FOUND})
  if(danube_mpi_FOUND AND NOT TARGET danube::mpi)
    add_library(danube::mpi INTERFACE IMPORTED)
    target_link_libraries(danube::mpi INTERFACE danube::danube MPI::MPI_CXX)
  elseif(NOT danube_mpi_FOUND AND danube_FIND_REQUIRED_mpi)
    set(danube_FOUND FALSE)
    set(danube_NOT_FOUND_MESSAGE "danube's component mpi needs MPI (Debian, Ubuntu: libopenmpi-dev).")
  endif()
endif()
