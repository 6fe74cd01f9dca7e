#include "emu/tools/cli/launch/file_uses.h"

#include "emu/support/array.h"
#include "emu/support/error.h"

#include <stdlib.h>
#include <sys/stat.h>

void file_uses_add(struct file_uses *uses, struct file_use use)
{
    struct stat status;
    if (use.input && stat(use.input, &status) == 0 && S_ISREG(status.st_mode)) {
        use.device = status.st_dev;
        use.inode = status.st_ino;
    }
    if (use.output && !use.output->path)
        use.output = NULL;
    uses->out_of_memory |= !ARRAY_APPEND(uses->all, uses->count, uses->capacity, use);
}

static bool reads(const struct file_use *use, const struct stat *file)
{
    return use->inode != 0 && use->inode == file->st_ino && use->device == file->st_dev;
}

static bool check_writer(const struct file_uses *uses, const struct file_use *writer, hexwave_error *error)
{
    struct stat file;
    bool exists = stat(writer->output->path, &file) == 0, is_in_place = exists && reads(writer, &file);
    for (const struct file_use *other = uses->all; other < uses->all + uses->count; other++) {
        if (other < writer && other->output && output_is_same_file(other->output, writer->output))
            return fail(error, HEXWAVE_BAD_INPUT, "%s and %s write the same file%s", other->label, writer->label,
                        writer->is_buffer ? "; to pass one buffer twice, use arg:N" : "");
        if (exists && reads(other, &file) && !(is_in_place && other->is_buffer))
            return fail(error, HEXWAVE_BAD_INPUT,
                        "%s would overwrite %s, which the run reads as %s\n  write to another file%s", writer->label,
                        other->input, other->label,
                        writer->is_buffer && other->is_buffer ? "; to change one in place, use inout:FILE:FILE" : "");
    }
    return true;
}

bool file_uses_check(struct file_uses *uses, hexwave_error *error)
{
    bool is_safe = !uses->out_of_memory || fail_no_memory(error);
    for (size_t i = 0; is_safe && i < uses->count; i++)
        is_safe = !uses->all[i].output || check_writer(uses, &uses->all[i], error);
    free(uses->all);
    return is_safe;
}
