# A user's project, which gets danube from a folder, from a git URL, or else from an installation.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 11) # danube's targets must raise it
option(BUILD_TESTING "The consumer's own switch, which danube must ignore" ON)

if(SOURCE_FOLDER)
  add_subdirectory(${SOURCE_FOLDER} danube)
elseif(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(danube GIT_REPOSITORY ${GIT_URL} GIT_TAG release)
  FetchContent_MakeAvailable(danube)
else()
  find_package(danube ${VERSION} REQUIRED)
endif()

foreach(library danube viennacl)
  add_executable(uses_${library} uses_${library}.cpp)
  target_link_libraries(uses_${library} PRIVATE danube::${library})
endforeach()
