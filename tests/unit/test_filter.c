#include "agent_filter.h"
#include "unit.h"

static const struct example {
    const char *include, *exclude, *class_name, *method;
    bool class_passes, method_passes;
} examples[] = {
    {NULL, NULL, "p/Foo", "run", true, true},
    {" ; ", NULL, "p/Foo", "run", true, true},
    {"p.Foo", NULL, "p/Foo", "run", true, true},
    {"p/Foo", NULL, "p/FooBar", "run", true, true},
    {"p/Foo", NULL, "p/Fo", "o", false, false},
    {"p/Foo.", NULL, "p/FooBar", "run", false, false},
    {"p/foo", NULL, "p/Foo", "run", false, false},
    {"p/Foo.run", NULL, "p/Foo", "walk", true, false},
    {"q ; p/Foo.run \r\n", NULL, "p/Foo", "run", true, true},
    {"sun.*", NULL, "sun/misc/Unsafe", "get", true, true},
    {"sun.*", NULL, "com/sun/A", "get", false, false},
    {"*.<init>", NULL, "p/Foo", "<init>", true, true},
    {"*.<init>", NULL, "p/Foo", "<clinit>", true, false},
    {"com.acme.*Dao.find", NULL, "com/acme/DaoDao/UserDao", "findAll", true, true},
    {"com.acme.*Dao.find", NULL, "com/acme/UserDao", "save", true, false},
    {"*get", NULL, "p/Foo", "getName", true, true},
    {"*get", NULL, "get/Widget", "forget", true, false},
    {"*get;p.Bar", NULL, "p/Widget", "run", true, false},
    {"*", NULL, "p/Foo", "run", true, true},
    {NULL, "p/Foo.run", "p/Foo", "run", true, false},
    {NULL, "p/Foo.run", "p/Foo", "walk", true, true},
    {"p/Foo.run", "p.", "p/Foo", "run", false, false},
    {NULL, "*", "p/Foo", "run", false, false},
};

static void examples_hold(void **state)
{
    for (size_t i = 0; i < sizeof examples / sizeof *examples; i++) {
        const struct example *e = &examples[i];
        struct agent_filter filter = {.include = e->include, .exclude = e->exclude};
        if (agent_filter_class(&filter, e->class_name) != e->class_passes ||
            agent_filter_method(&filter, e->class_name, e->method) != e->method_passes)
            fail_msg("example %zu: %s.%s", i, e->class_name, e->method);
    }
}

static void use_is_remembered_for_each_item(void **state)
{
    struct agent_filter filter = {.include = "a;b;a.x"};
    assert_true(agent_filter_init(&filter));
    assert_true(agent_filter_method(&filter, "a", "x"));
    assert_true(filter.used[0] && !filter.used[2] && filter.used[4]);
    agent_filter_finish(&filter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(examples_hold),
        cmocka_unit_test(use_is_remembered_for_each_item),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
