# danube-*.cpp are the installed programs. The other files are small examples, which run as tests.

file(GLOB programs CONFIGURE_DEPENDS danube-*.cpp)
if(TARGET CLI11::CLI11)
  foreach(source IN LISTS programs)
    get_filename_component(program ${source} NAME_WE)
    danube_add_executable(${program} ${source} LINK danube::danube CLI11::CLI11)
    set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
    # Their time goes to the device, and newcomers wait for their build.
    target_compile_options(${program} PRIVATE $<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU,Clang,AppleClang>>:-O1>)
    if(DANUBE_INSTALL)
      install(TARGETS ${program})
    endif()
  endforeach()
else()
  message(WARNING "Skipping danube-solve and danube-info: they need CLI11 (Debian, Ubuntu: libcli11-dev). "
                  "If it is installed elsewhere, set CMAKE_PREFIX_PATH or CMAKE_INCLUDE_PATH.")
endif()

if(BUILD_TESTING)
  file(GLOB examples CONFIGURE_DEPENDS *.cpp)
  list(REMOVE_ITEM examples ${programs})
  foreach(source IN LISTS examples)
    danube_add_program_test(example ${source})
  endforeach()
endif()
