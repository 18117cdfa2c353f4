#include <stdlib.h>
#include <string.h>

#include "agent.h"
#include "profile/internal.h"
#include "unit.h"

static const struct agent_method run = {.class_name = "a.Main", .name = "run"};
static const struct agent_method init = {.class_name = "a.B", .name = "<init>"};
static const struct agent_frame frames[] = {{&init, 4, 12}, {&run, 9, 30}};

static void assert_collapsed(struct agent_profile *profile, const char *expected)
{
    struct agent_text out = {0};
    agent_output_open(NULL, AGENT_COLLAPSED);
    agent_write_profile(&out, profile);
    assert_string_equal(out.bytes, expected);
    agent_text_finish(&out);
}

static void equal_stacks_add_up(void **state)
{
    struct agent_profile profile = {0};
    agent_profile_add_values(&profile, NULL, frames, 2, NULL, (int64_t[]){INT64_C(5000000000)});
    agent_profile_add_values(&profile, NULL, frames + 1, 1, NULL, (int64_t[]){7});
    agent_profile_add_values(&profile, NULL, frames, 2, NULL, (int64_t[]){1});
    agent_profile_add_values(&profile, NULL, frames, 1, NULL, (int64_t[]){0});
    agent_profile_add_values(&profile, NULL, NULL, 0, NULL, (int64_t[]){3});
    assert_collapsed(&profile, "a.Main.run 7\na.Main.run;a.B.<init> 5000000001\n(no stack) 3\n");
}

static void a_stack_has_a_root_a_line_and_a_leaf(void **state)
{
    struct agent_profile profile = {.lines = true};
    agent_profile_add_values(&profile, "a;b\nc", frames, 2, "int[]", (int64_t[]){16});
    agent_profile_add_values(&profile, "", NULL, 0, NULL, (int64_t[]){1});
    assert_collapsed(&profile,
                     "a\\u003bb\\u000ac;a.Main.run;a.B.<init>:12;int[] 16\n(no name) 1\n");
}

static void no_name_ends_the_data_of_the_page(void **state)
{
    struct agent_profile profile = {.title = "<!--", .unit = AGENT_NANOSECONDS};
    struct agent_text out = {0};
    agent_profile_add_values(&profile, NULL, frames + 1, 1, "</script>\"", (int64_t[]){5});
    agent_output_open(NULL, AGENT_HTML);
    agent_write_profile(&out, &profile);
    assert_non_null(strstr(out.bytes, ">{\"title\":\"\\u003c!--\",\"origin\":{"));
    assert_non_null(strstr(out.bytes, "},\"unit\":\"nanoseconds\",\"accrues\":false,"
                                      "\"kinds\":\"rmt\",\"under\":[],"
                                      "\"names\":[\"all\",\n\"a.Main.run\",\n"
                                      "\"\\u003c/script>\\u0022\"],"
                                      "\"nodes\":[0,0,0,\n0,1,0,\n1,2,5]}</script>"));
    agent_text_finish(&out);
}

static void a_page_needs_no_jvm_and_keeps_namesakes_apart(void **state)
{
    const struct agent_origin origin = {"waiters", "file=</script>", 7, .time = 5000000,
                                        .length = 1500000};
    const struct agent_label labels[] = {
        {"a.b", AGENT_KIND_METHOD, 0}, {"a.b", AGENT_KIND_METHOD, 3}, {"a.b", AGENT_KIND_TYPE, 0}};
    struct agent_profile profile = {"Blocked", AGENT_NANOSECONDS, .accrues = true};
    struct agent_text out = {0};
    agent_output_open(NULL, AGENT_TEXT);
    agent_profile_add_labels(&profile, labels, 3, 4);
    agent_profile_add_labels(&profile, labels, 3, 5);
    agent_profile_add_labels(&profile, labels + 1, 2, 0);
    agent_write_html(&out, &profile, &origin);
    assert_non_null(strstr(out.bytes, "{\"agent\":\"waiters\",\"options\":\"file=\\u003c/script>\","
                                      "\"mainClass\":\"\",\"jdk\":\"\",\"pid\":7,\"time\":5,"
                                      "\"length\":1.500},\"unit\":\"nanoseconds\",\"accrues\":true,"
                                      "\"kinds\":\"rmlt\",\"under\":[],"
                                      "\"names\":[\"all\",\n\"a.b\",\n\"a.b:3\",\n\"a.b\"],"
                                      "\"nodes\":[0,0,0,\n0,1,0,\n1,2,0,\n2,3,9]}</script>"));
    agent_profile_finish(&profile);
    agent_text_finish(&out);
}

static void types_are_named_as_in_source_code(void **state)
{
    const char *cases[][2] = {{"[[J", "long[][]"},
                              {"La/B$C;", "a.B$C"},
                              {"[La/B;", "a.B[]"},
                              {"I", "int"},
                              {"(no blocker)", "(no blocker)"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char *name = agent_type_name(cases[i][0]);
        assert_string_equal(name, cases[i][1]);
        free(name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_stacks_add_up),
        cmocka_unit_test(a_stack_has_a_root_a_line_and_a_leaf),
        cmocka_unit_test(no_name_ends_the_data_of_the_page),
        cmocka_unit_test(a_page_needs_no_jvm_and_keeps_namesakes_apart),
        cmocka_unit_test(types_are_named_as_in_source_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
