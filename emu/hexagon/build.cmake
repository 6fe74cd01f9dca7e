file(GLOB scalar_tables CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_LIST_DIR}/opcodes/rows/scalar/*.txt)
hexwave_generate(MODULE scripts.tables.hexagon_scalar
    INPUTS isa/hexagon/encodings.txt isa/hexagon/additions.txt emu/hexagon/interpreter/superinstructions.txt
           ${scalar_tables}
    OUTPUTS emu/hexagon/opcodes/scalar/rows.c emu/hexagon/opcodes/scalar/handlers_0.c emu/hexagon/opcodes/scalar/handlers_1.c
            emu/hexagon/interpreter/components.h emu/hexagon/interpreter/component_formulas.h
            emu/hexagon/interpreter/scalar_handlers.c
            emu/hexagon/interpreter/superinstructions_0.c emu/hexagon/interpreter/superinstructions_1.c
            emu/hexagon/interpreter/superinstructions_2.c emu/hexagon/interpreter/superinstructions_3.c
            emu/hexagon/compile/formula_texts.c)

file(GLOB hvx_tables CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_LIST_DIR}/opcodes/rows/hvx/*.txt)
set(hvx_outputs emu/hexagon/opcodes/hvx/rows.c emu/hexagon/interpreter/hvx/families.h emu/hexagon/compile/row_texts.c)
foreach(table IN LISTS hvx_tables)
    cmake_path(GET table STEM family)
    list(APPEND hvx_outputs emu/hexagon/opcodes/hvx/${family}_reference.c)
    list(APPEND hvx_host_outputs emu/hexagon/interpreter/hvx/${family}.c)
    # Unoptimised, a handler takes up to 32 KB of stack and does not give it back before the next one runs.
    set_property(SOURCE ${HEXWAVE_GENERATED}/emu/hexagon/interpreter/hvx/${family}.c APPEND PROPERTY COMPILE_OPTIONS
        $<$<OR:$<CONFIG:Debug>,$<CONFIG:>>:-O1>)
endforeach()
hexwave_generate(MODULE scripts.tables.hvx_handlers
    INPUTS isa/hexagon/encodings.txt isa/hexagon/additions.txt ${hvx_tables}
    OUTPUTS ${hvx_outputs} HOST_OUTPUTS ${hvx_host_outputs})

# gcc builds each vector constant in an integer register. Float kernels have dozens, which are cheaper to load.
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
    set_property(SOURCE ${HEXWAVE_GENERATED}/emu/hexagon/interpreter/hvx/qfloat.c
        ${HEXWAVE_GENERATED}/emu/hexagon/interpreter/hvx/ieee.c ${CMAKE_CURRENT_LIST_DIR}/interpreter/qfloat_chain_handlers.c
        APPEND PROPERTY COMPILE_OPTIONS -mtune-ctrl=^inter_unit_moves_to_vec)
    # One part of a chain is longer than a CPU looks ahead, so the parts must be interleaved.
    set_property(SOURCE ${CMAKE_CURRENT_LIST_DIR}/interpreter/qfloat_chain_handlers.c
        APPEND PROPERTY COMPILE_OPTIONS -fschedule-insns -fsched-pressure)
endif()

hexwave_host_sources(
    interpreter/host_handlers.c
    interpreter/qfloat_chain_handlers.c
    interpreter/scalar_variants.c
    interpreter/vector_memory.c)

hexwave_prelude(NAME hexagon_scalar_prelude_text HEADER emu/hexagon/compile/scalar_prelude.h)
hexwave_prelude(NAME hexagon_vector_prelude_text HEADER emu/hexagon/compile/vector_prelude.h)
