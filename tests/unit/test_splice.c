#include <string.h>

#include "splice.h"
#include "unit.h"

enum {
    ROOM = 32,
    SEEN_LOCATION = 7
};

static char methods[128]; /* the address of each is the jmethodID of the method of that letter */

/* Each letter is a method, from the innermost. A '?' is a frame that has none. */
static struct frames frames_of(const char *letters, jvmtiFrameInfo room[ROOM], jlocation location)
{
    struct frames frames = {.all = room};
    for (const char *at = letters; *at; at++) {
        jmethodID method = *at == '?' ? NULL : (jmethodID)&methods[(int)*at];
        room[frames.count++] = (jvmtiFrameInfo){method, location};
    }
    return frames;
}

/* NULL for `expected` if the two stacks have nothing in common. */
static void assert_splice(const char *seen_letters, const char *later_letters, const char *expected)
{
    jvmtiFrameInfo rooms[2][ROOM];
    struct frames seen = frames_of(seen_letters, rooms[0], SEEN_LOCATION);
    struct frames later = frames_of(later_letters, rooms[1], 0);
    assert_int_equal(splice(&seen, &later), expected != NULL);
    if (!expected)
        return;
    assert_int_equal(seen.all[0].location, SEEN_LOCATION);
    remove_nameless(&seen);
    char letters[ROOM] = "";
    for (jint i = 0; i < seen.count; i++)
        letters[i] = (char)((char *)seen.all[i].method - methods);
    assert_string_equal(letters, expected);
}

static void missing_callers_come_from_the_later_stack(void **state)
{
    assert_splice("ab", "abcd", "abcd");
    assert_splice("ab", "bcd", "abcd");    /* the thread has returned */
    assert_splice("ab", "xyabcd", "abcd"); /* the thread has gone deeper */
    assert_splice("ab", "xbcd", "abcd");   /* both */
    assert_splice("arr", "rrrrm", "arrrrm");
    assert_splice("gb", "gxbm", "gbm"); /* the same method, under another caller */
    assert_splice("ab", "xyz", NULL);
    assert_splice("ab", "", NULL);
}

static void missing_methods_come_from_the_later_stack(void **state)
{
    assert_splice("a??m", "abcm", "abcm");
    assert_splice("a??m", "bcm", "abcm");
    assert_splice("???m", "xabcm", "abcm");
    assert_splice("?bm", "bm", "bm"); /* a method that has returned stays without a name */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(missing_callers_come_from_the_later_stack),
        cmocka_unit_test(missing_methods_come_from_the_later_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
