#pragma once

#include "emu/support/file.h"

/* Disassembles text such as "0x01,0x02 # comment", a line at a time. */
bool disassemble_hex_text(const char *target, unsigned wave_size, struct file text, hexwave_sink sink,
                          hexwave_error *error);
