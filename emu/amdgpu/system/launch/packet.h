/* Launches that a runtime has prepared itself, and what it needs to know of a code object to do so. */
#pragma once

#include "emu/amdgpu/system/loader/module.h"

typedef void export_visitor(void *context, const hexwave_export *symbol);

void visit_exports(const struct amdgpu_module *module, export_visitor *visit, void *context);
/* For a run that has a packet. */
bool launch_packet(struct amdgpu_module *module, struct run *run, hexwave_error *error);
