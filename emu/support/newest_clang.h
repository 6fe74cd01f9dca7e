#pragma once

#include "emu/support/string_list.h"

/* Adds the name of the newest clang on PATH. */
void add_newest_clang(struct string_list *command);
