#include <string.h>

#include "options/internal.h"
#include "unit.h"

static bool diff, secret;
static int64_t max, sample, period;
static const char *file, *include;

static const struct agent_option table[] = {
    {"max", "10", "rows", .number = &max, .min = 1, .max = 1000},
    {"sample", "512k", "interval", .bytes = &sample},
    {"period", NULL, "time", .nanos = &period, .min = 1000000},
    {"diff", NULL, "growth", .flag = &diff},
    {"file", NULL, "path", .text = &file},
    {"include", NULL, "methods", .list = &include},
    {"secret", .flag = &secret},
    {0},
};

static struct agent_settings settings;
static struct agent_text message;

static int finish(void **state)
{
    agent_settings_finish(&settings);
    agent_text_finish(&message);
    return 0;
}

static bool parse(const char *args)
{
    finish(NULL);
    agent_settings_add(&settings, table);
    bool ok = agent_settings_parse(&settings, &(struct agent_settings){0}, args, &message);
    agent_settings_apply(&settings);
    return ok;
}

static void defaults_return_each_time(void **state)
{
    assert_true(parse("max=3,diff,file=x"));
    assert_true(parse(NULL));
    assert_int_equal(max, 10);
    assert_int_equal(sample, 512 * 1024);
    assert_false(diff);
    assert_null(file);
}

static void spellings_make_no_difference(void **state)
{
    static const char *const spellings[] = {
        "max=20,diff,file=C:a=b,period=1500ms,sample=1536k",
        "MAX:20,Diff:Yes,FILE:C:a=b,Period:1.5S,sample:1.5M",
        " max = 20 ,, diff=true,\tfile= C:a=b , period=1.5 s,sample=1572864,\r\n",
        "max=1,max=020,diff=n,diff=1,file=old,file=C:a=b,period=0.025min,sample=1536 KiB,",
    };
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        assert_true(parse(spellings[i]));
        assert_int_equal(max, 20);
        assert_true(diff);
        assert_string_equal(file, "C:a=b");
        assert_int_equal(period, 1500000000);
        assert_int_equal(sample, 1572864);
    }
}

static void lists_add_up(void **state)
{
    assert_true(parse("include=a;b,include=c"));
    assert_string_equal(include, "a;b;c");
}

static void errors_name_the_cause(void **state)
{
    static const char *const errors[][2] = {
        {"mxa=3", "Unknown option: mxa (the nearest is max)"},
        {"inc=a", "Unknown option: inc (the nearest is include)"},
        {"include=P,Q", "Unknown option: Q (within a value, separate with ';')"},
        {"INCLUDES=a", "Unknown option: INCLUDES (the nearest is include)"},
        {"include=a.*,b.*", "Unknown option: b.* (within a value, separate with ';')"},
        {"max", "Option max needs a whole number"},
        {"max=2x", "Option max needs a whole number, not \"2x\""},
        {"max=-1", "Option max needs a whole number, not \"-1\""},
        {"max=1.000", "Option max needs a whole number, not \"1.000\""},
        {"max=18446744073709551617",
         "Option max needs a whole number, not \"18446744073709551617\""},
        {"max=0", "Option max must be at least 1, not 0"},
        {"max=1001", "Option max must be at most 1000, not 1001"},
        {"period=30", "Option period needs a time with a unit, such as 30s, not \"30\""},
        {"period=1us", "Option period must be at least 0.001s, not 1us"},
        {"sample=9999999999g", "Option sample needs a size such as 512k, not \"9999999999g\""},
        {"diff=maybe", "Option diff needs y or n, not \"maybe\""},
        {"file= ", "Option file needs a value"},
    };
    for (size_t i = 0; i < sizeof errors / sizeof *errors; i++) {
        assert_false(parse(errors[i][0]));
        assert_string_equal(message.bytes, errors[i][1]);
    }
}

static void the_length_has_a_limit(void **state)
{
    static char args[AGENT_MAX_ARGS + 2];
    memset(args, ',', AGENT_MAX_ARGS);
    assert_true(parse(args));
    args[AGENT_MAX_ARGS] = ',';
    assert_false(parse(args));
    assert_string_equal(message.bytes, "The options are longer than 65536 bytes");
}

static void help_comes_from_the_table(void **state)
{
    finish(NULL);
    agent_settings_add(&settings, table);
    agent_settings_help(&settings, &message);
    assert_string_equal(message.bytes, "  max=N           rows (default: 10)\n"
                                       "  sample=SIZE     interval (default: 512k)\n"
                                       "  period=TIME     time\n"
                                       "  diff            growth\n"
                                       "  file=TEXT       path\n"
                                       "  include=A;B     methods\n");
}

static void a_table_that_is_too_long_is_refused(void **state)
{
    struct agent_option many[AGENT_MAX_OPTIONS + 2] = {{0}};
    struct agent_settings none = {0};
    for (int i = 0; i <= AGENT_MAX_OPTIONS; i++)
        many[i] = table[0];
    finish(NULL);
    agent_settings_add(&settings, many);
    assert_false(agent_settings_parse(&settings, &none, "", &message));
    assert_string_equal(message.bytes, "The agent's table has more than 32 options");
}

static void an_empty_table_suggests_nothing(void **state)
{
    struct agent_settings none = {0};
    finish(NULL);
    assert_false(agent_settings_parse(&none, &none, "max=3", &message));
    assert_string_equal(message.bytes, "Unknown option: max (this agent has no options)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_return_each_time),
        cmocka_unit_test(spellings_make_no_difference),
        cmocka_unit_test(lists_add_up),
        cmocka_unit_test(errors_name_the_cause),
        cmocka_unit_test(the_length_has_a_limit),
        cmocka_unit_test(help_comes_from_the_table),
        cmocka_unit_test(a_table_that_is_too_long_is_refused),
        cmocka_unit_test(an_empty_table_suggests_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, finish);
}
