/* Writing one segment's function. */
#pragma once

#include "emu/amdgpu/compile/schedule.h"

#include <stdio.h>

struct emitter {
    FILE *out;
    const struct graph *graph;
    const struct schedule *schedule;
    unsigned group_parts;
    enum domain domain; /* being written */
    unsigned stage;
    char way[2]; /* what follows the names of its variables */
    bool is_placed[MAX_GUARDS];
    unsigned next_line, nodes_since_line;
    node_id unchecked; /* waits for another, since one comparison finds the NaNs of two */
};

/* Writes text that has the marks of a node's, for the way in hand. `node` gives the inputs. */
void put_text(const struct emitter *emitter, const struct node *node, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void put_value(const struct emitter *emitter, node_id id);
const char *type_name_of(const struct node *node);

/* Outside the loop there is one. */
unsigned way_count(const struct emitter *emitter);
void take_way(struct emitter *emitter, unsigned way);

/* The statements of one domain, or in the loop of one stage. */
void emit_nodes(struct emitter *emitter, enum domain domain, unsigned stage);
void emit_wave_loop(struct emitter *emitter);
