#pragma once

#include <hexwave/hexwave.h>

/* Describes an array shaped ([[depth,] height,] width[, channels]) as an image. The last axis holds the channels,
 * unless it is the only one or too long for that. `kind` is NumPy's letter. False if it is empty, or no such array of
 * numbers.
 */
bool image_of_array(hexwave_image *image, const uint64_t *shape, size_t axes, char kind, size_t item_size);
