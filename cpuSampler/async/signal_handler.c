/* The kernel sends SIGPROF to whichever thread is running each time that the process has used an
 * interval of CPU time. A handler may take no lock and allocate nothing. This one leaves a sample
 * in a slot, and wakes the sampler's thread. */
#include "signal_handler.h"

#include <errno.h>
#include <limits.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/select.h>
#include <sys/time.h>

#include "kernel.h"
#include "registers.h"

enum {
    SLOTS = 256,
    THREAD_SIZE = 4096, /* HotSpot's object for a thread has its JNIEnv within so many bytes */
    NAP_MICROS = 30,
    LONGEST_HOLD = 2000000, /* nanoseconds */
    MOST_HELD_THREADS = 4
};

enum state {
    FREE,
    BUSY, /* the handler, or the sampler's thread, has the slot */
    FULL,
    HELD, /* the sample needs a stack from a safepoint, and the thread waits in the handler */
    LATE  /* the same, but the thread has gone on */
};

static struct slot {
    struct sample sample; /* first, so that the two convert */
    _Atomic enum state state;
} slots[SLOTS];

static _Atomic unsigned next_slot, held_threads, pauses;
static _Atomic int64_t last_cpu, overflow_samples[2], overflow_nanos[2]; /* 1 is the collector's */
static _Atomic pid_t sampler_thread;
static atomic_bool is_collecting;
static sem_t has_samples;

/* These are set before the timer starts. */
static JavaVM *vm;
static struct call_frame *all_frames;
static pthread_key_t jvm_key;
static struct sigaction previous;
static bool has_signal;

void JNICALL signal_on_collection_start(jvmtiEnv *jvmti)
{
    is_collecting = true;
    pauses++;
}

void JNICALL signal_on_collection_finish(jvmtiEnv *jvmti)
{
    is_collecting = false;
}

/* The kernel merges signals and rounds the timer, so a sample weighs the time since the last. */
static int64_t time_since_last_sample(void)
{
    int64_t now = read_clock(CLOCK_PROCESS_CPUTIME_ID);
    int64_t last = last_cpu;
    while (last < now && !atomic_compare_exchange_weak(&last_cpu, &last, now))
        continue;
    return last < now ? now - last : 0;
}

static enum thread_kind kind_of_thread(pid_t thread, JNIEnv **jni)
{
    if (thread == sampler_thread)
        return SAMPLER_THREAD;
    if (!pthread_getspecific(jvm_key))
        return NATIVE_THREAD;
    return (*vm)->GetEnv(vm, (void **)jni, JNI_VERSION_1_8) == JNI_OK ? JAVA_THREAD : JVM_THREAD;
}

static bool move(struct slot *slot, enum state from, enum state to)
{
    return atomic_compare_exchange_strong(&slot->state, &from, to);
}

static void nap(void)
{
    select(0, NULL, NULL, NULL, &(struct timeval){.tv_usec = NAP_MICROS});
}

/* Keeps the thread where it is until the sampler's thread has asked JVMTI for its stack. That stack
 * is then from the very next safepoint, and not from wherever the thread has got to a millisecond
 * later. The wait has a limit, since the sampler may need a lock that this thread holds. */
static void hold_thread(struct slot *slot)
{
    slot->state = HELD;
    sem_post(&has_samples);
    for (int64_t end = agent_now() + LONGEST_HOLD; slot->state == HELD && agent_now() < end;)
        nap();
    if (!move(slot, HELD, LATE))
        nap(); /* while the request reaches the JVM */
}

/* The JIT's threads are Java threads with no Java frames, so holding one would only delay the JIT.
 * The system cuts their names, such as "C2 CompilerThread0", to 15 letters. */
static bool is_worth_holding(const struct sample *sample)
{
    return !strstr(sample->system_name, " CompilerThre") && held_threads < MOST_HELD_THREADS;
}

