/* clang's offload bundles, plain and compressed, alone or in a host executable. */
#pragma once

#include "emu/support/file.h"

struct bundle_entry {
    struct file id; /* the entry's own label, which ends in its target; it is not terminated */
    struct file code_object;
};

/* Gets the AMDGPU entries of one bundle, which last only as long as the call. False fails the walk. */
typedef bool bundle_visitor(void *context, const struct bundle_entry *entries, size_t count, hexwave_error *error);

bool is_bundle(struct file file);

/* Visits one bundle, or each of several in a row. */
bool walk_bundles(struct file bundles, bundle_visitor *visit, void *context, hexwave_error *error);

/* The size of a bundle that is known to be whole, by its own account; 0 if it does not say. */
size_t stated_bundle_size(const uint8_t *bundle);
