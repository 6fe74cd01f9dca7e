# Lays out what `hexwave hipcc` and its toolchain file need in a folder. `command` leads from its bin to hexwave.
function(hexwave_lay_out_rocm folder command)
    set(from ${PROJECT_SOURCE_DIR}/packaging/rocm)
    configure_file(${from}/toolchain.cmake.in ${folder}/toolchain.cmake @ONLY)
    configure_file(${from}/clang.in ${folder}/bin/clang++ @ONLY)
    configure_file(${from}/device_controls.h ${folder} COPYONLY)
    configure_file(${from}/hip6.h ${folder} COPYONLY)
    foreach(package hip hip-lang)
        set(stem ${folder}/lib/cmake/${package}/${package})
        configure_file(${from}/${package}-config.cmake ${stem}-config.cmake COPYONLY)
        configure_file(${from}/config-version.cmake ${stem}-config-version.cmake COPYONLY)
    endforeach()

    # These are found only if the headers in use lack them.
    foreach(name hip_bf16 hip_bfloat16 hip_complex hip_cooperative_groups hip_ext hip_fp16 hip_fp8 hip_math_constants
                 hiprtc math_functions device_functions)
        file(CONFIGURE OUTPUT ${folder}/absent/hip/${name}.h CONTENT "#error \"Triton's wheel has no <hip/${name}.h>: \
install ROCm's HIP headers (AMD's package hip-dev), and set ROCM_PATH unless they are in /opt/rocm\"\n")
    endforeach()
endfunction()

hexwave_lay_out_rocm(${PROJECT_BINARY_DIR}/lib/hexwave/rocm ../../../../hexwave)
set(staged ${PROJECT_BINARY_DIR}/to-install/rocm)
hexwave_lay_out_rocm(${staged} ../../../../bin/hexwave)
install(DIRECTORY ${staged} DESTINATION lib/hexwave USE_SOURCE_PERMISSIONS)
if(SKBUILD)
    install(DIRECTORY ${staged} DESTINATION ${SKBUILD_DATA_DIR}/lib/hexwave USE_SOURCE_PERMISSIONS COMPONENT wheel)
endif()
