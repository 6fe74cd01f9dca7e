/* Choosing what goes in a unit. */
#pragma once

#include "emu/hexagon/compile/graph.h"
#include "emu/hexagon/compile/profile.h"

enum { MIN_UNIT_WORK = 200, MAX_UNIT_WORK = 3000 };

#define SECONDS_FOR_WORK 0.00025

/* About how long the compiler takes over this much work. */
double estimate_compile_seconds(unsigned work, bool uses_vectors);

/* Adds the hottest code until the graph's work reaches `limit`, but none that has less than `least_heat` for each
 * instruction. Then adds some of what lies round it. Gives the heat that it covers, less
 * what its detours through the interpreter will cost. */
uint64_t select_hot_code(struct graph *graph, const struct profile *profile, unsigned limit, double least_heat);
/* Adds all that jumps lead to from an address. */
void select_all_code(struct graph *graph, uint32_t address);
