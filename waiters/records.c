#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "records.h"

/* Guards `threads`. Take this lock before `lock`. Its holder may call the JVM. */
static struct agent_mutex threads_lock = AGENT_MUTEX_INIT;
static struct agent_table threads; /* by weak reference */

/* Guards the next three, and each monitor's stack. ObjectFree waits for it during a collection, so
 * its holder must neither write nor call the JVM, where it could in turn wait for that collection.
 */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
static struct agent_table monitors, freed; /* by tag, and by class: see sum_of */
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
    agent_stack_release(atomic_exchange(&thread->stack, NULL));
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

/* The row for the freed monitors of a class. It is made with the first monitor, and its key holds
 * the names for all of them. */
static struct monitor *sum_of(const char *signature, const char *locked_class)
{
    struct agent_text key = {0};
    agent_append(&key, signature, strlen(signature) + 1);
    agent_appendf(&key, "%s", locked_class ? locked_class : "");
    struct monitor *sum =
        key.failed ? NULL : agent_table_put(&freed, key.bytes, key.size, sizeof *sum);
    if (sum && !sum->signature) {
        sum->signature = agent_table_key(sum);
        sum->locked_class = locked_class ? sum->signature + strlen(signature) + 1 : NULL;
    }
    agent_text_finish(&key);
    return sum;
}

struct monitor *add_monitor(jlong tag, const char *signature, const char *locked_class, jint hash)
{
    agent_lock(&lock);
    struct monitor *sum = sum_of(signature, locked_class);
    struct monitor *monitor =
        sum ? agent_table_put(&monitors, &tag, sizeof tag, sizeof *sum) : NULL;
    if (monitor && !monitor->signature)
        *monitor = (struct monitor){sum->signature, sum->locked_class, tag, .hash = hash};
    agent_unlock(&lock);
    return monitor;
}

struct agent_stack *hold_blocked_stack(jvmtiEnv *jvmti, JNIEnv *jni, const struct monitor *monitor,
                                       jvmtiFrameInfo *frames, jint count)
{
    struct agent_text label = {0};
    if (monitor->locked_class)
        agent_appendf(&label, "%s.class", monitor->locked_class);
    agent_mend_blocked_frame(jvmti, frames, count);
    bool is_cut = count > run.depth;
    struct agent_stack_key key = {frames, count - is_cut, is_cut,
                                  label.bytes ? label.bytes : monitor->signature, 0};
    struct agent_stack *stack = agent_stack_hold(run.stacks, jvmti, jni, &key, agent_frames_pass);
    agent_text_finish(&label);
    return stack;
}

/* Under the lock, unless the monitor is a report's copy. */
static void keep_if_longest(struct monitor *monitor, struct agent_stack *stack, int64_t length)
{
    if (length <= monitor->longest)
        return;
    agent_stack_release(monitor->stack);
    monitor->stack = agent_stack_share(stack);
    monitor->longest = length;
}

void add_block(struct monitor *monitor, struct agent_stack *stack, int64_t length)
{
    monitor->blocked += length;
    if (length <= monitor->longest)
        return;
    agent_lock(&lock);
    keep_if_longest(monitor, stack, length);
    agent_unlock(&lock);
}

static void forget_longest(struct monitor *monitor)
{
    agent_stack_release(monitor->stack);
    monitor->stack = NULL;
    monitor->longest = 0;
}

/* Reads a count. With delta, also resets the count, so that the next report does not repeat it. */
static int64_t take(_Atomic int64_t *count)
{
    return agent_is_delta() ? atomic_exchange(count, 0) : *count;
}

static void add_to(struct monitor *sum, struct monitor *monitor)
{
    sum->freed += take(&monitor->freed);
    sum->contends += take(&monitor->contends);
    sum->waits += take(&monitor->waits);
    sum->timeouts += take(&monitor->timeouts);
    sum->blocked += take(&monitor->blocked);
    keep_if_longest(sum, monitor->stack, monitor->longest);
    if (agent_is_delta())
        forget_longest(monitor);
}

