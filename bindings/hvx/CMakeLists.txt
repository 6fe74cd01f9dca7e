# Headers only. They have a folder of their own, since they bear the names of the Hexagon toolchain's.
set(folder ${PROJECT_BINARY_DIR}/include/hexwave/hvx)
foreach(header hexagon_protos.h hexagon_types.h hvx_hexagon_protos.h hvx_scatter.h)
    configure_file(include/${header} ${folder}/${header} COPYONLY)
endforeach()
set(kernels hvx_kernels_avx2.h hvx_kernels_avx512.h hvx_kernels_neon.h)
list(TRANSFORM kernels PREPEND ${folder}/)
file(GLOB_RECURSE inputs CONFIGURE_DEPENDS *.h *.txt ${PROJECT_SOURCE_DIR}/emu/hexagon/opcodes/rows/hvx/*.txt
    ${PROJECT_SOURCE_DIR}/semantics/*.h ${PROJECT_SOURCE_DIR}/scripts/tables/*.py)
add_custom_command(OUTPUT ${kernels}
    COMMAND Python3::Interpreter -B -m scripts.tables.hvx_intrinsics ${CMAKE_C_COMPILER} ${folder}
    DEPENDS ${inputs} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMENT "Generating the HVX intrinsics" VERBATIM)
add_custom_target(hexwave_hvx_kernels ALL DEPENDS ${kernels})

# Floats need each operation rounded by itself, and only inlined functions pass vectors. gcc keeps a vector in memory
# from one turn of a loop to the next, so it must unroll.
set(options -ffp-contract=off -fno-strict-aliasing -Wno-psabi -funroll-loops)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
    # Without this, gcc copies vectors in narrow pieces, which stall the loads that follow.
    list(APPEND options -mprefer-vector-width=512)
endif()
# Like the emulator, the intrinsics use all that the CPU has, unless their user names another.
set(chosen_march $<TARGET_PROPERTY:HEXWAVE_HVX_MARCH>)

add_library(hexwave_hvx INTERFACE)
add_library(hexwave::hvx ALIAS hexwave_hvx)
add_dependencies(hexwave_hvx hexwave_hvx_kernels)
set_target_properties(hexwave_hvx PROPERTIES EXPORT_NAME hvx)
target_compile_options(hexwave_hvx INTERFACE ${options} -march=$<IF:$<BOOL:${chosen_march}>,${chosen_march},native>)
target_include_directories(hexwave_hvx SYSTEM INTERFACE
    $<BUILD_INTERFACE:${folder}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/hexwave/hvx>)

install(TARGETS hexwave_hvx EXPORT hexwave)
install(DIRECTORY ${folder}/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/hexwave/hvx)
list(JOIN options " " spaced_options)
configure_file(hexwave-hvx.pc.in hexwave-hvx.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/hexwave-hvx.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
