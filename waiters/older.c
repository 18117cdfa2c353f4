/* Finds the threads that have no record, and what they are blocked or waiting on. */
#include <stdlib.h>
#include <string.h>

#include "records.h"

bool has_record(jvmtiEnv *jvmti, jthread thread)
{
    void *record;
    return (*jvmti)->GetThreadLocalStorage(jvmti, thread, &record) != JVMTI_ERROR_NONE || record;
}

enum {
    FEW_THREADS = 128
};

/* Takes all the stacks in one pause. GetThreadListStackTraces gives the states too; JDK 8's
 * GetThreadState can hang. False if no thread is blocked or waiting. */
static bool find_stalls(jvmtiEnv *jvmti, struct older_threads *older, const jthread *threads,
                        jint frames)
{
    bool has_stalls = false;
    if ((*jvmti)->GetThreadListStackTraces(jvmti, (jint)older->count, threads, frames,
                                           &older->stacks) != JVMTI_ERROR_NONE)
        older->stacks = NULL; /* the only thread has ended */
    for (size_t i = 0; older->stacks && i < older->count; i++) {
        if (older->stacks[i].state &
            (JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER | JVMTI_THREAD_STATE_IN_OBJECT_WAIT)) {
            older->all[i].stall = &older->stacks[i];
            has_stalls = true;
        }
    }
    return has_stalls;
}

static void ask_bean(JNIEnv *jni, jobject bean, struct older *older)
{
    if ((*jni)->PushLocalFrame(jni, 8) != JNI_OK)
        return;
    jobject info =
        agent_call(jni, NULL, bean, "getThreadInfo", "(J)Ljava/lang/management/ThreadInfo;",
                   agent_java_thread_id(jni, older->thread))
            .l;
    jobject lock =
        agent_call(jni, NULL, info, "getLockInfo", "()Ljava/lang/management/LockInfo;").l;
    char *name =
        agent_string(jni, agent_call(jni, NULL, lock, "getClassName", "()Ljava/lang/String;").l);
    older->hash = agent_call(jni, NULL, lock, "getIdentityHashCode", "()I").i;
    (*jni)->PopLocalFrame(jni, NULL);

    struct agent_text signature = {0};
    for (char *dot = name; dot && (dot = strchr(dot, '.'));)
        *dot = '/';
    if (name)
        agent_appendf(&signature, *name == '[' ? "%s" : "L%s;", name);
    free(name);
    older->signature = signature.bytes;
}

/* The bean calls the lock of a class only java.lang.Class. Most often the lock is the class of the
 * method that is blocked, which is then the result. Otherwise NULL. */
static jclass locked_class_of(jvmtiEnv *jvmti, JNIEnv *jni, const struct older *older)
{
    jclass klass;
    jint hash;
    if (older->stall->frame_count == 0 ||
        (*jvmti)->GetMethodDeclaringClass(jvmti, older->stall->frame_buffer->method, &klass))
        return NULL;
    if (AGENT_OK((*jvmti)->GetObjectHashCode(jvmti, klass, &hash)) && hash == older->hash)
        return klass;
    (*jni)->DeleteLocalRef(jni, klass);
    return NULL;
}

/* ThreadMXBean gives a monitor's class and hash, and stops no thread. To find the object itself
 * takes a few pauses for each monitor, which grow with the number of threads. So the object is
 * looked for only if the thread is blocked, and therefore in the ranking. Among many threads, it is
 * looked for only if the class and hash say too little. */
static void find_monitors(jvmtiEnv *jvmti, JNIEnv *jni, jobject bean, struct older *all,
                          size_t count, bool has_few_threads)
{
    struct agent_stall *stalls = agent_calloc(count, sizeof *stalls);
    size_t wanted = 0, next = 0;
    for (struct older *at = all; stalls && at < all + count; at++) {
        if (!at->stall)
            continue;
        if (bean)
            ask_bean(jni, bean, at);
        bool is_blocked = at->stall->state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER;
        bool is_class = at->signature && strcmp(at->signature, "Ljava/lang/Class;") == 0;
        if (is_blocked && is_class)
            at->monitor = locked_class_of(jvmti, jni, at);
        if (!bean || (is_blocked && !at->monitor && (has_few_threads || is_class)))
            stalls[wanted++].thread = at->thread;
    }
    agent_find_monitors(jni, stalls, wanted);
    for (struct older *at = all; next < wanted; at++) {
        if (stalls[next].thread == at->thread)
            at->monitor = stalls[next++].monitor;
    }
    free(stalls);
}

void older_threads_init(struct older_threads *older, jvmtiEnv *jvmti, JNIEnv *jni,
                        enum agent_cause cause, jint frames)
{
    jint total;
    jthread *threads = agent_all_threads(jvmti, jni, &total);
    *older = (struct older_threads){.all = agent_calloc(total + 1, sizeof *older->all)};
    for (jint i = 0; older->all && i < total; i++) {
        if (has_record(jvmti, threads[i]))
            continue;
        older->all[older->count].thread = threads[i];
        threads[older->count++] = threads[i];
    }
    agent_declare_references(jni, 2 * total);
    if (older->count > 0 && frames > 0 && find_stalls(jvmti, older, threads, frames))
        find_monitors(jvmti, jni,
                      agent_can_run_java(jni, cause) ? agent_thread_bean(jvmti, jni) : NULL,
                      older->all, older->count, total <= FEW_THREADS);
    agent_release(jvmti, threads);
}

void older_threads_finish(struct older_threads *older, jvmtiEnv *jvmti)
{
    for (size_t i = 0; i < older->count; i++)
        free(older->all[i].signature);
    agent_release(jvmti, older->stacks);
    free(older->all);
}
