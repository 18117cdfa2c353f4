#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "books.h"

/* Guards the tables. ObjectFree waits for it during a collection, so its holder must never call
 * the JVM, where it could in turn wait for that collection. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct agent_table threads;  /* by weak reference */
static struct agent_table monitors; /* by tag */
static struct agent_table kinds;    /* by class signature */

/* Held for reading while a weak reference is deleted, and for writing while a report uses them. */
static pthread_rwlock_t references = PTHREAD_RWLOCK_INITIALIZER;

struct thread *books_add_thread(JNIEnv *jni, jthread thread)
{
    jweak object = (*jni)->NewWeakGlobalRef(jni, thread);
    if (!object) {
        agent_check_jni(jni, "remember a thread");
        return NULL;
    }
    pthread_mutex_lock(&lock);
    struct thread *record = agent_table_put(&threads, &object, sizeof(jweak), sizeof *record);
    if (record)
        record->object = object;
    pthread_mutex_unlock(&lock);
    if (!record)
        (*jni)->DeleteWeakGlobalRef(jni, object);
    return record;
}

/* The name is read last, because a thread can change it. */
static void describe_thread(struct agent_text *out, jvmtiEnv *jvmti, JNIEnv *jni,
                            const struct view *view, const struct thread *thread, bool alive)
{
    if (!view_has_lines(view))
        return;
    jthread object = (*jni)->NewLocalRef(jni, thread->object);
    char *name = object ? agent_thread_name(jvmti, jni, object) : NULL;
    write_thread(out, name, thread->waits, thread->contends, alive);
    free(name);
    (*jni)->DeleteLocalRef(jni, object);
}

void books_end_thread(jvmtiEnv *jvmti, JNIEnv *jni, struct thread *thread, const struct view *view)
{
    struct agent_text out = {0};
    describe_thread(&out, jvmti, jni, view, thread, false);
    agent_emit(&out);

    jweak object = thread->object;
    pthread_mutex_lock(&lock);
    agent_table_remove(&threads, thread);
    pthread_mutex_unlock(&lock);
    pthread_rwlock_rdlock(&references);
    (*jni)->DeleteWeakGlobalRef(jni, object);
    pthread_rwlock_unlock(&references);
}

struct monitor *books_find_monitor(jlong tag)
{
    pthread_mutex_lock(&lock);
    struct monitor *monitor = agent_table_find(&monitors, &tag, sizeof tag);
    pthread_mutex_unlock(&lock);
    return monitor;
}

struct monitor *books_add_monitor(jlong tag, char *signature)
{
    if (!signature)
        return NULL;
    pthread_mutex_lock(&lock);
    struct row *kind = agent_table_put(&kinds, signature, strlen(signature), sizeof *kind);
    struct monitor *monitor =
        kind ? agent_table_put(&monitors, &tag, sizeof tag, sizeof *monitor) : NULL;
    if (monitor && !monitor->kind) {
        kind->signature = agent_table_key(kind);
        monitor->kind = kind;
    }
    pthread_mutex_unlock(&lock);
    free(signature);
    return monitor;
}

static struct row row_of(const struct monitor *monitor)
{
    return (struct row){
        .signature = monitor->kind->signature,
        .contends = monitor->contends,
        .waits = monitor->waits,
        .timeouts = monitor->timeouts,
        .blocked = monitor->blocked,
        .longest = monitor->longest,
        .site = monitor->site,
    };
}

static void add_row(struct row *sum, const struct row *row)
{
    sum->freed += row->freed;
    sum->contends += row->contends;
    sum->waits += row->waits;
    sum->timeouts += row->timeouts;
    sum->blocked += row->blocked;
    sum->blocked_now += row->blocked_now;
    if (row->longest > sum->longest) {
        sum->longest = row->longest;
        sum->site = row->site;
    }
}

void books_free_monitor(jlong tag, const struct view *view)
{
    struct agent_text out = {0};
    pthread_mutex_lock(&lock);
    struct monitor *monitor = agent_table_find(&monitors, &tag, sizeof tag);
    if (monitor) {
        struct row row = row_of(monitor);
        row.freed = 1;
        add_row(monitor->kind, &row);
        agent_table_remove(&monitors, monitor);
        if (view_has_lines(view))
            write_monitor(&out, &row);
    }
    pthread_mutex_unlock(&lock);
    agent_emit(&out);
}

void books_block(struct thread *thread, struct monitor *monitor, struct site *site, int64_t now)
{
    thread->contends++;
    monitor->contends++;
    pthread_mutex_lock(&lock); /* so that a report sees the three together */
    thread->monitor = monitor;
    thread->site = site;
    thread->blocked_since = now;
    pthread_mutex_unlock(&lock);
}

void books_unblock(struct thread *thread, int64_t now)
{
    int64_t length = now - thread->blocked_since;
    thread->blocked_since = 0; /* first, so that no report counts this block twice */
    thread->monitor->blocked += length;
    if (thread->site)
        thread->site->blocked += length;
    if (length > thread->monitor->longest) {
        thread->monitor->longest = length;
        thread->monitor->site = thread->site;
    }
}

