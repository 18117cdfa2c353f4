#include <stdatomic.h>

#include "calls.h"
#include "pauses.h"
#include "sampler.h"

enum {
    MAX_FRAMES = 2048, /* the watched method is looked for among this many */
    MAX_BATCH = 128,
    /* The sampler rests at least this many times as long as it has worked. */
    REST_FACTOR = 25,
    TICKS_BETWEEN_SWEEPS = 500
};

/* A call whose thread is to be sampled. */
struct target {
    int slot;
    int64_t began;
    const struct watch *watch;
};

static jvmtiEnv *jvmti;
static jobjectArray threads; /* Hook.THREADS */
static struct agent_worker *sampler;
/* From JDK 17 on the JVM stops only the one thread whose stack is asked for. Before that each
 * request stops all threads, so one request should serve many. */
static bool stops_all_threads;

static jobjectArray threads_of_block(JNIEnv *jni, int slot)
{
    return (*jni)->GetObjectArrayElement(jni, threads, slot / BLOCK_SIZE);
}

static bool is_watched_frame(JNIEnv *jni, const jvmtiFrameInfo *frame, const struct watch *watch)
{
    const struct agent_method *method = agent_method_of(jvmti, jni, frame->method);
    const char *class_name = method->class_signature + strlen("L");
    size_t size = strlen(watch->class_name);
    return strcmp(method->name, watch->name) == 0 &&
           strncmp(class_name, watch->class_name, size) == 0 && class_name[size] == ';';
}

/* A call can leave its slot taken: no probe sees an exception from a constructor's super() call,
 * and a stack overflow can strike in the probe itself. The slot would pass for a hang. */
static void free_abandoned_slot(JNIEnv *jni, struct target target)
{
    if (!atomic_compare_exchange_strong(&slots->began[target.slot], &target.began, 0))
        return; /* the call has simply ended */
    (*jni)->SetObjectArrayElement(jni, threads_of_block(jni, target.slot), target.slot % BLOCK_SIZE,
                                  NULL);
    slots->owner[target.slot] = 0;
}

static void record(JNIEnv *jni, struct target target, const jvmtiStackInfo *info, int64_t now)
{
    jvmtiFrameInfo *frames = info->frame_buffer;
    jint count = info->frame_count;
    while (info->frame_count < MAX_FRAMES && count > 0 &&
           !is_watched_frame(jni, &frames[count - 1], target.watch))
        count--;
    if (count == 0) {
        free_abandoned_slot(jni, target);
        return;
    }
    if (info->state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER)
        agent_mend_blocked_frame(jvmti, frames, count);
    bool is_cut = count > settings.depth;
    struct agent_stack_key key = {frames, is_cut ? (jint)settings.depth : count, is_cut,
                                  agent_state_name(info->state), 0};
    bool is_slow = now - target.began >= settings.slower;
    calls_add_sample(target.slot, target.began, now,
                     agent_stack_hold(call_stacks, jvmti, jni, &key, NULL),
                     is_slow ? agent_thread_name(jvmti, jni, info->thread) : NULL);
}

/* The JVM gives the stack of a virtual thread too, even one that is parked and has no carrier. */
static void take_stacks(JNIEnv *jni, struct target *targets, jint wanted)
{
    if (wanted == 0 || (*jni)->PushLocalFrame(jni, 4 * wanted + 16) != JNI_OK)
        return;
    int64_t now = java_time(jvmti); /* before the calls to the JVM, which a pause holds up */
    jthread chosen[MAX_BATCH];
    jint count = 0;
    for (jint i = 0; i < wanted; i++) {
        int slot = targets[i].slot;
        chosen[count] =
            (*jni)->GetObjectArrayElement(jni, threads_of_block(jni, slot), slot % BLOCK_SIZE);
        if (chosen[count] && slots->began[slot] == targets[i].began)
            targets[count++] = targets[i];
    }
    jvmtiStackInfo *stacks = NULL;
    jvmtiError error =
        count ? (*jvmti)->GetThreadListStackTraces(jvmti, count, chosen, MAX_FRAMES, &stacks)
              : JVMTI_ERROR_NONE;
    if (error == JVMTI_ERROR_THREAD_NOT_ALIVE || agent_check(error, "GetThreadListStackTraces")) {
        jvmtiStackInfo ended = {0}; /* for one thread that has ended, HotSpot gives no list */
        for (jint i = 0; i < count; i++)
            record(jni, targets[i], stacks ? &stacks[i] : &ended, now);
        agent_release(jvmti, stacks);
    }
    (*jni)->PopLocalFrame(jni, NULL);
}

