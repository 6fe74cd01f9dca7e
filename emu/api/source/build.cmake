file(GLOB_RECURSE device_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_LIST_DIR}/headers/*)
hexwave_generate(MODULE scripts.tables.device_headers INPUTS ${device_headers} OUTPUTS emu/api/source/device_headers.h)
