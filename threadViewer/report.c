/* Groups the threads by stack and state, and writes them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent_words.h"
#include "snapshot.h"

enum {
    NAMES_IN_TEXT = 10 /* of a group, besides those that hold a lock */
};

const char *state_name(jint state)
{
    if (state & JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER)
        return "BLOCKED";
    if (state & JVMTI_THREAD_STATE_WAITING)
        return state & JVMTI_THREAD_STATE_WAITING_WITH_TIMEOUT ? "TIMED_WAITING" : "WAITING";
    return state & JVMTI_THREAD_STATE_IN_NATIVE ? "RUNNABLE in native code" : "RUNNABLE";
}

static const char *name_of(const struct thread *thread)
{
    return thread->name ? thread->name : "";
}

/* Does the name start with the pattern? After a mismatch, it is enough to go back to the latest
 * star. */
static bool starts_so(const char *name, const char *pattern)
{
    const char *star = NULL, *after = NULL;
    while (*pattern) {
        if (*pattern == '*')
            star = ++pattern, after = name;
        else if (*name == *pattern)
            name++, pattern++;
        else if (star && *after)
            pattern = star, name = ++after;
        else
            return false;
    }
    return true;
}

void choose_threads(struct snapshot *snapshot, const char *patterns)
{
    char *list = agent_modified_utf8(patterns ? patterns : "*");
    if (!list)
        agent_out_of_memory();
    for (char *item = list, *end; item; item = end ? end + 1 : NULL) {
        if ((end = strchr(item, ';')))
            *end = '\0';
        bool matched = !*(item = agent_trim(item));
        for (struct thread *t = snapshot->threads; *item && t < snapshot->threads + snapshot->count;
             t++) {
            if (starts_so(name_of(t), item))
                matched = t->is_shown = true;
        }
        if (!matched)
            agent_report_error("thread=%s matched no thread", item);
    }
    free(list);
}

static void write_text_thread(struct agent_text *out, const struct thread *thread)
{
    struct agent_text line = {0};
    agent_appendf(&line, "  \"%s\" #%lld%s", name_of(thread), (long long)thread->id,
                  thread->is_virtual ? " virtual" : "");
    for (size_t i = 0; i < thread->held_count; i++)
        agent_appendf(&line, "%s %s", i ? " and" : ", holds", thread->held[i]);
    if (thread->awaited)
        agent_appendf(&line, ", waits for %s", thread->awaited);
    if (thread->owner && *name_of(thread->owner))
        agent_appendf(&line, " held by \"%s\" #%lld", name_of(thread->owner),
                      (long long)thread->owner->id);
    else if (thread->owner)
        agent_appendf(&line, " held by #%lld", (long long)thread->owner->id);
    if (thread->unmoved)
        agent_appendf(&line, ", has not moved for %.1f s", (double)thread->unmoved / 1e9);
    out->failed |= line.failed;
    agent_line(out, "%s", line.failed ? "" : line.bytes);
    agent_text_finish(&line);
}

/* Where JSON refers to a thread by its name, one that has no name is called by its id: "#23". */
static void write_json_name(struct agent_text *out, const char *key, const struct thread *thread)
{
    char id[24];
    snprintf(id, sizeof id, "#%lld", thread ? (long long)thread->id : 0);
    agent_json_text(out, key, !thread ? NULL : *name_of(thread) ? name_of(thread) : id);
}

static void write_json_thread(struct agent_text *out, const struct thread *thread)
{
    agent_json_open(out, NULL, '{');
    agent_json_text(out, "name", name_of(thread));
    agent_json_number(out, "id", thread->id);
    agent_json_bool(out, "virtual", thread->is_virtual);
    agent_json_open(out, "holds", '[');
    for (size_t i = 0; i < thread->held_count; i++)
        agent_json_text(out, NULL, thread->held[i]);
    agent_json_close(out, ']');
    agent_json_text(out, "waits_for", thread->awaited);
    write_json_name(out, "owner", thread->owner);
    if (thread->owner)
        agent_json_number(out, "owner_id", thread->owner->id);
    else
        agent_json_text(out, "owner_id", NULL);
    agent_json_number(out, "unmoved_ns", thread->unmoved);
    agent_json_close(out, '}');
}

static void write_deadlock(struct agent_text *out, const struct thread *first)
{
    bool is_json = agent_format() == AGENT_JSON;
    if (is_json)
        agent_json_open(out, NULL, '[');
    else
        agent_appendf(out, "\nDeadlock:\n");
    const struct thread *t = first;
    do {
        if (is_json)
            write_json_name(out, NULL, t);
        else
            write_text_thread(out, t);
    } while ((t = t->owner) != first);
    if (is_json)
        agent_json_close(out, ']');
}

