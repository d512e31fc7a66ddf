# `cmake --install`, find_package(xla_lite) and `cpack`.
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/xla_lite)
install(TARGETS xla_lite xla-lite EXPORT targets
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT targets NAMESPACE xla_lite:: DESTINATION ${package_dir})
# Two headers need the generated schema, which stays private.
install(DIRECTORY xla_lite TYPE INCLUDE FILES_MATCHING PATTERN *.h
        PATTERN to_wire.h EXCLUDE PATTERN wire_attributes.h EXCLUDE
        PATTERN page EXCLUDE)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/xla-lite)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(xla_lite-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES cmake/dependencies.cmake cmake/xla_lite-config.cmake
              ${PROJECT_BINARY_DIR}/xla_lite-config-version.cmake
        DESTINATION ${package_dir})

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_NAME xla-lite)
set(CPACK_PACKAGE_CONTACT "The xla-lite maintainers")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "libabsl-dev, libcsv-dev, liblzma-dev, libprotobuf-dev, zlib1g-dev")
include(CPack)
