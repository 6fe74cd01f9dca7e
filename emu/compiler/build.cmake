# Emitted code is compiled with the flags of the interpreter that it stands in for.
set(compiler_flags "#pragma once\n")
foreach(list SEMANTIC_FLAGS FLAGS_avx2 FLAGS_avx512 FLAGS_neon)
    list(JOIN HEXWAVE_${list} "\", \"" flags)
    string(APPEND compiler_flags "#define ${list} \"${flags}\"\n")
endforeach()
file(CONFIGURE OUTPUT ${HEXWAVE_GENERATED}/emu/compiler/flags.h CONTENT "${compiler_flags}")

set(digested_patterns cmake/* emu/* isa/* semantics/*)
list(TRANSFORM digested_patterns PREPEND ${PROJECT_SOURCE_DIR}/)
file(GLOB_RECURSE digested CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${digested_patterns})
hexwave_generate(MODULE scripts.tables.source_digest INPUTS ${digested} OUTPUTS emu/compiler/source_digest.c)

hexwave_host_sources(libraries.c)

# hexwave_prelude(NAME variable HEADER path)
#
# Defines `const char variable[]` in the library: the header, with all of ours that it includes written out.
function(hexwave_prelude)
    cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;HEADER" "")
    set(output ${HEXWAVE_GENERATED}/preludes/${arg_NAME})
    add_custom_command(OUTPUT ${output}.c DEPFILE ${output}.d
        COMMAND Python3::Interpreter -B -m scripts.tables.prelude ${arg_NAME} ${arg_HEADER} ${HEXWAVE_GENERATED}
        DEPENDS hexwave_generated ${HEXWAVE_GENERATOR_MODULES}
        WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMENT "Embedding ${arg_HEADER}" VERBATIM)
    set_property(TARGET hexwave_generated APPEND PROPERTY HEXWAVE_SOURCES ${output}.c)
endfunction()
