#include "emu/hexagon/system/mapped_files.h"

#include "emu/hexagon/system/run.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int32_t read_fully(int host_file, uint8_t *bytes, uint64_t size, uint64_t offset)
{
    for (uint64_t done = 0; done < size;) {
        ssize_t got = pread(host_file, bytes + done, size - done, (off_t)(offset + done));
        if (got <= 0)
            return process_result(got);
        done += got;
    }
    return 0;
}

static int32_t copy_in(struct process *process, const struct mapped_file *mapping, uint32_t address, uint64_t size)
{
    return read_fully(mapping->host_file, process->module->arena.bytes + address, size,
                      mapping->offset + (address - mapping->address));
}

int32_t mapped_file_read(struct process *process, const struct mapped_file *mapping, uint32_t address, uint64_t size)
{
    arena_clear(&process->module->arena, address, size);
    return copy_in(process, mapping, address, size);
}

int32_t mapped_file_add(struct process *process, struct mapped_file wanted, uint64_t size, const char **name)
{
    int32_t status =
        fstat(wanted.host_file, &wanted.seen) != 0 ? -errno : copy_in(process, &wanted, wanted.address, size);
    if (status < 0)
        return status;
    struct mapped_file *mapping = malloc(sizeof *mapping);
    wanted.host_file = mapping ? fcntl(wanted.host_file, F_DUPFD_CLOEXEC, STANDARD_FILES) : NO_FILE;
    if (wanted.host_file < 0) {
        free(mapping);
        return -ENOMEM;
    }
    wanted.next = process->mapped_files;
    *mapping = wanted;
    process->mapped_files = mapping;
    *name = strcpy(mapping->name, "a mapped file");
    return 0;
}

struct mapped_file *mapped_file_of(const struct process *process, const struct region *region)
{
    struct mapped_file *mapping = process->mapped_files;
    while (mapping && mapping->name != region->name)
        mapping = mapping->next;
    return mapping;
}

/* Copies in what the mapping shows of a range of the file. An empty range stands for all of it. */
static void update(struct process *process, const struct mapped_file *mapping, uint64_t start, uint64_t end)
{
    const struct space *space = &process->module->arena.space;
    for (const struct region *region = space_first(space); region; region = space_first_after(space, region->base)) {
        if (region->name != mapping->name)
            continue;
        uint64_t first = mapping->offset + (region->base - mapping->address), last = first + region->size;
        uint64_t from = start > first ? start : first, to = end < last ? end : last;
        if (start == end)
            mapped_file_read(process, mapping, (uint32_t)region->base, region->size);
        else if (from < to)
            copy_in(process, mapping, (uint32_t)(region->base + (from - first)), to - from);
        if (region->allowed & ACCESS_EXECUTE)
            hexagon_forget_code(process->thread);
    }
}

void mapped_files_note_write(struct process *process, int host_file, int64_t end, uint32_t size)
{
    struct stat now;
    if (!process->mapped_files || fstat(host_file, &now) != 0)
        return;
    for (struct mapped_file *mapping = process->mapped_files; mapping; mapping = mapping->next) {
        if (!mapping->follows_file || mapping->seen.st_dev != now.st_dev || mapping->seen.st_ino != now.st_ino)
            continue;
        if (fcntl(host_file, F_GETFL) & O_APPEND)
            end = now.st_size;
        else if (end < 0)
            end = lseek(host_file, 0, SEEK_CUR);
        update(process, mapping, end - size, end);
        mapping->seen = now;
    }
}

static const struct region *first_region(const struct process *process, const struct mapped_file *mapping)
{
    const struct space *space = &process->module->arena.space;
    const struct region *region = space_first_after(space, (uint64_t)mapping->address - 1);
    while (region && region->name != mapping->name)
        region = space_first_after(space, region->base);
    return region;
}

static bool has_changed(struct mapped_file *mapping)
{
    struct stat before = mapping->seen;
    return fstat(mapping->host_file, &mapping->seen) == 0 &&
           (mapping->seen.st_size != before.st_size || mapping->seen.st_mtim.tv_sec != before.st_mtim.tv_sec ||
            mapping->seen.st_mtim.tv_nsec != before.st_mtim.tv_nsec);
}

void mapped_files_refresh(struct process *process)
{
    for (struct mapped_file **link = &process->mapped_files, *mapping; (mapping = *link);) {
        if (!first_region(process, mapping)) {
            *link = mapping->next;
            close(mapping->host_file);
            free(mapping);
            continue;
        }
        if (mapping->follows_file && has_changed(mapping))
            update(process, mapping, 0, 0);
        link = &mapping->next;
    }
}

void mapped_files_close(struct process *process)
{
    for (const struct mapped_file *mapping = process->mapped_files; mapping; mapping = mapping->next)
        for (const struct region *region; (region = first_region(process, mapping));)
            space_remove(&process->module->arena.space, region->base);
    mapped_files_refresh(process);
}
