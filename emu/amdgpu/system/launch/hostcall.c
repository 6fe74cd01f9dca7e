#include "emu/amdgpu/system/launch/hostcall.h"

#include "emu/amdgpu/system/launch/print.h"
#include "emu/amdgpu/system/launch/sparse_buffer.h"
#include "emu/amdgpu/system/scheduler/residency.h"
#include "emu/support/array.h"

#include <stdlib.h>

enum {
    SERVICE_PRINTF = 2,
    PACKET_READY = 1,
    PAYLOAD_LANES = 64,
    PAYLOAD_WORDS = 8,
    MAX_MESSAGE_BYTES = 1 << 20,
    MAX_OPEN_MESSAGES = 1 << 26,

    /* A lane's first word describes the rest as part of a longer message. */
    MESSAGE_BEGINS = 1,
    MESSAGE_ENDS = 2,
    MESSAGE_LENGTH_SHIFT = 5,
    MESSAGE_LENGTH_BITS = 3,
    MESSAGE_ID_SHIFT = 8,

    PRINT_TO_ERRORS = 1, /* in a printf message's first word */
};

struct packet {
    uint64_t next, lanes;
    uint32_t service, control;
};

struct payload {
    uint64_t lanes[PAYLOAD_LANES][PAYLOAD_WORDS];
};

/* The stacks link packets by index, with a tag above it that keeps a link from being zero. The payloads come last. */
struct hostcall_memory {
    uint64_t packets_address, payloads_address, doorbell_address, free_stack, ready_stack, index_mask;
    struct {
        uint64_t kind, value, mailbox_address, event;
    } doorbell;
    uint64_t mailbox;
    struct packet packets[];
};

struct message {
    uint8_t *bytes;
    size_t size, capacity;
    bool open;
    size_t next_free;
};

/* The device's side takes it that a packet is always free, so there are more than there can be waves. */
static size_t packets_needed(const struct dispatch *dispatch)
{
    size_t count = 1;
    for (const uint64_t waves = resident_waves_at_most(dispatch); count <= waves;)
        count *= 2;
    return count;
}

static size_t packet_count(const hexwave_buffer *buffer)
{
    return (hexwave_buffer_size(buffer) - sizeof(struct hostcall_memory)) /
           (sizeof(struct packet) + sizeof(struct payload));
}

bool hostcall_buffer_suffices(const hexwave_buffer *buffer, const struct dispatch *dispatch)
{
    return buffer && packet_count(buffer) >= packets_needed(dispatch);
}

static size_t payloads_offset(size_t packets)
{
    return sizeof(struct hostcall_memory) + packets * sizeof(struct packet);
}

hexwave_buffer *hostcall_buffer_create(const struct dispatch *dispatch, hexwave_error *error)
{
    size_t count = packets_needed(dispatch);
    size_t size = payloads_offset(count) + count * sizeof(struct payload);
    hexwave_buffer *buffer = sparse_buffer_create(dispatch->module->device, size, "the hostcall buffer", error);
    if (!buffer)
        return NULL;
    struct hostcall_memory *memory = hexwave_buffer_data(buffer);
    uint64_t address = hexwave_buffer_address(buffer);
    memory->packets_address = address + offsetof(struct hostcall_memory, packets);
    memory->payloads_address = address + payloads_offset(count);
    memory->doorbell_address = address + offsetof(struct hostcall_memory, doorbell);
    memory->doorbell.mailbox_address = address + offsetof(struct hostcall_memory, mailbox);
    memory->index_mask = count - 1;
    for (size_t i = 0; i < count; i++) {
        memory->packets[i].next = memory->free_stack;
        memory->free_stack = count + i;
    }
    return buffer;
}

static struct message *open_message(struct hostcall *hostcall)
{
    size_t id = hostcall->first_free_message;
    if (id == hostcall->message_count &&
        (id == MAX_OPEN_MESSAGES || !ARRAY_APPEND(hostcall->messages, hostcall->message_count,
                                                  hostcall->message_capacity, (struct message){.next_free = id + 1})))
        return NULL;
    struct message *message = &hostcall->messages[id];
    hostcall->first_free_message = message->next_free;
    message->open = true;
    return message;
}

static void close_message(struct hostcall *hostcall, struct message *message)
{
    free(message->bytes);
    *message = (struct message){.next_free = hostcall->first_free_message};
    hostcall->first_free_message = (size_t)(message - hostcall->messages);
}

static bool append(struct message *message, const uint64_t *words, size_t count)
{
    size_t size = message->size + count * sizeof *words;
    if (size > MAX_MESSAGE_BYTES || !ARRAY_RESERVE(message->bytes, message->capacity, size + 1))
        return false;
    memcpy(message->bytes + message->size, words, count * sizeof *words);
    message->bytes[size] = '\0';
    message->size = size;
    return true;
}

