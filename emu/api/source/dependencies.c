#include "emu/api/source/dependencies.h"

#include "emu/api/source/clang.h"
#include "emu/support/text.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Returns whether there is such a file. */
static bool add_file(struct string_list *inputs, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    for (size_t i = 0; i < inputs->count; i++)
        if (strcmp(inputs->items[i], path) == 0)
            return true;
    string_list_add(inputs, "%s", path);
    return true;
}

/* Undoes make's quoting of spaces, # and $. Returns what ended the word. */
static int read_word(FILE *rule, char word[PATH_MAX])
{
    size_t length = 0;
    int next = getc(rule);
    for (; next != EOF && next != ' ' && next != '\n'; next = getc(rule)) {
        if (next == '\\' || next == '$')
            next = getc(rule);
        if (next != '\n' && length + 1 < PATH_MAX)
            word[length++] = (char)next;
    }
    word[length] = '\0';
    return next;
}

void add_prerequisites(struct string_list *inputs, const char *rule_path)
{
    FILE *rule = fopen(rule_path, "re");
    if (!rule)
        return;
    char word[PATH_MAX];
    bool past_targets = false;
    for (int end = ' '; end == ' ';) {
        end = read_word(rule, word);
        if (past_targets)
            add_file(inputs, word);
        else
            past_targets = *word && word[strlen(word) - 1] == ':';
    }
    fclose(rule);
}

void add_named_files(struct string_list *inputs, const char *const *flags)
{
    for (; flags && *flags; flags++)
        add_file(inputs, *flags + (**flags == '@'));
}

/* The assembler looks in the working folder, then in each folder of -I. */
static void add_included(struct string_list *inputs, const char *name, const char *const *flags)
{
    bool found = add_file(inputs, name);
    for (; !found && flags && *flags; flags++) {
        const char *folder = flag_value(after_prefix(*flags, "-Wa,") ?: *flags, "-I", flags[1]);
        char path[PATH_MAX];
        found = folder && snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX && add_file(inputs, path);
    }
}

void add_assembler_includes(struct string_list *inputs, const char *const *flags)
{
    char *line = NULL, name[1024];
    size_t capacity = 0;
    for (size_t i = 0; i < inputs->count; i++) {
        FILE *file = fopen(inputs->items[i], "re");
        if (!file)
            continue;
        /* In C's inline assembly the quotes have backslashes. */
        while (getline(&line, &capacity, file) > 0)
            for (const char *at = strstr(line, ".inc"); at; at = strstr(at + 1, ".inc"))
                if (sscanf(at, ".inc%*[a-z] %*[\\\"]%1023[^\\\"]", name) == 1)
                    add_included(inputs, name, flags);
        fclose(file);
    }
    free(line);
}
