#include "agent_util.h"
#include "unit.h"

static void tokens_come_one_by_one(void **state)
{
    char token[8];
    char *rest = get_token(",,max=20,", ",=", token, sizeof token);
    assert_string_equal(token, "max");
    assert_string_equal(rest, "=20,");
    rest = get_token(rest, ",=", token, sizeof token);
    assert_string_equal(token, "20");
    assert_null(get_token(rest, ",=", token, sizeof token));
    assert_null(get_token(NULL, ",", token, sizeof token));
}

static void a_token_must_fit_with_its_zero(void **state)
{
    char token[4];
    assert_non_null(get_token("abc", ",", token, sizeof token));
    assert_null(get_token("abcd", ",", token, sizeof token));
    assert_null(get_token("a", ",", token, 0));
}

static void lists_are_separated_by_commas(void **state)
{
    assert_true(interested("p/Foo", "run", NULL, NULL));
    assert_true(interested("p/Foo", "run", "q/*,p/*", ""));
    assert_false(interested("p/Foo", "run", "q/*,p/*", "*walk,*run"));
    assert_false(interested("p/Foo", "run", "q/*", NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tokens_come_one_by_one),
        cmocka_unit_test(a_token_must_fit_with_its_zero),
        cmocka_unit_test(lists_are_separated_by_commas),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
