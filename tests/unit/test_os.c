#include <sys/mman.h>

#include "agent_os.h"
#include "unit.h"

/* Some databases lock all their memory. */
static void reserved_memory_is_cleared_even_if_it_is_locked(void **state)
{
    char *memory = agent_reserve(1);
    assert_non_null(memory);
    assert_int_equal(mlock(memory, 1), 0);
    *memory = 1;
    agent_clear_reserved(memory, 1);
    assert_int_equal(*memory, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reserved_memory_is_cleared_even_if_it_is_locked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