/* The books at one moment, copied so that the lock is free while a report is written. */
struct snapshot {
    struct thread *threads;
    struct row *rows; /* the live monitors, then the kinds */
    struct weighed_site *sites;
    size_t thread_count, monitor_count, row_count, site_count;
};

/* A block that has not ended counts up to now. It may be the worst of all: a deadlock. */
static void copy_threads(struct snapshot *copy)
{
    for (struct thread *t = agent_table_first(&threads); t; t = agent_table_next(t)) {
        copy->threads[copy->thread_count++] =
            (struct thread){.object = t->object, .waits = t->waits, .contends = t->contends};
        int64_t since = t->blocked_since;
        if (!since)
            continue;
        int64_t length = agent_now() - since;
        add_row(
            t->monitor->row,
            &(struct row){.blocked = length, .longest = length, .blocked_now = 1, .site = t->site});
        if (t->site)
            copy->sites[copy->site_count++] = (struct weighed_site){t->site, length};
    }
}

static bool take_snapshot(struct snapshot *copy)
{
    size_t thread_count = agent_table_count(&threads);
    copy->threads = agent_calloc(thread_count, sizeof *copy->threads);
    copy->rows =
        agent_calloc(agent_table_count(&monitors) + agent_table_count(&kinds), sizeof *copy->rows);
    copy->sites = sites_weigh(thread_count, &copy->site_count);
    if (!copy->threads || !copy->rows || !copy->sites)
        return false;

    for (struct monitor *m = agent_table_first(&monitors); m; m = agent_table_next(m)) {
        m->row = &copy->rows[copy->row_count++];
        *m->row = row_of(m);
    }
    copy->monitor_count = copy->row_count;
    for (struct row *kind = agent_table_first(&kinds); kind; kind = agent_table_next(kind))
        copy->rows[copy->row_count++] = *kind;
    copy_threads(copy);
    return true;
}

/* Threads that are older than the agent, and have had no event. No call lists the virtual ones. */
static void describe_strangers(struct agent_text *out, jvmtiEnv *jvmti, JNIEnv *jni,
                               const struct view *view)
{
    jint count;
    jthread *all = agent_all_threads(jvmti, jni, &count);
    for (jint i = 0; all && i < count; i++) {
        void *record;
        if ((*jvmti)->GetThreadLocalStorage(jvmti, all[i], &record) == JVMTI_ERROR_NONE && !record)
            describe_thread(out, jvmti, jni, view, &(struct thread){.object = all[i]}, true);
    }
    agent_release(jvmti, all);
}

void books_report(struct agent_text *out, jvmtiEnv *jvmti, JNIEnv *jni, const struct view *view,
                  enum agent_cause cause)
{
    struct snapshot copy = {0};
    if (view_has_lines(view))
        describe_strangers(out, jvmti, jni, view);
    pthread_rwlock_wrlock(&references);
    pthread_mutex_lock(&lock);
    bool ok = take_snapshot(&copy);
    pthread_mutex_unlock(&lock);
    for (size_t i = 0; i < copy.thread_count; i++)
        describe_thread(out, jvmti, jni, view, &copy.threads[i], true);
    pthread_rwlock_unlock(&references);

    for (size_t i = 0; view_has_lines(view) && i < copy.monitor_count; i++)
        write_monitor(out, &copy.rows[i]);
    if (!ok)
        out->failed = true;
    else if (view_is_profile())
        write_profile(out, copy.sites, copy.site_count);
    else
        write_ranking(out, view, copy.rows, copy.row_count, cause);
    free(copy.threads);
    free(copy.rows);
    free(copy.sites);
}

/* Asks Java, because JDK 8's GetThreadState can hang on a thread that is ending. */
static bool has_ended(JNIEnv *jni, jthread thread)
{
    jclass klass = (*jni)->GetObjectClass(jni, thread);
    jmethodID is_alive = (*jni)->GetMethodID(jni, klass, "isAlive", "()Z");
    bool ended = is_alive && !(*jni)->CallBooleanMethod(jni, thread, is_alive);
    (*jni)->DeleteLocalRef(jni, klass);
    return agent_check_jni(jni, "ask if a thread is alive") && ended;
}

/* False if the thread may yet read its storage: it is ending, too late for JVMTI to reach it. */
static bool empty_storage(jvmtiEnv *jvmti, JNIEnv *jni, jweak weak)
{
    jthread object = (*jni)->NewLocalRef(jni, weak);
    bool safe =
        !object || !(*jvmti)->SetThreadLocalStorage(jvmti, object, NULL) || has_ended(jni, object);
    (*jni)->DeleteLocalRef(jni, object);
    return safe;
}

void books_finish(jvmtiEnv *jvmti, JNIEnv *jni)
{
    for (struct thread *t = agent_table_first(&threads), *next; t; t = next) {
        next = agent_table_next(t);
        t->blocked_since = t->waits = t->contends = 0;
        if (empty_storage(jvmti, jni, t->object)) { /* or it stays for the next stop to free */
            (*jni)->DeleteWeakGlobalRef(jni, t->object);
            agent_table_remove(&threads, t);
        }
    }
    agent_table_finish(&monitors);
    agent_table_finish(&kinds);
    sites_finish();
}
