/* A case is some code and the state that it starts from. State is a set of named locations: registers and memories. */
#pragma once

#include "emu/runtime/guest.h"

/* Only a block case has more than short code. */
enum { FUZZ_SHORT_CODE_BYTES = 256, FUZZ_MAX_CODE_BYTES = 4096, FUZZ_LOCATION_NAME_SIZE = 20 };

/* Stands for the opcode of a block case: a program that tests what an interpreter does across instructions. */
enum { FUZZ_BLOCK = UINT16_MAX };

struct fuzz_location {
    char name[FUZZ_LOCATION_NAME_SIZE]; /* as in saved cases and the protocol: "v3", "r0", "memory" */
    uint32_t size;                      /* a multiple of 4 */
    uint32_t initial;                   /* each dword's value in a case that does not list the location */
    bool is_lane_mask;                  /* shrinking clears its bits one at a time */
    bool is_internal;     /* another implementation cannot show it, so only the hosts are compared on it */
    bool survives_faults; /* the hosts are compared on it even after an access has faulted */
    bool is_for_blocks;   /* version 1 of the protocol lacks it */
    bool is_split;        /* a machine keeps its two halves apart */
    uint32_t offset;      /* in a flat image of the state; the framework sets this */
};

/* A kind of machine. */
struct fuzz_shape {
    const struct target *target;
    unsigned setting;    /* see struct fuzz_guest */
    unsigned workgroups; /* among which the waves are shared evenly; 0 stands for 1 */
    unsigned wave_size;  /* 0 stands for the target's usual one */
};

/* A shape, and its locations. */
struct fuzz_layout {
    const struct fuzz_guest *guest;
    const struct target *target;
    unsigned setting, workgroups;
    unsigned wave_size; /* 0 for Hexagon */
    struct fuzz_location *locations;
    uint32_t location_count, image_size;
};

/* Also serves as an answer: the same code, the state that it left, and its status. */
struct fuzz_case {
    const struct fuzz_layout *layout;
    uint8_t code[FUZZ_MAX_CODE_BYTES];
    uint32_t code_size;
    uint32_t opcode;       /* the one that the case was made for, or FUZZ_BLOCK */
    hexwave_status status; /* of an answer; see fuzz_location_is_defined */
    bool is_unimplemented; /* a peer's answer that it cannot run the code */
    uint32_t *listed;      /* location numbers, in the order of listing */
    uint32_t listed_count;
    bool *is_listed; /* by location number */
    uint8_t *image;  /* only the listed locations are meaningful */
};

/* Replaces a wave size of 0 with the usual one. Fails if the target has no such waves. */
bool fuzz_settle_wave_size(struct fuzz_shape *shape, hexwave_error *error);
bool fuzz_layout_init(struct fuzz_layout *layout, struct fuzz_shape shape, hexwave_error *error);
/* These two accept {0}. */
void fuzz_layout_free(struct fuzz_layout *layout);
void fuzz_case_free(struct fuzz_case *test);
bool fuzz_case_init(struct fuzz_case *test, const struct fuzz_layout *layout, hexwave_error *error);

/* Leaves no code and no location listed. */
void fuzz_case_clear(struct fuzz_case *test);
void fuzz_case_copy(struct fuzz_case *to, const struct fuzz_case *from);
/* The same, but leaves no location listed. */
void fuzz_case_copy_code(struct fuzz_case *to, const struct fuzz_case *from);
/* False, and nothing is added, if the code would not fit. */
bool fuzz_case_add_code(struct fuzz_case *test, const void *code, size_t size);
void fuzz_case_remove_code(struct fuzz_case *test, size_t offset, size_t size);

/* Lists a location that is not listed yet, with its initial value. */
void fuzz_case_list(struct fuzz_case *test, uint32_t location);
/* Those from `first` on in the order of listing. */
void fuzz_case_unlist(struct fuzz_case *test, uint32_t first, uint32_t count);

/* The location's dwords, to be written. Lists it if need be. */
static inline uint32_t *fuzz_location(struct fuzz_case *test, uint32_t location)
{
    if (!test->is_listed[location])
        fuzz_case_list(test, location);
    return (uint32_t *)(test->image + test->layout->locations[location].offset);
}

/* One dword of any location, listed or not. */
static inline uint32_t fuzz_dword(const struct fuzz_case *test, uint32_t location, uint32_t index)
{
    const struct fuzz_location *facts = &test->layout->locations[location];
    return test->is_listed[location] ? ((const uint32_t *)(test->image + facts->offset))[index] : facts->initial;
}

/* Whether a run that ends with `status` leaves one right value in the location. */
static inline bool fuzz_location_is_defined(const struct fuzz_location *location, hexwave_status status)
{
    return status == HEXWAVE_OK ||
           (location->survives_faults && (status == HEXWAVE_BAD_ACCESS || status == HEXWAVE_MISALIGNED));
}

/* `size` is in bytes. */
void fuzz_fill_dwords(uint32_t *dwords, uint32_t size, uint32_t value);
bool fuzz_dwords_are(const uint32_t *dwords, uint32_t size, uint32_t value);

static inline void fuzz_location_reset(const struct fuzz_location *location, uint32_t *dwords)
{
    fuzz_fill_dwords(dwords, location->size, location->initial);
}
static inline bool fuzz_location_is_initial(const struct fuzz_location *location, const uint32_t *dwords)
{
    return fuzz_dwords_are(dwords, location->size, location->initial);
}

/* Whether they have the same status and defined state. A peer shows no internal location, and none after a fault. */
bool fuzz_answers_agree(const struct fuzz_case *a, const struct fuzz_case *b, bool on_internal_locations);

enum { FUZZ_MAX_OPCODES = FUZZ_MAX_CODE_BYTES / 2 };
/* Room for the text of short code, and of any. */
enum { FUZZ_SHORT_LISTING_SIZE = 16 * FUZZ_SHORT_CODE_BYTES, FUZZ_LISTING_SIZE = 16 * FUZZ_MAX_CODE_BYTES };

/* The size of the instruction or packet at `offset`; 0 if there is none. `text` may be NULL. */
size_t fuzz_case_decode(const struct fuzz_case *test, size_t offset, struct decoded *decoded, struct text *text);
/* The opcodes of the code, as far as it decodes, and how many there are. */
size_t fuzz_case_opcodes(const struct fuzz_case *test, uint32_t opcodes[FUZZ_MAX_OPCODES]);
/* Not `executed` if the target lacks the opcode. */
hexwave_opcode fuzz_describe_opcode(const struct target *target, uint32_t opcode);
/* Whether the code is one instruction, and its opcode approximate. */
bool fuzz_case_is_approximate(const struct fuzz_case *test);
/* The code as LLVM prints it, with `separator` between instructions. */
void fuzz_case_print_code(const struct fuzz_case *test, const char *separator, struct text *text);
