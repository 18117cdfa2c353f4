#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "records.h"

/* Guards the table. Taken before the next one, and its holder may call the JVM. */
static struct agent_mutex threads_lock = AGENT_MUTEX_INIT;
static struct agent_table threads; /* by weak reference */

/* Guards the next three. ObjectFree waits for it during a collection, so its holder must neither
 * write nor call the JVM, where it could in turn wait for that collection. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
static struct agent_table monitors, freed; /* by tag, and by signature */
static struct agent_text freed_lines;

struct thread *add_thread(JNIEnv *jni, jthread thread)
{
    jweak object = (*jni)->NewWeakGlobalRef(jni, thread);
    if (!agent_check_jni(jni, "remember a thread"))
        return NULL;
    agent_lock(&threads_lock);
    struct thread *record = agent_table_put(&threads, &object, sizeof(jweak), sizeof *record);
    if (record)
        record->object = object;
    agent_unlock(&threads_lock);
    if (!record)
        (*jni)->DeleteWeakGlobalRef(jni, object);
    return record;
}

void end_thread(jvmtiEnv *jvmti, JNIEnv *jni, struct thread *thread)
{
    struct agent_text out = {0};
    write_thread(&out, jvmti, jni, thread, false);
    agent_emit(&out);
    jweak object = thread->object;
    agent_lock(&threads_lock);
    agent_table_remove(&threads, thread);
    agent_unlock(&threads_lock);
    (*jni)->DeleteWeakGlobalRef(jni, object);
}

struct monitor *find_monitor(jlong tag)
{
    agent_lock(&lock);
    struct monitor *monitor = agent_table_find(&monitors, &tag, sizeof tag);
    agent_unlock(&lock);
    return monitor;
}

/* The row of its class is made at once, and holds the signature for all of them. */
struct monitor *add_monitor(jlong tag, const char *signature, jint hash)
{
    agent_lock(&lock);
    struct monitor *sum = agent_table_put(&freed, signature, strlen(signature), sizeof *sum);
    struct monitor *monitor =
        sum ? agent_table_put(&monitors, &tag, sizeof tag, sizeof *sum) : NULL;
    if (sum)
        sum->signature = agent_table_key(sum);
    if (monitor && !monitor->signature)
        *monitor = (struct monitor){.signature = sum->signature, .hash = hash};
    agent_unlock(&lock);
    return monitor;
}

void add_block(struct monitor *monitor, struct agent_stack *stack, int64_t length)
{
    monitor->blocked += length;
    if (length > monitor->longest) {
        monitor->longest = length;
        monitor->stack = stack;
    }
}

/* With delta, what has been reported is not reported again. */
static int64_t take(_Atomic int64_t *count)
{
    return agent_is_delta() ? atomic_exchange(count, 0) : *count;
}

static struct monitor *add_to(struct monitor *sum, struct monitor *monitor)
{
    sum->signature = monitor->signature;
    sum->hash = monitor->hash;
    sum->freed += take(&monitor->freed);
    sum->contends += take(&monitor->contends);
    sum->waits += take(&monitor->waits);
    sum->timeouts += take(&monitor->timeouts);
    int64_t longest = take(&monitor->longest);
    add_block(sum, monitor->stack, longest);
    sum->blocked += take(&monitor->blocked) - longest;
    return sum;
}

void free_monitor(jlong tag)
{
    agent_lock(&lock);
    struct monitor *monitor = agent_table_find(&monitors, &tag, sizeof tag);
    if (monitor) {
        monitor->freed = 1;
        write_monitor(&freed_lines, monitor);
        add_to(agent_table_find(&freed, monitor->signature, strlen(monitor->signature)), monitor);
        agent_table_remove(&monitors, monitor);
    }
    agent_unlock(&lock);
}

void write_freed_monitors(void)
{
    if (!run.has_lines)
        return;
    agent_lock(&lock);
    struct agent_text lines = freed_lines;
    freed_lines = (struct agent_text){0};
    agent_unlock(&lock);
    if (lines.bytes || lines.failed)
        agent_emit(&lines);
}

/* A report's copies of the monitors, and its profile. */
struct report {
    struct monitor *rows;
    size_t count;
    struct agent_profile profile;
};

/* A block that has not ended counts up to now. It may be the worst of all: a deadlock. */
static void add_unfinished(struct report *report, struct monitor *row, struct agent_stack *stack,
                           int64_t since)
{
    int64_t length = agent_now() - since;
    add_block(row, stack, length);
    row->blocked_now++;
    if (stack && agent_format_is_profile())
        agent_draw_stack_values(&report->profile, stack, (int64_t[]){0, length});
}

/* First come the sums of the freed monitors. Leaves room for `more` rows. */
static void copy_monitors(struct report *report, size_t more, size_t *sums)
{
    agent_lock(&lock);
    *sums = agent_table_count(&freed);
    report->rows = agent_calloc(*sums + agent_table_count(&monitors) + more, sizeof *report->rows);
    for (struct monitor *m = agent_table_first(&freed); m && report->rows; m = agent_table_next(m))
        add_to(&report->rows[report->count++], m)->hash = 0;
    for (struct monitor *m = agent_table_first(&monitors); m && report->rows;
         m = agent_table_next(m))
        m->copy = add_to(&report->rows[report->count++], m);
    for (struct thread *t = agent_table_first(&threads); t && report->rows;
         t = agent_table_next(t)) {
        int64_t since = t->blocked_since;
        if (since && (!agent_is_delta() ||
                      atomic_compare_exchange_strong(&t->blocked_since, &since, agent_now())))
            add_unfinished(report, t->monitor->copy, t->stack, since);
    }
    agent_unlock(&lock);
}

