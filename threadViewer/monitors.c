/* Who holds which monitor, for an agent that lacks the capabilities of start-up. */
#include <stdlib.h>
#include <string.h>

#include "snapshot.h"

#define MANAGEMENT "java/lang/management/"

enum {
    /* Before JDK 19, the most threads whose monitors the bean is asked for in one pause. */
    FEW_THREADS = 128,
    /* To report the variables, HotSpot takes up to 5 kB for each frame of each thread. With so many
     * frames to a thread, that is about as much as the threads' own stacks take. */
    FEW_FRAMES = 20
};

struct inquiry {
    jvmtiEnv *jvmti;
    JNIEnv *jni;
    jobject bean;
    struct agent_table classes; /* of the locks that are a Class: names by identity hash */
};

static bool is_monitor_in_use(jvmtiEnv *jvmti, JNIEnv *jni, jobject object)
{
    jvmtiMonitorUsage usage;
    if (!AGENT_OK((*jvmti)->GetObjectMonitorUsage(jvmti, object, &usage)))
        return false;
    agent_declare_references(jni, usage.waiter_count + usage.notify_waiter_count);
    agent_release(jvmti, usage.waiters);
    agent_release(jvmti, usage.notify_waiters);
    return usage.owner || usage.waiter_count || usage.notify_waiter_count;
}

/* The name of the class that has this identity hash, or NULL. Classes from the JDK's shared archive
 * often have the same hash as another. It then takes a pause for each to find the locked one. */
static char *find_locked_class(jvmtiEnv *jvmti, JNIEnv *jni, jint wanted_hash)
{
    if ((*jni)->PushLocalFrame(jni, 16) != JNI_OK)
        return NULL;
    jint count, hash, matches = 0, locked = 0;
    jclass *all = agent_loaded_classes(jvmti, jni, &count);
    for (jint i = 0; i < count; i++) {
        if (AGENT_OK((*jvmti)->GetObjectHashCode(jvmti, all[i], &hash)) && hash == wanted_hash)
            all[matches++] = all[i];
    }
    for (jint i = 0; i < matches; i++) {
        if (matches == 1 || is_monitor_in_use(jvmti, jni, all[i]))
            all[locked++] = all[i];
    }
    char *name = locked == 1 ? agent_locked_class(jvmti, jni, all[0]) : NULL;
    agent_release(jvmti, all);
    (*jni)->PopLocalFrame(jni, NULL);
    return name;
}

static char *locked_class_of(struct inquiry *inquiry, jint hash)
{
    char **name = agent_table_find(&inquiry->classes, &hash, sizeof hash);
    if (!name && (name = agent_table_put(&inquiry->classes, &hash, sizeof hash, sizeof *name)))
        *name = find_locked_class(inquiry->jvmti, inquiry->jni, hash);
    return name && *name ? agent_strdup(*name) : NULL;
}

/* A LockInfo has only the class and the identity hash of its lock. */
static char *name_of_info(struct inquiry *inquiry, jobject lock)
{
    JNIEnv *jni = inquiry->jni;
    jstring string = agent_call(jni, NULL, lock, "getClassName", "()Ljava/lang/String;").l;
    char *type = agent_string(jni, string);
    (*jni)->DeleteLocalRef(jni, string);
    if (type && *type == '[') {
        char *signature = type;
        type = agent_type_name(signature);
        free(signature);
    }
    jint hash = agent_call(jni, NULL, lock, "getIdentityHashCode", "()I").i;
    bool is_class = type && strcmp(type, "java.lang.Class") == 0;
    return join_lock_name(type, hash, is_class ? locked_class_of(inquiry, hash) : NULL);
}

static bool is_blocked(const struct thread *thread)
{
    return thread->state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER;
}

static void read_info(struct inquiry *inquiry, struct thread *thread, jobject info)
{
    JNIEnv *jni = inquiry->jni;
    if (waits_for_monitor(thread)) {
        free(thread->awaited);
        thread->awaited = name_of_info(
            inquiry, agent_call(jni, NULL, info, "getLockInfo", "()L" MANAGEMENT "LockInfo;").l);
        thread->owner_id = agent_call(jni, NULL, info, "getLockOwnerId", "()J").j;
    }
    jobjectArray held =
        agent_call(jni, NULL, info, "getLockedMonitors", "()[L" MANAGEMENT "MonitorInfo;").l;
    for (jint i = 0; held && i < (*jni)->GetArrayLength(jni, held); i++) {
        jobject monitor = (*jni)->GetObjectArrayElement(jni, held, i);
        add_held(thread, name_of_info(inquiry, monitor));
        (*jni)->DeleteLocalRef(jni, monitor);
    }
}

/* Without `with_held`, the bean tells only what each thread waits for, and stops no thread. */
static bool ask_about(struct inquiry *inquiry, struct thread **threads, jint count, bool with_held)
{
    JNIEnv *jni = inquiry->jni;
    if (count == 0)
        return true;
    jlongArray ids = (*jni)->NewLongArray(jni, count);
    if (!agent_check_jni(jni, "ask for the monitors"))
        return false;
    for (jint i = 0; i < count; i++)
        (*jni)->SetLongArrayRegion(jni, ids, i, 1, &threads[i]->id);
    const char *descriptor =
        with_held ? "([JZZ)[L" MANAGEMENT "ThreadInfo;" : "([J)[L" MANAGEMENT "ThreadInfo;";
    jobjectArray infos =
        agent_call(jni, NULL, inquiry->bean, "getThreadInfo", descriptor, ids, JNI_TRUE, JNI_FALSE)
            .l;
    for (jint i = 0; infos && i < count && (*jni)->PushLocalFrame(jni, 8) == JNI_OK; i++) {
        if (with_held)
            forget_held(threads[i]);
        read_info(inquiry, threads[i], (*jni)->GetObjectArrayElement(jni, infos, i));
        (*jni)->PopLocalFrame(jni, NULL);
    }
    (*jni)->DeleteLocalRef(jni, infos);
    (*jni)->DeleteLocalRef(jni, ids);
    return infos != NULL;
}