/* The first slot from this one on that may be taken, or SLOTS. */
static int next_used(int slot)
{
    while (slot < SLOTS && slot % BLOCK_SIZE == 0 && !slots->is_used[slot / BLOCK_SIZE])
        slot += BLOCK_SIZE;
    return slot;
}

/* Most calls are over long before they could be slow, so a call is left alone until it has taken a
 * twentieth of slower=. On a healthy service the sampler then has next to nothing to do. */
void sampler_sample(JNIEnv *jni)
{
    int64_t old_enough = java_time(jvmti) - settings.slower / 20;
    struct target targets[MAX_BATCH];
    jint count = 0;
    for (int slot = next_used(0); slot < SLOTS; slot = next_used(slot + 1)) {
        int64_t began = atomic_load_explicit(&slots->began[slot], memory_order_relaxed);
        if (began == 0 || began > old_enough)
            continue;
        targets[count] = (struct target){slot, began, watch_of((int32_t)slots->watch[slot])};
        count += targets[count].watch != NULL;
        if (count == (stops_all_threads ? MAX_BATCH : 1)) {
            take_stacks(jni, targets, count);
            count = 0;
        }
    }
    take_stacks(jni, targets, count);
    agent_check_jni(jni, "take a sample");
    calls_drop_fast();
}

static int64_t own_cpu_time(void)
{
    jlong nanos = 0;
    AGENT_OK((*jvmti)->GetCurrentThreadCpuTime(jvmti, &nanos));
    return nanos;
}

/* The waits are uneven, so that the ticks cannot fall into step with a timer of the program's. */
static void run_sampler(struct agent_worker *worker, JNIEnv *jni, void *unused)
{
    int64_t rest = 0;
    for (int64_t tick = 1; agent_worker_sleep_until(worker, agent_now() + rest) && agent_enter();
         tick++) {
        if (!agent_worker_cancelled(worker)) {
            int64_t before = own_cpu_time();
            sampler_sample(jni);
            if (tick % TICKS_BETWEEN_SWEEPS == 0)
                calls_sweep();
            int64_t least = REST_FACTOR * (own_cpu_time() - before);
            rest = settings.interval / 2 + settings.interval * (agent_now() % 997) / 997;
            rest = rest > least ? rest : least;
        }
        agent_leave();
    }
}

bool sampler_start(jvmtiEnv *env, JNIEnv *jni, jclass hook)
{
    jvmti = env;
    stops_all_threads = agent_java_version(jvmti) < 17;
    jfieldID field = (*jni)->GetStaticFieldID(jni, hook, "THREADS", "[[Ljava/lang/Thread;");
    if (!agent_check_jni(jni, "find the hook's threads"))
        return false;
    threads = (*jni)->NewGlobalRef(jni, (*jni)->GetStaticObjectField(jni, hook, field));
    sampler = agent_worker_start(jvmti, threads ? agent_new_thread(jni, "sampler") : NULL,
                                 JVMTI_THREAD_MAX_PRIORITY, run_sampler, NULL);
    return sampler != NULL;
}

void sampler_stop(JNIEnv *jni)
{
    agent_worker_cancel(&sampler);
    if (threads)
        (*jni)->DeleteGlobalRef(jni, threads);
    threads = NULL;
}
