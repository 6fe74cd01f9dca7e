file(GLOB scalar_bindings CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_LIST_DIR}/bindings/*.txt)
hexwave_generate(MODULE scripts.tables.hexagon_scalar
    INPUTS isa/hexagon/encodings.txt isa/hexagon/additions.txt emu/hexagon/fast/frequent.txt
           semantics/vector/hexagon/quick_float.h ${scalar_bindings}
    OUTPUTS emu/hexagon/scalar/rows.c emu/hexagon/scalar/handlers_0.c emu/hexagon/scalar/handlers_1.c
            emu/hexagon/fast/frequent_names.h emu/hexagon/fast/frequent_formulas.h emu/hexagon/fast/frequent_table.c
            emu/hexagon/fast/fused_0.c emu/hexagon/fast/fused_1.c emu/hexagon/fast/fused_2.c emu/hexagon/fast/fused_3.c)
