/* Compiled objects on disk, a file for each. Nothing here reports a failure: the entry is then absent. */
#pragma once

#include "emu/compiler/compiler.h"
#include "emu/support/file.h"
#include "semantics/host/kind.h"

struct disk_cache {
    char *folder;   /* NULL if the user has no home */
    uint64_t limit; /* in bytes */
    uint32_t salt;  /* keeps builds and compilers from taking each other's file names */
};

/* Touches no file. */
void disk_cache_init(struct disk_cache *cache, enum host host);
void disk_cache_free(struct disk_cache *cache);

struct disk_entry {
    struct file object;     /* empty if compiling was given up, which holds for a day */
    uint32_t gave_up_after; /* seconds */
    struct file whole;      /* what the reader closes */
};

/* An entry counts only if it is whole and has this prelude and key. The reader must still compare the toolchain's
 * identity, which it then need not know for a miss. */
bool disk_cache_read(const struct disk_cache *cache, const struct prelude *prelude, struct unit_key key,
                     struct disk_entry *entry, const char **identity);
/* Then removes the entries that were used longest ago, if the cache is over its limit. */
void disk_cache_write(const struct disk_cache *cache, const struct prelude *prelude, struct unit_key key,
                      const struct disk_entry *entry, const char *identity);
