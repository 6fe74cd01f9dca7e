/* A kernel's signature, from Triton's IR as text. */
#pragma once

#include "emu/support/file.h"
#include "emu/support/string_list.h"

/* Adds the type of each parameter of the public function, as hexwave_module_set_triton takes it. False if there is no
 * such function, or if a parameter is neither a number nor a pointer. */
bool triton_ir_signature(struct file text, struct string_list *signature);
