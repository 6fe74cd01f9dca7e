set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# -O3 doubles the build time and gains nothing: the kernels are vectorised by hand.
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")

set(HEXWAVE_GENERATED ${PROJECT_BINARY_DIR}/generated)

add_library(hexwave_settings INTERFACE)
target_include_directories(hexwave_settings INTERFACE
    ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/emu/include ${HEXWAVE_GENERATED})
target_compile_definitions(hexwave_settings INTERFACE _GNU_SOURCE)
# Every host must give the same bits, so nothing is fused unasked. Registers are read at every element width.
set(HEXWAVE_SEMANTIC_FLAGS -ffp-contract=off -fno-math-errno -fno-strict-aliasing)
target_compile_options(hexwave_settings INTERFACE ${HEXWAVE_SEMANTIC_FLAGS}
    -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wno-missing-field-initializers
    $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed> # under a sanitizer, clang declines to unroll some loops
    $<$<BOOL:${HEXWAVE_WERROR}>:-Werror>)
# The library runs on a stack of 128 KiB, and a smaller one ends at its guard page. Sanitizers make frames larger.
target_compile_options(hexwave_settings INTERFACE -fstack-clash-protection
    $<$<AND:$<CONFIG:Release>,$<NOT:$<BOOL:$<TARGET_PROPERTY:HEXWAVE_IS_TEST>>>>:-Wframe-larger-than=32768>)
