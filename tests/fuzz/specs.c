/* Text that users type: argument specs, and the bytes of `disasm --hex`. */
#include "emu/tools/cli/hex_text.h"
#include "emu/tools/cli/spec.h"
#include "tests/fuzz/target.h"

#include <math.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    hexwave_error error;
    struct spec spec;
    char *text = strndup((const char *)data, size);
    if (spec_parse(text, &spec, &error) && spec.kind == SPEC_NUMBER && spec.layout.type->kind == 'f') {
        long double value = element_value(spec.layout.type, spec.number);
        require(isnan(value) || element_round(spec.layout.type, value) == spec.number);
    }
    spec_free(&spec);
    free(text);
    disassemble_hex_text("gfx1250", (struct file){data, size}, (hexwave_sink){discard}, &error);
    return 0;
}