/* JSON lists each deadlock by ids too, since two threads can have the same name. */
static void write_deadlock_ids(struct agent_text *out, const struct snapshot *snapshot)
{
    agent_json_open(out, "deadlock_ids", '[');
    for (const struct thread *first = snapshot->threads;
         first < snapshot->threads + snapshot->count; first++) {
        if (!first->starts_deadlock)
            continue;
        agent_json_open(out, NULL, '[');
        agent_json_number(out, NULL, first->id);
        for (const struct thread *t = first->owner; t != first; t = t->owner)
            agent_json_number(out, NULL, t->id);
        agent_json_close(out, ']');
    }
    agent_json_close(out, ']');
}

static void write_group(struct agent_text *out, const struct thread *const *group, size_t count)
{
    const struct agent_stack *stack = group[0]->stack;
    if (agent_format() == AGENT_JSON) {
        agent_json_open(out, NULL, '{');
        agent_json_text(out, "state", stack->label);
        agent_json_open(out, "threads", '[');
        for (size_t i = 0; i < count; i++)
            write_json_thread(out, group[i]);
        agent_json_close(out, ']');
        agent_write_stack(out, stack);
        agent_json_close(out, '}');
        return;
    }
    size_t unnamed = 0;
    agent_appendf(out, "\n%zu thread%s %s\n", count, count == 1 ? "" : "s", stack->label);
    for (size_t i = 0; i < count; i++) {
        if (i < NAMES_IN_TEXT || group[i]->held_count)
            write_text_thread(out, group[i]);
        else
            unnamed++;
    }
    if (unnamed)
        agent_line(out, "  and %zu more", unnamed);
    agent_write_stack(out, stack);
}

/* A stack's first value is the size of its group, and its second the id of one member. */
static int by_group(const void *left, const void *right)
{
    const struct thread *a = *(const struct thread *const *)left,
                        *b = *(const struct thread *const *)right;
    int order = AGENT_DESCENDING(agent_stack_value(a->stack, 0), agent_stack_value(b->stack, 0));
    order = order
                ? order
                : AGENT_DESCENDING(agent_stack_value(b->stack, 1), agent_stack_value(a->stack, 1));
    return order ? order : AGENT_DESCENDING(b->id, a->id);
}

static void write_groups(struct agent_text *out, const struct snapshot *snapshot,
                         const struct thread **shown, size_t count, enum agent_cause cause)
{
    bool is_json = agent_format() == AGENT_JSON;
    if (is_json) {
        agent_json_begin(out, "report");
        agent_json_text(out, "cause", agent_cause_name(cause));
        agent_json_number(out, "threads", (int64_t)count);
        agent_json_text(out, "remark", snapshot->remark);
        agent_json_open(out, "deadlocks", '[');
    } else {
        agent_line(out, "Threads: %zu%s%s", count, snapshot->remark ? "; " : "",
                   snapshot->remark ? snapshot->remark : "");
    }
    for (size_t i = 0; i < snapshot->count; i++) {
        if (snapshot->threads[i].starts_deadlock)
            write_deadlock(out, &snapshot->threads[i]);
    }
    if (is_json) {
        agent_json_close(out, ']');
        write_deadlock_ids(out, snapshot);
        agent_json_open(out, "groups", '[');
    }
    qsort(shown, count, sizeof(void *), by_group);
    for (size_t i = 0; i < count; i += agent_stack_value(shown[i]->stack, 0))
        write_group(out, &shown[i], agent_stack_value(shown[i]->stack, 0));
    if (is_json) {
        agent_json_close(out, ']');
        agent_json_end(out);
    }
}

void write_snapshot(struct agent_text *out, const struct snapshot *snapshot, enum agent_cause cause)
{
    static const struct agent_measure measures[] = {{"threads", AGENT_SAMPLES}, {0}};
    struct agent_profile profile = {"Threads", AGENT_SAMPLES, .lines = true, .measures = measures,
                                    .tag = "state"};
    const struct thread **shown = agent_calloc(snapshot->count, sizeof(void *));
    size_t count = 0;
    for (const struct thread *t = snapshot->threads;
         shown && t < snapshot->threads + snapshot->count; t++) {
        if (!t->is_shown || !agent_frames_pass(t->stack->frames, t->stack->depth))
            continue;
        shown[count++] = t;
        agent_stack_count(t->stack, 1, agent_stack_value(t->stack, 0) ? 0 : t->id);
        agent_stack_count(t->stack, 0, 1);
        if (agent_format_is_profile())
            agent_draw_stack(&profile, t->stack, 1);
    }
    if (snapshot->remark && agent_first_time(snapshot->remark))
        agent_warn("%s", snapshot->remark);
    if (agent_format_is_profile())
        agent_write_profile(out, &profile);
    else if (shown)
        write_groups(out, snapshot, shown, count, cause);
    free(shown);
}
