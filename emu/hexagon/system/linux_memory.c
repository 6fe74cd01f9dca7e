/* Linux calls on the address space. Mappings grow down from the stack, and the heap up from the image. */
#include "emu/hexagon/system/files.h"
#include "emu/hexagon/system/linux.h"
#include "emu/hexagon/system/mapped_files.h"
#include "emu/hexagon/system/run.h"
#include "semantics/bits.h"

#include <errno.h>
#include <sys/mman.h>

enum { CALL_BRK = 214, CALL_MUNMAP, CALL_MREMAP, CALL_MMAP2 = 222, CALL_MPROTECT = 226, CALL_MADVISE = 233 };
enum { FILE_OFFSET_UNIT = 4096 };

static const char heap_name[] = "the heap", mapping_name[] = "mapped memory", shared_name[] = "shared memory";

static uint64_t whole_pages(uint64_t size) { return align_up(size, GUEST_PAGE); }

static bool is_page_range(uint32_t address, uint32_t size)
{
    return address % GUEST_PAGE == 0 && address + whole_pages(size) <= ADDRESS_SPACE;
}

static unsigned rights_of(uint32_t protection)
{
    return (protection & (PROT_READ | PROT_WRITE | PROT_EXEC) ? ACCESS_READ : 0) |
           (protection & PROT_WRITE ? ACCESS_WRITE : 0) | (protection & PROT_EXEC ? ACCESS_EXECUTE : 0);
}

static int32_t call_brk(struct process *process, const uint32_t *in)
{
    struct arena *arena = &process->module->arena;
    uint64_t old_end = whole_pages(process->heap_end), new_end = whole_pages(in[0]);
    bool grows = new_end > old_end;
    if (in[0] < process->module->image_end || new_end > MAPPING_LIMIT ||
        (grows && !arena_is_free(arena, old_end, new_end - old_end)))
        return (int32_t)process->heap_end;
    if (grows ? !arena_map(arena, old_end, new_end - old_end, ACCESS_READ | ACCESS_WRITE, heap_name, process->error)
              : !arena_unmap(arena, new_end, old_end - new_end, process->error))
        return process_fail(process);
    process->heap_end = in[0];
    return (int32_t)in[0];
}

static uint32_t find_room(const struct process *process, uint64_t size)
{
    return arena_find_free(&process->module->arena, size, whole_pages(process->heap_end) + GUEST_PAGE, MAPPING_LIMIT);
}

static int32_t call_mmap2(struct process *process, const uint32_t *in)
{
    struct arena *arena = &process->module->arena;
    uint32_t address = in[0], flags = in[3];
    uint64_t size = whole_pages(in[1]);
    bool is_fixed = flags & (MAP_FIXED | MAP_FIXED_NOREPLACE), is_file = !(flags & MAP_ANONYMOUS);
    bool is_shared = flags & MAP_SHARED, is_writable = in[2] & PROT_WRITE;
    if (size == 0 || !(flags & (MAP_SHARED | MAP_PRIVATE)) || (is_fixed && !is_page_range(address, in[1])))
        return -EINVAL;
    if (is_file && is_shared && is_writable)
        return -ENODEV;
    if (flags & MAP_FIXED_NOREPLACE && !arena_is_free(arena, address, size))
        return -EEXIST;
    if (!is_fixed)
        address = find_room(process, size);
    if (address == 0)
        return -ENOMEM;

    if (is_fixed && !arena_unmap(arena, address, size, process->error))
        return process_fail(process);
    const char *name = is_shared ? shared_name : mapping_name;
    struct mapped_file file = {.host_file = files_host(process, in[4]),
                               .address = address,
                               .offset = (uint64_t)in[5] * FILE_OFFSET_UNIT,
                               .is_shared = is_shared,
                               .follows_file = !is_writable};
    int32_t status = is_file ? mapped_file_add(process, file, size, &name) : 0;
    if (status < 0) {
        arena_clear(arena, address, size);
        return status;
    }
    if (!arena_map(arena, address, size, rights_of(in[2]), name, process->error))
        return process_fail(process);
    return (int32_t)address;
}

