#include <stdio.h>
#include <unistd.h>

#include "agent_log.h"
#include "unit.h"

static void errors_that_are_not_shown_are_told_of(void **state)
{
    static const char keys[300];
    char said[256] = "";
    int ends[2], shown = 0, saved = dup(STDERR_FILENO);
    assert_int_equal(pipe(ends), 0);
    dup2(ends[1], STDERR_FILENO);
    for (size_t i = 0; i < sizeof keys; i++)
        shown += agent_first_time(&keys[i]);
    dup2(saved, STDERR_FILENO);
    close(ends[1]);
    assert_true(read(ends[0], said, sizeof said - 1) > 0);
    assert_int_equal(shown, 256);
    assert_string_equal(said,
                        "agent: there have been 256 kinds of error: further ones are not shown\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(errors_that_are_not_shown_are_told_of)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
