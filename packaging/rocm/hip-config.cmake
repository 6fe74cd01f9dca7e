# What find_package(hip) gives under hexwave's toolchain file.
if(TARGET hip::host)
    return()
endif()

add_library(hip::amdhip64 SHARED IMPORTED)
set_target_properties(hip::amdhip64 PROPERTIES IMPORTED_LOCATION "${HEXWAVE_HIP_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${HEXWAVE_HIP_INCLUDE_DIR}" INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__)
# conda-forge's needs a newer libstdc++ than the system's compiler has, which lies beside it when the program runs.
set_target_properties(hip::amdhip64 PROPERTIES INTERFACE_LINK_OPTIONS LINKER:--allow-shlib-undefined)

# Device code goes in sources whose LANGUAGE is HIP, so the two are alike.
foreach(name host device)
    add_library(hip::${name} INTERFACE IMPORTED)
    set_target_properties(hip::${name} PROPERTIES INTERFACE_LINK_LIBRARIES hip::amdhip64)
endforeach()
