/* Drawing the registers that a sequence uses, each as the kind of value that its instruction takes it for. */
#pragma once

#include "emu/tools/fuzz/hexagon/cells.h"
#include "emu/tools/fuzz/hexagon/sequence.h"

enum { ANY_KIND = FUZZ_KIND_COUNT };

struct source {
    uint8_t location;
    uint8_t kind; /* enum fuzz_kind, or ANY_KIND */
    bool is_pair; /* of general registers */
    bool has_rival;
    uint32_t rival; /* an immediate that it is compared or combined with */
};

struct sources {
    struct source all[LOCATION_LIMIT];
    int count;
    bool has_location[LOCATION_LIMIT + 1];
};

void hexagon_find_sources(const struct sequence *sequence, struct sources *sources);
void hexagon_draw_sources(const struct sources *sources, enum fuzz_purpose purpose, struct fuzz_draw *draw,
                          struct fuzz_case *test);
