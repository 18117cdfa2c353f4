#include "samples.h"

enum {
    MAX_STACKS = 50000
};

struct view view;
struct agent_stack_table *sampled_stacks;
_Atomic int64_t unjudged_time;
static jvmtiEnv *jvmti;

bool samples_start(jvmtiEnv *env)
{
    jvmti = env;
    unjudged_time = 0;
    sampled_stacks = agent_stack_table_create(MAX_STACKS);
    return sampled_stacks && agent_filter_init(&view.threads);
}

void samples_stop(void)
{
    agent_stack_table_destroy(sampled_stacks);
    sampled_stacks = NULL;
    agent_filter_finish(&view.threads);
}

jlong cpu_time_of(jvmtiEnv *env, jthread thread)
{
    jlong nanos;
    return (*env)->GetThreadCpuTime(env, thread, &nanos) == JVMTI_ERROR_NONE ? nanos : -1;
}

/* The filter sees each name, so that it can tell which of its items name no thread. */
char *name_for_samples(JNIEnv *jni, jthread thread)
{
    bool is_wanted = view.by_thread || view.threads.include;
    char *name = is_wanted ? agent_thread_name(jvmti, jni, thread) : NULL;
    if (name)
        agent_filter_name(&view.threads, name);
    return name;
}

struct agent_stack *stack_of(JNIEnv *jni, struct frames frames, const char *state,
                             const char *thread)
{
    if (!agent_filter_name(&view.threads, thread ? thread : ""))
        return NULL;
    struct agent_stack_key key = {
        frames.all, frames.count > view.depth ? (jint)view.depth : frames.count,
        frames.is_cut || frames.count > view.depth, .number = (intptr_t)state};
    if (view.by_thread)
        key.label = thread && !*thread ? "(unnamed)" : thread;
    return agent_stack_hold(sampled_stacks, frames.is_old ? NULL : jvmti, jni, &key,
                            agent_filters_stacks() ? agent_frames_pass : NULL);
}

void charge(struct agent_stack *stack, int64_t samples, int64_t nanos)
{
    agent_stack_count(stack, SAMPLES, samples);
    agent_stack_count(stack, TIME, nanos);
}

void charge_and_release(struct agent_stack *stack, int64_t samples, int64_t nanos)
{
    charge(stack, samples, nanos);
    agent_stack_release(stack);
}

void charge_unwalked(JNIEnv *jni, const char *row, const char *thread, int64_t samples,
                     int64_t nanos)
{
    if (thread && !agent_filter_name(&view.threads, thread))
        return;
    struct agent_stack *stack = stack_of(jni, NO_STACK, row, thread);
    if (stack)
        charge_and_release(stack, samples, nanos);
    else
        unjudged_time += nanos;
}
