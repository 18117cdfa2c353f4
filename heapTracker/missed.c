/* What probes did not see: the JVM's own count of allocated bytes, less the bytes of all sites.
 *
 * The JVM counts for each thread, and the count goes with the thread, so ThreadEnd has to save it.
 * Newer JDKs also have a total, but on JDK 8 that total is wrong. */
#include "heapTracker.h"

static const jvmtiEvent ends[] = {JVMTI_EVENT_THREAD_END, 0};

/* Guards of_ended_threads, and keeps each thread from ending while all threads are counted. A
 * thread that ended meanwhile would be neither among the ended threads nor among the live ones. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
static int64_t of_ended_threads;

static int64_t at_start; /* the JVM's count, or -1 */
static int64_t told;     /* the missed bytes that earlier reports have covered */

void JNICALL missed_on_thread_end(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    if (!agent_enter())
        return;
    int64_t bytes = count_of_thread(jni, 0);
    agent_lock(&lock);
    /* The thread is still listed for a moment. The mark keeps it from counting twice. */
    if (bytes > 0 && AGENT_OK((*jvmti)->SetThreadLocalStorage(jvmti, NULL, &of_ended_threads)))
        of_ended_threads += bytes;
    agent_unlock(&lock);
    agent_leave();
}

/* A virtual thread's bytes are in the count of its carrier. */
static int64_t count_all_threads(jvmtiEnv *jvmti, JNIEnv *jni)
{
    agent_lock(&lock);
    jint count;
    jthread *threads = agent_all_threads(jvmti, jni, &count);
    int64_t sum = threads ? of_ended_threads : -1;
    for (jint i = 0; threads && i < count; i++) {
        void *mark = NULL;
        jlong id = agent_java_thread_id(jni, threads[i]);
        (*jvmti)->GetThreadLocalStorage(jvmti, threads[i], &mark); /* it may have ended */
        int64_t bytes = id && !mark ? count_of_thread(jni, id) : 0;
        sum += bytes > 0 ? bytes : 0;
        (*jni)->DeleteLocalRef(jni, threads[i]);
    }
    agent_unlock(&lock);
    agent_release(jvmti, threads);
    return sum;
}

void missed_start(jvmtiEnv *jvmti, JNIEnv *jni)
{
    /* To load the count's library would run the program's security manager. */
    jvalue manager = agent_call(jni, "java/lang/System", NULL, "getSecurityManager",
                                "()Ljava/lang/SecurityManager;");
    bool has_count = !manager.l && count_find(jni) && agent_set_events(jvmti, JVMTI_ENABLE, ends);
    at_start = has_count ? count_all_threads(jvmti, jni) : -1;
    told = 0;
}

void missed_stop(jvmtiEnv *jvmti)
{
    agent_set_events(jvmti, JVMTI_DISABLE, ends);
}

int64_t missed_bytes(jvmtiEnv *jvmti, JNIEnv *jni, const struct allocation_site **sites,
                     size_t count)
{
    int64_t now = at_start < 0 ? -1 : count_all_threads(jvmti, jni);
    if (now < 0)
        return -1;
    int64_t missed = now - at_start - told;
    for (size_t i = 0; i < count; i++)
        missed -= sites[i]->allocated.bytes;
    /* A running program is counted by the probes and by the JVM a moment apart. */
    missed = missed > 0 ? missed : 0;
    if (agent_is_delta())
        told += missed;
    return missed;
}