void free_monitor(jlong tag)
{
    agent_lock(&lock);
    struct monitor *monitor = agent_table_find(&monitors, &tag, sizeof tag);
    if (monitor) {
        monitor->freed = 1;
        write_monitor(&freed_lines, monitor);
        struct monitor *sum = sum_of(monitor->signature, monitor->locked_class);
        if (sum)
            add_to(sum, monitor);
        forget_longest(monitor);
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
    struct agent_table by_name; /* pointers to the rows: see row_named */
    struct agent_profile profile;
};

/* A block that has not ended counts up to now. Such a block may be a deadlock, and must not be
 * missed. */
static void add_unfinished(struct report *report, struct monitor *row, struct agent_stack *stack,
                           int64_t since)
{
    int64_t length = agent_now() - since;
    keep_if_longest(row, stack, length);
    row->blocked += length;
    row->blocked_now++;
    if (stack)
        draw_stack(&report->profile, stack, 0, length);
}

static struct monitor *add_copy(struct report *report, struct monitor *monitor)
{
    struct monitor *copy = &report->rows[report->count++];
    *copy = (struct monitor){monitor->signature, monitor->locked_class, monitor->tag,
                             .hash = monitor->hash};
    add_to(copy, monitor);
    return copy;
}

/* First come the sums of the freed monitors. Leaves room for `more` rows. */
static void copy_monitors(struct report *report, size_t more, size_t *sums)
{
    agent_lock(&lock);
    *sums = agent_table_count(&freed);
    report->rows = agent_calloc(*sums + agent_table_count(&monitors) + more, sizeof *report->rows);
    for (struct monitor *m = agent_table_first(&freed); m && report->rows; m = agent_table_next(m))
        add_copy(report, m);
    for (struct monitor *m = agent_table_first(&monitors); m && report->rows;
         m = agent_table_next(m))
        m->copy = add_copy(report, m);
    for (struct thread *t = agent_table_first(&threads); t && report->rows;
         t = agent_table_next(t)) {
        int64_t since = t->blocked_since;
        if (since && (!agent_is_delta() ||
                      atomic_compare_exchange_strong(&t->blocked_since, &since, agent_now())))
            add_unfinished(report, t->monitor->copy, t->stack, since);
    }
    agent_unlock(&lock);
}

/* Where the report keeps the row that has this class and hash. NULL if memory ran out. */
static struct monitor **row_named(struct report *report, const char *signature, jint hash)
{
    struct agent_text key = {0};
    agent_appendf(&key, "%x %s", (unsigned)hash, signature);
    struct monitor **row =
        key.failed ? NULL : agent_table_put(&report->by_name, key.bytes, key.size, sizeof(void *));
    agent_text_finish(&key);
    return row;
}

/* A monitor that older.c knows only by its class and hash may have no record yet. */
static struct monitor *row_of_older(struct report *report, const struct older *older)
{
    if (older->record)
        return older->record->copy;
    bool is_first = agent_table_count(&report->by_name) == 0;
    for (size_t i = report->count; is_first && i-- > 0;) {
        struct monitor **row = row_named(report, report->rows[i].signature, report->rows[i].hash);
        if (row)
            *row = &report->rows[i];
    }
    const char *signature = older->signature ? older->signature : "(unknown)";
    struct monitor **row = row_named(report, signature, older->hash);
    if (row && !*row)
        *row = add_copy(report, &(struct monitor){.signature = signature, .hash = older->hash});
    return row ? *row : NULL;
}

static void add_older_thread(struct report *report, struct agent_text *out, jvmtiEnv *jvmti,
                             JNIEnv *jni, const struct older *older)
{
    struct thread counts = {.object = older->thread};
    struct monitor *row = older->stall ? row_of_older(report, older) : NULL;
    if (row && older->stall->state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER) {
        struct agent_stack *stack = hold_blocked_stack(jvmti, jni, row, older->stall->frame_buffer,
                                                       older->stall->frame_count);
        if (stack)
            add_unfinished(report, row, stack, agent_report_since());
        counts.contends = stack != NULL;
        row->contends += stack != NULL;
        agent_stack_release(stack);
    } else if (row) {
        counts.waits = 1;
        row->waits++;
    }
    write_thread(out, jvmti, jni, &counts, true);
}

void report_records(struct agent_text *out, jvmtiEnv *jvmti, JNIEnv *jni, enum agent_cause cause,
                    struct monitor *(*monitor_of)(JNIEnv *jni, jobject object))
{
    static const struct agent_measure measures[] = {
        {"contentions", AGENT_SAMPLES}, {"delay", AGENT_NANOSECONDS}, {0}};
    struct report report = {.profile = {"Time blocked on monitors", AGENT_NANOSECONDS,
                                        .lines = true, .measures = measures, .drawn = 1,
                                        .accrues = true}};
    size_t sums;
    jint frames = run.attached ? (jint)run.depth + 1 : 0;
    struct older_threads older;
    older_threads_init(&older, jvmti, jni, cause, frames);
    for (struct older *at = older.all; at < older.all + older.count; at++)
        at->record = at->monitor ? monitor_of(jni, at->monitor) : NULL;

    agent_lock(&threads_lock);
    copy_monitors(&report, older.count + 1, &sums);
    for (struct thread *t = agent_table_first(&threads); t; t = agent_table_next(t)) {
        struct thread counts = {t->object, take(&t->waits), .contends = take(&t->contends)};
        write_thread(out, jvmti, jni, &counts, true);
    }
    agent_unlock(&threads_lock);
    write_freed_monitors();
    for (size_t i = 0; i < older.count && report.rows; i++) {
        if (!has_record(jvmti, older.all[i].thread)) /* it may have had its first event just now */
            add_older_thread(&report, out, jvmti, jni, &older.all[i]);
    }

    for (size_t i = sums; i < report.count; i++)
        write_monitor(out, &report.rows[i]);
    for (struct agent_stack *s = NULL; (s = agent_stack_next(run.stacks, s));)
        draw_stack(&report.profile, s, agent_stack_take(s, BLOCKS),
                   agent_stack_take(s, TIME_BLOCKED));
    out->failed |= !report.rows;
    if (report.rows)
        write_ranking(out, report.rows, report.count, cause);
    agent_write_profile(out, &report.profile);

    for (size_t i = 0; report.rows && i < report.count; i++)
        forget_longest(&report.rows[i]);
    free(report.rows);
    agent_table_finish(&report.by_name);
    older_threads_finish(&older, jvmti);
    agent_stack_table_sweep(run.stacks);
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
