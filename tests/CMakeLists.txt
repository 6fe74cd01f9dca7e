pkg_check_modules(TEST_LIBRARIES REQUIRED IMPORTED_TARGET criterion mpfr)

add_library(test_settings INTERFACE)
target_link_libraries(test_settings INTERFACE hexwave_internal PkgConfig::TEST_LIBRARIES)
target_compile_definitions(test_settings INTERFACE
    SOURCE_DIR="${PROJECT_SOURCE_DIR}" HEXWAVE_COMMAND="${PROJECT_BINARY_DIR}/hexwave")
target_compile_options(test_settings INTERFACE -Wno-missing-prototypes)

if(CMAKE_CROSSCOMPILING_EMULATOR)
    target_compile_definitions(test_settings INTERFACE EMULATOR="${CMAKE_CROSSCOMPILING_EMULATOR}")
endif()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support OBJECT ${support_sources})
target_link_libraries(test_support PRIVATE test_settings)
add_dependencies(test_support hexwave_generated)

function(hexwave_add_test name)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE test_settings test_support)
    set_property(TARGET ${name} PROPERTY HEXWAVE_IS_TEST ON)
    add_test(NAME ${name} COMMAND ${name})
endfunction()

# Each folder of *_test.c files is one program: tests/isa/amdgpu gives test_isa_amdgpu.
file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.c)
list(TRANSFORM test_sources REPLACE "/[^/]*$" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
    string(REPLACE "/" "_" name test_${folder})
    hexwave_add_test(${name} ${sources})
endforeach()

if(HEXWAVE_FUZZERS)
    add_subdirectory(fuzz)
endif()

if(HEXWAVE_PYTHON)
    find_package(Python REQUIRED COMPONENTS Interpreter)
    add_test(NAME test_python COMMAND Python::Interpreter -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/python)
    set_property(TEST test_python PROPERTY COST 1) # the longest, so it starts first
    set_property(TEST test_python PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python HEXWAVE=${PROJECT_BINARY_DIR}/hexwave)
endif()

# For scripts/unreached-handlers, which learns from the map which source each function is from.
add_executable(hexwave_with_breakpoints EXCLUDE_FROM_ALL
    fuzz/breakpoints.c $<TARGET_OBJECTS:hexwave_command> ${HEXWAVE_OBJECTS})
target_link_libraries(hexwave_with_breakpoints PRIVATE hexwave_settings)
target_link_options(hexwave_with_breakpoints PRIVATE -no-pie LINKER:-Map=$<TARGET_FILE:hexwave_with_breakpoints>.map)
