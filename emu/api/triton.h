/* What Triton keeps outside a code object: its JSON, and the kernel's signature. */
#pragma once

#include "emu/runtime/guest.h"
#include "emu/support/string_list.h"

/* Takes both from the files of the same stem, if there are such, and adds their paths to `files`. */
bool triton_read_files(hexwave_module *module, const char *code_object_path, struct string_list *files,
                       hexwave_error *error);
void triton_free(hexwave_module *module);

/* Whether a launch with that many arguments lacks only the two pointers that Triton appends to its kernels. */
bool triton_pointers_are_omitted(const hexwave_module *module, const hexwave_kernel *kernel, size_t given);

/* Start from {0}. */
struct triton_launch {
    hexwave_argument *arguments;
    hexwave_buffer *scratch;
};

/* Holds a launch, whose arguments are already checked, to what Triton compiled for, and adds what Triton's launcher
 * would. Call triton_launch_free whether or not this succeeds. */
bool triton_prepare(struct triton_launch *added, const hexwave_module *module, const hexwave_kernel *kernel,
                    hexwave_launch *launch, hexwave_error *error);
void triton_launch_free(struct triton_launch *added);
