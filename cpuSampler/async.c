/* Samples without safepoints, on Linux. The kernel sends SIGPROF to whichever thread is running
 * each time that the process has used an interval of CPU time. The handler walks that thread's
 * stack where it stands, with AsyncGetCallTrace: HotSpot exports it, but no specification has it.
 *
 * A handler may take no lock and allocate nothing. It leaves raw frames in a slot, and the
 * sampler's thread names them. */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/time.h>

#include "async.h"

struct call_frame {
    jint bci; /* -3 in a native method, and -1 at a method's entry */
    jmethodID method;
};

struct call_trace {
    JNIEnv *jni;
    jint count; /* the number of frames; if negative, the reason why there are none */
    struct call_frame *frames;
};

enum {
    SLOTS = 256,
    NATIVE_BCI = -3,
    THREAD_SIZE = 4096 /* HotSpot's object for a thread has its JNIEnv within so many bytes */
};

enum state {
    FREE,
    BUSY,
    FULL
};

static struct slot {
    _Atomic enum state state;
    struct call_trace trace;
    int64_t nanos;
    char thread[16];
} slots[SLOTS];

static _Atomic unsigned next_slot;
static _Atomic int64_t last_cpu, lost_samples, lost_nanos;

/* These are set before the timer starts. */
static void (*get_call_trace)(struct call_trace *trace, jint depth, void *context);
static JavaVM *vm;
static jvmtiEnv *jvmti;
static struct call_frame *all_frames;
static jvmtiFrameInfo *converted;
static pthread_key_t jvm_key;
static struct sigaction previous;
static bool has_signal;

static int64_t process_cpu_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* The kernel merges signals and rounds the timer, so a sample weighs the time since the last. */
static int64_t time_since_last_sample(void)
{
    int64_t now = process_cpu_time();
    int64_t last = last_cpu;
    while (last < now && !atomic_compare_exchange_weak(&last_cpu, &last, now))
        continue;
    return last < now ? now - last : 0;
}

static void take_sample(void *context)
{
    int64_t nanos = time_since_last_sample();
    struct slot *slot = &slots[next_slot++ % SLOTS];
    if (!atomic_compare_exchange_strong(&slot->state, &(enum state){FREE}, BUSY)) {
        lost_samples++;
        lost_nanos += nanos;
        return;
    }
    slot->nanos = nanos;
    slot->trace.count = 0;
    if (view.by_thread)
        prctl(PR_GET_NAME, slot->thread);
    if (pthread_getspecific(jvm_key) &&
        (*vm)->GetEnv(vm, (void **)&slot->trace.jni, JNI_VERSION_1_8) == JNI_OK)
        get_call_trace(&slot->trace, (jint)view.depth + 1, context);
    slot->state = FULL;
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    int saved = errno;
    if (agent_enter()) {
        take_sample(context);
        agent_leave();
    }
    errno = saved;
}

/* The label that stands in for the frames, given AsyncGetCallTrace's error code. The JIT's threads
 * get the code -3 too. */
static const char *label_of(jint count)
{
    switch (count) {
    case 0:
        return NO_FRAMES;
    case -2:
        return NOT_WALKED "during a collection]";
    case -3:
    case -4:
        return NOT_WALKED "in the JVM]";
    case -5:
    case -6:
        return NOT_WALKED "in a stub or between frames]";
    case -9:
        return NOT_WALKED "deoptimizing]";
    default:
        return count > 0 ? NULL : NOT_WALKED "other]";
    }
}

void async_drain(JNIEnv *jni)
{
    for (struct slot *slot = slots; slot < slots + SLOTS; slot++) {
        if (!atomic_compare_exchange_strong(&slot->state, &(enum state){FULL}, BUSY))
            continue;
        jint count = 0;
        for (; count < slot->trace.count; count++) {
            struct call_frame frame = slot->trace.frames[count];
            jlocation location = frame.bci == NATIVE_BCI ? -1 : frame.bci < 0 ? 0 : frame.bci;
            converted[count] = (jvmtiFrameInfo){frame.method, location};
        }
        const char *thread = view.by_thread ? slot->thread : NULL;
        charge_and_release(stack_of(jni, converted, count, label_of(slot->trace.count), thread), 1,
                           slot->nanos);
        slot->state = FREE;
    }
    if (lost_samples)
        charge_and_release(stack_of(jni, NULL, 0, NOT_WALKED "no room]", NULL),
                           atomic_exchange(&lost_samples, 0), atomic_exchange(&lost_nanos, 0));
}

/* The handler cannot make a jmethodID, so every method needs one beforehand. */
static void JNICALL on_class_prepare(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass klass)
{
    jint count;
    jmethodID *methods;
    if ((*env)->GetClassMethods(env, klass, &count, &methods) == JVMTI_ERROR_NONE)
        agent_release(env, methods);
}

