#include <pthread.h>
#include <sys/mman.h>

#include "counters.h"

#define ROW_SIZE (MAX_COUNTERS * sizeof(int64_t))

enum {
    SLOTS = 8192, /* as in Hook.java */
    MAX_ROWS = 1024,
    NOBODY = -1
};

/* The first two rows belong to no thread. */
enum {
    WASTE,
    SHARED,
    FIRST_OWN
};

static jlongArray java_owners, java_rows; /* Hook.OWNERS and Hook.ROWS */
static jfieldID thread_id;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the rest; no JVM call under it */
static int64_t *rows[MAX_ROWS], *free_rows[MAX_ROWS];
static int row_count, free_count;
static struct slot {
    jlong owner;
    int64_t *row;
} slots[SLOTS];

/* A row is address space alone: a page of it takes memory when a counter on it is first used. */
static int64_t *new_row(void)
{
    if (row_count == MAX_ROWS)
        return NULL;
    void *row = mmap(NULL, ROW_SIZE, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (row == MAP_FAILED)
        return NULL;
    madvise(row, ROW_SIZE, MADV_NOHUGEPAGE);
    return rows[row_count++] = row;
}

static jlongArray hook_array(JNIEnv *jni, jclass hook, const char *name)
{
    jfieldID field = (*jni)->GetStaticFieldID(jni, hook, name, "[J");
    return (*jni)->NewGlobalRef(jni, (*jni)->GetStaticObjectField(jni, hook, field));
}

static void set_hook_row(JNIEnv *jni, jclass hook, const char *name, const int64_t *row)
{
    (*jni)->SetStaticLongField(jni, hook, (*jni)->GetStaticFieldID(jni, hook, name, "J"),
                               (jlong)row);
}

static void fill(JNIEnv *jni, jlongArray array, jlong value)
{
    static jlong values[SLOTS];
    for (int i = 0; i < SLOTS; i++)
        values[i] = value;
    (*jni)->SetLongArrayRegion(jni, array, 0, SLOTS, values);
}

/* Runs before any other thread can be in this file. */
static bool connect_hook(JNIEnv *jni, jclass hook)
{
    while (row_count < FIRST_OWN) {
        if (!new_row())
            return agent_fail("No address space for the counters (%zu MB)", ROW_SIZE >> 20);
    }
    thread_id = (*jni)->GetFieldID(jni, (*jni)->FindClass(jni, "java/lang/Thread"), "tid", "J");
    set_hook_row(jni, hook, "wasteRow", rows[WASTE]);
    set_hook_row(jni, hook, "sharedRow", rows[SHARED]);
    java_rows = hook_array(jni, hook, "ROWS");
    java_owners = java_rows ? hook_array(jni, hook, "OWNERS") : NULL;
    if (!java_owners)
        return agent_fail("No memory for a global reference");
    fill(jni, java_rows, (jlong)rows[WASTE]); /* so that no race can ever find a null address */
    return true;
}

void counters_stop(JNIEnv *jni)
{
    if (java_owners)
        fill(jni, java_owners, NOBODY);
    pthread_mutex_lock(&lock);
    for (int i = 0; i < SLOTS; i++)
        slots[i].owner = NOBODY;
    free_count = 0;
    for (int i = 0; i < row_count; i++) {
        madvise(rows[i], ROW_SIZE, MADV_DONTNEED); /* the pages read as zero again */
        if (i >= FIRST_OWN)
            free_rows[free_count++] = rows[i];
    }
    pthread_mutex_unlock(&lock);
}

bool counters_start(JNIEnv *jni, jclass hook)
{
    if (!java_owners && !connect_hook(jni, hook))
        return false;
    counters_stop(jni);
    return true;
}

static void set_element(JNIEnv *jni, jlongArray array, jlong id, jlong value)
{
    (*jni)->SetLongArrayRegion(jni, array, (jsize)(id % SLOTS), 1, &value);
    agent_check_jni(jni, "give a thread its counters");
}

void counters_add_thread(JNIEnv *jni, jthread thread)
{
    jlong id = (*jni)->GetLongField(jni, thread, thread_id);
    struct slot *slot = &slots[id % SLOTS];
    int64_t *row = NULL;
    pthread_mutex_lock(&lock);
    if (id != 0 && slot->owner == NOBODY) /* 0 is every thread that is still being constructed */
        row = free_count > 0 ? free_rows[--free_count] : new_row();
    if (row)
        *slot = (struct slot){id, row};
    pthread_mutex_unlock(&lock);
    if (row) {
        set_element(jni, java_rows, id, (jlong)row);
        set_element(jni, java_owners, id, id);
    }
}

void counters_remove_thread(JNIEnv *jni, jthread thread)
{
    jlong id = (*jni)->GetLongField(jni, thread, thread_id);
    struct slot *slot = &slots[id % SLOTS];
    pthread_mutex_lock(&lock);
    bool has_row = slot->owner == id;
    pthread_mutex_unlock(&lock);
    if (!has_row)
        return;
    set_element(jni, java_owners, id, NOBODY); /* before another thread can get the row */
    pthread_mutex_lock(&lock);
    free_rows[free_count++] = slot->row;
    slot->owner = NOBODY;
    pthread_mutex_unlock(&lock);
}

int64_t *counters_sum(size_t count)
{
    pthread_mutex_lock(&lock);
    int made = row_count; /* those rows never move, so they can be read without the lock */
    pthread_mutex_unlock(&lock);
    int64_t *sums = agent_calloc(count, sizeof *sums);
    for (int row = SHARED; sums && row < made; row++) {
        for (size_t i = 0; i < count; i++)
            sums[i] += __atomic_load_n(&rows[row][i], __ATOMIC_RELAXED);
    }
    return sums;
}
