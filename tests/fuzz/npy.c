/* .npy files: whatever is accepted must survive being written and read again. */
#include "emu/tools/cli/arrays/ndarray.h"
#include "tests/fuzz/target.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    hexwave_error error;
    struct ndarray first = {0}, second = {0};
    if (ndarray_from_npy((struct file){data, size}, &first, &error)) {
        char *saved = malloc(MAX_NPY_HEADER + first.layout.size);
        size_t header_size = npy_header(&first.layout, saved);
        memcpy(saved + header_size, first.data, first.layout.size);
        require(ndarray_from_npy((struct file){(uint8_t *)saved, header_size + first.layout.size}, &second, &error));
        require(second.layout.item_size == first.layout.item_size &&
                second.layout.dimensions == first.layout.dimensions);
        require(memcmp(second.data, first.data, first.layout.size) == 0);
        free(saved);
    }
    ndarray_close(&first);
    ndarray_close(&second);
    return 0;
}
