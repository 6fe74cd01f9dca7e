#include "emu/tools/fuzz/hexagon/machine.h"

#include "emu/hexagon/state/control_registers.h"
#include "emu/hexagon/state/fault_report.h"
#include "emu/hexagon/system/run.h"
#include "emu/support/error.h"
#include "emu/tools/fuzz/hexagon/code.h"
#include "emu/tools/fuzz/hexagon/locations.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_INSTRUCTIONS = 10000, PREDICATE_DWORDS = VREG_BYTES / 32 };

struct case_machine {
    struct thread *thread;
    struct space space; /* the code, then the memory */
    struct compiler *compiler;
    struct fuzz_tally *tally; /* NULL without that */
    uint32_t exit;
    /* Converting is slow, so the Q locations and the thread's masks each have a copy that shows what has changed. */
    uint32_t q_locations[VECTOR_PREDICATES][PREDICATE_DWORDS], known_locations[VECTOR_PREDICATES][PREDICATE_DWORDS];
    uint8_t known_masks[VECTOR_PREDICATES][VREG_BYTES];
    uint8_t code[FUZZ_MAX_CODE_BYTES];
    uint32_t memory[CASE_MEMORY_BYTES / sizeof(uint32_t)];
    uint8_t margin[VREG_BYTES]; /* so that a store which should have faulted gives a difference, and no crash */
};

static void find_places(struct case_machine *machine, uint32_t location_count, uint32_t **places)
{
    struct thread *t = machine->thread;
    for (unsigned i = 0; i < GENERAL_REGISTERS; i++)
        places[LOCATION_R + i] = &t->r[i];
    for (unsigned i = 0; i < PREDICATE_REGISTERS; i++)
        places[LOCATION_P + i] = &t->p[i];
    for (unsigned i = 0; i < CASE_CONTROLS; i++)
        places[LOCATION_CONTROL + i] = &t->c[case_controls[i]];
    for (unsigned i = 0; i < VECTOR_REGISTERS; i++)
        places[LOCATION_V + i] = (uint32_t *)&t->v[i];
    for (unsigned i = 0; i < VECTOR_PREDICATES; i++)
        places[LOCATION_Q + i] = machine->q_locations[i];
    for (unsigned i = 0; LOCATION_HIDDEN + i < location_count; i++)
        places[LOCATION_HIDDEN + i] = (uint32_t *)&t->hidden[i];
    places[LOCATION_EXIT] = &machine->exit;
    places[LOCATION_MEMORY] = machine->memory;
}

void *hexagon_create_case_machine(const struct fuzz_layout *layout, enum host host, uint32_t **places,
                                  hexwave_error *error)
{
    struct case_machine *machine = calloc(1, sizeof *machine);
    if (!machine) {
        fail_no_memory(error);
        return NULL;
    }
    struct region code = {CASE_CODE, sizeof machine->code, machine->code, ACCESS_EXECUTE, "the code"};
    struct region memory = {CASE_MEMORY, CASE_MEMORY_BYTES, (uint8_t *)machine->memory, ACCESS_READ | ACCESS_WRITE,
                            "the memory"};
    if (space_add(&machine->space, code, error) && space_add(&machine->space, memory, error))
        machine->thread =
            hexagon_thread_create(&(struct machine){layout->target, host, layout->setting, &machine->space}, error);
    if (!machine->thread) {
        hexagon_destroy_case_machine(machine);
        return NULL;
    }
    find_places(machine, layout->location_count, places);
    return machine;
}

void hexagon_destroy_case_machine(void *context)
{
    struct case_machine *machine = context;
    if (machine->thread)
        hexagon_thread_destroy(machine->thread);
    space_free(&machine->space);
    free(machine);
}

void hexagon_use_case_compiler(void *context, struct compiler *compiler, struct fuzz_tally *tally)
{
    struct case_machine *machine = context;
    machine->compiler = compiler;
    machine->tally = tally;
}

