/* tt.func public @add(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32} loc("x"(#loc)), %n: i32) */
#include "emu/api/triton_ir.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TYPE = 32 };

/* The comma or parenthesis that ends the parameter; NULL if the text ends first. */
static char *end_of_parameter(char *at)
{
    for (unsigned depth = 0; at && *at; at = at ? at + 1 : NULL) {
        if (*at == '"')
            at = strchr(at + 1, '"');
        else if (depth == 0 && (*at == ',' || *at == ')'))
            return at;
        else if (strchr("(<{[", *at))
            depth++;
        else if (strchr(")>}]", *at))
            depth--;
    }
    return NULL;
}

static bool add_parameter(const char *parameter, struct string_list *signature)
{
    static const char hint[] = "tt.divisibility = ";
    char type[MAX_TYPE];
    bool is_pointer = sscanf(parameter, "%*[^:]: !tt.ptr<%31[a-zA-Z0-9]", type) == 1;
    if (!is_pointer && sscanf(parameter, "%*[^:]: %31[a-zA-Z0-9]", type) != 1)
        return false;
    const char *multiple = strstr(parameter, hint);
    string_list_add(signature, "%s%s:%lu", is_pointer ? "*" : "", type,
                    multiple ? strtoul(multiple + strlen(hint), NULL, 10) : 1);
    return true;
}

static bool add_parameters(char *line, struct string_list *signature)
{
    for (char *start = strchr(line, '('), *end; start; start = end) {
        end = end_of_parameter(++start);
        if (!end)
            return false;
        bool is_last = *end == ')';
        *end = '\0';
        if (end > start && !add_parameter(start, signature))
            return false;
        if (is_last)
            return true;
    }
    return false;
}

bool triton_ir_signature(struct file text, struct string_list *signature)
{
    static const char opening[] = "tt.func public @";
    const char *start = text.size ? memmem(text.bytes, text.size, opening, strlen(opening)) : NULL;
    char *rest = start ? strndup(start, text.size - (size_t)(start - (const char *)text.bytes)) : NULL;
    bool found = rest && add_parameters(rest, signature);
    signature->out_of_memory |= start && !rest;
    free(rest);
    return found;
}
