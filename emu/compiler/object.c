#include "emu/compiler/object.h"

#include "emu/compiler/image.h"
#include "emu/support/error.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

/* The file is named after `subject`. One that exists is replaced, never changed, since its code may be mapped. */
static bool dump(const char *folder, struct file subject, const char *suffix, struct file content, char path[PATH_MAX])
{
    mkdir(folder, 0700);
    snprintf(path, PATH_MAX, "%s/%08lx%s", folder, crc32_z(0, subject.bytes, subject.size), suffix);
    unlink(path);
    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return false;
    const bool is_written = file_write(file, content.bytes, content.size);
    return close(file) == 0 && is_written;
}

void dump_sources(const struct toolchain *toolchain, struct file object, const char *source, struct file messages)
{
    if (!toolchain->dump)
        return;
    char path[PATH_MAX];
    const struct file subject = object.size ? object : file_of_string(source);
    dump(toolchain->dump, subject, ".c", file_of_string(source), path);
    dump(toolchain->dump, subject, ".command", file_of_string(strchr(toolchain->identity, '/')), path);
    if (messages.size)
        dump(toolchain->dump, subject, ".log", messages, path);
}

bool load_units(const struct compiler *compiler, struct file object, struct unit *const *units, size_t count,
                hexwave_error *error)
{
    char path[PATH_MAX];
    const bool is_dumped = compiler->toolchain.dump && dump(compiler->toolchain.dump, object, ".so", object, path);
    struct image *image =
        image_load(object, is_dumped ? path : NULL, compiler->host, units[0]->prelude->imports, error);
    bool is_loaded = image;
    for (size_t i = 0; is_loaded && i < count; i++) {
        char name[48];
        snprintf(name, sizeof name, UNIT_PREFIX "exports", i);
        units[i]->exports = image_symbol(image, object, name);
        units[i]->image = image;
        image_retain(image);
        is_loaded = units[i]->exports || fail(error, HEXWAVE_BAD_INPUT, "compiled code lacks %s", name);
    }
    image_release(image);
    if (!is_loaded && is_dumped)
        dump(compiler->toolchain.dump, object, ".log", file_of_string(error->message), path);
    return is_loaded;
}
