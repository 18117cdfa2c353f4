/* A thread that starts gives its own id. JVMTI cannot tell the id of a thread that runs already,
 * but the kernel and JVMTI read the same CPU clock, to the nanosecond. So the thread with an id is
 * the one whose clock shows the same time. */
#include "thread_ids.h"

#include <dirent.h>
#include <stdlib.h>

#include "kernel.h"

struct record {
    jthread object;  /* a global reference; NULL once the thread has ended */
    char *last_name; /* of a thread that has ended, for a sample that may still be waiting */
};

/* Guards the tables. Its holder calls the JVM, so only threads that start or end wait for it. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
static struct agent_table records;   /* by id */
static struct agent_table unmatched; /* the global reference of each thread whose id is not known */
static struct agent_table ended;     /* by id: a bool, true if a sweep has seen the thread */

/* Linux makes the id of a thread's clock from the thread's id. Negative if the thread has ended. */
static int64_t cpu_time_of_id(pid_t id)
{
    return read_clock((clockid_t)(~(unsigned)id << 3 | 6));
}

static void clear(JNIEnv *jni, struct record *record)
{
    if (record->object)
        (*jni)->DeleteGlobalRef(jni, record->object);
    free(record->last_name);
    *record = (struct record){0};
}

static struct record *add(JNIEnv *jni, pid_t id, jthread thread)
{
    struct record *record = agent_table_put(&records, &id, sizeof id, sizeof *record);
    if (record) {
        clear(jni, record);
        record->object = (*jni)->NewGlobalRef(jni, thread);
    }
    return record;
}

static void remove_unmatched(JNIEnv *jni, jthread *entry)
{
    (*jni)->DeleteGlobalRef(jni, *entry);
    agent_table_remove(&unmatched, entry);
}

/* The clock of a thread that runs moves, but a reading of it lies between the one before and the
 * one after. */
static struct record *find(jvmtiEnv *jvmti, JNIEnv *jni, pid_t id)
{
    struct record *record = agent_table_find(&records, &id, sizeof id);
    if (record)
        return record;
    jthread *match = NULL;
    int matches = 0;
    for (jthread *entry = agent_table_first(&unmatched), *next; entry; entry = next) {
        next = agent_table_next(entry);
        int64_t before = cpu_time_of_id(id), time = cpu_time_of(jvmti, *entry);
        if (time < 0) {
            remove_unmatched(jni, entry);
        } else if (before <= time && time <= cpu_time_of_id(id)) {
            match = entry;
            matches++;
        }
    }
    if (matches == 1) {
        record = add(jni, id, *match);
        remove_unmatched(jni, match);
    }
    return record;
}

void JNICALL thread_ids_on_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    if (!agent_enter())
        return;
    agent_lock(&lock);
    add(jni, own_thread_id(), thread);
    agent_unlock(&lock);
    agent_leave();
}

void JNICALL thread_ids_on_end(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    if (!agent_enter())
        return;
    pid_t id = own_thread_id();
    char *name = name_for_samples(jni, thread);
    agent_lock(&lock);
    struct record *record = find(jvmti, jni, id);
    if (record) {
        clear(jni, record);
        record->last_name = name;
        agent_table_put(&ended, &id, sizeof id, sizeof(bool));
    } else {
        free(name);
    }
    agent_unlock(&lock);
    agent_leave();
}

/* Fills a table from CPU time to id. The id is negative if two threads have the same time. */
static void read_clocks(struct agent_table *ids)
{
    DIR *tasks = opendir("/proc/self/task");
    for (struct dirent *task; tasks && (task = readdir(tasks));) {
        pid_t id = (pid_t)strtol(task->d_name, NULL, 10);
        int64_t time = id > 0 ? cpu_time_of_id(id) : -1;
        pid_t *entry = time >= 0 ? agent_table_put(ids, &time, sizeof time, sizeof id) : NULL;
        if (entry)
            *entry = *entry ? -1 : id;
    }
    if (tasks)
        closedir(tasks);
}

/* Most threads are asleep, and are matched here in one pass. The others wait for `find`. */
bool thread_ids_add_running(jvmtiEnv *jvmti, JNIEnv *jni)
{
    struct agent_table ids = {0};
    jint count;
    jthread *all = agent_all_threads(jvmti, jni, &count);
    read_clocks(&ids);
    agent_lock(&lock);
    for (jint i = 0; i < count; i++) {
        int64_t time = cpu_time_of(jvmti, all[i]);
        const pid_t *id = agent_table_find(&ids, &time, sizeof time);
        jthread *entry;
        if (id && *id > 0)
            add(jni, *id, all[i]);
        else if ((entry = agent_table_put(&unmatched, &i, sizeof i, sizeof(jthread))))
            *entry = (*jni)->NewGlobalRef(jni, all[i]);
    }
    agent_unlock(&lock);
    agent_table_finish(&ids);
    agent_release(jvmti, all);
    return all != NULL;
}

struct java_thread thread_ids_find(jvmtiEnv *jvmti, JNIEnv *jni, pid_t id)
{
    agent_lock(&lock);
    const struct record *record = find(jvmti, jni, id);
    struct java_thread thread = {.is_known = record != NULL};
    if (record && record->object)
        thread.object = (*jni)->NewLocalRef(jni, record->object);
    else if (record && record->last_name)
        thread.name = strdup(record->last_name);
    agent_unlock(&lock);
    if (thread.object)
        thread.name = name_for_samples(jni, thread.object);
    return thread;
}

void thread_ids_sweep(void)
{
    agent_lock(&lock);
    for (bool *is_old = agent_table_first(&ended), *next; is_old; is_old = next) {
        next = agent_table_next(is_old);
        if (!*is_old) {
            *is_old = true;
            continue;
        }
        struct record *record = agent_table_find(&records, agent_table_key(is_old), sizeof(pid_t));
        if (record && !record->object) { /* if not, a new thread has the id */
            free(record->last_name);
            agent_table_remove(&records, record);
        }
        agent_table_remove(&ended, is_old);
    }
    agent_unlock(&lock);
}

void thread_ids_forget(JNIEnv *jni)
{
    for (struct record *r = agent_table_first(&records); r; r = agent_table_next(r))
        clear(jni, r);
    for (jthread *entry; (entry = agent_table_first(&unmatched));)
        remove_unmatched(jni, entry);
    agent_table_finish(&records);
    agent_table_finish(&ended);
}
