/* Drawing the registers that some code uses, each as the kind of value that its instruction takes it for. */
#pragma once

#include "emu/tools/fuzz/guest.h"
#include "emu/tools/fuzz/hexagon/locations.h"

enum { ANY_KIND = FUZZ_KIND_COUNT };

struct source {
    uint8_t location;
    uint8_t kind; /* enum fuzz_kind, or ANY_KIND */
    bool is_pair; /* of general registers */
    bool has_immediate;
    uint32_t immediate; /* an immediate that it is compared or combined with */
};

struct sources {
    struct source all[LOCATION_LIMIT];
    int count;
    bool has_location[LOCATION_LIMIT + 1];
};

/* Start from {0}. */
void hexagon_add_sources(struct sources *sources, const struct hex_packet *packet);
void hexagon_draw_sources(const struct sources *sources, enum fuzz_purpose purpose, struct fuzz_draw *draw,
                          struct fuzz_case *test);
void hexagon_draw_memory(struct fuzz_draw *draw, struct fuzz_case *test);
