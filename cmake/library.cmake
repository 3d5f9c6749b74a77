# The header-only targets: danube::danube, danube::viennacl and danube::mpi.

find_package(OpenCL)
if(NOT OpenCL_FOUND)
  message(FATAL_ERROR "danube needs the OpenCL headers and the ICD loader (Debian, Ubuntu: ocl-icd-opencl-dev).")
endif()
find_package(Threads REQUIRED)

add_library(danube INTERFACE)
add_library(danube::danube ALIAS danube)
target_compile_features(danube INTERFACE cxx_std_17)
target_include_directories(danube INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(danube INTERFACE OpenCL::OpenCL Threads::Threads)

set(danube_forwarding_dir ${PROJECT_BINARY_DIR}/danube-viennacl)
include(${CMAKE_CURRENT_LIST_DIR}/forwarding_headers.cmake)

add_library(danube_viennacl INTERFACE)
add_library(danube::viennacl ALIAS danube_viennacl)
set_target_properties(danube_viennacl PROPERTIES EXPORT_NAME viennacl)
target_compile_definitions(danube_viennacl INTERFACE VIENNACL_WITH_OPENCL)
target_include_directories(danube_viennacl INTERFACE $<BUILD_INTERFACE:${danube_forwarding_dir}>)
target_link_libraries(danube_viennacl INTERFACE danube)

# danube::mpi, for the headers in danube/mpi/.
option(DANUBE_WITH_MPI "Provide danube::mpi and danube-solve-mpi if MPI is found" ${PROJECT_IS_TOP_LEVEL})
if(DANUBE_WITH_MPI)
  set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out MPI's deprecated C++ bindings")
  find_package(MPI 3.0 COMPONENTS CXX QUIET)
  if(MPI_CXX_FOUND)
    add_library(danube_mpi INTERFACE)
    add_library(danube::mpi ALIAS danube_mpi)
    target_link_libraries(danube_mpi INTERFACE danube MPI::MPI_CXX)
  else()
    message(STATUS "Skipping danube::mpi and danube-solve-mpi: they need MPI (Debian, Ubuntu: libopenmpi-dev).")
  endif()
endif()
