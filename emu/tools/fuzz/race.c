#include "emu/tools/fuzz/race.h"

bool fuzz_find_race(struct fuzz_machine *reference, const struct fuzz_case *test, bool *races, hexwave_error *error)
{
    void (*reverse)(struct fuzz_case *, const struct fuzz_case *) = test->layout->guest->reverse_waves;
    *races = false;
    if (!reverse || test->layout->setting == 1)
        return true;
    struct fuzz_case reversed = {0}, answer = {0};
    bool has_room = fuzz_case_init(&reversed, test->layout, error) && fuzz_case_init(&answer, test->layout, error);
    if (has_room) {
        reverse(&reversed, test);
        fuzz_machine_answer(reference, &reversed, &answer);
        reverse(&reversed, &answer);
        fuzz_machine_answer(reference, test, &answer);
        *races = !fuzz_answers_agree(&answer, &reversed, true);
    }
    fuzz_case_free(&reversed);
    fuzz_case_free(&answer);
    return has_room;
}
