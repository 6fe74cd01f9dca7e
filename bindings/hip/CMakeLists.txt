foreach(list unsupported declined)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${list}.txt)
    file(STRINGS ${list}.txt names REGEX "^[^#]")
    string(REGEX REPLACE "([A-Za-z0-9_]+)[; ]?" "CALL(${list}, \\1)\n" calls "${names}")
    file(CONFIGURE OUTPUT ${HEXWAVE_GENERATED}/bindings/hip/${list}_calls.h CONTENT "${calls}")
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/redirect\\.c$")
# The prototypes are in HIP's own headers.
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -Wno-missing-prototypes)
add_library(hexwave_hip SHARED ${sources})
target_link_libraries(hexwave_hip PRIVATE hexwave_static hexwave_support)
# Its calls of its own entry points stay inside it, and its threads outlive a dlclose.
target_link_options(hexwave_hip PRIVATE LINKER:--exclude-libs,ALL,-Bsymbolic,-z,nodelete
    LINKER:--version-script,${CMAKE_CURRENT_SOURCE_DIR}/versions.map)

add_library(hexwave_redirect MODULE redirect.c)
target_link_libraries(hexwave_redirect PRIVATE hexwave_settings)
target_compile_options(hexwave_redirect PRIVATE -O2 -foptimize-sibling-calls -fno-sanitize=all) # for its tail call

# They have a folder of their own, so that they never hide a real runtime. HIP 6 and 7 look for different names.
set(folder ${PROJECT_BINARY_DIR}/lib/hexwave/hip)
set_target_properties(hexwave_hip PROPERTIES OUTPUT_NAME amdhip64 SOVERSION 7)
set_target_properties(hexwave_hip hexwave_redirect PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})
file(MAKE_DIRECTORY ${folder})
file(CREATE_LINK libamdhip64.so.7 ${folder}/libamdhip64.so.6 SYMBOLIC)
install(TARGETS hexwave_hip hexwave_redirect DESTINATION lib/hexwave/hip)
install(FILES ${folder}/libamdhip64.so.6 DESTINATION lib/hexwave/hip)
add_dependencies(hexwave_command hexwave_hip hexwave_redirect)
