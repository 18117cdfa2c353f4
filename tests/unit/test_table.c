#include "agent_table.h"
#include "unit.h"

static int by_value(const void *a, const void *b)
{
    return AGENT_DESCENDING(*(const int *)a, *(const int *)b);
}

static void values_are_found_sorted_and_removed(void **state)
{
    struct agent_table table = {0};
    for (int i = 0; i < 3000; i++) {
        int key = i % 1000;
        *(int *)agent_table_put(&table, &key, sizeof key, sizeof(int)) += key;
    }
    assert_int_equal(agent_table_count(&table), 1000);

    int last = 999;
    agent_table_remove(&table, agent_table_find(&table, &last, sizeof last));
    assert_null(agent_table_find(&table, &last, sizeof last));

    agent_table_sort(&table, by_value);
    for (int *value = agent_table_first(&table); value; value = agent_table_next(value)) {
        last--;
        assert_int_equal(*(const int *)agent_table_key(value), last);
        assert_int_equal(*value, 3 * last);
    }
    assert_int_equal(last, 0);

    agent_table_finish(&table);
    assert_null(agent_table_first(&table));
}

static void a_key_is_a_string_too(void **state)
{
    struct agent_table table = {0};
    assert_string_equal(agent_table_key(agent_table_put(&table, "abcdef", 3, 1)), "abc");
    agent_table_finish(&table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_found_sorted_and_removed),
        cmocka_unit_test(a_key_is_a_string_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
