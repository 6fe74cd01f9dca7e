file(GLOB workloads CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/bench/workloads/*)
hexwave_generate(MODULE scripts.tables.workloads INPUTS ${workloads} OUTPUTS emu/tools/cli/bench/workload_rows.h)