static bool may_hold_more(const struct thread *thread)
{
    return thread->may_hold_more;
}

/* Asks about the threads that pass the test, at most `batch` of them in one call. */
static bool ask_in_batches(struct inquiry *inquiry, struct thread *threads, jint count,
                           bool (*test)(const struct thread *thread), jint batch, bool with_held)
{
    jint taken = 0;
    struct thread **chosen = agent_calloc(batch + 1, sizeof(void *));
    bool ok = chosen != NULL;
    for (jint i = 0; ok && i < count; i++) {
        if (test(&threads[i]))
            chosen[taken++] = &threads[i];
        if (taken == batch || i == count - 1) {
            ok = ask_about(inquiry, chosen, taken, with_held);
            taken = 0;
        }
    }
    free(chosen);
    return ok;
}

/* Before JDK 19 the bean's pause grows with the threads times the JVM's monitors. So with many
 * threads, the bean is asked for held monitors only where the stacks do not tell them. */
static bool ask_sparingly(struct inquiry *inquiry, struct snapshot *snapshot, jint count)
{
    struct thread *threads = snapshot->threads;
    int64_t holders = 0, frames = 0;
    for (struct thread *t = threads; t < threads + count; t++) {
        t->may_hold_more = may_hold_monitors(&snapshot->entered, inquiry->jvmti, t->raw);
        holders += t->may_hold_more;
        frames += t->raw->frame_count;
    }
    if (!ask_in_batches(inquiry, threads, count, waits_for_monitor, count, false))
        return false;
    if (holders > FEW_THREADS && frames <= (int64_t)count * FEW_FRAMES)
        read_held_from_locals(threads, count, &snapshot->entered, inquiry->jvmti, inquiry->jni);
    return ask_in_batches(inquiry, threads, count, may_hold_more, FEW_THREADS, true);
}

bool needs_all_frames(jvmtiEnv *jvmti)
{
    return agent_java_version(jvmti) < 19;
}

static bool ask_bean(struct snapshot *snapshot, jint count, jvmtiEnv *jvmti, JNIEnv *jni)
{
    struct inquiry inquiry = {jvmti, jni, .bean = agent_thread_bean(jvmti, jni)};
    bool ok = inquiry.bean && (count > FEW_THREADS && needs_all_frames(jvmti)
                                   ? ask_sparingly(&inquiry, snapshot, count)
                                   : ask_in_batches(&inquiry, snapshot->threads, count,
                                                    may_hold_more, count, true));
    for (char **name = agent_table_first(&inquiry.classes); name; name = agent_table_next(name))
        free(*name);
    agent_table_finish(&inquiry.classes);
    return ok;
}

/* Finds only the monitors that threads are blocked on, which is all that a deadlock needs. */
static void search_stacks(struct thread *threads, jint count, jvmtiEnv *jvmti, JNIEnv *jni)
{
    struct agent_stall *stalls = agent_calloc(count + 1, sizeof *stalls), *stall = stalls;
    if (!stalls || (*jni)->PushLocalFrame(jni, 16) != JNI_OK) {
        free(stalls);
        return;
    }
    for (struct thread *t = threads; t < threads + count; t++) {
        if (is_blocked(t))
            stall++->thread = t->object;
    }
    agent_find_monitors(jni, stalls, (size_t)(stall - stalls));
    stall = stalls;
    for (struct thread *t = threads; t < threads + count; t++) {
        if (!is_blocked(t))
            continue;
        free(t->awaited);
        t->awaited = lock_name(jvmti, jni, stall->monitor);
        t->owner_id = agent_java_thread_id(jni, stall++->owner);
    }
    (*jni)->PopLocalFrame(jni, NULL);
    free(stalls);
}

/* ThreadMXBean reports the monitors of a mounted virtual thread as its carrier's. This moves them
 * to the virtual thread. */
static void pass_on_from_carrier(struct snapshot *snapshot, struct thread *carrier, jvmtiEnv *jvmti,
                                 JNIEnv *jni)
{
    jthread mounted = agent_mounted_thread(jvmti, carrier->object);
    jlong id = agent_java_thread_id(jni, mounted);
    (*jni)->DeleteLocalRef(jni, mounted);
    for (struct thread *t = snapshot->threads; id && t < snapshot->threads + snapshot->count; t++) {
        if (t->owner_id == carrier->id)
            t->owner_id = id;
        while (t->id == id && carrier->held_count > 0)
            add_held(t, carrier->held[--carrier->held_count]);
    }
}

const char *ask_for_monitors(struct snapshot *snapshot, jvmtiEnv *jvmti, JNIEnv *jni)
{
    jint count = 0;
    while ((size_t)count < snapshot->count && !snapshot->threads[count].is_virtual)
        count++;
    if (agent_can_run_java(jni, snapshot->cause) && ask_bean(snapshot, count, jvmti, jni)) {
        for (jint i = 0; (size_t)count < snapshot->count && i < count; i++) {
            if (snapshot->threads[i].held_count > 0)
                pass_on_from_carrier(snapshot, &snapshot->threads[i], jvmti, jni);
        }
        return NULL;
    }
    search_stacks(snapshot->threads, count, jvmti, jni);
    return "a monitor is shown only where a thread is blocked at `synchronized`: ThreadMXBean is "
           "missing, would run the program's code, or would hang the exit";
}
