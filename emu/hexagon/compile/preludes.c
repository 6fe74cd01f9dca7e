#include "emu/hexagon/compile/preludes.h"

#include "emu/hexagon/compile/unit.h"
#include "semantics/reference/hexagon/cabac.h"
#include "semantics/reference/hexagon/float.h"

extern const char hexagon_scalar_prelude_text[], hexagon_vector_prelude_text[];

#define IMPORT(name) {#name, name}

static const struct unit_import imports[] = {
    IMPORT(hexagon_finish_chain),
    IMPORT(hexagon_miss_window),
    IMPORT(scalar_float_add),
    IMPORT(scalar_float_subtract),
    IMPORT(scalar_float_multiply),
    IMPORT(scalar_float_multiply_add),
    IMPORT(scalar_float_multiply_add_scaled),
    IMPORT(scalar_float_multiply_add_library),
    IMPORT(scalar_float_compare),
    IMPORT(scalar_float_choose),
    IMPORT(scalar_float_is_class),
    IMPORT(scalar_float_make),
    IMPORT(scalar_float_convert),
    IMPORT(scalar_float_from_integer),
    IMPORT(scalar_float_to_integer),
    IMPORT(scalar_double_prepare_factor),
    IMPORT(scalar_double_multiply_high),
    IMPORT(scalar_start_division),
    IMPORT(scalar_start_root),
    IMPORT(scalar_decode_bin),
    {NULL},
};

const struct prelude hexagon_scalar_prelude = {hexagon_scalar_prelude_text, imports};
const struct prelude hexagon_vector_prelude = {hexagon_vector_prelude_text, imports, .has_many_constants = true};
