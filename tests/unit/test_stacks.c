#include <stdlib.h>
#include <string.h>

#include "agent_stacks.h"
#include "unit.h"

static const struct agent_method run = {.class_name = "a.Main", .name = "run"};
static const struct agent_method init = {.class_name = "a.B", .name = "<init>"};
static const struct agent_frame frames[] = {{&init, 4, 12}, {&run, 9, 30}};

static void assert_collapsed(struct agent_profile *profile, const char *expected)
{
    struct agent_text out = {0};
    agent_write_collapsed(&out, profile);
    assert_string_equal(out.bytes, expected);
    agent_text_finish(&out);
    agent_profile_finish(profile);
}

static void equal_stacks_add_up(void **state)
{
    struct agent_profile profile = {0};
    agent_profile_add(&profile, NULL, frames, 2, NULL, INT64_C(5000000000));
    agent_profile_add(&profile, NULL, frames + 1, 1, NULL, 7);
    agent_profile_add(&profile, NULL, frames, 2, NULL, 1);
    agent_profile_add(&profile, NULL, frames, 1, NULL, 0);
    agent_profile_add(&profile, NULL, NULL, 0, NULL, 3);
    assert_collapsed(&profile, "a.Main.run 7\na.Main.run;a.B.<init> 5000000001\n(no stack) 3\n");
}

static void a_stack_has_a_root_a_line_and_a_leaf(void **state)
{
    struct agent_profile profile = {.lines = true};
    agent_profile_add(&profile, "a;b\nc", frames, 2, "int[]", 16);
    agent_profile_add(&profile, "", NULL, 0, NULL, 1);
    assert_collapsed(&profile,
                     "a\\u003bb\\u000ac;a.Main.run;a.B.<init>:12;int[] 16\n(no name) 1\n");
}

static void no_name_ends_the_data_of_the_page(void **state)
{
    struct agent_profile profile = {.title = "<!--", .unit = AGENT_NANOSECONDS};
    struct agent_text out = {0};
    agent_profile_add(&profile, NULL, frames + 1, 1, "</script>\"", 5);
    agent_write_html(&out, &profile);
    assert_non_null(strstr(out.bytes, ">{\"title\":\"\\u003c!--\",\"unit\":\"nanoseconds\","
                                      "\"names\":[\"all\",\n\"a.Main.run\",\n"
                                      "\"\\u003c/script>\\u0022\"],"
                                      "\"nodes\":[0,0,0,\n0,1,0,\n1,2,5]}</script>"));
    agent_text_finish(&out);
    agent_profile_finish(&profile);
}

static void types_are_named_as_in_source_code(void **state)
{
    const char *cases[][2] = {{"[[J", "long[][]"}, {"La/B$C;", "a.B$C"}, {"[La/B;", "a.B[]"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char *name = agent_type_name(cases[i][0]);
        assert_string_equal(name, cases[i][1]);
        free(name);
    }
}

#define METHOD(klass, method)                                                                      \
    {                                                                                              \
        &(struct agent_method){.class_name = (klass), .name = (method)}, 0, 0                      \
    }

static void a_worker_is_idle_only_while_it_waits_for_work(void **state)
{
    const struct agent_frame
        park = METHOD("java.util.concurrent.locks.LockSupport", "park"),
        take = METHOD("java.util.concurrent.LinkedBlockingQueue", "take"),
        lock = METHOD("java.util.concurrent.locks.ReentrantLock", "lock"),
        task = METHOD("a.Task", "run"),
        worker = METHOD("java.util.concurrent.ForkJoinPool", "runWorker"),
        loop = METHOD("org.apache.zookeeper.server.SyncRequestProcessor", "run"),
        reserved = METHOD("org.eclipse.jetty.util.thread.ReservedThreadExecutor$ReservedThread",
                          "reservedWait");
    assert_true(agent_frames_are_idle((struct agent_frame[]){park, worker}, 2));
    assert_true(agent_frames_are_idle((struct agent_frame[]){park, take, reserved}, 3));
    assert_true(agent_frames_are_idle((struct agent_frame[]){park, take, loop}, 3));
    assert_false(agent_frames_are_idle((struct agent_frame[]){park, lock, loop}, 3));
    assert_false(agent_frames_are_idle((struct agent_frame[]){park, take, task, worker}, 4));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_stacks_add_up),
        cmocka_unit_test(a_stack_has_a_root_a_line_and_a_leaf),
        cmocka_unit_test(no_name_ends_the_data_of_the_page),
        cmocka_unit_test(a_worker_is_idle_only_while_it_waits_for_work),
        cmocka_unit_test(types_are_named_as_in_source_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
