#include "emu/api/source/clang.h"

#include "emu/support/error.h"
#include "emu/support/process.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MAX_MESSAGE = 3500 };

/* Where all would not fit, warnings must not crowd out the first error. */
static void add_errors(hexwave_error *error, struct file said)
{
    const char *text = (const char *)said.bytes, *end = text + said.size;
    const char *first = said.size > MAX_MESSAGE ? memmem(text, said.size, "error: ", strlen("error: ")) : NULL;
    const char *line_before = first ? memrchr(text, '\n', (size_t)(first - text)) : NULL;
    if (line_before)
        text = line_before + 1;
    while (end > text && end[-1] == '\n')
        end--;
    error_add(error, ":\n%.*s", end - text < MAX_MESSAGE ? (int)(end - text) : MAX_MESSAGE, text);
}

bool run_clang(const struct string_list *command, const char *source, const char *output, bool shows_warnings,
               hexwave_error *error)
{
    struct string_list whole = {0};
    string_list_extend(&whole, (const char *const *)command->items);
    string_list_add(&whole, "%s%s", source[0] == '-' || source[0] == '@' ? "./" : "", source); /* never an option */
    STRING_LIST_ADD(&whole, "-o", output);
    if (command->out_of_memory || whole.out_of_memory) {
        string_list_free(&whole);
        return fail_no_memory(error);
    }
    struct file said = {0};
    int status = 0, problem = process_run(whole.items, &status, &said);
    string_list_free(&whole);
    if (problem != 0)
        return fail(error, HEXWAVE_BAD_INPUT, "cannot start %s to compile %s: %s", command->items[0], source,
                    strerror(problem));

    bool done = status == 0 && access(output, F_OK) == 0; /* clang leaves no output when it fails */
    if (!done)
        fail(error, HEXWAVE_BAD_INPUT, "%s does not compile to an object with %s", source, command->items[0]);
    if (!done && said.size > 0)
        add_errors(error, said);
    else if (shows_warnings && said.size > 0)
        fwrite(said.bytes, 1, said.size, stderr);
    file_close(&said);
    return done;
}
