#include "unit.h"

#include "pauses.h"

static void no_pauses_give_zeros(void **state)
{
    struct summary summary = pauses_summarize(&(struct pauses){0}, 0);
    struct agent_text out = {0};
    write_summary(&out, &summary, AGENT_EXIT);
    assert_string_equal(out.bytes, "GC pauses: 0, total 0.000 ms, 0.0% of 0.000 s\n"
                                   "Median 0.000 ms, 99th percentile 0.000 ms, longest 0.000 ms\n");
    agent_text_finish(&out);
}

static void percentiles_go_by_rank(void **state)
{
    struct pauses pauses = {0};
    for (int length = 201; length > 0; length--)
        pauses_add(&pauses, length);
    struct summary summary = pauses_summarize(&pauses, 1);
    assert_int_equal(summary.count, 201);
    assert_int_equal(summary.total, 20301);
    assert_int_equal(summary.median, 101);
    assert_int_equal(summary.p99, 199);
    assert_int_equal(summary.longest, 201);
}

static void percentiles_are_under_one_percent_high(void **state)
{
    for (int64_t length = 0; length < INT64_MAX / 4; length += length / 17 + 1) {
        struct pauses pauses = {0};
        pauses_add(&pauses, length);
        assert_int_equal(pauses_summarize(&pauses, 1).median, length);
        pauses_add(&pauses, INT64_MAX - length);
        assert_in_range(pauses_summarize(&pauses, 1).median, length, length + length / 128);
    }
}

static void text_has_units_and_owns_up_to_losses(void **state)
{
    struct summary summary = {9, 2, 50000000, 1500000, 20000000, 21000000, 2000000000};
    struct agent_text out = {0};
    write_summary(&out, &summary, AGENT_EXIT);
    assert_string_equal(out.bytes, "GC pauses: 9, total 50.000 ms, 2.5% of 2.000 s\n"
                                   "Median 1.500 ms, 99th percentile 20.000 ms, longest 21.000 ms\n"
                                   "2 pauses are counted but not listed: the output fell behind\n");
    agent_text_finish(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_pauses_give_zeros),
        cmocka_unit_test(percentiles_go_by_rank),
        cmocka_unit_test(percentiles_are_under_one_percent_high),
        cmocka_unit_test(text_has_units_and_owns_up_to_losses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
