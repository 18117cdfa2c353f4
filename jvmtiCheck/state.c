/* The state that all of jvmtiCheck shares, and a struct for each thread. */
#include "state.h"

jvmtiEnv *own_env;
const struct JNIInvokeInterface_ *jvm_invocation;
JavaVM *java_vm;
_Atomic int reasons_to_watch_jni;

/* Raw monitors belong to the system's threads, and GC callbacks run where there is no Java thread.
 * So the state is kept for each of the system's threads, and not in JVMTI's local storage. */
static agent_key key;

/* Blocks of memory point to the thread that got them, so the struct of a thread that has ended is
 * not freed, but used again. The lock guards the next two. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
static struct thread *unused;
static int64_t threads_seen;

static struct thread spare = {.is_shared = true};

static void on_thread_end(void *value)
{
    struct thread *thread = value;
    thread->visit = NULL;
    thread->running_visit = 0;
    reasons_to_watch_jni -= thread->held_count;
    thread->held_count = 0;
    thread->jvm_calls = 0;
    agent_lock(&lock);
    thread->next_unused = unused;
    unused = thread;
    agent_unlock(&lock);
}

bool threads_init(void)
{
    return agent_key_create(&key, on_thread_end) || agent_fail("Cannot keep data for each thread");
}

struct thread *this_thread(void)
{
    struct thread *thread = agent_key_get(key);
    if (thread)
        return thread;
    agent_lock(&lock);
    thread = unused ? unused : agent_calloc(1, sizeof *thread);
    if (thread) {
        unused = thread->next_unused;
        thread->number = ++threads_seen;
    }
    agent_unlock(&lock);
    agent_key_set(key, thread);
    return thread ? thread : &spare;
}

JNIEnv *this_threads_jni(void)
{
    JNIEnv *jni;
    return jvm_invocation->GetEnv(java_vm, (void **)&jni, JNI_VERSION_1_8) == JNI_OK ? jni : NULL;
}
