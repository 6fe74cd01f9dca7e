/* A unit's text: its regions, and the tables that describe it. Only numbers come from the guest. */
#include "emu/hexagon/compile/emitter.h"
#include "emu/hexagon/interpreter/code_cache.h"
#include "emu/hexagon/opcodes/hvx/float/mode.h"
#include "emu/support/file.h"

#include <stdlib.h>

static unsigned emit_entries(struct emitter *e)
{
    unsigned count = 0;
    print(e, "static const struct unit_entry LOCAL(entries)[] = {\n");
    for (const struct block *block = e->graph->blocks; block < e->graph->blocks + e->graph->block_count; block++)
        if (block->first->is_entry) {
            print(e, "{%#xu, LOCAL(region%u)},\n", block->first->address, block->region->order);
            count++;
        }
    print(e, "};\n");
    return count;
}

static void emit_cells(struct emitter *e)
{
    print(e, "static const struct window_shape LOCAL(windows)[] = {\n");
    for (const struct window_shape *each = e->windows; each < e->windows + e->window_count; each++)
        print(e, "{%u, %#xu, %d, %d, %u, %u},\n", each->cell, each->pc, each->start, each->end, each->alignment_log2,
              each->access);
    print(e, "{0}};\nstatic const struct counted_opcode LOCAL(opcodes)[] = {\n");
    for (const struct counted_opcode *each = e->opcodes; each < e->opcodes + e->opcode_count; each++)
        print(e, "{%u, %u},\n", each->cell, each->opcode);
    print(e, "{0}};\n");
}

static const struct region *region_of(const struct graph *graph, const struct node *node)
{
    return space_find(graph->t->machine.space, node->address);
}

/* Packets that were added one after another mostly adjoin. */
static unsigned emit_spans(struct emitter *e)
{
    const struct node *const end = e->graph->nodes + e->graph->node_count;
    unsigned count = 0;
    print(e, "static const struct unit_span LOCAL(spans)[] = {\n");
    for (const struct node *first = e->graph->nodes, *node; first < end; first = node, count++) {
        const struct region *region = region_of(e->graph, first);
        uint32_t size = 0;
        for (node = first;
             node < end && node->address == first->address + size && region_holds(region, node->address, 1);)
            size += node++->size;
        print(e, "{%#xu, %u},\n", first->address, size);
    }
    print(e, "};\n");
    return count;
}

static void emit_words(struct emitter *e)
{
    print(e, "static const uint32_t LOCAL(words)[] = {\n");
    for (const struct node *node = e->graph->nodes; node < e->graph->nodes + e->graph->node_count; node++) {
        const struct region *region = region_of(e->graph, node);
        for (uint32_t at = 0, word; at < node->size; at += sizeof word) {
            memcpy(&word, region->data + (node->address - region->base) + at, sizeof word);
            print(e, "%#xu,", word);
        }
        print(e, "\n");
    }
    print(e, "};\n");
}

static void emit_exports(struct emitter *e)
{
    const unsigned entry_count = emit_entries(e), span_count = emit_spans(e);
    const enum hidden_bits_rule rule = !e->graph->uses_vectors ? NO_VECTORS
                                       : e->keeps_hidden_bits  ? KEEPS_HIDDEN_BITS
                                                               : ASSUMES_NO_HIDDEN_BITS;
    emit_cells(e);
    emit_words(e);
    print(e, "const struct unit_exports LOCAL(exports) = {\n"
             "LOCAL(entries), LOCAL(windows), LOCAL(opcodes), LOCAL(spans), LOCAL(words),\n");
    print(e, "%u, %zu, %zu, %u, %u, %d, %d};\n", entry_count, e->window_count, e->opcode_count, span_count,
          e->cell_count, rule, e->graph->has_writable_code);
}

static void emit_regions(struct emitter *e)
{
    const struct graph *graph = e->graph;
    for (unsigned i = 0; i < graph->block_count; i++)
        if (graph->ordered[i]->region == graph->ordered[i]) {
            print_signature(e, graph->ordered[i]);
            print(e, ";\n");
        }
    for (unsigned i = 0; i < graph->block_count; i++)
        if (graph->ordered[i]->region == graph->ordered[i])
            emit_region(e, graph->ordered[i]);
}

char *hexagon_emit_unit(const struct graph *graph, struct unit_settings settings)
{
    static const uint8_t host_vector_bytes[HOST_COUNT] = {[HOST_avx2] = 32, [HOST_avx512] = 64, [HOST_neon] = 16};
    char *text = NULL, *regions = NULL;
    size_t size, regions_size;
    struct emitter *e = calloc(1, sizeof *e);
    if (!e)
        return NULL;
    e->out = open_memstream(&regions, &regions_size);
    e->definitions = open_memstream(&text, &size);
    e->pendings = malloc((graph->op_count + LASTING_VECTORS) * sizeof *e->pendings);
    e->graph = graph;
    e->settings = settings;
    e->is_extended = has_extended_qfloat(&graph->t->machine);
    e->keeps_hidden_bits = graph->t->code->keeps_hidden_bits || graph->effects & OP_WRITES_HIDDEN;
    e->parts = (int)settings.vector_bytes / host_vector_bytes[settings.host];
    e->next_name = VALUES;
    e->has_failed = !e->out || !e->definitions || !e->pendings;
    if (!e->has_failed) {
        emit_regions(e);
        emit_exports(e);
    }
    bool is_whole = close_stream(e->out) && !e->has_failed && fputs(regions, e->definitions) >= 0;
    is_whole &= close_stream(e->definitions);
    free(regions);
    free(e->pendings);
    free(e->windows);
    free(e->opcodes);
    free(e);
    if (is_whole)
        return text;
    free(text);
    return NULL;
}
