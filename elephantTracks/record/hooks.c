#include "hooks.h"

#include <inttypes.h>
#include <stdlib.h>

#include "objects.h"
#include "options.h"
#include "turn.h"

static bool is_collecting;
static struct agent_table threads; /* by object id */

/* The struct thread that this system thread last ran. It saves asking the JVM at each event, and
 * stays right for virtual threads because a probe follows each change of the current thread. */
static agent_key current;
static jclass thread_class;
static jmethodID current_thread;

void hooks_forget_thread(void)
{
    agent_key_set(current, NULL);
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
    agent_key_set(current, thread);
    return thread;
}

/* Takes the lock. */
static struct thread *ask_for_thread(JNIEnv *jni)
{
    jobject real = NULL;
    if (thread_class && !(*jni)->ExceptionCheck(jni)) {
        real = (*jni)->CallStaticObjectMethod(jni, thread_class, current_thread); /* a native */
        (*jni)->ExceptionClear(jni); /* the stack may be full */
    }
    recorder_lock();
    struct thread *thread = real && is_recording ? find_thread(jni, real) : NULL;
    if (real)
        (*jni)->DeleteLocalRef(jni, real);
    return thread;
}

struct thread *hook_begin(JNIEnv *jni, enum hook hook)
{
    struct thread *thread = agent_key_get(current);
    if (thread)
        recorder_lock_as(&thread->lock_user);
    else
        thread = ask_for_thread(jni);
    totals.calls[hook]++;
    if (!is_recording || !thread || thread->muted) {
        recorder_unlock();
        return NULL;
    }
    if (thread->may_have_turn && hook != HOOK_STORED)
        turn_abandon(jni, thread);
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

/* Finds the dead objects. It first waits until no thread is in the middle of a store. */
static void take_stock(JNIEnv *jni)
{
    turn_await();
    if (!is_recording)
        return;
    totals.repairs += objects_refresh_all(jni);
    forget_dead_threads();
    if (!objects_collect(jni))
        recorder_needs(NULL);
    totals.batches++;
}

/* The lock is released during the collection, so other threads go on recording. On JDK 8 the
 * collector needs a Java monitor, which a thread that waits for the lock may hold. */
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
    if (is_recording && !(names_flush() && trace_next_batch()))
        recorder_cut_short();
    if (is_recording && options.verbose)
        agent_warn("batch %" PRIu64 ": %" PRIu64 " records, %" PRIu64 " live objects",
                   totals.batches, trace_records(), totals.objects - totals.deaths);
    is_collecting = false;
}

void hook_end(JNIEnv *jni)
{
    if (trace_is_due() && is_recording && !is_collecting)
        end_batch(jni);
    recorder_unlock();
}

static void JNICALL switched_thread(JNIEnv *jni, jclass hook)
{
    hooks_forget_thread();
}

/* ZGC and Shenandoah stop before VMDeath, so their last collection is made as the JVM halts. */
static void JNICALL exiting(JNIEnv *jni, jclass hook)
{
    if (agent_concurrent_collector())
        AGENT_OK((*jvmti)->ForceGarbageCollection(jvmti));
}

bool hooks_register(JNIEnv *jni, jclass hook)
{
    static const JNINativeMethod natives[] = {
        {"switchedThread", "()V", switched_thread},
        {"exiting", "()V", exiting},
    };
    if (!agent_key_create(&current, NULL))
        return agent_fail("No thread-specific key is left");
    return instrument_register_natives(jni, hook, natives, sizeof natives / sizeof *natives);
}

bool hooks_start(JNIEnv *jni)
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
    is_recording = true;
    initial_record(jni, initial, count);
    recorder_unlock();
    return !is_cut_short;
}

bool hooks_finish(JNIEnv *jni)
{
    recorder_lock();
    if (is_recording && !agent_concurrent_collector())
        collect_garbage();
    take_stock(jni);
    is_recording = false;
    bool whole = trace_close() && !is_cut_short;
    recorder_unlock();
    return whole;
}
