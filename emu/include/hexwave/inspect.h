/* Seeing inside a launch: traces, profiles, and which instruction wrote an output.
 *
 * Point a launch's `inspection` at one of these. Any of its parts may be used together; zero turns each off. */
#ifndef HEXWAVE_INSPECT_H
#define HEXWAVE_INSPECT_H

#include <hexwave/hexwave.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each instruction or packet, with the values that it wrote. The launch runs on one thread, so that a trace repeats. */
typedef struct hexwave_trace {
    hexwave_sink sink;         /* gets the text as it comes, on stream 2 */
    const uint32_t *workgroup; /* x, y and z; default: all */
    uint32_t waves;            /* a bit for each wave of a workgroup; default: all */
    uint64_t lanes;            /* a bit for each lane, or for each word of an HVX vector; default: all */
    const char *symbol;        /* only the code of this function */
    uint64_t skip, count;      /* of the instructions that those leave; default: none skipped, and no end */
} hexwave_trace;

/* Asks for the last store to some bytes of a buffer. The launch runs on one thread, and fills in the rest. */
typedef struct hexwave_watch {
    const hexwave_buffer *buffer;
    size_t offset, size;

    bool written;
    uint64_t pc; /* as a listing shows it */
    uint32_t workgroup[3], wave;
    int lane;         /* -1 if the store is no single lane's */
    char place[1024]; /* all of that as in a fault report: indented lines, each after a newline */
} hexwave_watch;

typedef struct hexwave_inspection {
    hexwave_trace trace;
    /* These two are written, on stream 2, once the launch has finished or has been stopped. */
    hexwave_sink profile;   /* a summary, then disassembly with counts and source lines */
    hexwave_sink callgrind; /* the same counts, for KCachegrind */
    hexwave_watch *watches;
    size_t watch_count;
} hexwave_inspection;

#ifdef __cplusplus
}
#endif

#endif
