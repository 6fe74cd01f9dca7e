/* What a checked launch has found. */
#pragma once

#include <hexwave/hexwave.h>

enum finding_kind {
    FINDING_EARLY_USE, /* of a register or of LDS, before the wait for its load */
    FINDING_RACE,
    FINDING_UNDEFINED,
    FINDING_BARRIER,
    FINDING_PAIR,
    FINDING_LDS_RANGE,
    FINDING_DROPPED_BITS,
    FINDING_HIDDEN_BITS,
    FINDING_SURPRISE, /* the device does not do what the instruction suggests */
};

/* Start from {0}. */
struct findings {
    const hexwave_module *module;
    struct finding_place *places; /* a hash table, made on first need */
    size_t count, shown;
    enum finding_kind draft_kind;
    unsigned shown_kinds;  /* a bit for each */
    bool is_out_of_memory; /* a checker could not keep its records */
    hexwave_error draft, report;
};

/* Starts a finding with its cause and place, and gives it to be added to. Gives NULL if one of its kind is known at
 * `pc`, or at `other_pc` with the two the other way round. Where there is no second place, `other_pc` is `pc`. */
hexwave_error *finding_begin(struct findings *findings, enum finding_kind kind, uint64_t pc, uint64_t other_pc,
                             const char *format, ...) __attribute__((format(printf, 5, 6)));
/* Adds a line that says what the other place is, and that place. */
void finding_add_other(struct findings *findings, uint64_t pc, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Says where the undefined value at `pc` was first read, and from what. */
void finding_add_origin(struct findings *findings, uint64_t pc, uint64_t origin, const char *source);
void finding_end(struct findings *findings);

/* Frees the findings, and gives the launch's verdict. If it did not finish, they follow the error that stopped it. */
bool findings_conclude(struct findings *findings, bool finished, hexwave_error *error);
