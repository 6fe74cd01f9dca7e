#include "emu/tools/cli/bench/measurement.h"

#include "emu/support/array.h"
#include "emu/support/error.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int compare_reals(double a, double b) { return (a > b) - (a < b); }
static int ascending(const void *a, const void *b) { return compare_reals(*(const double *)a, *(const double *)b); }

struct timing timing_of(double *samples, size_t count)
{
    qsort(samples, count, sizeof *samples, ascending);
    return (struct timing){(samples[(count - 1) / 2] + samples[count / 2]) / 2, samples[0], samples[count - 1]};
}

bool measurements_add(struct measurements *list, struct measurement measurement, hexwave_error *error)
{
    return ARRAY_APPEND(list->all, list->count, list->capacity, measurement) || fail_no_memory(error);
}

double speedup(const struct measurement *opcode) { return opcode->reference_seconds / opcode->seconds.median; }
static double spread_percent(struct timing timing) { return 100 * (timing.slowest - timing.fastest) / timing.median; }

static int in_report_order(const void *left, const void *right)
{
    const struct measurement *a = left, *b = right;
    if (a->is_opcode != b->is_opcode)
        return a->is_opcode ? -1 : 1;
    return a->is_opcode ? compare_reals(speedup(a), speedup(b)) : strcmp(a->name, b->name);
}

void measurements_sort(struct measurements *list) { qsort(list->all, list->count, sizeof *list->all, in_report_order); }

static void print_opcodes(const struct measurement *opcodes, size_t count)
{
    printf("%-40s%-13s%-8s%10s%8s%14s%10s\n", "opcode", "target", "host", "ns", "spread", "reference ns", "speed-up");
    double logarithms = 0;
    for (const struct measurement *m = opcodes; m < opcodes + count; m++) {
        printf("%-40s%-13s%-8s%10.2f%7.0f%%%14.1f%10.1f\n", m->name, m->target, m->host, m->seconds.median * 1e9,
               spread_percent(m->seconds), m->reference_seconds * 1e9, speedup(m));
        logarithms += log(speedup(m));
    }
    printf("geometric mean of %zu speed-ups: %.1f\n", count, exp(logarithms / (double)count));
}

static void print_kernels(const struct measurement *kernels, size_t count)
{
    printf("%-24s%-13s%-8s%10s%8s%12s%14s%10s\n", "kernel", "target", "host", "ms", "spread", "M instr/s",
           "G lane-ops/s", "G MAC/s");
    for (const struct measurement *m = kernels; m < kernels + count; m++) {
        double seconds = m->seconds.median;
        printf("%-23s %-13s%-8s%10.3f%7.0f%%%12.0f%14.1f", m->name, m->target, m->host, seconds * 1e3,
               spread_percent(m->seconds), (double)m->instructions / seconds / 1e6,
               (double)m->lane_operations / seconds / 1e9);
        if (m->macs)
            printf("%10.1f", (double)m->macs / seconds / 1e9);
        putchar('\n');
    }
}

void measurements_print_table(const struct measurements *list)
{
    size_t opcodes = 0;
    while (opcodes < list->count && list->all[opcodes].is_opcode)
        opcodes++;
    if (opcodes > 0)
        print_opcodes(list->all, opcodes);
    if (opcodes > 0 && opcodes < list->count)
        putchar('\n');
    if (opcodes < list->count)
        print_kernels(list->all + opcodes, list->count - opcodes);
}
