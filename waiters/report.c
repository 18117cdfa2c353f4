/* How the records are written. */
#include <stdlib.h>

#include "records.h"

struct run run;

/* The name is read this late because a thread can change it. */
void write_thread(struct agent_text *out, jvmtiEnv *jvmti, JNIEnv *jni, const struct thread *thread,
                  bool alive)
{
    if (!run.has_lines)
        return;
    jthread object = (*jni)->NewLocalRef(jni, thread->object);
    char *name = object ? agent_thread_name(jvmti, jni, object) : NULL;
    const struct agent_cell cells[] = {
        AGENT_STRING("name", name),
        AGENT_FLAG("alive", alive),
        AGENT_NUMBER("waits", thread->waits),
        AGENT_NUMBER("contends", thread->contends),
        AGENT_STRING("#shown", name && *name ? name : "(unnamed)"),
        {0},
    };
    agent_write_record(out, "thread",
                       "Thread {#shown} summary: {waits} waits plus {contends} contended\n", cells);
    free(name);
    (*jni)->DeleteLocalRef(jni, object);
}

/* A row that is not in the ranking has the rank 0, and no stack. */
static void write_cells(struct agent_text *out, const char *layout, const struct monitor *row,
                        size_t rank)
{
    const struct agent_cell cells[] = {
        AGENT_CLASS(row->signature),
        AGENT_STRING("locked_class", row->locked_class),
        AGENT_NUMBER("id", row->tag),
        AGENT_NUMBER("hash", row->hash),
        AGENT_NUMBER("freed", row->freed),
        AGENT_NUMBER("contends", row->contends),
        AGENT_NUMBER("waits", row->waits),
        AGENT_NUMBER("timeouts", row->timeouts),
        AGENT_NUMBER("blocked_ns", row->blocked),
        AGENT_NUMBER("longest_ns", row->longest),
        AGENT_NUMBER("blocked_now", row->blocked_now),
        AGENT_IF(rank, AGENT_STACK(row->stack)),
        AGENT_NUMBER("#rank", rank),
        {0},
    };
    agent_write_cells(out, layout, cells);
}

void write_monitor(struct agent_text *out, const struct monitor *row)
{
    if (!run.has_lines)
        return;
    agent_begin_record(out, "monitor");
    write_cells(
        out, "Monitor {class} summary: {contends} contends, {waits} waits, {timeouts} timeouts\n",
        row, 0);
    agent_end(out);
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
    const struct agent_cell cells[] = {
        AGENT_STRING("cause", agent_cause_name(cause)),
        AGENT_FLAG("#ranks", run.top),
        AGENT_STRING("#none", shown ? "" : " none was contended"),
        {0},
    };
    agent_begin_record(out, "report");
    agent_write_cells(out, "[{#ranks}Monitors by time blocked:{#none}\n]", cells);
    agent_begin_list(out, "top");
    for (size_t i = 0; i < shown; i++) {
        agent_begin_row(out, NULL);
        write_cells(out,
                    "{#rank:2}: {blocked_ns:10.3ms} ms {contends:8} contends, "
                    "longest {longest_ns:.3ms} ms, {class}[ @{hash:x}][ (class {locked_class})]"
                    "[ ({freed} freed)][ ({blocked_now} blocked now)]\n{stack}",
                    &rows[i], i + 1);
        agent_end(out);
    }
    agent_end(out);
    agent_end(out);
}

void draw_stack(struct agent_profile *profile, const struct agent_stack *stack, int64_t blocks,
                int64_t time)
{
    char *type = agent_type_name(stack->label);
    agent_draw_stack(profile, NULL, stack, type, (int64_t[]){blocks, time});
    free(type);
}
