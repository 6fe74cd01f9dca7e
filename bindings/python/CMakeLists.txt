find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)

add_library(_native MODULE module.c launch.c)
set_target_properties(_native PROPERTIES PREFIX "" SUFFIX .abi3.so)
target_link_libraries(_native PRIVATE Python::Module hexwave_static hexwave_support)
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)

if(SKBUILD)
    install(TARGETS _native DESTINATION hexwave COMPONENT wheel)
    install(TARGETS hexwave_command DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
    foreach(name libamdhip64.so libamdhip64.so.6 libamdhip64.so.7) # a wheel cannot hold links
        install(PROGRAMS $<TARGET_FILE:hexwave_hip> RENAME ${name} DESTINATION ${SKBUILD_DATA_DIR}/lib/hexwave/hip
            COMPONENT wheel)
    endforeach()
    install(TARGETS hexwave_redirect DESTINATION ${SKBUILD_DATA_DIR}/lib/hexwave/hip COMPONENT wheel)
else()
    # A package to import from the build folder.
    set(package ${PROJECT_BINARY_DIR}/python/hexwave)
    set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/hexwave hexwave/*.py)
    foreach(source IN LISTS sources)
        cmake_path(GET source PARENT_PATH folder)
        file(MAKE_DIRECTORY ${package}/${folder})
        file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/hexwave/${source} ${package}/${source} SYMBOLIC)
    endforeach()
endif()