static int64_t print_message(const struct hostcall *hostcall, const struct message *message)
{
    uint64_t control;
    if (message->size <= sizeof control)
        return -1;
    memcpy(&control, message->bytes, sizeof control);
    struct print_arguments arguments = {.bytes = message->bytes + sizeof control,
                                        .size = message->size - sizeof control};
    const char *format = (const char *)arguments.bytes;
    if (!print_take_string(&arguments)) /* Triton sends an assertion's text without its NUL */
        arguments.size = 0;
    return print_formatted(hostcall->output, control & PRINT_TO_ERRORS ? 2 : 1, format, arguments);
}

/* The answer replaces the first word: the descriptor for the next part, or printf's result. */
static bool serve_lane(struct hostcall *hostcall, uint64_t words[PAYLOAD_WORDS])
{
    uint64_t descriptor = words[0], id = descriptor >> MESSAGE_ID_SHIFT;
    struct message *message = descriptor & MESSAGE_BEGINS    ? open_message(hostcall)
                              : id < hostcall->message_count ? &hostcall->messages[id]
                                                             : NULL;
    if (!message || !message->open ||
        !append(message, words + 1, bit_field(descriptor, MESSAGE_LENGTH_SHIFT, MESSAGE_LENGTH_BITS)))
        return false;
    if (descriptor & MESSAGE_ENDS) {
        const int64_t length = print_message(hostcall, message);
        close_message(hostcall, message);
        words[0] = (uint64_t)length;
        return length >= 0;
    }
    id = (uint64_t)(message - hostcall->messages);
    words[0] = id << MESSAGE_ID_SHIFT | (descriptor & low_bits(MESSAGE_ID_SHIFT) & ~(uint64_t)MESSAGE_BEGINS);
    return true;
}

/* Empties the ready stack, and returns its packets linked oldest first. */
static uint64_t take_ready_packets(struct hostcall_memory *memory, size_t count)
{
    uint64_t newer = 0, link = __atomic_exchange_n(&memory->ready_stack, 0, __ATOMIC_ACQ_REL);
    for (size_t taken = 0; link && taken < count; taken++) {
        struct packet *packet = &memory->packets[link & (count - 1)];
        uint64_t older = packet->next;
        packet->next = newer;
        newer = link;
        link = older;
    }
    return newer;
}

static bool serve_ready_packets(struct hostcall *hostcall, struct wave *wave)
{
    struct hostcall_memory *memory = hexwave_buffer_data(hostcall->buffer);
    size_t count = packet_count(hostcall->buffer);
    struct payload *payloads = (struct payload *)((uint8_t *)memory + payloads_offset(count));
    uint64_t link = take_ready_packets(memory, count);
    for (size_t served = 0; link && served < count; served++) {
        size_t index = link & (count - 1);
        struct packet *packet = &memory->packets[index];
        if (packet->service != SERVICE_PRINTF)
            return wave_fail(wave, HEXWAVE_BAD_INSTRUCTION, NO_LANE,
                             "unsupported hostcall service %u: only printf and assert are served", packet->service);
        for (int lane = 0; lane < PAYLOAD_LANES; lane++)
            if (packet->lanes >> lane & 1 && !serve_lane(hostcall, payloads[index].lanes[lane]))
                return wave_fail(wave, HEXWAVE_TRAPPED, lane, "a printf message is malformed, or longer than 1 MiB");
        link = packet->next;
        __atomic_fetch_and(&packet->control, ~(uint32_t)PACKET_READY, __ATOMIC_RELEASE);
    }
    return true;
}

static bool answer_interrupt(struct wave *wave)
{
    struct hostcall *hostcall = wave->gang->dispatch->context;
    pthread_mutex_lock(&hostcall->lock);
    bool served = serve_ready_packets(hostcall, wave);
    pthread_mutex_unlock(&hostcall->lock);
    return served;
}

void hostcall_start(struct hostcall *hostcall, hexwave_buffer *buffer, hexwave_sink output, struct dispatch *dispatch)
{
    *hostcall = (struct hostcall){.buffer = buffer, .output = output, .lock = PTHREAD_MUTEX_INITIALIZER};
    dispatch->interrupt = answer_interrupt;
    dispatch->context = hostcall;
}

void hostcall_finish(struct hostcall *hostcall)
{
    for (size_t id = 0; id < hostcall->message_count; id++)
        free(hostcall->messages[id].bytes);
    free(hostcall->messages);
    pthread_mutex_destroy(&hostcall->lock);
}
