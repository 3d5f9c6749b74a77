# Every forwarding header, in one program.
list(TRANSFORM danube_forwarding_headers REPLACE "(.+)" "#include <viennacl/\\1>\n" OUTPUT_VARIABLE includes)
list(JOIN includes "" includes)
file(CONFIGURE OUTPUT every_forwarding_header.cpp CONTENT "${includes}")
danube_add_executable(test_headers headers.cpp ${CMAKE_CURRENT_BINARY_DIR}/every_forwarding_header.cpp
                      LINK danube::viennacl danube_test_options)
danube_add_test(packaging.headers COMMAND test_headers ${PROJECT_VERSION})

# The nested builds find the same tools and libraries as this one. They are not optimised.
set(settings "set(CMAKE_BUILD_TYPE None CACHE STRING \"\")\n")
foreach(name CMAKE_CXX_COMPILER CMAKE_MAKE_PROGRAM CLI11_DIR CLI11_INCLUDE_DIR OpenCL_INCLUDE_DIR OpenCL_LIBRARY)
  if(${name})
    string(APPEND settings "set(${name} [[${${name}}]] CACHE STRING \"\")\n")
  endif()
endforeach()
file(CONFIGURE OUTPUT settings.cmake CONTENT "${settings}")

function(add_packaging_test route)
  danube_add_test(packaging.${route}
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/routes.sh ${route}
    ENVIRONMENT CMAKE=${CMAKE_COMMAND} CMAKE_GENERATOR=${CMAKE_GENERATOR} CXX=${CMAKE_CXX_COMPILER}
                SETTINGS=${CMAKE_CURRENT_BINARY_DIR}/settings.cmake PREFIX=${CMAKE_CURRENT_BINARY_DIR}/installed
                VERSION=${PROJECT_VERSION} HAS_PROGRAMS=$<TARGET_EXISTS:danube-solve>)
  if(ARGN)
    set_tests_properties(packaging.${route} PROPERTIES ${ARGN})
  endif()
endfunction()

add_packaging_test(install FIXTURES_SETUP installed)
add_packaging_test(find_package FIXTURES_REQUIRED installed)
add_packaging_test(pkg_config FIXTURES_REQUIRED installed)
add_packaging_test(add_subdirectory)
add_packaging_test(fetch_content)
