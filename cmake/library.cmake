file(GLOB_RECURSE portable_sources CONFIGURE_DEPENDS
    ${PROJECT_SOURCE_DIR}/isa/*.c ${PROJECT_SOURCE_DIR}/semantics/*.c ${PROJECT_SOURCE_DIR}/emu/*.c)
file(GLOB_RECURSE command_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/emu/tools/cli/*.c)
file(GLOB support_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/emu/support/*.c)
get_property(host_sources GLOBAL PROPERTY HEXWAVE_HOST_SOURCES)
get_property(generated_sources TARGET hexwave_generated PROPERTY HEXWAVE_SOURCES)
list(REMOVE_ITEM portable_sources ${command_sources} ${support_sources} ${host_sources})

function(hexwave_add_objects name)
    add_library(${name} OBJECT ${ARGN})
    target_link_libraries(${name} PRIVATE hexwave_settings)
    add_dependencies(${name} hexwave_generated)
    set(HEXWAVE_OBJECTS ${HEXWAVE_OBJECTS} $<TARGET_OBJECTS:${name}> PARENT_SCOPE)
endfunction()

hexwave_add_objects(hexwave_support_objects ${support_sources})
hexwave_add_objects(hexwave_portable ${portable_sources} ${generated_sources})
foreach(host IN LISTS HEXWAVE_HOSTS)
    hexwave_add_objects(hexwave_${host} ${host_sources})
    target_compile_options(hexwave_${host} PRIVATE ${HEXWAVE_FLAGS_${host}})
endforeach()

set_property(SOURCE ${PROJECT_SOURCE_DIR}/emu/api/device.c PROPERTY COMPILE_DEFINITIONS
    HEXWAVE_VERSION="${PROJECT_VERSION}")

# For the command and the tests, which may call internal functions.
add_library(hexwave_internal STATIC ${HEXWAVE_OBJECTS})
target_link_libraries(hexwave_internal PUBLIC hexwave_settings)

# For the bindings, which otherwise see only the public API.
add_library(hexwave_support STATIC $<TARGET_OBJECTS:hexwave_support_objects>)
target_link_libraries(hexwave_support PUBLIC hexwave_settings)

# Users' static library is one object whose internal symbols are local, so that they cannot clash with the users' own.
set(sealed ${PROJECT_BINARY_DIR}/hexwave_sealed.o)
add_custom_command(OUTPUT ${sealed} DEPENDS hexwave_internal
    COMMAND ${CMAKE_LINKER} -r --whole-archive $<TARGET_FILE:hexwave_internal> -o ${sealed}
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${sealed} VERBATIM)
add_library(hexwave_static STATIC ${sealed})
set_property(TARGET hexwave_static PROPERTY LINKER_LANGUAGE C)
add_library(hexwave_shared SHARED ${HEXWAVE_OBJECTS})
set_target_properties(hexwave_static PROPERTIES OUTPUT_NAME hexwave EXPORT_NAME static)
set_target_properties(hexwave_shared PROPERTIES OUTPUT_NAME hexwave EXPORT_NAME hexwave
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
foreach(library hexwave_static hexwave_shared)
    target_link_libraries(${library} PRIVATE ${HEXWAVE_LIBRARIES_LDFLAGS} -pthread m)
    target_include_directories(${library} INTERFACE
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/emu/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()

add_executable(hexwave_command ${command_sources})
set_target_properties(hexwave_command PROPERTIES OUTPUT_NAME hexwave EXPORT_NAME command)
target_link_libraries(hexwave_command PRIVATE hexwave_internal)

# The same names as find_package(hexwave) gives, for a project that adds this one to its own build.
add_library(hexwave::hexwave ALIAS hexwave_shared)
add_library(hexwave::static ALIAS hexwave_static)
add_executable(hexwave::command ALIAS hexwave_command)
