#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "counters.h"
#include "methods.h"

struct entry {
    int32_t first_counter;
    bool numbered, in_use, intrinsic;
    const char *skipped;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct agent_table entries; /* by class, name and descriptor; guarded by lock */
static int32_t counters_used;      /* guarded by lock */

static struct entry *entry_for(const char *class_name, const char *name, const char *descriptor)
{
    struct agent_text key = {0};
    agent_append(&key, class_name, strlen(class_name) + 1);
    agent_append(&key, name, strlen(name) + 1);
    agent_append(&key, descriptor, strlen(descriptor));
    struct entry *entry = NULL;
    if (key.failed)
        agent_out_of_memory();
    else
        entry = agent_table_put(&entries, key.bytes, key.size, sizeof *entry);
    agent_text_finish(&key);
    if (entry)
        entry->in_use = true;
    return entry;
}

int32_t methods_add(const struct classfile_method *method)
{
    bool intrinsic = instrument_is_intrinsic(method);
    pthread_mutex_lock(&lock);
    bool full = counters_used == MAX_COUNTERS;
    struct entry *entry = full ? entry_for("(further classes)", "", "")
                               : entry_for(method->class_name, method->name, method->descriptor);
    if (entry && full) {
        entry->skipped = "mtrace has counters for 4,194,304 methods";
    } else if (entry && !entry->numbered) {
        entry->numbered = true;
        entry->intrinsic = intrinsic;
        entry->first_counter = counters_used;
        counters_used += COUNTERS_PER_METHOD;
    }
    int32_t first_counter = entry && entry->numbered ? entry->first_counter : -1;
    pthread_mutex_unlock(&lock);
    return first_counter;
}

void methods_skip(void *context, const char *class_name, const struct classfile_method *method,
                  const char *reason)
{
    pthread_mutex_lock(&lock);
    struct entry *entry = entry_for(class_name ? class_name : "(unnamed)",
                                    method ? method->name : "", method ? method->descriptor : "");
    if (entry)
        entry->skipped = reason;
    pthread_mutex_unlock(&lock);
}

void methods_stop(void)
{
    pthread_mutex_lock(&lock);
    for (struct entry *entry = agent_table_first(&entries); entry;
         entry = agent_table_next(entry)) {
        entry->in_use = false;
        entry->skipped = NULL;
    }
    pthread_mutex_unlock(&lock);
}

static struct method describe(const struct entry *entry, const int64_t *sums)
{
    struct method method = {agent_table_key(entry), .skipped = entry->skipped,
                            .intrinsic = entry->intrinsic};
    method.name = strchr(method.class_name, '\0') + 1;
    method.descriptor = strchr(method.name, '\0') + 1;
    if (entry->numbered) {
        const int64_t *counters = sums + entry->first_counter;
        /* A running thread may call and return between the reading of the two counters. */
        int64_t returns = counters[RETURNS] < counters[CALLS] ? counters[RETURNS] : counters[CALLS];
        method.calls = counters[BOTH] + counters[CALLS];
        method.returns = counters[BOTH] + returns;
    }
    return method;
}

struct method *methods_read(size_t *count)
{
    *count = 0;
    pthread_mutex_lock(&lock);
    int64_t *sums = counters_sum(counters_used);
    struct method *methods =
        sums ? agent_calloc(agent_table_count(&entries), sizeof *methods) : NULL;
    for (struct entry *entry = agent_table_first(&entries); methods && entry;
         entry = agent_table_next(entry)) {
        if (entry->in_use)
            methods[(*count)++] = describe(entry, sums);
    }
    pthread_mutex_unlock(&lock);
    free(sums);
    return methods;
}
