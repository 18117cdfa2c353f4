#include <stdlib.h>

#include "threads.h"

/* Its thread-local storage has each thread's record, until it is disposed. */
static jvmtiEnv *notes;
static jthread own;
/* Marks, in thread-local storage, a thread that has had its ThreadEnd. */
static struct thread ended;

/* Guards the table. Its holder calls the JVM, so only threads that start or end wait for it. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
static struct agent_table threads; /* by global reference */
static size_t turns;

bool threads_start(JNIEnv *jni, jthread sampler)
{
    own = (*jni)->NewGlobalRef(jni, sampler);
    notes = agent_tag_env(jni);
    return own && notes;
}

void threads_stop(JNIEnv *jni)
{
    for (struct thread *t = agent_table_first(&threads); t; t = agent_table_next(t))
        (*jni)->DeleteGlobalRef(jni, t->object);
    agent_table_finish(&threads);
    if (own)
        (*jni)->DeleteGlobalRef(jni, own);
    if (notes)
        AGENT_OK((*notes)->DisposeEnvironment(notes));
    own = NULL;
    notes = NULL;
}

/* Also returns &ended if the thread is no longer alive. */
static struct thread *record_of(jthread thread)
{
    void *record;
    return (*notes)->GetThreadLocalStorage(notes, thread, &record) ? &ended : record;
}

void threads_add(JNIEnv *jni, jthread thread, jlong cpu)
{
    if (cpu < 0 || (*jni)->IsSameObject(jni, thread, own))
        return;
    agent_lock(&lock);
    jthread object = record_of(thread) ? NULL : (*jni)->NewGlobalRef(jni, thread);
    struct thread *record =
        object ? agent_table_put(&threads, &object, sizeof(jthread), sizeof *record) : NULL;
    if (record) {
        *record = (struct thread){object, cpu, cpu, .turn = turns++};
        (*notes)->SetThreadLocalStorage(notes, thread, record); /* it may have just ended */
    } else if (object) {
        (*jni)->DeleteGlobalRef(jni, object);
    }
    agent_unlock(&lock);
}

struct agent_stack *threads_stack_of(JNIEnv *jni, const struct thread *thread,
                                     jvmtiFrameInfo *frames, jint count, const char *state)
{
    char *name = name_for_samples(jni, thread->object);
    struct agent_stack *stack = stack_of(jni, (struct frames){frames, .count = count}, state, name);
    free(name);
    return stack;
}

static void settle(JNIEnv *jni, struct thread *thread)
{
    if (!view.wall && thread->cpu > thread->charged)
        charge_and_release(threads_stack_of(jni, thread, NULL, 0, NOT_CAUGHT), 0,
                           thread->cpu - thread->charged);
    thread->charged = thread->cpu;
}

void threads_remove(JNIEnv *jni, jthread thread, jlong cpu)
{
    agent_lock(&lock);
    struct thread *record = record_of(thread);
    AGENT_OK((*notes)->SetThreadLocalStorage(notes, thread, &ended));
    if (record && record != &ended) {
        record->cpu = cpu;
        settle(jni, record);
        agent_stack_release(record->stack);
        (*jni)->DeleteGlobalRef(jni, record->object);
        agent_table_remove(&threads, record);
    }
    agent_unlock(&lock);
}

void threads_visit(JNIEnv *jni, thread_visitor *visitor, int64_t elapsed)
{
    agent_lock(&lock);
    visitor(jni, &threads, elapsed);
    agent_unlock(&lock);
}

/* The wait has a limit, because a debugger can suspend the lock's holder. */
void threads_settle(JNIEnv *jni)
{
    if (!agent_lock_until(&lock, agent_now() + INT64_C(5000000000)))
        return;
    for (struct thread *t = agent_table_first(&threads); t; t = agent_table_next(t))
        settle(jni, t);
    agent_unlock(&lock);
}
