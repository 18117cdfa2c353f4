#include <stdlib.h>

#include "output.h"
#include "threads.h"

/* The tag of each known thread that is alive. The tag makes it possible to list the threads,
 * virtual ones too. A thread that has ended is tagged with minus its serial, for the sake of a
 * sample that was taken just before the end. */
static const jlong KNOWN = 1;

static struct agent_mutex lock = AGENT_MUTEX_INIT; /* its holder never calls the JVM */
static struct agent_table threads;                 /* by tid; guarded by lock */
static bool unsampled;                             /* for new threads; guarded by lock */
static struct agent_text ended; /* records of threads that only traces name now; guarded by lock */
static _Atomic uint32_t last_serial;
static _Atomic unsigned asking; /* odd during thread_owned_monitors */

uint32_t thread_new_serial(void)
{
    return ++last_serial;
}

/* Fills in the names of a thread, its group and that group's parent, as far as there are any. */
static void get_names(JNIEnv *jni, jthread thread, char *names[3])
{
    jvmtiThreadInfo info;
    if (!AGENT_OK((*jvmti)->GetThreadInfo(jvmti, thread, &info)))
        return;
    (*jni)->DeleteLocalRef(jni, info.context_class_loader);
    names[0] = info.name;
    jthreadGroup group = info.thread_group;
    jvmtiThreadGroupInfo about;
    for (int i = 1; i < 3 && group; i++) {
        if (!AGENT_OK((*jvmti)->GetThreadGroupInfo(jvmti, group, &about)))
            break;
        (*jni)->DeleteLocalRef(jni, group);
        names[i] = about.name;
        group = about.parent;
    }
    (*jni)->DeleteLocalRef(jni, group);
}

/* Under the lock, as are the next two. */
static void write_records(struct thread *thread, struct agent_text *out)
{
    if (out->size > 0 && !out->failed)
        agent_append(&thread->records, out->bytes, out->size);
    output_event(out);
}

static void write_start(struct thread *thread, char *const names[3])
{
    struct agent_text out = {0};
    if (settings.binary) {
        uint32_t ids[3];
        for (int i = 0; i < 3; i++)
            ids[i] = put_string(&out, names[i] ? names[i] : "");
        PUT_RECORD(&out, RECORD_THREAD_START, thread->serial, thread->id, EMPTY_TRACE, ids[0],
                   ids[1], ids[2]);
    } else if (!settings.old) {
        agent_appendf(&out, "THREAD START (obj=%x, id = %u, name=\"", thread->id, thread->serial);
        agent_append_name(&out, names[0] ? names[0] : "", "\"");
        agent_appendf(&out, "\", group=\"");
        agent_append_name(&out, names[1] ? names[1] : "", "\"");
        agent_appendf(&out, "\")\n");
    }
    write_records(thread, &out);
}

static void write_end(struct thread *thread)
{
    struct agent_text out = {0};
    if (settings.binary)
        PUT_RECORD(&out, RECORD_THREAD_END, thread->serial);
    else if (!settings.old)
        agent_line(&out, "THREAD END (id = %u)", thread->serial);
    write_records(thread, &out);
}

/* All under the lock, so that a thread that starts meanwhile is in the new file exactly once. */
bool threads_follow_output(void)
{
    agent_lock(&lock);
    bool is_new = output_follow();
    if (is_new) {
        output_bytes(ended.bytes, ended.size);
        for (struct thread *at = agent_table_first(&threads); at; at = agent_table_next(at))
            output_bytes(at->records.bytes, at->records.size);
    }
    agent_unlock(&lock);
    return is_new;
}

/* A copy of the thread's entry. The serial is 0 if there is none. */
static struct thread find(jlong tid)
{
    agent_lock(&lock);
    const struct thread *entry = agent_table_find(&threads, &tid, sizeof tid);
    struct thread found = entry ? *entry : (struct thread){.unsampled = unsampled};
    agent_unlock(&lock);
    return found;
}

struct thread thread_meet(JNIEnv *jni, jthread thread)
{
    jlong tid = agent_java_thread_id(jni, thread);
    if (!tid) /* a native thread that is still being attached */
        return (struct thread){.serial = UNKNOWN_THREAD};
    struct thread met = find(tid);
    if (met.serial)
        return met;
    jlong tag;
    if (AGENT_OK((*jvmti)->GetTag(jvmti, thread, &tag)) && tag < 0)
        return (struct thread){.serial = (uint32_t)-tag};
    char *names[3] = {0};
    get_names(jni, thread, names);

    agent_lock(&lock);
    struct thread *entry = agent_table_put(&threads, &tid, sizeof tid, sizeof *entry);
    if (entry && !entry->serial) {
        *entry = (struct thread){tid, thread_new_serial(), new_object_id(), .unsampled = unsampled};
        write_start(entry, names); /* under the lock, so that no one uses the serial sooner */
    }
    met = entry ? *entry : (struct thread){.serial = UNKNOWN_THREAD};
    agent_unlock(&lock);