static void load_predicates(struct case_machine *machine)
{
    struct thread *t = machine->thread;
    for (unsigned i = 0; i < PREDICATE_REGISTERS; i++)
        t->p[i] &= UINT8_MAX;
    for (unsigned i = 0; i < VECTOR_PREDICATES; i++) {
        if (memcmp(machine->q_locations[i], machine->known_locations[i], sizeof machine->q_locations[i]) == 0)
            continue;
        hexagon_spread_predicate(machine->known_masks[i], machine->q_locations[i], t->machine.vector_bytes);
        memcpy(&t->q[i], machine->known_masks[i], VREG_BYTES);
        memcpy(machine->known_locations[i], machine->q_locations[i], sizeof machine->q_locations[i]);
    }
}

static void store_predicates(struct case_machine *machine)
{
    const struct thread *t = machine->thread;
    for (unsigned i = 0; i < VECTOR_PREDICATES; i++) {
        if (memcmp(&t->q[i], machine->known_masks[i], VREG_BYTES) == 0)
            continue;
        memcpy(machine->known_masks[i], &t->q[i], VREG_BYTES);
        hexagon_pack_predicate(machine->q_locations[i], machine->known_masks[i], t->machine.vector_bytes);
        memcpy(machine->known_locations[i], machine->q_locations[i], sizeof machine->q_locations[i]);
    }
}

static void start_case(struct case_machine *machine, const uint8_t *code, size_t size)
{
    struct region *region = &machine->space.regions[0];
    if (size != region->size || memcmp(code, machine->code, size) != 0) {
        memcpy(machine->code, code, size);
        region->size = size;
        machine->space.revision++;
    }
    machine->thread->pc = CASE_CODE;
    machine->thread->reservation = 0;
    machine->thread->granted = machine->thread->budget = 0; /* the counters start from zero */
    load_predicates(machine);
}

hexwave_status hexagon_run_case(void *context, const uint8_t *code, size_t size, hexwave_error *error)
{
    struct case_machine *machine = context;
    struct thread *t = machine->thread;
    start_case(machine, code, size);
    uint64_t compiled = 0;
    hexwave_status status = hexagon_run_raw_with(t, MAX_INSTRUCTIONS, machine->compiler, &compiled);
    if (machine->tally) {
        machine->tally->instructions += instructions_executed(t);
        machine->tally->compiled_instructions += compiled;
    }
    store_predicates(machine);
    machine->exit = t->pc - CASE_CODE - size;
    if (status == HEXWAVE_STOPPED)
        fail(error, status, "still running after %d instructions", MAX_INSTRUCTIONS);
    else if (status != HEXWAVE_OK)
        hexagon_report(t, error);
    return status;
}

hexwave_status hexagon_trace_case(const struct fuzz_case *test, case_visitor *visit, void *context, uint32_t *exit)
{
    uint32_t *places[LOCATION_LIMIT];
    hexwave_error unread;
    struct case_machine *machine = hexagon_create_case_machine(test->layout, HOST_scalar, places, &unread);
    if (!machine)
        return HEXWAVE_BAD_INPUT;
    for (uint32_t i = 0; i < test->listed_count; i++) {
        const struct fuzz_location *facts = &test->layout->locations[test->listed[i]];
        memcpy(places[test->listed[i]], test->image + facts->offset, facts->size);
    }
    start_case(machine, test->code, test->code_size);

    hexwave_status status = HEXWAVE_STOPPED;
    for (int packets = 0; status == HEXWAVE_STOPPED && packets < MAX_INSTRUCTIONS; packets++) {
        struct hex_packet packet;
        if (hexagon_packet_at(test, machine->thread->pc - CASE_CODE, &packet))
            visit(context, machine->thread, &packet);
        status = hexagon_run_raw(machine->thread, 1);
    }
    *exit = machine->thread->pc - CASE_CODE - test->code_size;
    hexagon_destroy_case_machine(machine);
    return status;
}
