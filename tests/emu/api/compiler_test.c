#include "emu/api/source/compile.h"
#include "tests/support/process.h"

#include <criterion/criterion.h>
#include <string.h>
#include <sys/stat.h>

TestSuite(compiler, .init = enter_scratch_folder);

static void expect_inputs(const char *path, hexwave_module_options options, const char *const *wanted)
{
    struct compilation built;
    hexwave_error error;
    cr_assert(compile(path, &options, &built, &error), "%s", error.message);
    for (; *wanted; wanted++) {
        bool found = false;
        for (size_t i = 0; i < built.inputs.count; i++)
            found |= strcmp(built.inputs.items[i], *wanted) == 0;
        cr_expect(found, "%s lacks the input %s", path, *wanted);
    }
    compilation_free(&built);
}

Test(compiler, the_inputs_hold_what_the_preprocessor_read)
{
    const char *const paths[] = {"k.c", "k.cl", "k.hip", "k.S"};
    write_text("a b#$.h", "#include \"inner.h\"\n");
    write_text("inner.h", "\n");
    write_text("flags", "-DUNUSED\n");
    for (size_t i = 0; i < 4; i++) {
        write_text(paths[i], "#include \"a b#$.h\"\n");
        hexwave_module_options options = {.target = "gfx1201", .compiler_flags = (const char *[]){"@flags", NULL}};
        expect_inputs(paths[i], options, (const char *[]){paths[i], "a b#$.h", "inner.h", "flags", NULL});
    }
}

Test(compiler, the_inputs_hold_what_the_assembler_read)
{
    mkdir("folder", S_IRWXU);
    write_text("table.bin", "1234");
    write_text("folder/macros.inc", ".incbin \"table.bin\"\n");
    write_text("k.s", "\t.include\t\"macros.inc\"\n");
    write_text("k.c", "__asm(\".incbin \\\"table.bin\\\"\");\n");
    hexwave_module_options options = {.target = "hexagonv73", .compiler_flags = (const char *[]){"-Ifolder", NULL}};
    expect_inputs("k.s", options, (const char *[]){"k.s", "folder/macros.inc", "table.bin", NULL});
    expect_inputs("k.c", options, (const char *[]){"k.c", "table.bin", NULL});
}
