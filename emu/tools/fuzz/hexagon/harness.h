/* Hexagon code that runs many cases in one Linux process, and the memory that it keeps them in.
 *
 * The harness reads one list of patches for each case. A patch is an address, a count and that many words; the address
 * 0 ends a list, and an empty list ends the run. It zeroes both images, applies the patches, loads the registers from
 * the state's image, jumps to CASE_CODE and saves the registers again. Then it writes the image to standard output,
 * or else compares it with the expected one. */
#pragma once

#include "emu/tools/fuzz/hexagon/locations.h"

/* The word at 4 * N in an image is location N, for the locations below LOCATION_V. Q locations are masks of bytes. */
enum {
    IMAGE_VECTORS = 2 * VREG_BYTES,
    IMAGE_MEMORY = IMAGE_VECTORS + (VECTOR_REGISTERS + VECTOR_PREDICATES) * VREG_BYTES,
    IMAGE_BYTES = IMAGE_MEMORY + CASE_MEMORY_BYTES,

    HARNESS_EXITS = 32, /* the words after a case's code, each of which must jump to its own exit */
    HARNESS_CASE_BYTES = FUZZ_SHORT_CODE_BYTES + 4 * HARNESS_EXITS,
    HARNESS_DATA = CASE_MEMORY & -0x10000,
    HARNESS_STATE = CASE_MEMORY - IMAGE_MEMORY,
    HARNESS_EXPECTED = HARNESS_STATE + IMAGE_BYTES,
    HARNESS_MESSAGE = HARNESS_EXPECTED + IMAGE_BYTES, /* a length, then what to print if the images differ */
    HARNESS_MESSAGE_BYTES = 1024,
    HARNESS_DATA_BYTES = 0x10000,
    HARNESS_TEXT = 0x300000,
    HARNESS_TEXT_BYTES = 0x2000,
    HARNESS_PATCHES = HARNESS_TEXT + HARNESS_TEXT_BYTES,
};

struct harness {
    uint8_t text[HARNESS_TEXT_BYTES];
    uint32_t exits[HARNESS_EXITS];
};

/* A harness that checks exits with status 1 if any case differed. */
void hexagon_assemble_harness(struct harness *harness, bool checks);

/* The word of `jump target` at `address`. */
uint32_t hexagon_jump_word(uint32_t address, uint32_t target);
