#include "emu/api/scratch.h"

#include "emu/api/device_headers.h"
#include "emu/support/error.h"
#include "semantics/bits.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool scratch_create(struct scratch *scratch, hexwave_error *error)
{
    const char *temporary = getenv("TMPDIR");
    snprintf(scratch->folder, sizeof scratch->folder, "%s/hexwave-XXXXXX",
             temporary && *temporary ? temporary : P_tmpdir);
    return mkdtemp(scratch->folder) ||
           fail(error, HEXWAVE_BAD_INPUT, "cannot create %s: %s", scratch->folder, strerror(errno));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void scratch_remove(const struct scratch *scratch) { nftw(scratch->folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS); }

const char *scratch_path(const struct scratch *scratch, const char *name, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/%s", scratch->folder, name);
    return path;
}

static bool cannot_write(const char *path, hexwave_error *error)
{
    return fail(error, HEXWAVE_BAD_INPUT, "cannot write %s: %s", path, strerror(errno));
}

bool scratch_write(const struct scratch *scratch, const char *name, struct file content, char path[PATH_MAX],
                   hexwave_error *error)
{
    FILE *file = fopen(scratch_path(scratch, name, path), "we");
    bool written = file && fwrite(content.bytes, 1, content.size, file) == content.size;
    return (file && fclose(file) == 0 && written) || cannot_write(path, error);
}

/* For each macro that the flags define, writes the pragma, and with `undefines` an #undef. */
static void write_for_macros(FILE *file, const char *const *flags, const char *pragma, bool undefines)
{
    for (; flags && *flags; flags++) {
        const char *name = strncmp(*flags, "-D", 2) != 0 ? NULL : (*flags)[2] ? *flags + 2 : flags[1];
        int length = name ? (int)strcspn(name, "(=") : 0;
        if (length > 0)
            fprintf(file, "#pragma %s(\"%.*s\")\n", pragma, length, name);
        if (length > 0 && undefines)
            fprintf(file, "#undef %.*s\n", length, name);
    }
}

/* Every OpenCL source gets opencl.h unasked, so a flag such as -Dn=64 must not reach into it. */
static bool write_opencl_prologue(const struct scratch *scratch, const char *const *flags, hexwave_error *error)
{
    char path[PATH_MAX];
    FILE *file = fopen(scratch_path(scratch, "prologue.h", path), "we");
    if (file) {
        fputs("#pragma clang system_header\n", file);
        write_for_macros(file, flags, "push_macro", true);
        fputs("#include \"opencl.h\"\n", file);
        write_for_macros(file, flags, "pop_macro", false);
    }
    return (file && fclose(file) == 0) || cannot_write(path, error);
}

bool scratch_write_headers(const struct scratch *scratch, const char *const *flags, hexwave_error *error)
{
    char path[PATH_MAX];
    mkdir(scratch_path(scratch, "hip", path), S_IRWXU);
    for (size_t i = 0; i < ARRAY_LEN(device_headers); i++) {
        const char *text = device_headers[i].text;
        if (!scratch_write(scratch, device_headers[i].path, (struct file){(const uint8_t *)text, strlen(text)}, path,
                           error))
            return false;
    }
    return write_opencl_prologue(scratch, flags, error);
}