static void take_sample(const ucontext_t *context)
{
    JNIEnv *jni = NULL;
    pid_t thread = own_thread_id();
    enum thread_kind kind = kind_of_thread(thread, &jni);
    int64_t nanos = time_since_last_sample();
    struct slot *slot = &slots[next_slot++ % SLOTS];
    if (!move(slot, FREE, BUSY)) {
        bool of_collector = kind == JVM_THREAD && is_collecting;
        overflow_nanos[of_collector] += nanos;
        overflow_samples[of_collector]++;
        return;
    }
    struct sample *sample = &slot->sample;
    sample->nanos = nanos;
    sample->thread = thread;
    sample->kind = kind;
    sample->is_in_collection = is_collecting;
    sample->pauses_before = pauses;
    prctl(PR_GET_NAME, sample->system_name);
    if (kind == JAVA_THREAD)
        walk_stack(&sample->walk, jni, context);

    bool needs_safepoint = kind == JAVA_THREAD && !sample->walk.is_whole;
    if (needs_safepoint && is_worth_holding(sample)) {
        held_threads++;
        hold_thread(slot);
        held_threads--;
    } else {
        slot->state = needs_safepoint ? LATE : FULL;
        sem_post(&has_samples);
    }
}

/* If the running thread blocks the signal, as it does while the JVM handles a stack overflow, the
 * kernel wakes another thread with it. That is no sample, and the time goes to the next one. */
static void on_signal(int number, siginfo_t *info, void *context)
{
    int saved = errno;
    if (!was_asleep(context) && agent_enter()) {
        take_sample(context);
        agent_leave();
    }
    errno = saved;
}

void signal_await(void)
{
    sampler_thread = own_thread_id();
    sem_wait(&has_samples);
}

static struct sample *take_first(enum state state)
{
    for (struct slot *slot = slots; slot < slots + SLOTS; slot++) {
        if (slot->state == state && move(slot, state, BUSY)) {
            slot->sample.is_held = state == HELD;
            return &slot->sample;
        }
    }
    return NULL;
}

/* To wait for a safepoint can take long, and the samples that need none should not age meanwhile.
 */
struct sample *signal_take(void)
{
    struct sample *sample = take_first(HELD);
    sample = sample ? sample : take_first(FULL);
    return sample ? sample : take_first(LATE);
}

void signal_free(struct sample *sample)
{
    ((struct slot *)sample)->state = FREE;
}

unsigned signal_pauses_since(const struct sample *sample)
{
    return pauses - sample->pauses_before;
}

struct overflow signal_take_overflow(bool of_collector)
{
    return (struct overflow){atomic_exchange(&overflow_samples[of_collector], 0),
                             atomic_exchange(&overflow_nanos[of_collector], 0)};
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
    return false;
}

const char *signal_obstacle(JNIEnv *jni)
{
    struct itimerval timer;
    struct sigaction action;
    if (sigaction(SIGPROF, NULL, &action) != 0 || getitimer(ITIMER_PROF, &timer) != 0 ||
        (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN) ||
        timerisset(&timer.it_value))
        return "SIGPROF, which is in use, as by another profiler";
    return jni && !find_jvm_key(jni) ? "a JVM whose threads it can tell from others" : NULL;
}

bool signal_start(JNIEnv *jni, int64_t interval, jint frames)
{
    /* The semaphore lasts for good: the thread of an earlier start may still be waking from it. */
    if (!vm && (sem_init(&has_samples, 0, 0) != 0 || (*jni)->GetJavaVM(jni, &vm) != JNI_OK))
        return agent_fail("Cannot prepare the signal's handler");
    all_frames = agent_calloc((size_t)SLOTS * frames, sizeof *all_frames);
    if (!all_frames)
        return false;
    for (size_t i = 0; i < SLOTS; i++)
        slots[i] = (struct slot){.sample.walk = {all_frames + i * frames, .room = frames}};
    signal_take_overflow(false);
    signal_take_overflow(true);
    is_collecting = false;
    last_cpu = read_clock(CLOCK_PROCESS_CPUTIME_ID);
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct timeval period = {interval / 1000000000, interval % 1000000000 / 1000};
    has_signal = sigaction(SIGPROF, &action, &previous) == 0;
    if (!has_signal || setitimer(ITIMER_PROF, &(struct itimerval){period, period}, NULL) != 0)
        return agent_fail("Cannot start the CPU timer: %s", strerror(errno));
    return true;
}

/* By default SIGPROF ends the process. Ignoring the signal for a moment discards any SIGPROF that
 * is still pending, before the old action is restored. */
void signal_release(void)
{
    struct sigaction action;
    if (!has_signal)
        return;
    has_signal = false;
    sem_post(&has_samples);
    if (sigaction(SIGPROF, NULL, &action) != 0 || action.sa_sigaction != on_signal) {
        agent_warn("something else has taken SIGPROF, and keeps it; the samples end there");
        return;
    }
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    sigaction(SIGPROF, &previous, NULL);
}

void signal_stop(void)
{
    signal_release();
    free(all_frames);
    all_frames = NULL;
}
