/* Cases as a static Linux executable, for 128-byte HVX. */
#pragma once

#include "emu/tools/fuzz/hexagon/harness.h"

struct case_program {
    char *bytes; /* to be freed, whether or not the building succeeded */
    size_t size;
};

/* With `answers`, the program checks itself. With NULL, it writes each case's final image to standard output, and is
 * marked as hexagonv67, the newest that every QEMU loads. */
bool hexagon_build_program(struct case_program *program, const struct fuzz_case *cases, const struct fuzz_case *answers,
                           size_t count, hexwave_error *error);

/* Gives `answer`, which starts as a copy of its case, the locations that differ in the image. */
void hexagon_read_image(const uint8_t image[IMAGE_BYTES], struct fuzz_case *answer);
