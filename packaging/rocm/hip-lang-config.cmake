# CMake loads this when a project enables HIP, and links every target that has HIP sources to the one named here.
if(NOT TARGET hip-lang::device)
    add_library(hip-lang::device SHARED IMPORTED GLOBAL)
    set_target_properties(hip-lang::device PROPERTIES IMPORTED_LOCATION "${HEXWAVE_HIP_LIBRARY}")
endif()
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)
