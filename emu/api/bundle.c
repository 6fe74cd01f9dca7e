#include "emu/api/bundle.h"

#include "emu/support/error.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

static const char plain_magic[] = "__CLANG_OFFLOAD_BUNDLE__", compressed_magic[] = "CCOB";

enum { METHOD_ZLIB, METHOD_ZSTD };
enum { MAX_ENTRIES = 256 };

#define MAX_UNCOMPRESSED (UINT64_C(4) << 30)

struct walk {
    bundle_visitor *visit;
    void *context;
    hexwave_error *error;
};

/* Reads little-endian fields; past the end it gives zeros and remembers. */
struct reader {
    struct file file;
    size_t at;
    bool overrun;
};

static struct file take_bytes(struct reader *reader, uint64_t size)
{
    if (size > reader->file.size - reader->at) {
        reader->overrun = true;
        size = 0;
    }
    reader->at += size;
    return (struct file){reader->file.bytes + reader->at - size, size};
}

static uint64_t take_number(struct reader *reader, size_t size)
{
    uint64_t value = 0;
    struct file field = take_bytes(reader, size);
    memcpy(&value, field.bytes, field.size);
    return value;
}

static bool starts_with(struct file file, const char *magic)
{
    return file.size >= strlen(magic) && memcmp(file.bytes, magic, strlen(magic)) == 0;
}

bool is_bundle(struct file file) { return starts_with(file, plain_magic) || starts_with(file, compressed_magic); }

static size_t damaged(struct walk *walk, const char *how)
{
    fail(walk->error, HEXWAVE_BAD_INPUT, "the offload bundle %s", how);
    return 0;
}

/* Each of the two walkers returns the bytes that the bundle takes up, or 0 on failure. */
static size_t walk_plain(struct file bundle, struct walk *walk)
{
    if (!starts_with(bundle, plain_magic))
        return damaged(walk, "is corrupt");
    struct reader reader = {bundle, strlen(plain_magic)};
    struct bundle_entry entries[MAX_ENTRIES];
    size_t end = 0, count = 0;
    for (uint64_t left = take_number(&reader, 8); left > 0 && !reader.overrun; left--) {
        uint64_t offset = take_number(&reader, 8), size = take_number(&reader, 8);
        struct file id = take_bytes(&reader, take_number(&reader, 8));
        if (reader.overrun || offset > bundle.size || size > bundle.size - offset)
            return damaged(walk, "is truncated");
        if (offset + size > end)
            end = offset + size;
        if (size == 0 || !memmem(id.bytes, id.size, "amdgcn-", strlen("amdgcn-")))
            continue;
        if (count == MAX_ENTRIES)
            return damaged(walk, "is over the limit of 256 targets");
        entries[count++] = (struct bundle_entry){id, {bundle.bytes + offset, size}};
    }
    if (reader.overrun)
        return damaged(walk, "is truncated");
    if (walk->visit && !walk->visit(walk->context, entries, count, walk->error))
        return 0;
    return end > reader.at ? end : reader.at;
}

static bool decompress(unsigned method, struct file packed, uint8_t *plain, size_t size)
{
    uLongf got = size;
    if (method == METHOD_ZLIB)
        return uncompress(plain, &got, packed.bytes, packed.size) == Z_OK && got == size;
    return method == METHOD_ZSTD && ZSTD_decompress(plain, size, packed.bytes, packed.size) == size;
}

static size_t walk_compressed(struct file bundle, struct walk *walk)
{
    struct reader reader = {bundle, strlen(compressed_magic)};
    uint64_t version = take_number(&reader, 2), method = take_number(&reader, 2);
    if (version < 1 || version > 3)
        return damaged(walk, "is compressed in an unsupported version");
    size_t width = version == 3 ? 8 : 4;
    uint64_t total = version == 1 ? bundle.size : take_number(&reader, width);
    uint64_t size = take_number(&reader, width);
    take_number(&reader, 8); /* a hash */
    struct file packed = take_bytes(&reader, total - reader.at);
    if (reader.overrun)
        return damaged(walk, "is truncated");
    if (size > MAX_UNCOMPRESSED)
        return damaged(walk, "is over the size limit of 4 GiB");

    uint8_t *plain = malloc(size + 1);
    size_t used = !plain                                    ? damaged(walk, "does not fit in memory")
                  : decompress(method, packed, plain, size) ? walk_plain((struct file){plain, size}, walk)
                                                            : damaged(walk, "is corrupt: it does not decompress");
    free(plain);
    return used ? total : 0;
}

bool walk_bundles(struct file bundles, bundle_visitor *visit, void *context, hexwave_error *error)
{
    struct walk walk = {visit, context, .error = error};
    do {
        size_t used = (starts_with(bundles, compressed_magic) ? walk_compressed : walk_plain)(bundles, &walk);
        if (used == 0)
            return false;
        while (used < bundles.size && !is_bundle((struct file){bundles.bytes + used, bundles.size - used}))
            used++; /* the linker's padding */
        bundles = (struct file){bundles.bytes + used, bundles.size - used};
    } while (bundles.size > 0);
    return true;
}

size_t stated_bundle_size(const uint8_t *bundle)
{
    struct file unbounded = {bundle, UINT32_MAX};
    if (!starts_with(unbounded, compressed_magic))
        return walk_plain(unbounded, &(struct walk){.error = &(hexwave_error){0}});
    struct reader reader = {unbounded, strlen(compressed_magic)};
    uint64_t version = take_number(&reader, 2);
    take_number(&reader, 2); /* the method */
    return version == 1 ? 0 : take_number(&reader, version == 3 ? 8 : 4);
}