static bool has_record(jvmtiEnv *jvmti, jthread thread)
{
    void *record;
    return (*jvmti)->GetThreadLocalStorage(jvmti, thread, &record) != JVMTI_ERROR_NONE || record;
}

/* A thread with no record has had no event. If it is blocked or waiting, it has been so since
 * before the attach. GetThreadListStackTraces gives its state too; JDK 8's GetThreadState can hang.
 */
static void add_older_thread(struct report *report, struct thread *thread, jvmtiEnv *jvmti,
                             JNIEnv *jni)
{
    jvmtiStackInfo *info = NULL;
    jint hash = 0, depth = (jint)run.depth;
    if ((*jvmti)->GetThreadListStackTraces(jvmti, 1, &thread->object, depth + 1, &info) || !info)
        return;
    bool blocked = info->state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER;
    bool stalled = blocked || info->state & JVMTI_THREAD_STATE_IN_OBJECT_WAIT;
    char *signature = stalled ? agent_awaited_object(jni, thread->object, &hash) : NULL;
    if (stalled && !has_record(jvmti, thread->object)) {
        const char *name = signature ? signature : "(unknown without java.management)";
        struct agent_stack_key key = {info->frame_buffer, info->frame_count,
                                      info->frame_count > depth, name, 0};
        key.count -= key.is_cut;
        struct agent_stack *stack = agent_stack_of(run.stacks, jvmti, jni, &key);
        blocked &= !stack || agent_frames_pass(stack->frames, stack->depth);
        struct monitor *row = report->rows;
        while (row->signature && !(row->hash == hash && strcmp(row->signature, name) == 0))
            row++;
        if (stack && !row->signature)
            report->rows[report->count++] =
                (struct monitor){.signature = stack->label, .hash = hash};
        thread->contends = blocked;
        thread->waits = !(info->state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER);
        row->contends += thread->contends;
        row->waits += thread->waits;
        if (blocked)
            add_unfinished(report, row, stack, agent_report_since());
    }
    free(signature);
    agent_release(jvmti, info);
}

void report_records(struct agent_text *out, jvmtiEnv *jvmti, JNIEnv *jni, enum agent_cause cause)
{
    static const struct agent_measure measures[] = {
        {"contentions", AGENT_SAMPLES}, {"delay", AGENT_NANOSECONDS}, {0}};
    struct report report = {.profile = {"Time blocked on monitors", AGENT_NANOSECONDS,
                                        .lines = true, .measures = measures, .drawn = 1}};
    size_t sums;
    jint count;
    jthread *all = agent_all_threads(jvmti, jni, &count); /* no call lists the virtual ones */
    agent_lock(&threads_lock);
    copy_monitors(&report, count + 1, &sums);
    for (struct thread *t = agent_table_first(&threads); t; t = agent_table_next(t)) {
        struct thread counts = {t->object, take(&t->waits), .contends = take(&t->contends)};
        write_thread(out, jvmti, jni, &counts, true);
    }
    agent_unlock(&threads_lock);
    write_freed_monitors();
    for (jint i = 0; i < count && report.rows; i++) {
        struct thread older = {.object = all[i]};
        if (has_record(jvmti, all[i]))
            continue;
        if (run.attached)
            add_older_thread(&report, &older, jvmti, jni);
        write_thread(out, jvmti, jni, &older, true);
    }
    agent_release(jvmti, all);

    for (size_t i = sums; i < report.count; i++)
        write_monitor(out, &report.rows[i]);
    if (!report.rows) {
        out->failed = true;
    } else if (agent_format_is_profile()) {
        for (struct agent_stack *s = NULL; (s = agent_stack_next(run.stacks, s));)
            agent_draw_stack_values(
                &report.profile, s,
                (int64_t[]){agent_stack_take(s, BLOCKS), agent_stack_take(s, TIME_BLOCKED)});
        agent_write_profile(out, &report.profile);
    } else {
        write_ranking(out, report.rows, report.count, cause);
    }
    free(report.rows);
}

void finish_records(jvmtiEnv *jvmti, JNIEnv *jni)
{
    for (struct thread *t = agent_table_first(&threads), *next; t; t = next) {
        next = agent_table_next(t);
        t->blocked_since = t->waits = t->contends = 0;
        t->stack = NULL;
        /* A thread that is ending, too late for JVMTI to reach it, may yet read its storage. Its
         * record stays for the next stop to free. */
        jthread object = (*jni)->NewLocalRef(jni, t->object);
        if (!object || (*jvmti)->SetThreadLocalStorage(jvmti, object, NULL) == JVMTI_ERROR_NONE ||
            !agent_call(jni, NULL, object, "isAlive", "()Z").z) {
            (*jni)->DeleteWeakGlobalRef(jni, t->object);
            agent_table_remove(&threads, t);
        }
        (*jni)->DeleteLocalRef(jni, object);
    }
    agent_table_finish(&monitors);
    agent_table_finish(&freed);
    agent_text_finish(&freed_lines);
}
