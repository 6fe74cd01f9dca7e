/* The files that a compile read. */
#pragma once

#include "emu/support/string_list.h"

/* Adds the prerequisites of the make rule that clang wrote to `rule_path`, if it wrote one. */
void add_prerequisites(struct string_list *inputs, const char *rule_path);
/* Adds the flags that name a file, such as a response file or a library. */
void add_named_files(struct string_list *inputs, const char *const *flags);
/* clang's rule leaves out what .include and .incbin bring in. This adds those of every file in the list. */
void add_assembler_includes(struct string_list *inputs, const char *const *flags);
