include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/hexwave)
install(TARGETS hexwave_shared hexwave_static hexwave_command EXPORT hexwave)
install(EXPORT hexwave NAMESPACE hexwave:: FILE hexwave-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(hexwave-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/hexwave-config-version.cmake DESTINATION ${package_folder})
install(DIRECTORY emu/include/ TYPE INCLUDE)

# The .pc file finds everything from its own place, so that `cmake --install --prefix` works.
file(RELATIVE_PATH includes_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN HEXWAVE_LIBRARIES_LDFLAGS " " private_libraries)
configure_file(packaging/hexwave.pc.in hexwave.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/hexwave.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(FILES packaging/hexwave.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/hexwave.bash RENAME hexwave DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY docs/ TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR DEB)
    set(CPACK_PACKAGE_CONTACT "hexwave maintainers")
    set(CPACK_STRIP_FILES ON)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SECTION devel)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc, libc6-dev, clang-22, lld-22, libclc-22")
    include(CPack)
endif()
