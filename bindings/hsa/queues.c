/* Each queue has a thread, which takes its packets one at a time, as if all had the barrier bit. */
#include "bindings/hsa/device_lock.h"
#include "bindings/hsa/packets.h"
#include "emu/support/pages.h"

#include <stdatomic.h>

/* A queue's handle is its address, and kernels read it there. */
struct queue {
    amd_queue_t shown;
    hexwave_buffer *buffer; /* that holds all this */
    atomic_bool is_destroyed;
    struct queue *next; /* among those that await a thread */
    _Alignas(sizeof(union packet)) union packet ring[];
};

static size_t queue_bytes(uint32_t packets) { return sizeof(struct queue) + packets * sizeof(union packet); }

static void free_queue(struct queue *queue)
{
    hsa_signal_destroy(queue->shown.hsa_queue.doorbell_signal);
    lock_device(USER_CALL);
    hexwave_buffer_destroy(queue->buffer);
    unlock_device();
    pages_free(queue, queue_bytes(queue->shown.hsa_queue.size));
}

static void finish_packet(struct queue *queue, union packet *packet)
{
    const uint64_t start = ticks_now();
    amd_signal_t *completion = packet->barrier.completion_signal;
    process(packet, &queue->shown);
    packet->type = HSA_PACKET_TYPE_INVALID;
    queue->shown.read_dispatch_id++;
    complete(completion, start);
}

static void serve(struct queue *queue)
{
    for (;;) {
        struct watch watch = start_watch();
        if (queue->is_destroyed)
            break;
        watch_signal(&watch, queue->shown.hsa_queue.doorbell_signal);
        union packet *packet = &queue->ring[queue->shown.read_dispatch_id & (queue->shown.hsa_queue.size - 1)];
        if (is_ready(packet, &watch))
            finish_packet(queue, packet);
        else
            sleep_on(watch, FOREVER);
    }
    free_queue(queue);
}

/* A thread outlives its queue, and takes the next. At exit HIP 6.3 probes a thread of its own that has ended, and
 * crashes if the stacks of other ended threads have pushed that one out of glibc's cache. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t has_queue;
    struct queue *unserved;
    unsigned idle; /* beyond those that the unserved queues need */
} servers = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};

static void *serve_queues(void *unused)
{
    for (pthread_mutex_lock(&servers.lock);; servers.idle++) {
        while (!servers.unserved)
            pthread_cond_wait(&servers.has_queue, &servers.lock);
        struct queue *queue = servers.unserved;
        servers.unserved = queue->next;
        pthread_mutex_unlock(&servers.lock);
        serve(queue);
        pthread_mutex_lock(&servers.lock);
    }
    return unused;
}

static void start_serving(struct queue *queue)
{
    pthread_mutex_lock(&servers.lock);
    queue->next = servers.unserved;
    servers.unserved = queue;
    if (servers.idle > 0)
        servers.idle--;
    else
        start_thread(serve_queues, NULL);
    pthread_cond_signal(&servers.has_queue);
    pthread_mutex_unlock(&servers.lock);
}

static bool set_up(struct queue *queue, uint32_t size, uint32_t type)
{
    static _Atomic uint64_t count;
    queue->shown =
        (amd_queue_t){{type, HSA_QUEUE_FEATURE_KERNEL_DISPATCH, queue->ring, create_signal(0), size, .id = count++},
                      .group_segment_aperture_base_hi = HEXWAVE_SHARED_APERTURE_HIGH,
                      .private_segment_aperture_base_hi = HEXWAVE_PRIVATE_APERTURE_HIGH};
    for (uint32_t i = 0; i < size; i++)
        atomic_init(&queue->ring[i].type, HSA_PACKET_TYPE_INVALID);
    hexwave_buffer_options options = {queue_bytes(size), queue, "a queue", .read_only = true, .host_address = true};
    lock_device(USER_CALL);
    queue->buffer = hexwave_buffer_create(runtime.device, &options, &(hexwave_error){0});
    unlock_device();
    return queue->buffer && queue->shown.hsa_queue.doorbell_signal;
}

/* A fault ends the process with hexwave's report, so the callback has nothing to be told. */
EXPORT hsa_status_t hsa_queue_create(const struct agent *agent, uint32_t size, uint32_t type, const void *callback,
                                     void *data, uint32_t scratch_bytes, uint32_t lds_bytes, struct queue **created)
{
    (void)callback, (void)data, (void)scratch_bytes, (void)lds_bytes;
    if (agent != &gpu_agent)
        return agent == &cpu_agent ? HSA_STATUS_ERROR_INVALID_QUEUE_CREATION : HSA_STATUS_ERROR_INVALID_AGENT;
    if (!created || __builtin_popcount(size) != 1 || size > MAX_QUEUE_PACKETS || type > HSA_QUEUE_TYPE_COOPERATIVE)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    size = size < MIN_QUEUE_PACKETS ? MIN_QUEUE_PACKETS : size;
    struct queue *queue = pages_allocate(queue_bytes(size));
    if (!queue)
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    if (!set_up(queue, size, type)) {
        free_queue(queue);
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    }
    start_serving(queue);
    *created = queue;
    return HSA_STATUS_SUCCESS;
}

/* Its thread frees it, once the packet in hand is finished. */
EXPORT hsa_status_t hsa_queue_destroy(struct queue *queue)
{
    if (!queue)
        return HSA_STATUS_ERROR_INVALID_QUEUE;
    queue->is_destroyed = true;
    wake_all();
    return HSA_STATUS_SUCCESS;
}

EXPORT uint64_t hsa_queue_load_read_index_relaxed(amd_queue_t *queue) { return queue->read_dispatch_id; }
ACQUIRING_FORMS(hsa_queue_load_read_index);

EXPORT uint64_t hsa_queue_load_write_index_relaxed(amd_queue_t *queue) { return queue->write_dispatch_id; }
ACQUIRING_FORMS(hsa_queue_load_write_index);

EXPORT void hsa_queue_store_write_index_relaxed(amd_queue_t *queue, uint64_t value)
{
    queue->write_dispatch_id = value;
}
RELEASING_FORMS(hsa_queue_store_write_index);

EXPORT uint64_t hsa_queue_add_write_index_relaxed(amd_queue_t *queue, uint64_t value)
{
    return atomic_fetch_add(&queue->write_dispatch_id, value);
}
ALL_FORMS(hsa_queue_add_write_index);

EXPORT uint64_t hsa_queue_cas_write_index_relaxed(amd_queue_t *queue, uint64_t expected, uint64_t value)
{
    atomic_compare_exchange_strong(&queue->write_dispatch_id, &expected, value);
    return expected;
}
ALL_FORMS(hsa_queue_cas_write_index);
