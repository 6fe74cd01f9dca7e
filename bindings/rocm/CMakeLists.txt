file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/redirect\\.c$")
add_library(hexwave_rocm STATIC ${sources})
target_link_libraries(hexwave_rocm PUBLIC hexwave_static hexwave_support)

# Makes the library hexwave_KIND of the current folder's sources and lists of calls, and the dlopen that leads to it.
# They have a folder of their own, so that they never hide a real runtime. The library also goes by each of LINKS.
function(hexwave_add_stand_in kind)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "NAME;SOVERSION" "CALL_LISTS;LINKS")
    foreach(list IN LISTS arg_CALL_LISTS)
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${list}.txt)
        file(STRINGS ${list}.txt names REGEX "^[^#]")
        string(REGEX REPLACE "([A-Za-z0-9_]+)[; ]?" "CALL(${list}, \\1)\n" calls "${names}")
        file(CONFIGURE OUTPUT ${HEXWAVE_GENERATED}/bindings/${kind}/${list}_calls.h CONTENT "${calls}")
    endforeach()

    set(library hexwave_${kind})
    set(soname lib${arg_NAME}.so.${arg_SOVERSION})
    file(GLOB sources CONFIGURE_DEPENDS *.c)
    set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -Wno-missing-prototypes)
    add_library(${library} SHARED ${sources})
    set_target_properties(${library} PROPERTIES OUTPUT_NAME ${arg_NAME} SOVERSION ${arg_SOVERSION}
        LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/versions.map)
    target_link_libraries(${library} PRIVATE hexwave_rocm)
    # Its calls of its own entry points stay inside it, and its threads outlive a dlclose.
    target_link_options(${library} PRIVATE LINKER:--exclude-libs,ALL,-Bsymbolic,-z,nodelete
        LINKER:--version-script,${CMAKE_CURRENT_SOURCE_DIR}/versions.map)

    set(redirect hexwave_${kind}_redirect)
    add_library(${redirect} MODULE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/redirect.c)
    set_target_properties(${redirect} PROPERTIES OUTPUT_NAME hexwave_redirect)
    target_link_libraries(${redirect} PRIVATE hexwave_settings)
    target_compile_definitions(${redirect} PRIVATE LIBRARY_NAME="lib${arg_NAME}" LIBRARY_SONAME="${soname}")
    target_compile_options(${redirect} PRIVATE -O2 -foptimize-sibling-calls -fno-sanitize=all) # for its tail call

    set(folder lib/hexwave/${kind})
    set_target_properties(${library} ${redirect} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
    add_dependencies(hexwave_command ${library} ${redirect})
    install(TARGETS ${library} ${redirect} DESTINATION ${folder})
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
    foreach(link IN LISTS arg_LINKS)
        file(CREATE_LINK ${soname} ${PROJECT_BINARY_DIR}/${folder}/${link} SYMBOLIC)
        install(FILES ${PROJECT_BINARY_DIR}/${folder}/${link} DESTINATION ${folder})
    endforeach()
    if(SKBUILD)
        foreach(name ${soname} lib${arg_NAME}.so ${arg_LINKS}) # a wheel cannot hold links
            install(PROGRAMS $<TARGET_FILE:${library}> RENAME ${name} DESTINATION ${SKBUILD_DATA_DIR}/${folder}
                COMPONENT wheel)
        endforeach()
        install(TARGETS ${redirect} DESTINATION ${SKBUILD_DATA_DIR}/${folder} COMPONENT wheel)
    endif()
endfunction()
