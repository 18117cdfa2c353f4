#include <math.h>
#include <string.h>

#include "output/internal.h"
#include "unit.h"

#define REPLACED "\xEF\xBF\xBD"

static void names_become_one_line_of_utf8(void **state)
{
    static const char *const names[][2] = {
        {"a\tb \xC3\xA9\xE2\x82\xAC", "a\tb \xC3\xA9\xE2\x82\xAC\n"},
        {"\r\n\x1B\x7F\xC2\x85\xE2\x80\xA8", "\\u000d\\u000a\\u001b\\u007f\\u0085\\u2028\n"},
        {"\xC0\x80", "\\u0000\n"},
        {"\xED\xA0\xBD\xED\xB8\x80", "\xF0\x9F\x98\x80\n"}, /* a surrogate pair */
        {"\xF0\x9F\x98\x80", "\xF0\x9F\x98\x80\n"},
        {"\xED\xA0\xBDx\xED\xB8\x80", REPLACED "x" REPLACED "\n"}, /* its halves apart */
        {"\xED\xA0\xBD", REPLACED "\n"},
        {"\x80\xFF\xE2\x82", REPLACED REPLACED REPLACED "\n"},
        {"\xF4\x90\x80\x80", REPLACED "\n"},
        {"", "\n"},
    };
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        struct agent_text out = {0};
        agent_line(&out, "%s", names[i][0]);
        assert_string_equal(out.bytes, names[i][1]);
        agent_text_finish(&out);
    }
}

static void the_buffer_grows_by_any_amount(void **state)
{
    struct agent_text out = {0};
    for (int width = 1; width <= 600; width++)
        agent_appendf(&out, "%*d", width, 7);
    assert_int_equal(out.size, 600 * 601 / 2);
    assert_int_equal(strlen(out.bytes), out.size);
    agent_text_finish(&out);
}

static void json_has_its_commas_and_escapes(void **state)
{
    struct agent_text out = {0};
    agent_json_open(&out, NULL, '{');
    agent_json_text(&out, "a", "\"\\\t{");
    agent_json_open(&out, "b", '[');
    agent_json_number(&out, NULL, INT64_MIN);
    agent_json_real(&out, NULL, 0.25);
    agent_json_real(&out, NULL, NAN);
    agent_json_text(&out, NULL, NULL);
    agent_json_close(&out, ']');
    agent_json_bool(&out, "c", true);
    agent_json_end(&out);
    assert_string_equal(out.bytes, "{\"a\":\"\\u0022\\u005c\\u0009{\","
                                   "\"b\":[-9223372036854775808,0.25,null,null],\"c\":true}\n");
    agent_text_finish(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_become_one_line_of_utf8),
        cmocka_unit_test(the_buffer_grows_by_any_amount),
        cmocka_unit_test(json_has_its_commas_and_escapes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
