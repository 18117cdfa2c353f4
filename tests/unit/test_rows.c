#include "agent.h"
#include "unit.h"

static const struct agent_method run = {
    .class_name = "a.Main", .name = "run", .descriptor = "()V", .source = "Main.java"};
static const struct agent_frame frame = {&run, 9, 30};
static const struct agent_stack stack = {.frames = &frame, .depth = 1, .remark = "[cut]"};

/* One description, which each test writes in another format. */
static struct agent_text report_in(enum agent_format format, const char *layout)
{
    struct agent_text out = {0};
    const char *locks[] = {"a", "b\n"};
    const struct agent_cell cells[] = {
        AGENT_CLASS("[La/B;"),
        AGENT_NUMBER("time_ns", 1500000),
        AGENT_NUMBER("none", 0),
        AGENT_REAL("share", 0.25),
        AGENT_FLAG("alive", true),
        AGENT_STRING("name", "{share} [%s]\r"),
        AGENT_STRING("owner", NULL),
        AGENT_STRINGS("locks", locks, 2),
        AGENT_STRINGS("empty", locks, 0),
        AGENT_IF(format == AGENT_HTML, AGENT_NUMBER("absent", 1)),
        AGENT_NUMBER("#rank", 26),
        AGENT_STACK(&stack),
        {0},
    };
    assert_true(agent_output_open(NULL, format));
    agent_begin_record(&out, "report");
    agent_begin_list(&out, "rows");
    agent_write_row(&out, layout, cells);
    agent_write_row(&out, NULL, NULL);
    agent_end(&out);
    agent_end(&out);
    return out;
}

static void text_follows_the_layout(void **state)
{
    static const char *const layouts[][2] = {
        {"{class} {#rank}|{#rank:4}|{#rank:+4}|{none:+}", "[La/B; 26|  26| +26|+0"},
        {"{#rank:x} {#rank:.4x}", "1a 001a"},
        {"{time_ns:6.2ms} {time_ns:.4s} {share:5.2}%", "  1.50 0.0015  0.25%"},
        {"{name}", "{share} [%s]\\u000d"}, /* a name is never read as a layout */
        {"{locks: and }", "a and b\\u000a"},
        {"a[ {none}][ {owner}][ {empty:,}][ {absent}]b", "ab"},
        {"[{alive}alive {none}][, {share:.1}]", "alive 0, 0.2"},
        {"{stack}", "      at a.Main.run(Main.java:30)\n      [cut]\n"},
        {"{time} {rank} {open [{none", "{time} {rank} {open "}, /* slips */
    };
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
        struct agent_text out = report_in(AGENT_TEXT, layouts[i][0]);
        assert_string_equal(out.bytes, layouts[i][1]);
        agent_text_finish(&out);
    }
}

static void json_has_a_field_for_each_cell(void **state)
{
    struct agent_text out = report_in(AGENT_JSON, "{class}");
    assert_string_equal(
        strstr(out.bytes, "\"type\""),
        "\"type\":\"report\",\"rows\":[{\"class\":\"[La/B;\",\"class_name\":\"a.B[]\","
        "\"time_ns\":1500000,\"none\":0,\"share\":0.25,\"alive\":true,"
        "\"name\":\"{share} [%s]\\u000d\",\"owner\":null,\"locks\":[\"a\",\"b\\u000a\"],"
        "\"empty\":[],\"stack\":[{\"class\":\"a.Main\",\"class_name\":\"a.Main\","
        "\"method\":\"run\",\"descriptor\":\"()V\",\"file\":\"Main.java\",\"line\":30,\"bci\":9}],"
        "\"remark\":\"[cut]\"},{}]}\n");
    agent_text_finish(&out);
}

static void a_profile_has_drawn_stacks_and_no_rows(void **state)
{
    for (int is_profile = 0; is_profile < 2; is_profile++) {
        struct agent_profile profile = {0};
        struct agent_text out = report_in(is_profile ? AGENT_COLLAPSED : AGENT_TEXT, "row\n");
        agent_draw_stack(&profile, NULL, &stack, "leaf", (int64_t[]){7});
        agent_draw_names(&profile, (const char *[]){"a", "b"}, 2, (int64_t[]){3});
        agent_write_profile(&out, &profile);
        assert_string_equal(out.bytes, is_profile ? "[cut];a.Main.run;leaf 7\na;b 3\n" : "row\n");
        agent_text_finish(&out);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_follows_the_layout),
        cmocka_unit_test(json_has_a_field_for_each_cell),
        cmocka_unit_test(a_profile_has_drawn_stacks_and_no_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
