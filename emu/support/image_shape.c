#include "emu/support/image_shape.h"

enum { MAX_CHANNELS = 4, MAX_AXES = 3 };

bool image_of_array(hexwave_image *image, const uint64_t *shape, size_t axes, char kind, size_t item_size)
{
    const uint64_t channels = axes > 1 && shape[axes - 1] <= MAX_CHANNELS ? shape[--axes] : 1;
    if (axes < 1 || axes > MAX_AXES || channels == 0 || (kind != 'f' && kind != 'i' && kind != 'u'))
        return false;
    uint32_t sizes[MAX_AXES] = {0};
    for (size_t i = 0; i < axes; i++) {
        if (shape[i] == 0 || shape[i] > UINT32_MAX)
            return false;
        sizes[axes - 1 - i] = (uint32_t)shape[i];
    }
    *image = (hexwave_image){sizes[0], sizes[1], sizes[2], (uint8_t)channels, (uint8_t)item_size, kind};
    return true;
}
