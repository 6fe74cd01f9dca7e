#include "emu/hexagon/translate/schedule.h"

#include "emu/hexagon/interpreter/handlers.h"

static bool exclude_each_other(const struct step *a, const struct step *b)
{
    return step_is_conditional(a) && a->in[IN_CONDITION] == b->in[IN_CONDITION] && a->negated != b->negated &&
           step_reads_new(a, IN_CONDITION) == step_reads_new(b, IN_CONDITION);
}

/* A bit for each input of `reader` that needs the value which `writer` overwrites in `place`. */
static unsigned endangered_inputs(const struct step *reader, const struct step *writer, cell place)
{
    if (reader == writer ? !(writer->flags & BINDING_DISTINCT_OUTPUTS) : exclude_each_other(reader, writer))
        return 0;
    unsigned inputs = 0;
    for (int i = 0; i < STEP_INPUTS; i++)
        inputs |= (reader->in[i] == place) << i;
    return inputs & ~reader->new_inputs;
}

static bool is_needed(const struct lowered *lowered, uint32_t readers, const struct step *writer, cell place)
{
    for (; readers && place != NO_CELL; readers &= readers - 1)
        if (endangered_inputs(&lowered->steps[__builtin_ctz(readers)], writer, place))
            return true;
    return false;
}

static bool decides_jump(const struct lowered *lowered, uint32_t waiting, const struct step *step)
{
    for (; waiting; waiting &= waiting - 1) {
        const struct step *jump = &lowered->steps[__builtin_ctz(waiting)];
        if (jump->kind == STEP_JUMP)
            return step_is_conditional(jump) && jump->in[IN_CONDITION] == step->out[0];
    }
    return false;
}

/* A copy costs most, that of a vector above all. A comparison is best kept next to its jump. */
static unsigned cost_of_going_next(const struct lowered *lowered, uint32_t waiting, int index)
{
    enum { PARTED_FROM_JUMP = 1, WORD_COPY = 2, VECTOR_COPY = 3 };
    const struct step *step = &lowered->steps[index];
    unsigned cost = decides_jump(lowered, waiting, step) ? PARTED_FROM_JUMP : 0;
    for (int i = 0; i < UOP_OUTPUTS; i++)
        if (is_needed(lowered, waiting & ~(1u << index), step, step->out[i]))
            cost += is_vector_cell(step->out[i]) ? VECTOR_COPY : WORD_COPY;
    return cost;
}

static int choose_next(const struct lowered *lowered, uint32_t waiting, uint32_t ready)
{
    int best = __builtin_ctz(ready);
    if (ready == 1u << best)
        return best;
    for (unsigned least = UINT32_MAX; ready && least > 0; ready &= ready - 1) {
        unsigned cost = cost_of_going_next(lowered, waiting, __builtin_ctz(ready));
        if (cost < least) {
            least = cost;
            best = __builtin_ctz(ready);
        }
    }
    return best;
}

/* Gives the step that makes the copy. */
static struct step save_old_value(struct lowered *lowered, uint32_t readers, cell place)
{
    struct step copy = step_of_kind(is_vector_cell(place) ? STEP_COPY_VECTOR : STEP_COMPUTE);
    copy.frequent = is_vector_cell(place) ? FREQUENT_none : FREQUENT_copy;
    copy.in[0] = place;
    copy.out[0] = take_temporary(lowered, is_vector_cell(place));
    for (; readers; readers &= readers - 1) {
        struct step *reader = &lowered->steps[__builtin_ctz(readers)];
        for (int i = 0; i < STEP_INPUTS; i++)
            if (reader->in[i] == place && !step_reads_new(reader, i))
                reader->in[i] = copy.out[0];
    }
    return copy;
}

bool hexagon_schedule(struct lowered *lowered, struct schedule *schedule)
{
    schedule->count = 0;
    for (uint32_t waiting = (1u << lowered->count) - 1; waiting;) {
        uint32_t ready = steps_ready(lowered, waiting);
        if (!ready)
            return false;
        int next = choose_next(lowered, waiting, ready);
        const struct step *step = &lowered->steps[next];
        for (int i = 0; i < UOP_OUTPUTS; i++)
            if (is_needed(lowered, waiting, step, step->out[i]))
                schedule->steps[schedule->count++] = save_old_value(lowered, waiting, step->out[i]);
        schedule->steps[schedule->count++] = *step;
        waiting &= ~(1u << next);
    }
    return true;
}
