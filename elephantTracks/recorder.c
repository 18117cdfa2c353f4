#include "recorder.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "initial.h"
#include "instrument.h"
#include "names.h"
#include "objects.h"
#include "options.h"
#include "stores.h"

jvmtiEnv *jvmti;
struct totals totals;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static bool is_on, is_collecting, is_cut_short;
static struct agent_table threads; /* by object id */

/* The struct thread that this pthread last ran. It saves asking the JVM at each event, and stays
 * right for virtual threads because a probe follows each change of the current thread. */
static pthread_key_t current;
static jclass thread_class;
static jmethodID current_thread;

void recorder_lock(void)
{
    pthread_mutex_lock(&lock);
}

void recorder_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

bool recorder_wait(int64_t deadline)
{
    struct timespec limit = {deadline / 1000000000, deadline % 1000000000};
    return pthread_cond_timedwait(&changed, &lock, &limit) == 0;
}

void recorder_wake(void)
{
    pthread_cond_broadcast(&changed);
}

bool recorder_is_on(void)
{
    return is_on;
}

static void cut_short(void)
{
    if (is_on)
        agent_warn("tracing stops here; the program runs on");
    is_on = false;
    is_cut_short = true;
}

void *recorder_needs(void *memory)
{
    if (!memory) {
        agent_out_of_memory();
        cut_short();
    }
    return memory;
}

bool recorder_grow(void *items, size_t *capacity, size_t item_size)
{
    void *old, *larger;
    memcpy(&old, items, sizeof old);
    larger = recorder_needs(reallocarray(old, 2 * *capacity + 8, item_size));
    if (!larger)
        return false;
    memcpy(items, &larger, sizeof larger);
    *capacity = 2 * *capacity + 8;
    return true;
}

uint64_t recorder_witness(struct thread *thread)
{
    if (!thread)
        return 0;
    thread->object->stamp = (struct stamp){trace_time(), thread->object->id};
    return thread->object->id;
}

void recorder_forget_thread(void)
{
    pthread_setspecific(current, NULL);
}

static struct thread *find_thread(JNIEnv *jni, jobject real)
{
    uint64_t known = totals.objects;
    struct shadow *object = objects_meet(jni, NULL, real);
    struct thread *thread = object ? recorder_needs(agent_table_put(
                                         &threads, &object->id, sizeof object->id, sizeof *thread))
                                   : NULL;
    if (thread && !thread->object) {
        thread->object = object;
        object->holds++;
        /* A thread that attaches to the JVM runs the constructor of its own Thread. */
        thread->blank = object->id > known ? object : NULL;
    }
    pthread_setspecific(current, thread);
    return thread;
}

struct thread *recorder_begin(JNIEnv *jni, enum hook hook)
{
    struct thread *thread = pthread_getspecific(current);
    jobject real = NULL;
    if (!thread && thread_class && !(*jni)->ExceptionCheck(jni)) {
        real = (*jni)->CallStaticObjectMethod(jni, thread_class, current_thread); /* a native */
        (*jni)->ExceptionClear(jni); /* the stack may be full */
    }
    recorder_lock();
    totals.calls[hook]++;
    if (real && is_on)
        thread = find_thread(jni, real);
    if (real)
        (*jni)->DeleteLocalRef(jni, real);
    if (!is_on || !thread || thread->muted) {
        recorder_unlock();
        return NULL;
    }
    if (hook != HOOK_STORED)
        stores_abandon(jni, thread);
    return thread;
}

/* A thread that is gone with frames open, as a virtual thread can be, keeps their receivers. */
static void forget_dead_threads(void)
{
    for (struct thread *thread = agent_table_first(&threads), *next; thread; thread = next) {
        next = agent_table_next(thread);
        if (thread->blank && thread->blank->gone)
            thread->blank = NULL;
        if (thread->object->gone && thread->frames.count == 0 && thread->unborn.count == 0) {
            thread->object->holds--;
            free(thread->frames.items);
            free(thread->unborn.items);
            agent_table_remove(&threads, thread);
        }
    }
}

/* Finds the dead, once no store is half done. */
static void take_stock(JNIEnv *jni)
{
    stores_await_turn();
    if (!is_on)
        return;
    totals.repairs += objects_refresh_all(jni);
    forget_dead_threads();
    if (!objects_collect(jni))
        recorder_needs(NULL);
    totals.batches++;
}

/* Other threads record on meanwhile: on JDK 8 the collector needs a monitor that one may hold. */
static void collect_garbage(void)
{
    is_collecting = true;
    recorder_unlock();
    AGENT_OK((*jvmti)->ForceGarbageCollection(jvmti));
    recorder_lock();
}

static void end_batch(JNIEnv *jni)
{
    collect_garbage();
    take_stock(jni);
    if (is_on && !(names_flush() && trace_next_batch()))
        cut_short();
    if (is_on && options.verbose)
        agent_warn("batch %" PRIu64 ": %" PRIu64 " records, %" PRIu64 " live objects",
                   totals.batches, trace_records(), totals.objects - totals.deaths);
    is_collecting = false;
}

void recorder_end(JNIEnv *jni)
{
    if (trace_is_due() && is_on && !is_collecting)
        end_batch(jni);
    recorder_unlock();
}

static void JNICALL switched_thread(JNIEnv *jni, jclass hook)
{
    recorder_forget_thread();
}

/* ZGC and Shenandoah stop before VMDeath, so their last collection is made as the JVM halts. */
static void JNICALL exiting(JNIEnv *jni, jclass hook)
{
    if (agent_concurrent_collector())
        AGENT_OK((*jvmti)->ForceGarbageCollection(jvmti));
}

bool recorder_setup(void)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC); /* agent_now's */
    pthread_cond_init(&changed, &attributes);
    return pthread_key_create(&current, NULL) == 0 || agent_fail("No thread-specific key is left");
}

bool recorder_register(JNIEnv *jni, jclass hook)
{
    static const JNINativeMethod natives[] = {
        {"switchedThread", "()V", switched_thread},
        {"exiting", "()V", exiting},
    };
    return instrument_register_natives(jni, hook, natives, sizeof natives / sizeof *natives);
}

bool recorder_start(JNIEnv *jni)
{
    jclass klass = (*jni)->FindClass(jni, "java/lang/Thread");
    current_thread = (*jni)->GetStaticMethodID(jni, klass, "currentThread", "()Ljava/lang/Thread;");
    if (!agent_check_jni(jni, "find Thread.currentThread"))
        return false;
    jint count;
    jobject *initial = initial_list(jni, &count);
    if (!initial)
        return false;

    recorder_lock();
    thread_class = (*jni)->NewGlobalRef(jni, klass);
    is_on = true;
    initial_record(jni, initial, count);
    recorder_unlock();
    return !is_cut_short;
}

bool recorder_finish(JNIEnv *jni)
{
    recorder_lock();
    if (is_on && !agent_concurrent_collector())
        collect_garbage();
    take_stock(jni);
    is_on = false;
    bool whole = trace_close() && !is_cut_short;
    recorder_unlock();
    return whole;
}
