/* Loads a shared object from memory. dlopen would read the file again after it was checked, and could not give it
 * hexwave's hidden symbols. */
#pragma once

#include "emu/compiler/compiler.h"
#include "emu/support/file.h"
#include "semantics/host/kind.h"

struct image;

/* If `path` is not NULL, it holds the same bytes, and the code is mapped from it so that profilers can find it. */
struct image *image_load(struct file object, const char *path, enum host host, const struct unit_import *imports,
                         hexwave_error *error);
/* NULL if the object that the image was loaded from does not define the name. */
const void *image_symbol(const struct image *image, struct file object, const char *name);

/* An image is loaded with one reference. */
void image_retain(struct image *image);
/* Accepts NULL. */
void image_release(struct image *image);
