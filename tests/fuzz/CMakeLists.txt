file(GLOB_RECURSE command_parts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/emu/tools/cli/*.c)
list(FILTER command_parts EXCLUDE REGEX "/main\\.c$")
add_library(command_parts STATIC ${command_parts})
target_link_libraries(command_parts PUBLIC hexwave_internal)

foreach(name decoders loaders npy specs)
    add_executable(fuzz_${name} ${name}.c)
    target_link_libraries(fuzz_${name} PRIVATE command_parts)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endforeach()

# Coverage guides the search only in the code that reads input; the vector kernels would double the build's time.
set_property(TARGET hexwave_support_objects hexwave_portable command_parts
    APPEND PROPERTY COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