static int32_t call_munmap(struct process *process, const uint32_t *in)
{
    if (in[1] == 0 || !is_page_range(in[0], in[1]))
        return -EINVAL;
    return arena_unmap(&process->module->arena, in[0], whole_pages(in[1]), process->error) ? 0 : process_fail(process);
}

static int32_t call_mremap(struct process *process, const uint32_t *in)
{
    struct arena *arena = &process->module->arena;
    uint32_t address = in[0];
    uint64_t old_size = whole_pages(in[1]), new_size = whole_pages(in[2]);
    if (!is_page_range(address, in[1]) || old_size == 0 || new_size == 0 || in[3] & ~MREMAP_MAYMOVE)
        return -EINVAL;
    const struct region *found = space_find(&arena->space, address);
    if (!found || !region_holds(found, address, old_size))
        return -EFAULT;
    struct region old = *found;

    bool done;
    if (new_size <= old_size) {
        done = arena_unmap(arena, address + new_size, old_size - new_size, process->error);
    } else if (mapped_file_of(process, &old)) {
        return -ENOMEM;
    } else if (address + new_size <= MAPPING_LIMIT && arena_is_free(arena, address + old_size, new_size - old_size)) {
        done = arena_map(arena, address, new_size, old.allowed, old.name, process->error);
    } else {
        address = in[3] & MREMAP_MAYMOVE ? find_room(process, new_size) : 0;
        if (address == 0)
            return -ENOMEM;
        memcpy(arena->bytes + address, arena->bytes + in[0], old_size);
        done = arena_unmap(arena, in[0], old_size, process->error) &&
               arena_map(arena, address, new_size, old.allowed, old.name, process->error);
    }
    return done ? (int32_t)address : process_fail(process);
}

static uint64_t end_within(const struct region *region, uint64_t end)
{
    return region->base + region->size < end ? region->base + region->size : end;
}

static int32_t call_mprotect(struct process *process, const uint32_t *in)
{
    struct arena *arena = &process->module->arena;
    if (!is_page_range(in[0], in[1]))
        return -EINVAL;
    for (uint64_t at = in[0], end = at + whole_pages(in[1]); at < end;) {
        const struct region *region = space_find(&arena->space, at);
        if (!region)
            return -ENOMEM;
        uint64_t stop = end_within(region, end);
        struct mapped_file *file = in[2] & PROT_WRITE ? mapped_file_of(process, region) : NULL;
        if (file && file->is_shared)
            return -EACCES;
        if (file)
            file->follows_file = false;
        if (!arena_map(arena, at, stop - at, rights_of(in[2]), region->name, process->error))
            return process_fail(process);
        at = stop;
    }
    return 0;
}

/* Private pages go back to what they first held. The program's own segments cannot. */
static int32_t discard(struct process *process, const struct region *region, uint32_t address, uint64_t size)
{
    const struct mapped_file *file = mapped_file_of(process, region);
    if (region->allowed & ACCESS_EXECUTE)
        hexagon_forget_code(process->thread);
    if (file)
        return file->follows_file ? 0 : mapped_file_read(process, file, address, size);
    if (region->name == shared_name)
        return 0;
    if (region->name != mapping_name && region->name != heap_name)
        return -EINVAL;
    arena_clear(&process->module->arena, address, size);
    return 0;
}

static int32_t call_madvise(struct process *process, const uint32_t *in)
{
    if (!is_page_range(in[0], in[1]) || in[2] == MADV_REMOVE || in[2] > MADV_POPULATE_WRITE)
        return -EINVAL;
    int32_t status = 0;
    for (uint64_t at = in[0], end = at + whole_pages(in[1]); in[2] == MADV_DONTNEED && status == 0 && at < end;) {
        const struct region *region = space_find(&process->module->arena.space, at);
        if (!region)
            return -ENOMEM;
        uint64_t stop = end_within(region, end);
        status = discard(process, region, (uint32_t)at, stop - at);
        at = stop;
    }
    return status;
}

linux_call *linux_memory_call(uint32_t number)
{
    switch (number) {
    case CALL_BRK: return call_brk;
    case CALL_MUNMAP: return call_munmap;
    case CALL_MREMAP: return call_mremap;
    case CALL_MMAP2: return call_mmap2;
    case CALL_MPROTECT: return call_mprotect;
    case CALL_MADVISE: return call_madvise;
    default: return NULL;
    }
}
