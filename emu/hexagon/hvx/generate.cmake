file(GLOB hvx_tables CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_LIST_DIR}/bindings/*.txt)
set(hvx_outputs families.h)
foreach(table IN LISTS hvx_tables)
    get_filename_component(family ${table} NAME_WE)
    list(APPEND hvx_outputs ${family}_reference.c)
    file(STRINGS ${PROJECT_SOURCE_DIR}/${table} vector_header REGEX "^vector ")
    if(vector_header)
        list(APPEND hvx_outputs vector/${family}.c)
        # Unoptimised, a handler takes up to 32 KB of stack and does not give it back before the next one runs.
        set_property(SOURCE ${HEXWAVE_GENERATED}/emu/hexagon/hvx/vector/${family}.c APPEND PROPERTY COMPILE_OPTIONS
            $<$<OR:$<CONFIG:Debug>,$<CONFIG:>>:-O1>)
    endif()
endforeach()
list(TRANSFORM hvx_outputs PREPEND emu/hexagon/hvx/)
hexwave_generate(MODULE scripts.tables.hvx_bindings
    INPUTS isa/hexagon/encodings.txt isa/hexagon/additions.txt ${hvx_tables} OUTPUTS ${hvx_outputs})

# gcc builds each vector constant in an integer register. Float kernels have dozens, which are cheaper to load.
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
    set_property(SOURCE ${HEXWAVE_GENERATED}/emu/hexagon/hvx/vector/qfloat.c
        ${HEXWAVE_GENERATED}/emu/hexagon/hvx/vector/ieee.c
        PROPERTY COMPILE_OPTIONS -mtune-ctrl=^inter_unit_moves_to_vec)
endif()