    for (int i = 0; i < 3; i++)
        agent_release(jvmti, names[i]);
    AGENT_OK((*jvmti)->SetTag(jvmti, thread, KNOWN));
    return met;
}

uint32_t thread_for_traces(JNIEnv *jni, jthread thread)
{
    return settings.thread ? thread_meet(jni, thread).serial : 0;
}

void thread_ended(JNIEnv *jni, jthread thread, bool is_virtual)
{
    jlong tid = agent_java_thread_id(jni, thread);
    uint32_t serial = find(tid).serial;
    if (!serial)
        return;
    AGENT_OK((*jvmti)->SetTag(jvmti, thread, -(jlong)serial));
    agent_lock(&lock);
    struct thread *entry = agent_table_find(&threads, &tid, sizeof tid);
    write_end(entry);
    if (is_virtual || !settings.monitor) {
        if (settings.thread && entry->records.size > 0)
            agent_append(&ended, entry->records.bytes, entry->records.size);
        agent_text_finish(&entry->records);
        agent_table_remove(&threads, entry);
    }
    agent_unlock(&lock);
}

void threads_sample(uint32_t id, bool sampled)
{
    agent_lock(&lock);
    if (id == 0)
        unsampled = !sampled;
    for (struct thread *at = agent_table_first(&threads); at; at = agent_table_next(at)) {
        if (id == 0 || at->id == id)
            at->unsampled = !sampled;
    }
    agent_unlock(&lock);
}

bool thread_is_sampled(JNIEnv *jni, jthread thread)
{
    return !find(agent_java_thread_id(jni, thread)).unsampled;
}

/* GetOwnedMonitorInfo can hang JDK 8 if the thread ends during the call: see trace_of_thread. So
 * either this function sees that the thread's tag is gone and makes no call, or the ending thread
 * sees `asking` and waits for the call. */
bool thread_owned_monitors(jthread thread, jint *count, jobject **owned)
{
    jvmtiCapabilities held;
    if (!AGENT_OK((*jvmti)->GetCapabilities(jvmti, &held)) || !held.can_get_owned_monitor_info)
        return false; /* as after an attach */
    jlong tag;
    asking++;
    bool ok = AGENT_OK((*jvmti)->GetTag(jvmti, thread, &tag)) && tag == KNOWN &&
              (*jvmti)->GetOwnedMonitorInfo(jvmti, thread, count, owned) == JVMTI_ERROR_NONE;
    asking++;
    return ok;
}

void thread_may_go(jthread thread)
{
    jlong tag;
    if ((*jvmti)->GetTag(jvmti, thread, &tag) == JVMTI_ERROR_NONE && tag == KNOWN)
        (*jvmti)->SetTag(jvmti, thread, 0); /* these two fail once the JVM is dead */
    for (unsigned seen = asking; seen % 2 && asking == seen;)
        agent_sleep(100000);
}

static jthread *tagged_threads(JNIEnv *jni, jint *count)
{
    jthread *handles;
    if (!AGENT_OK((*jvmti)->GetObjectsWithTags(jvmti, 1, &KNOWN, count, &handles, NULL))) {
        *count = 0;
        return NULL;
    }
    agent_declare_references(jni, *count);
    return handles;
}

static int by_serial(const void *a, const void *b)
{
    return AGENT_DESCENDING(((const struct thread *)b)->serial, ((const struct thread *)a)->serial);
}

struct thread *threads_list(JNIEnv *jni, size_t *count)
{
    *count = 0;
    agent_lock(&lock);
    struct thread *list = agent_calloc(agent_table_count(&threads), sizeof *list);
    for (struct thread *at = agent_table_first(&threads); at && list; at = agent_table_next(at))
        list[(*count)++] = *at;
    agent_unlock(&lock);

    jint handle_count = 0;
    jthread *handles = list ? tagged_threads(jni, &handle_count) : NULL;
    for (jint i = 0; i < handle_count; i++) {
        struct thread known = find(agent_java_thread_id(jni, handles[i]));
        struct thread *listed = bsearch(&known, list, *count, sizeof *list, by_serial);
        if (listed)
            listed->handle = handles[i];
    }
    agent_release(jvmti, handles);
    return list;
}

void threads_start(void)
{
    last_serial = UNKNOWN_THREAD;
    unsampled = !settings.samples;
}

void threads_stop(JNIEnv *jni)
{
    jint count;
    jthread *handles = tagged_threads(jni, &count);
    for (jint i = 0; i < count; i++)
        AGENT_OK((*jvmti)->SetTag(jvmti, handles[i], 0));
    agent_release(jvmti, handles);
    for (struct thread *at = agent_table_first(&threads); at; at = agent_table_next(at))
        agent_text_finish(&at->records);
    agent_table_finish(&threads);
    agent_text_finish(&ended);
}
