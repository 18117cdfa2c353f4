#include <stdlib.h>
#include <string.h>

#include "counters.h"
#include "methods.h"
#include "report.h"

static struct agent_mutex lock = AGENT_MUTEX_INIT; /* guards the next two */
static struct agent_table classes;                 /* by name */
static int32_t counters_used;

static struct method *find_or_add_class(const char *name)
{
    struct method *class = agent_table_put(&classes, name, strlen(name), sizeof *class);
    if (class && !class->name)
        *class = (struct method){agent_table_key(class), .name = "", .descriptor = ""};
    return class;
}

static struct method *find_or_add(const struct classfile_method *its)
{
    struct method *class = find_or_add_class(its->class_name), *method = NULL;
    struct agent_text key = {0};
    agent_append(&key, its->name, strlen(its->name) + 1);
    agent_append(&key, its->descriptor, strlen(its->descriptor));
    if (!key.failed && class)
        method = agent_table_put(&class->methods, key.bytes, key.size, sizeof *method);
    agent_text_finish(&key);
    if (method && !method->name) {
        *method = (struct method){class->class_name, .class = class, .first_counter = -1};
        method->name = agent_table_key(method);
        method->descriptor = strchr(method->name, '\0') + 1;
    }
    return method;
}

int32_t methods_add(const struct classfile_method *its, bool with_returns)
{
    bool intrinsic = instrument_is_intrinsic(its);
    agent_lock(&lock);
    bool full = counters_used == MAX_COUNTERS;
    struct method *method = full ? NULL : find_or_add(its);
    if (method && method->first_counter < 0) {
        method->first_counter = counters_used;
        counters_used += COUNTERS_PER_METHOD;
    }
    if (method) {
        method->traced = true;
        method->shows_returns = with_returns;
        method->intrinsic = intrinsic;
    }
    agent_unlock(&lock);
    if (full)
        methods_skip(NULL, "(further classes)", NULL, "mtrace has counters for 4,194,304 methods");
    return method ? method->first_counter : -1;
}

void methods_skip(void *context, const char *class_name, const struct classfile_method *its,
                  const char *reason)
{
    agent_lock(&lock);
    struct method *method =
        its ? find_or_add(its) : find_or_add_class(class_name ? class_name : "(unnamed)");
    if (method)
        method->skipped = reason;
    agent_unlock(&lock);
}

/* For delta, this subtracts. To clear a counter would race with the thread that adds to it. */
static void take_counts(struct method *m, const int64_t *sum)
{
    int64_t calls = sum[BOTH] + sum[CALLS];
    /* A running thread may call and return between the reading of the two counters. */
    int64_t returns = sum[BOTH] + (sum[RETURNS] < sum[CALLS] ? sum[RETURNS] : sum[CALLS]);
    m->calls = calls - m->earlier_calls;
    m->returns = returns - m->earlier_returns;
    if (agent_is_delta()) {
        m->earlier_calls = calls;
        m->earlier_returns = returns;
    }
}

static void add_up(struct method *class, const int64_t *sums)
{
    class->calls = class->returns = 0;
    for (struct method *m = agent_table_first(&class->methods); m; m = agent_table_next(m)) {
        m->calls = m->returns = 0;
        if (m->traced)
            take_counts(m, sums + m->first_counter);
        class->calls += m->calls;
        class->returns += m->returns;
    }
}

void methods_report(struct agent_text *out, enum agent_cause cause, int64_t max, int64_t top)
{
    agent_lock(&lock);
    int64_t *sums = counters_sum(counters_used);
    for (struct method *c = agent_table_first(&classes); sums && c; c = agent_table_next(c))
        add_up(c, sums);
    if (sums)
        write_report(out, &classes, cause, max, top);
    agent_unlock(&lock);
    free(sums);
}

void methods_forget_reports(void)
{
    agent_lock(&lock);
    for (struct method *c = agent_table_first(&classes); c; c = agent_table_next(c)) {
        for (struct method *m = agent_table_first(&c->methods); m; m = agent_table_next(m))
            m->earlier_calls = m->earlier_returns = 0;
    }
    agent_unlock(&lock);
}

void methods_forget(void)
{
    agent_lock(&lock);
    for (struct method *c = agent_table_first(&classes); c; c = agent_table_next(c)) {
        c->skipped = NULL;
        for (struct method *m = agent_table_first(&c->methods); m; m = agent_table_next(m)) {
            m->traced = m->intrinsic = false;
            m->skipped = NULL;
        }
    }
    agent_unlock(&lock);
}