/* AsyncGetCallTrace refuses to work unless someone listens to this event. */
static void JNICALL on_class_load(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass klass)
{
}

/* While this event is enabled, the JIT records the method and line of every instruction, and not
 * only of the safepoints, as it does with -XX:+DebugNonSafepoints. */
static void JNICALL on_compiled_method(jvmtiEnv *env, jmethodID method, jint size, const void *code,
                                       jint map_size, const jvmtiAddrLocationMap *map,
                                       const void *info)
{
}

static const jvmtiEvent events[] = {JVMTI_EVENT_CLASS_LOAD, JVMTI_EVENT_CLASS_PREPARE,
                                    JVMTI_EVENT_COMPILED_METHOD_LOAD, 0};

static bool prepare_jvm(JNIEnv *jni)
{
    jvmtiCapabilities capabilities = {.can_generate_compiled_method_load_events = 1};
    jvmtiEventCallbacks callbacks = {.ClassLoad = on_class_load,
                                     .ClassPrepare = on_class_prepare,
                                     .CompiledMethodLoad = on_compiled_method};
    if (!agent_set_up_env(vm, &jvmti, &capabilities, &callbacks) ||
        !agent_set_events(jvmti, JVMTI_ENABLE, events))
        return false;
    jint count;
    jclass *classes = agent_loaded_classes(jvmti, jni, &count);
    for (jint i = 0; i < count; i++)
        on_class_prepare(jvmti, jni, NULL, classes[i]);
    agent_release(jvmti, classes);
    return true;
}

/* On a thread that the JVM has never seen, GetEnv may call malloc, and deadlock if the signal came
 * inside malloc. HotSpot marks its own threads with a pthread key. This function finds that key, so
 * that the handler can test it first. */
static bool find_jvm_key(JNIEnv *jni)
{
    for (jvm_key = 0; jvm_key < PTHREAD_KEYS_MAX; jvm_key++) {
        if ((uintptr_t)jni - (uintptr_t)pthread_getspecific(jvm_key) < THREAD_SIZE)
            return true;
    }
    return agent_fail("Option async cannot tell this JVM's threads from others");
}

bool async_check(void)
{
    struct itimerval timer;
    struct sigaction action;
    if (has_signal) /* this agent's own */
        return true;
    get_call_trace = dlsym(RTLD_DEFAULT, "AsyncGetCallTrace");
    if (!get_call_trace)
        return agent_fail("Option async needs AsyncGetCallTrace, which this JVM does not offer");
    if (sigaction(SIGPROF, NULL, &action) != 0 || getitimer(ITIMER_PROF, &timer) != 0 ||
        (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) ||
        timerisset(&timer.it_value))
        return agent_fail("Option async needs SIGPROF, which is in use, as by another profiler");
    return true;
}

/* The check is made again: another agent on the command line may have started since. */
bool async_start(JNIEnv *jni)
{
    all_frames = agent_calloc(SLOTS * (view.depth + 1), sizeof *all_frames);
    converted = agent_calloc(view.depth + 1, sizeof *converted);
    if (!all_frames || !converted || (*jni)->GetJavaVM(jni, &vm) != JNI_OK || !async_check() ||
        !find_jvm_key(jni) || !prepare_jvm(jni))
        return false;
    for (size_t i = 0; i < SLOTS; i++)
        slots[i] = (struct slot){.trace.frames = all_frames + i * (view.depth + 1)};
    lost_samples = lost_nanos = 0;
    last_cpu = process_cpu_time();
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct timeval interval = {view.interval / 1000000000, view.interval % 1000000000 / 1000};
    has_signal = sigaction(SIGPROF, &action, &previous) == 0;
    if (!has_signal || setitimer(ITIMER_PROF, &(struct itimerval){interval, interval}, NULL) != 0)
        return agent_fail("Cannot start the CPU timer: %s", strerror(errno));
    return true;
}

/* By default SIGPROF ends the process. Ignoring the signal for a moment discards any SIGPROF that
 * is still pending, before the old action is restored. */
void async_release_signal(void)
{
    struct sigaction action;
    if (!has_signal)
        return;
    has_signal = false;
    if (sigaction(SIGPROF, NULL, &action) != 0 || action.sa_sigaction != on_signal) {
        agent_warn("something else has taken SIGPROF, and keeps it; the samples end there");
        return;
    }
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    sigaction(SIGPROF, &previous, NULL);
}

void async_stop(void)
{
    async_release_signal();
    if (jvmti)
        agent_set_events(jvmti, JVMTI_DISABLE, events);
    free(all_frames);
    free(converted);
    all_frames = NULL;
    converted = NULL;
}
