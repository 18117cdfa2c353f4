/* How the records are written. */
#include <inttypes.h>
#include <stdlib.h>

#include "records.h"

/* The name is read this late because a thread can change it. */
void write_thread(struct agent_text *out, jvmtiEnv *jvmti, JNIEnv *jni, const struct thread *thread,
                  bool alive)
{
    if (!run.has_lines)
        return;
    jthread object = (*jni)->NewLocalRef(jni, thread->object);
    char *name = object ? agent_thread_name(jvmti, jni, object) : NULL;
    if (agent_format() == AGENT_TEXT) {
        agent_line(out, "Thread %s summary: %" PRId64 " waits plus %" PRId64 " contended",
                   name && *name ? name : "(unnamed)", thread->waits, thread->contends);
    } else {
        agent_json_begin(out, "thread");
        agent_json_text(out, "name", name);
        agent_json_bool(out, "alive", alive);
        agent_json_number(out, "waits", thread->waits);
        agent_json_number(out, "contends", thread->contends);
        agent_json_end(out);
    }
    free(name);
    (*jni)->DeleteLocalRef(jni, object);
}

static void write_fields(struct agent_text *out, const struct monitor *row)
{
    agent_json_class(out, row->signature);
    agent_json_text(out, "locked_class", row->locked_class);
    agent_json_number(out, "id", row->tag);
    agent_json_number(out, "hash", row->hash);
    agent_json_number(out, "freed", row->freed);
    agent_json_number(out, "contends", row->contends);
    agent_json_number(out, "waits", row->waits);
    agent_json_number(out, "timeouts", row->timeouts);
    agent_json_number(out, "blocked_ns", row->blocked);
    agent_json_number(out, "longest_ns", row->longest);
    agent_json_number(out, "blocked_now", row->blocked_now);
}

void write_monitor(struct agent_text *out, const struct monitor *row)
{
    if (run.has_lines && agent_format() == AGENT_TEXT) {
        agent_line(out,
                   "Monitor %s summary: %" PRId64 " contends, %" PRId64 " waits, %" PRId64
                   " timeouts",
                   row->signature, row->contends, row->waits, row->timeouts);
    } else if (run.has_lines) {
        agent_json_begin(out, "monitor");
        write_fields(out, row);
        agent_json_end(out);
    }
}

static void write_text_rank(struct agent_text *out, size_t rank, const struct monitor *row)
{
    agent_appendf(out, "%2zu: %10.3f ms %8" PRId64 " contends, longest %.3f ms, ", rank,
                  (double)row->blocked / 1e6, row->contends, (double)row->longest / 1e6);
    agent_append_name(out, row->signature, "");
    if (row->hash)
        agent_appendf(out, " @%x", (unsigned)row->hash);
    if (row->locked_class) {
        agent_appendf(out, " (class ");
        agent_append_name(out, row->locked_class, "");
        agent_appendf(out, ")");
    }
    if (row->freed)
        agent_appendf(out, " (%" PRId64 " freed)", row->freed);
    if (row->blocked_now)
        agent_appendf(out, " (%" PRId64 " blocked now)", row->blocked_now);
    agent_append(out, "\n", 1);
    agent_write_stack(out, row->stack);
}

static int by_time_blocked(const void *left, const void *right)
{
    const struct monitor *a = left, *b = right;
    int order = AGENT_DESCENDING(a->blocked, b->blocked);
    return order ? order : AGENT_DESCENDING(a->contends, b->contends);
}

void write_ranking(struct agent_text *out, struct monitor *rows, size_t count,
                   enum agent_cause cause)
{
    qsort(rows, count, sizeof *rows, by_time_blocked);
    size_t shown = 0;
    while (shown < count && (int64_t)shown < run.top &&
           (rows[shown].contends || rows[shown].blocked))
        shown++;
    if (agent_format() == AGENT_JSON) {
        agent_json_begin(out, "report");
        agent_json_text(out, "cause", agent_cause_name(cause));
        agent_json_open(out, "top", '[');
        for (size_t i = 0; i < shown; i++) {
            agent_json_open(out, NULL, '{');
            write_fields(out, &rows[i]);
            agent_write_stack(out, rows[i].stack);
            agent_json_close(out, '}');
        }
        agent_json_close(out, ']');
        agent_json_end(out);
    } else if (run.top) {
        agent_line(out, "Monitors by time blocked:%s", shown ? "" : " none was contended");
        for (size_t i = 0; i < shown; i++)
            write_text_rank(out, i + 1, &rows[i]);
    }
}
