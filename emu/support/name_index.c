#include "emu/support/name_index.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

bool name_index_create(struct name_index *index, size_t count)
{
    if (count >= NO_ITEM)
        return false;
    size_t bucket_count = 1;
    while (bucket_count < count)
        bucket_count *= 2;
    uint32_t *words = reallocarray(NULL, bucket_count + count, sizeof *words);
    if (!words)
        return false;
    memset(words, UINT8_MAX, bucket_count * sizeof *words);
    *index = (struct name_index){words, words + bucket_count, bucket_count};
    return true;
}

void name_index_free(struct name_index *index)
{
    free(index->buckets);
    *index = (struct name_index){0};
}

static uint64_t mix(uint64_t bits)
{
    bits *= UINT64_C(0x9e3779b97f4a7c15);
    return bits ^ bits >> 32;
}

/* Eight bytes at a time, since each launch hashes its kernel's name, and a template's may have thousands. */
static uint32_t *bucket_of(const struct name_index *index, const char *name, size_t length)
{
    uint64_t hash = length, word;
    size_t at = 0;
    for (; length - at >= sizeof word; at += sizeof word) {
        memcpy(&word, name + at, sizeof word);
        hash = mix(hash ^ word);
    }
    for (word = 0; at < length; at++)
        word = word << CHAR_BIT | (uint8_t)name[at];
    return &index->buckets[mix(mix(hash ^ word)) & (index->bucket_count - 1)];
}

void name_index_add(struct name_index *index, size_t item, const char *name, size_t length)
{
    uint32_t *bucket = bucket_of(index, name, length);
    index->next[item] = *bucket;
    *bucket = (uint32_t)item;
}

size_t name_index_first(const struct name_index *index, const char *name)
{
    if (index->bucket_count <= 1)
        return index->buckets ? *index->buckets : NO_ITEM;
    return *bucket_of(index, name, strlen(name));
}
