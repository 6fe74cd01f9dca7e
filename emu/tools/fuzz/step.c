/* Serving the protocol. */
#include "emu/api/guests.h"
#include "emu/support/environment.h"
#include "emu/support/error.h"
#include "emu/tools/fuzz/machine.h"
#include "emu/tools/fuzz/protocol.h"

#include <stdlib.h>
#include <string.h>

struct hexwave_stepper {
    enum host host;
    const struct target *default_target;
    unsigned default_wave_size;
    /* Kept while requests are for the same kind of machine. */
    bool is_ready;
    struct fuzz_layout layout;
    struct fuzz_machine machine;
    struct fuzz_case test, answer;
};

hexwave_stepper *hexwave_stepper_create(const char *host, const char *target, hexwave_error *error)
{
    hexwave_stepper *stepper = calloc(1, sizeof *stepper);
    if (!stepper) {
        fail_no_memory(error);
        return NULL;
    }
    stepper->default_target = target ? find_target(target, error) : NULL;
    if ((!target || stepper->default_target) &&
        fuzz_host_named(host ? host : host_name(HOST_scalar), &stepper->host, error))
        return stepper;
    free(stepper);
    return NULL;
}

bool hexwave_stepper_set_wave_size(hexwave_stepper *stepper, unsigned wave_size, hexwave_error *error)
{
    if (!is_wave_size(wave_size, error) ||
        (stepper->default_target &&
         !fuzz_settle_wave_size(&(struct fuzz_shape){stepper->default_target, .wave_size = wave_size}, error)))
        return false;
    stepper->default_wave_size = wave_size;
    return true;
}

static void release_machine(hexwave_stepper *stepper)
{
    fuzz_case_free(&stepper->test);
    fuzz_case_free(&stepper->answer);
    fuzz_machine_free(&stepper->machine);
    fuzz_layout_free(&stepper->layout);
}

void hexwave_stepper_destroy(hexwave_stepper *stepper)
{
    if (stepper)
        release_machine(stepper);
    free(stepper);
}

static bool prepare_machine(hexwave_stepper *stepper, const json_t *request, hexwave_error *error)
{
    struct fuzz_shape shape = {stepper->default_target, .wave_size = stepper->default_wave_size};
    struct fuzz_layout *layout = &stepper->layout;
    if (!fuzz_read_shape(request, &shape, error))
        return false;
    if (stepper->is_ready && layout->target == shape.target && layout->setting == shape.setting &&
        layout->workgroups == shape.workgroups && layout->wave_size == shape.wave_size)
        return true;
    release_machine(stepper);
    stepper->is_ready =
        fuzz_layout_init(layout, shape, error) && fuzz_machine_init(&stepper->machine, layout, stepper->host, error) &&
        fuzz_case_init(&stepper->test, layout, error) && fuzz_case_init(&stepper->answer, layout, error);
    return stepper->is_ready;
}

/* A message may quote a part of a request that is not UTF-8. */
static json_t *message_string(const char *message)
{
    json_t *string = json_string(message);
    return string ? string : json_string("the request is not UTF-8");
}

static json_t *run_request(hexwave_stepper *stepper)
{
    fuzz_machine_answer(&stepper->machine, &stepper->test, &stepper->answer);
    json_t *answer = fuzz_write_answer(&stepper->answer);
    json_object_set_new(answer, "text", fuzz_write_listing(&stepper->test));
    if (stepper->answer.status != HEXWAVE_OK)
        json_object_set_new(answer, "error", message_string(stepper->machine.error.message));
    return answer;
}

bool hexwave_step(hexwave_stepper *stepper, const char *request, size_t size, hexwave_sink answer, hexwave_error *error)
{
    USE_DEFAULT_ENVIRONMENT;
    json_t *object = fuzz_read_object(request, size, error);
    bool is_good =
        object && prepare_machine(stepper, object, error) && fuzz_read_request(object, &stepper->test, error);
    json_decref(object);
    char *line = fuzz_write_line(
        is_good ? run_request(stepper)
                : json_pack("{s:i, s:o}", "status", error->status, "error", message_string(error->message)));
    if (!line)
        return fail_no_memory(error);
    answer.write(answer.context, 1, line, strlen(line));
    free(line);
    return is_good;
}
