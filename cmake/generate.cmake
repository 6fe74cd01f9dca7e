add_custom_target(hexwave_generated)
file(GLOB_RECURSE HEXWAVE_GENERATOR_MODULES CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/scripts/tables/*.py)

# hexwave_generate(MODULE scripts.tables.NAME INPUTS path... OUTPUTS path... [HOST_OUTPUTS path...])
#
# Runs `python3 -m MODULE FOLDER` at the project's root whenever an input or a generator changes. INPUTS are relative to
# the root, and OUTPUTS to FOLDER, which is on the include path. Outputs that end in .c become part of the library;
# HOST_OUTPUTS do so once for each vector host.
function(hexwave_generate)
    cmake_parse_arguments(PARSE_ARGV 0 arg "" MODULE "INPUTS;OUTPUTS;HOST_OUTPUTS")
    list(TRANSFORM arg_INPUTS PREPEND ${PROJECT_SOURCE_DIR}/)
    list(TRANSFORM arg_OUTPUTS PREPEND ${HEXWAVE_GENERATED}/)
    list(TRANSFORM arg_HOST_OUTPUTS PREPEND ${HEXWAVE_GENERATED}/)
    set(stamp ${HEXWAVE_GENERATED}/${arg_MODULE}.stamp)
    add_custom_command(OUTPUT ${stamp} BYPRODUCTS ${arg_OUTPUTS} ${arg_HOST_OUTPUTS}
        COMMAND Python3::Interpreter -B -m ${arg_MODULE} ${HEXWAVE_GENERATED}
        COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
        DEPENDS ${arg_INPUTS} ${HEXWAVE_GENERATOR_MODULES}
        WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
        COMMENT "Generating tables with ${arg_MODULE}" VERBATIM)
    add_custom_target(${arg_MODULE} DEPENDS ${stamp})
    add_dependencies(hexwave_generated ${arg_MODULE})
    list(FILTER arg_OUTPUTS INCLUDE REGEX "\\.c$")
    set_property(TARGET hexwave_generated APPEND PROPERTY HEXWAVE_SOURCES ${arg_OUTPUTS})
    set_property(GLOBAL APPEND PROPERTY HEXWAVE_HOST_SOURCES ${arg_HOST_OUTPUTS})
endfunction()
