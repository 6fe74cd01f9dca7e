/* Text that users type: argument specs, and the bytes of `disasm --hex`. */
#include "emu/tools/cli/hex_text.h"
#include "emu/tools/cli/launch/arg_spec.h"
#include "tests/fuzz/target.h"

#include <math.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    hexwave_error error;
    struct arg_spec spec;
    char *text = strndup((const char *)data, size);
    if (arg_spec_parse(text, &spec, &error) && spec.kind == SPEC_NUMBER && !type_is_integer(spec.layout.element)) {
        long double value = element_value(spec.layout.element, spec.number);
        require(isnan(value) || element_round(spec.layout.element, value) == spec.number);
    }
    arg_spec_free(&spec);
    free(text);
    disassemble_hex_text("gfx1250", 0, (struct file){data, size}, (hexwave_sink){discard}, &error);
    return 0;
}
