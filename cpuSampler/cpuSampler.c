/* cpuSampler: where does the time go?
 *
 * The agent looks at the threads' stacks a hundred times a second, and adds up what it sees. There
 * are two ways to look, and this file chooses one:
 *
 * - plain.c uses JVMTI alone: a thread of the agent's reads the threads' CPU clocks, and asks for
 *   their stacks. Read that file first. The JVM gives a stack only at a safepoint, so the time of
 *   code that has no safepoint goes to another method.
 * - async/ takes a stack in a signal handler, wherever the thread stands. It is the default for CPU
 *   time, where the system allows it. */
#include <stdlib.h>

#include "async.h"
#include "plain.h"
#include "report.h"

static jvmtiEnv *jvmti;
static const struct sampler *sampler; /* from its start to its stop */
static const char *mode;
static bool wants_async, is_async_given;

static const struct agent_option options[] = {
    {"mode", "cpu", "weigh by CPU time, or by elapsed time", .text = &mode, .shown = "=cpu|wall"},
    {"async", "y", "sample CPU time from a signal, between safepoints too (Linux)",
     .flag = &wants_async, .given = &is_async_given},
    {"interval", "10ms", "time between samples", .nanos = &view.interval, .min = 1000000,
     .max = INT64_C(3600000000000)},
    {"depth", "256", "keep this many frames of a stack", .number = &view.depth, .min = 1,
     .max = 2048},
    {"thread", NULL, "only threads whose name starts so; * is any text",
     .list = &view.threads.include},
    {"threads", NULL, "keep the stacks of each thread name apart", .flag = &view.by_thread},
    {"idle", NULL, "with mode=wall, also count threads that wait for work", .flag = &view.idle},
    {"max", "20", "list at most this many rows", .number = &view.max},
    {0},
};

/* Each way of sampling adds its own callbacks. */
static bool setup(JavaVM *vm)
{
    jvmtiCapabilities capabilities = {
        .can_get_thread_cpu_time = 1,
        .can_get_current_thread_cpu_time = 1,
        .can_get_source_file_name = 1,
        .can_get_line_numbers = 1,
    };
    if (!agent_set_up_env(vm, &jvmti, &capabilities, NULL))
        return false;
    agent_add_virtual_threads(jvmti);
    return true;
}

/* A user who typed async gets that or an error. The default gives way to the plain sampler. */
static bool choose_async(JNIEnv *jni)
{
    view.obstacle = wants_async && !view.wall ? async_obstacle(jni) : NULL;
    view.async = wants_async && !view.wall && !view.obstacle;
    return !view.obstacle || !is_async_given || agent_fail("Option async needs %s", view.obstacle);
}

static bool check(void)
{
    view.wall = agent_same_word(mode, "wall");
    if (!view.wall && !agent_same_word(mode, "cpu"))
        return agent_fail("Option mode needs cpu or wall, not \"%.100s\"", mode);
    if (view.wall && wants_async && is_async_given)
        return agent_fail("Option async follows a CPU timer, so it cannot go with mode=wall");
    if (view.idle && !view.wall)
        return agent_fail("Option idle needs mode=wall: a thread that waits uses no CPU time");
    return choose_async(NULL);
}

/* The choice is made again: another agent on the command line may have taken the signal since. */
static bool start(JNIEnv *jni)
{
    jthread own = agent_new_thread(jni, "sampler");
    if (!own || !choose_async(jni) || !samples_start(jvmti))
        return false;
    if (view.obstacle && agent_format() == AGENT_COLLAPSED) /* which has no place to say so */
        agent_warn("the stacks have safepoint bias, since async needs %s", view.obstacle);
    sampler = view.async ? &async_sampler : &plain_sampler;
    return sampler->start(jvmti, jni, own);
}

/* A thread that thread= names may have no sample, since it has not run. */
static void check_thread_names(JNIEnv *jni)
{
    jint count;
    jthread *all = agent_all_threads(jvmti, jni, &count);
    for (jint i = 0; i < count; i++)
        free(name_for_samples(jni, all[i]));
    agent_release(jvmti, all);
    agent_check_thread_filter(&view.threads);
}

static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    sampler->settle(jni, cause == AGENT_STOP || cause == AGENT_EXIT);
    if (view.threads.include)
        check_thread_names(jni);
    write_report(out, cause);
    agent_stack_table_sweep(sampled_stacks);
}

static void stop(JNIEnv *jni)
{
    if (sampler)
        sampler->stop(jni);
    sampler = NULL;
    samples_stop();
}

static const struct agent agent = {
    .name = "cpuSampler",
    .purpose = "samples stacks, to find where CPU time or elapsed time goes",
    .options = options,
    .formats = AGENT_JSON | AGENT_PROFILES,
    .takes = AGENT_TAKES_DELTA | AGENT_TAKES_UNDER,
    .setup = setup,
    .check = check,
    .start = start,
    .report = report,
    .stop = stop,
};

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    return agent_load(&agent, vm, args);
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *args, void *reserved)
{
    return agent_attach(&agent, vm, args);
}
