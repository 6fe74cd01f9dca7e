#include "emu/support/newest_clang.h"

#include "emu/support/process.h"

#include <stdlib.h>

static long plain_clang_version(void)
{
    struct file said = {0};
    char version[8] = "";
    int status;
    process_run((char *[]){"clang", "-dumpversion", NULL}, &status, &said);
    if (said.size > 0)
        memcpy(version, said.bytes, said.size < sizeof version ? said.size : sizeof version - 1);
    file_close(&said);
    return strtol(version, NULL, 10);
}

void add_newest_clang(struct string_list *command)
{
    long numbered = highest_version_on_path("clang-");
    if (numbered > 0 && numbered >= plain_clang_version())
        string_list_add(command, "clang-%ld", numbered);
    else
        string_list_add(command, "clang");
}
