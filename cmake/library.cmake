# The two header-only targets: danube::danube and danube::viennacl.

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
