#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether a whole MessagePack document lies in these bytes. msgpack-c allocates for as many elements as a container
 * claims before it reads any, so five corrupt bytes could ask for 200 GB. */
bool document_fits(const uint8_t *bytes, size_t size);
