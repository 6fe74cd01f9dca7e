#include "emu/hexagon/state/fault_report.h"

#include "emu/runtime/guest.h"
#include "emu/support/error.h"
#include "isa/hexagon/decode.h"
#include "isa/hexagon/legality.h"

enum { MAX_REASON_BYTES = 512 };

hexwave_status hexagon_fault_status(const struct fault *fault)
{
    switch (fault->kind) {
    case FAULT_NONE: return HEXWAVE_OK;
    case FAULT_MISALIGNED: return HEXWAVE_MISALIGNED;
    case FAULT_BAD_PACKET:
    case FAULT_UNSUPPORTED: return HEXWAVE_BAD_INSTRUCTION;
    case FAULT_REPORTED: return HEXWAVE_TRAPPED;
    default: return HEXWAVE_BAD_ACCESS;
    }
}

static void report_bad_packet(const struct thread *t, hexwave_error *error)
{
    const struct region *region = space_find(t->machine.space, t->pc);
    size_t offset = t->pc - region->base;
    struct hex_packet packet;
    enum hex_decode_status status = hex_decode(region->data + offset, region->size - offset, t->pc, &packet);
    char reason[MAX_REASON_BYTES] = "";
    struct text why = text_in(reason, sizeof reason);
    if (status != HEX_DECODED)
        fail(error, HEXWAVE_BAD_INSTRUCTION, "invalid instruction: %s", hex_decode_problem(status));
    else if (!hex_packet_is_legal(&packet, t->machine.target, &why))
        fail(error, HEXWAVE_BAD_INSTRUCTION, "illegal packet: %s", reason);
    else
        fail(error, HEXWAVE_BAD_INSTRUCTION, "illegal packet: its instructions wait for each other's results");
}

static void report_cause(const struct thread *t, hexwave_error *error)
{
    const struct fault *fault = &t->fault;
    hexwave_status status = hexagon_fault_status(fault);
    switch (fault->kind) {
    case FAULT_ACCESS:
    case FAULT_FETCH: space_fail_access(t->machine.space, fault->address, fault->size, fault->access, error); break;
    case FAULT_MISALIGNED:
        fail(error, status, "misaligned %s of %u bytes at address 0x%x",
             fault->access == ACCESS_EXECUTE ? "instruction fetch"
             : fault->access == ACCESS_WRITE ? "write"
                                             : "read",
             fault->size, fault->address);
        break;
    case FAULT_BAD_PACKET: report_bad_packet(t, error); break;
    case FAULT_UNSUPPORTED: fail(error, status, "unsupported instruction %s", hex_opcode_name(fault->opcode)); break;
    case FAULT_FRAME_LIMIT:
        fail(error, status, "stack overflow: a frame at address 0x%x would lie below FRAMELIMIT, 0x%x", fault->address,
             t->c[CONTROL_FRAMELIMIT]);
        break;
    default: break;
    }
}

void hexagon_report(const struct thread *t, hexwave_error *error)
{
    const struct fault *fault = &t->fault;
    report_cause(t, error);
    if (t->machine.module)
        module_add_place(t->machine.module, t->pc, error);
    else
        error_add(error, "\n  pc 0x%x", t->pc);

    /* Out here the pc says little, but the last call may. */
    bool is_outside_code = fault->kind == FAULT_FETCH || t->pc - t->machine.builtin_base < t->machine.builtin_size;
    if (is_outside_code && t->machine.module && space_access(t->machine.space, t->r[REG_LR], 1, ACCESS_EXECUTE)) {
        error_add(error, "\n  the last call returns to:");
        module_add_place(t->machine.module, t->r[REG_LR], error);
    }
    if (fault->kind == FAULT_ACCESS || fault->kind == FAULT_FETCH)
        space_add_nearest(t->machine.space, fault->address, fault->size, fault->access, error);
}
