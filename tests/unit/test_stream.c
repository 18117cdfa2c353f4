#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "agent_output.h"
#include "unit.h"

static char directory[] = "/tmp/test_stream.XXXXXX";
static unsigned char data[1000000], found[sizeof data + 1];

/* gzread takes plain files too. */
static int read_back(const char *path, bool compressed)
{
    gzFile file = gzopen(path, "rb");
    int size = gzread(file, found, sizeof found);
    assert_int_equal(gzdirect(file), !compressed);
    assert_int_equal(gzclose(file), Z_OK);
    return size;
}

static void each_flush_leaves_a_whole_file(void **state)
{
    for (size_t i = 0; i < sizeof data; i++)
        data[i] = random();
    for (int compressed = 0; compressed < 2; compressed++) {
        const char *path = compressed ? "out.gz" : "out";
        struct agent_stream *stream = agent_stream_open(&(struct agent_target){.path = path});
        assert_true(agent_stream_write(stream, data, 10) && agent_stream_flush(stream));
        assert_int_equal(read_back(path, compressed), 10);
        assert_true(agent_stream_write(stream, data + 10, sizeof data - 10));
        assert_true(agent_stream_close(stream));
        assert_int_equal(read_back(path, compressed), sizeof data);
        assert_memory_equal(found, data, sizeof data);
        unlink(path);
    }
}

static void keeps_a_file_or_makes_it_secret(void **state)
{
    close(open("old", O_CREAT | O_WRONLY, 0644));
    struct agent_target target = {.path = "old", .instead = "new", .secret = true};
    for (int i = 0; i < 2; i++, target.instead = NULL) {
        const char *expected = target.instead ? "new" : "old";
        struct agent_stream *stream = agent_stream_open(&target);
        assert_string_equal(agent_stream_name(stream), expected);
        struct stat status;
        assert_int_equal(stat(expected, &status), 0);
        assert_int_equal(status.st_mode & 0777, 0600);
        agent_stream_close(stream);
        unlink(expected);
    }
}

static void a_failure_lasts(void **state)
{
    struct agent_stream *stream =
        agent_stream_open(&(struct agent_target){"/dev/full", .users_choice = true});
    assert_false(agent_stream_write(stream, data, sizeof data));
    assert_false(agent_stream_write(stream, data, 1));
    assert_false(agent_stream_close(stream));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_flush_leaves_a_whole_file),
        cmocka_unit_test(keeps_a_file_or_makes_it_secret),
        cmocka_unit_test(a_failure_lasts),
    };
    if (!mkdtemp(directory) || chdir(directory) != 0)
        return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rmdir(directory);
    return failures;
}
