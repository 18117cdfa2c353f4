/* A libFuzzer target: any option string is either refused with a reason or gives values within
 * their bounds, and spaces and empty items change neither. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "../../hprof/options.h"
#include "options/internal.h"

static struct values {
    int64_t max, sample, period;
    const char *file, *include;
    bool diff;
} values;

static const struct agent_option table[] = {
    {"max", "10", "rows", .number = &values.max, .min = 1, .max = 1000},
    {"sample", "512k", "interval", .bytes = &values.sample},
    {"period", "1s", "time", .nanos = &values.period, .min = 1000000},
    {"diff", NULL, "growth", .flag = &values.diff},
    {"file", "a", "path", .text = &values.file},
    {"include", "b", "methods", .list = &values.include},
    {0},
};

/* The values as a line, or the reason why there are none. The caller frees it. */
static char *outcome(const char *args, bool with_hprof)
{
    static struct agent_settings own, common;
    struct agent_text out = {0};
    agent_settings_add(&own, with_hprof ? options : NULL);
    agent_settings_add(&common, table);
    if (agent_settings_parse(&own, &common, args, &out)) {
        agent_settings_apply(&own);
        agent_settings_apply(&common);
        assert(out.size == 0 && values.max >= 1 && values.max <= 1000 && values.sample >= 0 &&
               values.period >= 1000000 && *values.file && !strchr(values.include, ','));
        if (with_hprof && options_check(NULL))
            assert(settings.depth >= 0 && settings.interval > 0 && settings.cutoff >= 0);
        agent_line(&out, "%ld %ld %ld %d %s %s", values.max, values.sample, values.period,
                   values.diff, values.file, values.include);
        assert(strchr(out.bytes, '\n') == out.bytes + out.size - 1);
    }
    assert(out.size > 0);
    agent_settings_finish(&own);
    agent_settings_finish(&common);
    return out.bytes;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *args = strndup((const char *)data, size);
    struct agent_text loose = {0};
    for (const char *at = args; *at; at++)
        agent_appendf(&loose, *at == ',' ? " %c,\t" : "%c", *at);
    agent_appendf(&loose, " ,\r\n");

    char *plain = outcome(args, size % 2), *same = outcome(loose.bytes, size % 2);
    assert(strcmp(plain, same) == 0);
    free(plain);
    free(same);
    free(args);
    agent_text_finish(&loose);
    return 0;
}
