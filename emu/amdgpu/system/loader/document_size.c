#include "emu/amdgpu/system/loader/document_size.h"

enum {
    FIRST_SMALL_MAP = 0x80,
    FIRST_SMALL_ARRAY = 0x90,
    FIRST_SMALL_STRING = 0xa0,
    FIRST_TAG = 0xc0,
    FIRST_NEGATIVE = 0xe0
};

/* After its first byte, an item has a count, then fixed bytes, then so many bytes or further items for each counted. */
struct item {
    uint8_t count_bytes, fixed_bytes, bytes_each, items_each;
};

static const struct item tagged[FIRST_NEGATIVE - FIRST_TAG] = {
    {0},          {0},          {0},          {0},                   /* nil, unused, false, true */
    {1, 0, 1},    {2, 0, 1},    {4, 0, 1},                           /* binary */
    {1, 1, 1},    {2, 1, 1},    {4, 1, 1},                           /* extension */
    {0, 4},       {0, 8},                                            /* float */
    {0, 1},       {0, 2},       {0, 4},       {0, 8},                /* unsigned */
    {0, 1},       {0, 2},       {0, 4},       {0, 8},                /* signed */
    {0, 2},       {0, 3},       {0, 5},       {0, 9},       {0, 17}, /* fixed extension */
    {1, 0, 1},    {2, 0, 1},    {4, 0, 1},                           /* string */
    {2, 0, 0, 1}, {4, 0, 0, 1}, {2, 0, 0, 2}, {4, 0, 0, 2},          /* array, map */
};

bool document_fits(const uint8_t *bytes, size_t size)
{
    uint64_t at = 0;
    for (uint64_t items = 1; items > 0; items--) {
        if (at + items > size)
            return false;
        uint8_t first = bytes[at++];
        if (first >= FIRST_SMALL_MAP && first < FIRST_SMALL_STRING) {
            items += first < FIRST_SMALL_ARRAY ? 2u * (first - FIRST_SMALL_MAP) : 1u * (first - FIRST_SMALL_ARRAY);
        } else if (first >= FIRST_SMALL_STRING && first < FIRST_TAG) {
            at += first - FIRST_SMALL_STRING;
        } else if (first >= FIRST_TAG && first < FIRST_NEGATIVE) {
            struct item item = tagged[first - FIRST_TAG];
            uint64_t count = 0;
            for (unsigned i = 0; i < item.count_bytes; i++, at++)
                count = count << 8 | (at < size ? bytes[at] : 0);
            at += item.fixed_bytes + count * item.bytes_each;
            items += count * item.items_each;
        }
    }
    return at <= size;
}
