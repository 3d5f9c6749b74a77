# Generates the headers of forwarding_table.cmake under ${danube_forwarding_dir}/viennacl, and lists their paths in
# danube_forwarding_headers.

function(danube_write_forwarding_header path includes ending)
  list(TRANSFORM includes REPLACE "(.+)" "#include <\\1>\n")
  list(JOIN includes "" lines)
  # Not #pragma once: g++ takes two files with the same text and date for one.
  string(MAKE_C_IDENTIFIER "danube_forwards_${path}" guard)
  string(TOUPPER ${guard} guard)
  set(origin "// Generated from danube's forwarding table.")
  file(CONFIGURE OUTPUT ${danube_forwarding_dir}/viennacl/${path}
       CONTENT "${origin}\n#ifndef ${guard}\n#define ${guard}\n\n${lines}${ending}\n#endif\n")
endfunction()

# danube_forward(<ViennaCL path>... TO <danube header>...)
function(danube_forward)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" TO)
  list(TRANSFORM arg_TO PREPEND danube/)
  foreach(path IN LISTS arg_UNPARSED_ARGUMENTS)
    danube_write_forwarding_header(${path} "viennacl/danube_prelude.hpp;${arg_TO}" "")
  endforeach()
  set(danube_forwarding_headers ${danube_forwarding_headers} ${arg_UNPARSED_ARGUMENTS} PARENT_SCOPE)
endfunction()

# danube_forward_prelude(<header>...): what every forwarding header brings, besides the alias.
function(danube_forward_prelude)
  danube_write_forwarding_header(danube_prelude.hpp "${ARGN}" "\nnamespace danube {}\nnamespace viennacl = danube;\n")
endfunction()

set(danube_forwarding_headers)
include(${CMAKE_CURRENT_LIST_DIR}/forwarding_table.cmake)
