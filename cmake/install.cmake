# Installs the headers, the CMake package and the pkg-config files. The installed tree can be moved.

include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/danube)
set(pkgconfig_dir ${CMAKE_INSTALL_DATADIR}/pkgconfig)
# A folder of their own keeps the forwarding headers from shadowing an installed ViennaCL.
set(forwarding_install_dir ${CMAKE_INSTALL_INCLUDEDIR}/danube-viennacl)

install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/danube TYPE INCLUDE)
install(DIRECTORY ${danube_forwarding_dir}/viennacl DESTINATION ${forwarding_install_dir})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/danube)

install(TARGETS danube EXPORT danube INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS danube_viennacl EXPORT danube INCLUDES DESTINATION ${forwarding_install_dir})
install(EXPORT danube NAMESPACE danube:: FILE danube-targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(danube-config-version.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/danube-config.cmake ${PROJECT_BINARY_DIR}/danube-config-version.cmake
        DESTINATION ${package_dir})

file(RELATIVE_PATH includes_from_pkgconfig ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
if(APPLE)
  set(opencl_link_flags "-framework OpenCL")
else()
  set(opencl_link_flags -lOpenCL)
endif()
foreach(package danube danube-viennacl)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/${package}.pc.in ${package}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${package}.pc DESTINATION ${pkgconfig_dir})
endforeach()
