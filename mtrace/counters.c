#include "counters.h"

#include <stdatomic.h>

#define ROW_SIZE (MAX_COUNTERS * sizeof(int64_t))
#define SLOTS 8192 /* as in Hook.java */
#define MAX_ROWS 1024

/* The first two rows belong to no thread. */
enum {
    WASTE,
    SHARED,
    FIRST_OWN
};

static jclass hook;
static jmethodID reset, assign;
static bool has_stopped;

/* The lock is for adding a row and for claiming one. A row never moves. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
static int64_t *rows[MAX_ROWS];
static _Atomic jlong owners[MAX_ROWS]; /* a thread's id, or 0 */
static _Atomic int row_count;

/* A row is address space alone: a page of it takes memory when a counter on it is first used. */
static bool add_row(void)
{
    if (row_count == MAX_ROWS || !(rows[row_count] = agent_reserve(ROW_SIZE)))
        return false;
    row_count++;
    return true;
}

static bool clear(JNIEnv *jni, int shared)
{
    if (reset)
        (*jni)->CallStaticVoidMethod(jni, hook, reset, (jlong)rows[WASTE], (jlong)rows[shared]);
    for (int i = 0; i < row_count; i++) {
        agent_clear_reserved(rows[i], ROW_SIZE);
        owners[i] = 0;
    }
    return agent_check_jni(jni, "clear the counters");
}

bool counters_start(JNIEnv *jni, jclass hook_class)
{
    while (row_count < FIRST_OWN) {
        if (!add_row())
            return agent_fail("No address space for the counters (%zu MB)", ROW_SIZE >> 20);
    }
    hook = hook_class;
    assign = (*jni)->GetStaticMethodID(jni, hook, "assign", "(JJ)V");
    reset = (*jni)->GetStaticMethodID(jni, hook, "reset", "(JJ)V");
    return clear(jni, SHARED);
}

void counters_stop(JNIEnv *jni)
{
    clear(jni, WASTE);
    has_stopped = true;
}

/* Returns a row for the thread, or 0 if there is none or its slot in the hook is taken. */
static int claim_row(jlong id)
{
    int row = 0;
    for (int i = FIRST_OWN; i < row_count; i++) {
        jlong owner = owners[i];
        if (owner == 0 && row == 0)
            row = i;
        else if (owner != 0 && owner % SLOTS == id % SLOTS)
            return 0;
    }
    if (row == 0 && add_row())
        row = row_count - 1;
    if (row != 0)
        owners[row] = id;
    return row;
}

void counters_add_thread(JNIEnv *jni, jthread thread)
{
    jlong id = agent_java_thread_id(jni, thread); /* 0 while it is being constructed */
    agent_lock(&lock);
    int row = id != 0 ? claim_row(id) : 0;
    agent_unlock(&lock);
    if (row != 0)
        (*jni)->CallStaticVoidMethod(jni, hook, assign, id, (jlong)rows[row]);
    agent_check_jni(jni, "give a thread its counters");
}

void counters_add_running_threads(jvmtiEnv *jvmti, JNIEnv *jni)
{
    jint thread_count;
    jthread *threads = agent_all_threads(jvmti, jni, &thread_count);
    for (jint i = 0; i < thread_count; i++) {
        counters_add_thread(jni, threads[i]);
        (*jni)->DeleteLocalRef(jni, threads[i]);
    }
    agent_release(jvmti, threads);
    /* The JIT leaves out a branch that was never taken. After a stop the hook's other branch has
     * been taken, and compiling that branch in would double the cost of each probe. Renewing the
     * hook makes the JIT forget. */
    if (has_stopped)
        instrument_renew_hook();
}

void counters_forget_slow_path(JNIEnv *jni)
{
    jfieldID is_used = (*jni)->GetStaticFieldID(jni, hook, "sharedRowIsUsed", "Z");
    if (agent_check_jni(jni, "read the hook's state") &&
        (*jni)->GetStaticBooleanField(jni, hook, is_used))
        instrument_renew_hook();
}

void counters_remove_thread(JNIEnv *jni, jthread thread)
{
    jlong id = agent_java_thread_id(jni, thread);
    for (int i = FIRST_OWN; id != 0 && i < row_count; i++) {
        if (owners[i] == id) {
            (*jni)->CallStaticVoidMethod(jni, hook, assign, id, (jlong)0);
            if (agent_check_jni(jni, "take a thread's counters"))
                owners[i] = 0; /* only now may another thread get the row */
        }
    }
}

int64_t *counters_sum(size_t count)
{
    int64_t *sums = agent_calloc(count, sizeof *sums);
    for (int row = SHARED; sums && row < row_count; row++) {
        for (size_t i = 0; i < count; i++)
            sums[i] += atomic_load_explicit((_Atomic int64_t *)&rows[row][i], memory_order_relaxed);
    }
    return sums;
}
