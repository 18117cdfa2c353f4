#include "samples.h"

enum {
    MAX_STACKS = 50000
};

struct view view;
struct agent_stack_table *sampled_stacks;
static jvmtiEnv *jvmti;

bool samples_start(jvmtiEnv *env)
{
    jvmti = env;
    sampled_stacks = agent_stack_table_create(MAX_STACKS);
    return sampled_stacks != NULL;
}

void samples_stop(void)
{
    agent_stack_table_destroy(sampled_stacks);
    sampled_stacks = NULL;
}

struct agent_stack *stack_of(JNIEnv *jni, const jvmtiFrameInfo *frames, jint count,
                             const char *state, const char *thread)
{
    struct agent_stack_key key = {frames, count > view.depth ? (jint)view.depth : count,
                                  count > view.depth, thread && !*thread ? "(unnamed)" : thread,
                                  (intptr_t)state};
    return agent_stack_hold(sampled_stacks, jvmti, jni, &key, agent_frames_pass);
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
