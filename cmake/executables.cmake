# How the project's own programs, tests and benchmarks are compiled.

set(CMAKE_CXX_STANDARD 17 CACHE STRING "The C++ standard of the programs and tests")
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()

add_library(danube_warnings INTERFACE)
file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/warnings.txt warnings)
target_compile_options(danube_warnings INTERFACE "$<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:${warnings}>")

find_package(CLI11 CONFIG QUIET)
if(NOT TARGET CLI11::CLI11)
  find_path(CLI11_INCLUDE_DIR CLI/CLI.hpp)
  if(CLI11_INCLUDE_DIR)
    add_library(CLI11::CLI11 INTERFACE IMPORTED)
    target_include_directories(CLI11::CLI11 INTERFACE ${CLI11_INCLUDE_DIR})
  endif()
endif()

# danube_add_executable(<name> <source>... [LINK <library>...])
function(danube_add_executable name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" LINK)
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE danube_warnings ${arg_LINK})
endfunction()
