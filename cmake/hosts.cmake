# A host is one build of the files that use vector kernels, with its own compiler flags.
set(HEXWAVE_FLAGS_avx2 -mavx2 -mfma -mf16c -mbmi -mbmi2 -mlzcnt -mpopcnt)
set(HEXWAVE_FLAGS_avx512 ${HEXWAVE_FLAGS_avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512cd)
set(HEXWAVE_FLAGS_neon -march=armv8-a)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
    set(possible_hosts avx2 avx512)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
    set(possible_hosts neon)
endif()
set(HEXWAVE_HOSTS "${possible_hosts}" CACHE STRING "The vector hosts to build; the scalar reference is always built")

list(TRANSFORM HEXWAVE_HOSTS REPLACE "(.+)" "X(\\1)" OUTPUT_VARIABLE host_entries)
list(JOIN host_entries " " host_entries)
file(CONFIGURE OUTPUT ${HEXWAVE_GENERATED}/semantics/host/built.h
    CONTENT "#pragma once\n#define BUILT_HOSTS(X) ${host_entries}\n")

# Has these files, which are relative to the calling one, compiled once for each host.
function(hexwave_host_sources)
    list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
    set_property(GLOBAL APPEND PROPERTY HEXWAVE_HOST_SOURCES ${ARGN})
endfunction()
