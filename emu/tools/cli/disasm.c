#include "emu/support/error.h"
#include "emu/support/sink.h"
#include "emu/tools/cli/commands.h"
#include "emu/tools/cli/hex_text.h"
#include "emu/tools/cli/launch/load.h"

#include <unistd.h>

static bool disassemble_hex(const struct load_options *options, const char *path, hexwave_error *error)
{
    if (!options->target)
        return fail(error, HEXWAVE_BAD_INPUT, "--hex needs --target");
    struct file text = {0};
    bool done = hexwave_check_wave_size(options->target, options->wave_size, error) &&
                (path ? file_open(path, &text, error) : file_read(STDIN_FILENO, "standard input", &text, error)) &&
                disassemble_hex_text(options->target, options->wave_size, text, standard_streams, error);
    file_close(&text);
    return done;
}

static bool disassemble_file(const struct load_options *options, const char *path, hexwave_error *error)
{
    if (!path)
        return fail(error, HEXWAVE_BAD_INPUT, "give a FILE, or --hex; see --help");
    struct loaded loaded;
    bool opened = loaded_open(&loaded, options, path, error);
    if (opened)
        hexwave_module_disassemble(loaded.module, standard_streams);
    loaded_close(&loaded);
    return opened;
}

bool disasm_command(char **argv, int *exit_status, hexwave_error *error)
{
    (void)exit_status;
    bool hex = false;
    struct load_options options = {0};
    struct syntax syntax = {
        "usage: hexwave disasm FILE\n       hexwave disasm --target NAME --hex < BYTES\n",
        {{"hex", NULL, "reads bytes as llvm-mc does (0x01,0x02 # comment), a line at a time", .flag = &hex}},
    };
    load_add_options(&syntax, &options);
    bool done = parse_options(&syntax, argv, error) && at_most_one_operand(argv, error) &&
                (!hex || refuse_options(&syntax, OPTION_NAMES("cflag", "hvx-length", "force-hvx-length"), "with --hex",
                                        error)) &&
                (hex ? disassemble_hex(&options, argv[0], error) : disassemble_file(&options, argv[0], error));
    string_list_free(&options.compiler_flags);
    return done;
}
