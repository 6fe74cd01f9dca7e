/* Streams and events. Every call finishes its work before it returns, so there is never anything to wait for. */
#pragma once

#include "bindings/hip/runtime.h"

hipError_t check_stream(hipStream_t stream);
hipError_t check_event(hipEvent_t event);
void destroy_streams(struct runtime *runtime);

EXPORT hipError_t hipEventRecord(hipEvent_t handle, hipStream_t stream);
