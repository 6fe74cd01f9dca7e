# Each table of rows becomes one file for the reference and one for each vector host.
file(GLOB amdgpu_tables CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_LIST_DIR}/opcodes/rows/*.txt)
set(amdgpu_files index.c)
foreach(table IN LISTS amdgpu_tables)
    cmake_path(GET table STEM name)
    list(APPEND amdgpu_files ${name}.c)
endforeach()
list(TRANSFORM amdgpu_files PREPEND emu/amdgpu/opcodes/rows/ OUTPUT_VARIABLE amdgpu_outputs)
list(TRANSFORM amdgpu_files PREPEND emu/amdgpu/interpreter/rows/ OUTPUT_VARIABLE amdgpu_host_outputs)
hexwave_generate(MODULE scripts.tables.amdgpu_bindings
    INPUTS isa/amdgpu/encodings.txt isa/amdgpu/meanings.txt ${amdgpu_tables}
    OUTPUTS ${amdgpu_outputs} emu/amdgpu/translate/rows.c)
hexwave_generate(MODULE scripts.tables.amdgpu_handlers
    INPUTS isa/amdgpu/encodings.txt isa/amdgpu/meanings.txt ${amdgpu_tables} HOST_OUTPUTS ${amdgpu_host_outputs})
hexwave_generate(MODULE scripts.tables.amdgpu_expressions
    INPUTS isa/amdgpu/encodings.txt isa/amdgpu/meanings.txt ${amdgpu_tables}
    OUTPUTS emu/amdgpu/compile/expressions.c emu/amdgpu/compile/kernel_names.h emu/amdgpu/compile/kernels.h)
hexwave_prelude(NAME amdgpu_prelude_text HEADER emu/amdgpu/compile/prelude.h)

hexwave_host_sources(
    compile/host_back_end.c
    compile/support.c
    interpreter/cross_lane.c
    interpreter/fixup.c
    interpreter/fma_chains.c
    interpreter/matrix/dot_unit.c
    interpreter/matrix/integers.c
    interpreter/matrix/lines.c
    interpreter/matrix/mfma.c
    interpreter/matrix/multiply.c
    interpreter/matrix/plan.c
    interpreter/memory/address_guard.c
    interpreter/memory/atomic.c
    interpreter/memory/load.c
    interpreter/memory/pattern.c
    interpreter/memory/scalar.c
    interpreter/memory/scratch.c
    interpreter/memory/select.c
    interpreter/memory/store.c
    interpreter/memory/texels.c
    interpreter/memory/tiles.c
    interpreter/modifiers.c
    interpreter/register_tiles.c
    interpreter/select.c
    interpreter/stale_vgprs.c
    interpreter/tuple.c
    interpreter/turn.c)
