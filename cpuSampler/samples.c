#include <string.h>

#include "samples.h"

enum {
    MAX_STACKS = 50000,
    MAX_NAMES = 10000
};

static jvmtiEnv *jvmti;
static jint depth;
static struct agent_stack_table *stacks;

static struct agent_mutex lock = AGENT_MUTEX_INIT;
static struct agent_table names; /* guarded by lock */

bool samples_start(jvmtiEnv *env, const struct view *view)
{
    jvmti = env;
    depth = (jint)view->depth;
    stacks = agent_stack_table_create(MAX_STACKS);
    return stacks != NULL;
}

void samples_stop(void)
{
    agent_stack_table_destroy(stacks);
    stacks = NULL;
    agent_table_finish(&names);
}

const struct agent_stack_table *samples_table(void)
{
    return stacks;
}

struct agent_stack *stack_of(JNIEnv *jni, const jvmtiFrameInfo *frames, jint count,
                             const char *label, const char *thread)
{
    struct agent_stack_key key = {frames, count > depth ? depth : count, count > depth, label,
                                  (intptr_t)thread};
    return agent_stack_of(stacks, jvmti, jni, &key);
}

const char *keep_name(const char *name)
{
    agent_lock(&lock);
    const void *known = agent_table_count(&names) < MAX_NAMES
                            ? agent_table_put(&names, name, strlen(name), 0)
                            : agent_table_find(&names, name, strlen(name));
    agent_unlock(&lock);
    return known ? agent_table_key(known) : "[further threads]";
}

void charge(struct agent_stack *stack, int64_t samples, int64_t nanos)
{
    agent_stack_count(stack, SAMPLES, samples);
    agent_stack_count(stack, TIME, nanos);
}
