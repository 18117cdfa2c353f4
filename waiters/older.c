/* Finds the threads that have no record, and what they are blocked or waiting on. */
#include <stdlib.h>
#include <string.h>

#include "records.h"

bool has_record(jvmtiEnv *jvmti, jthread thread)
{
    void *record;
    return (*jvmti)->GetThreadLocalStorage(jvmti, thread, &record) != JVMTI_ERROR_NONE || record;
}

/* GetThreadListStackTraces gives the state too; JDK 8's GetThreadState can hang. */
static jvmtiStackInfo *stall_of(jvmtiEnv *jvmti, jthread thread, jint frames)
{
    jvmtiStackInfo *info = NULL;
    if ((*jvmti)->GetThreadListStackTraces(jvmti, 1, &thread, frames, &info) || !info)
        return NULL;
    if (info->state &
        (JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER | JVMTI_THREAD_STATE_IN_OBJECT_WAIT))
        return info;
    agent_release(jvmti, info);
    return NULL;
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

/* Finding a monitor's object stops the JVM briefly, several times. That cost is worth paying for a
 * blocked thread, which will be in the ranking. For the many threads that are only in Object.wait,
 * the class and hash from ThreadMXBean will do. */
static void find_monitors(jvmtiEnv *jvmti, JNIEnv *jni, jobject bean, struct older *all,
                          size_t count)
{
    struct agent_stall *stalls = agent_calloc(count, sizeof *stalls);
    size_t wanted = 0, next = 0;
    for (struct older *at = all; stalls && at < all + count; at++) {
        if (at->stall && (!bean || at->stall->state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER))
            stalls[wanted++].thread = at->thread;
    }
    agent_find_monitors(jni, stalls, wanted);
    for (struct older *at = all; at < all + count; at++) {
        if (next < wanted && stalls[next].thread == at->thread)
            at->monitor = stalls[next++].monitor;
        if (at->stall && !at->monitor && bean)
            ask_bean(jni, bean, at);
    }
    free(stalls);
}

struct older *older_threads_create(jvmtiEnv *jvmti, JNIEnv *jni, enum agent_cause cause,
                                   jint frames, size_t *count)
{
    jint thread_count;
    jthread *threads = agent_all_threads(jvmti, jni, &thread_count);
    struct older *all = agent_calloc(thread_count + 1, sizeof *all);
    bool has_stalls = false;
    *count = 0;
    for (jint i = 0; all && i < thread_count; i++) {
        if (has_record(jvmti, threads[i]))
            continue;
        jvmtiStackInfo *stall = frames > 0 ? stall_of(jvmti, threads[i], frames) : NULL;
        all[(*count)++] = (struct older){.thread = threads[i], .stall = stall};
        has_stalls |= stall != NULL;
    }
    agent_release(jvmti, threads);
    if (has_stalls)
        find_monitors(jvmti, jni,
                      agent_can_run_java(jni, cause) ? agent_thread_bean(jvmti, jni) : NULL, all,
                      *count);
    return all;
}

void older_threads_destroy(jvmtiEnv *jvmti, struct older *all, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        agent_release(jvmti, all[i].stall);
        free(all[i].signature);
    }
    free(all);
}
