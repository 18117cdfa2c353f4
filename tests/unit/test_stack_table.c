/* With no environment the table names no frames, so these need no JVM. */
#include <stdatomic.h>

#include "profile/internal.h"
#include "unit.h"

enum {
    LIMIT = 100,
    COUNTS_PER_THREAD = 200000
};

static struct agent_stack *hold(struct agent_stack_table *table, const char *label, jlocation where)
{
    jvmtiFrameInfo frame = {NULL, where};
    struct agent_stack_key key = {&frame, 1, false, label, 0};
    return agent_stack_hold(table, NULL, NULL, &key, NULL);
}

static size_t count_stacks(const struct agent_stack_table *table)
{
    size_t count = 0;
    for (struct agent_stack *stack = NULL; (stack = agent_stack_next(table, stack));)
        count++;
    return count;
}

static void a_sweep_keeps_what_is_held_or_counted(void **state)
{
    struct agent_stack_table *table = agent_stack_table_create(LIMIT);
    struct agent_stack *held = hold(table, "a", 1), *counted = hold(table, "a", 2);
    agent_stack_count(counted, 3, 1);
    agent_stack_release(counted);
    for (int i = 3; i <= LIMIT; i++)
        agent_stack_release(hold(table, "a", i));
    agent_stack_table_sweep(table);
    assert_int_equal(count_stacks(table), 2);
    assert_ptr_equal(hold(table, "a", 1), held);
    assert_ptr_equal(hold(table, "a", 2), counted);
    assert_null(hold(table, "a", LIMIT + 1)->remark);
    agent_stack_table_destroy(table);
}

static void a_full_table_keeps_labels_and_stays_bounded(void **state)
{
    struct agent_stack_table *table = agent_stack_table_create(LIMIT);
    for (int i = 0; i < LIMIT; i++)
        hold(table, "a", i);
    struct agent_stack *beyond = hold(table, "b", 0);
    assert_string_equal(beyond->label, "b");
    assert_non_null(beyond->remark);
    assert_ptr_equal(hold(table, "b", 1), beyond);
    for (char label[] = "c"; label[0] <= 'z'; label[0]++)
        beyond = hold(table, label, 0);
    assert_string_equal(beyond->label, AGENT_OTHER_LABELS);
    assert_int_equal(count_stacks(table), LIMIT + LIMIT / 10 + 2);
    agent_stack_table_destroy(table);
}

static atomic_int finished;

static void *count_many(void *table)
{
    for (int i = 0; i < COUNTS_PER_THREAD; i++) {
        struct agent_stack *stack = hold(table, "a", i % (2 * LIMIT));
        agent_stack_count(stack, 0, 1);
        agent_stack_release(stack);
    }
    finished++;
    return NULL;
}

static int64_t take_and_sweep(struct agent_stack_table *table)
{
    int64_t sum = 0;
    for (struct agent_stack *stack = NULL; (stack = agent_stack_next(table, stack));) {
        int64_t value = stack->values[0];
        agent_stack_count(stack, 0, -value);
        sum += value;
    }
    agent_stack_table_sweep(table);
    return sum;
}

static void sweeps_lose_no_count_of_other_threads(void **state)
{
    struct agent_stack_table *table = agent_stack_table_create(LIMIT);
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, count_many, table), 0);
    int64_t sum = 0;
    for (; finished < 2; agent_sleep(10000))
        sum += take_and_sweep(table);
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
    assert_int_equal(sum + take_and_sweep(table), 2 * COUNTS_PER_THREAD);
    assert_int_equal(agent_stack_table_bytes(table), 0);
    agent_stack_table_destroy(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sweep_keeps_what_is_held_or_counted),
        cmocka_unit_test(a_full_table_keeps_labels_and_stays_bounded),
        cmocka_unit_test(sweeps_lose_no_count_of_other_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
