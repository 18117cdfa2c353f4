/* Groups the threads by stack and state, and writes them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "snapshot.h"

enum {
    ID_SIZE = 24,
    NAMES_IN_TEXT = 10 /* of a group, besides those that hold a lock */
};

/* A stack's values: the size of its group, and the id of one member. */
enum {
    MEMBERS,
    FIRST_ID
};

static const char *name_of(const struct thread *thread)
{
    return thread->name ? thread->name : "";
}

void choose_threads(struct snapshot *snapshot, const char *patterns)
{
    struct agent_filter filter = {.include = patterns};
    if (!agent_filter_init(&filter))
        return;
    for (struct thread *t = snapshot->threads; t < snapshot->threads + snapshot->count; t++)
        t->is_shown = agent_filter_name(&filter, name_of(t));
    agent_check_thread_filter(&filter);
    agent_filter_finish(&filter);
}

/* Where JSON refers to a thread by its name, one that has no name is called by its id: "#23". */
static const char *name_or_id(const struct thread *thread, char id[ID_SIZE])
{
    snprintf(id, ID_SIZE, "#%lld", (long long)thread->id);
    return *name_of(thread) ? name_of(thread) : id;
}

static void write_thread(struct agent_text *out, const struct thread *thread)
{
    char id[ID_SIZE];
    const struct thread *owner = thread->owner;
    const struct agent_cell cells[] = {
        AGENT_STRING("name", name_of(thread)),
        AGENT_NUMBER("id", thread->id),
        AGENT_FLAG("virtual", thread->is_virtual),
        AGENT_STRINGS("holds", thread->held, thread->held_count),
        AGENT_STRING("waits_for", thread->awaited),
        AGENT_STRING("owner", owner ? name_or_id(owner, id) : NULL),
        owner ? AGENT_NUMBER("owner_id", owner->id) : AGENT_STRING("owner_id", NULL),
        AGENT_NUMBER("unmoved_ns", thread->unmoved),
        AGENT_FLAG("#named", owner && *name_of(owner)),
        AGENT_FLAG("#unnamed", owner && !*name_of(owner)),
        {0},
    };
    agent_write_row(out,
                    "  \"{name}\" #{id}[{virtual} virtual][, holds {holds: and }]"
                    "[, waits for {waits_for}][{#named} held by \"{owner}\" #{owner_id}]"
                    "[{#unnamed} held by {owner}][, has not moved for {unmoved_ns:.1s} s]\n",
                    cells);
}

/* JSON lists each deadlock by names and by ids, since two threads can have the same name. */
static void write_deadlocks(struct agent_text *out, const struct snapshot *snapshot, bool by_ids)
{
    agent_begin_list(out, by_ids ? "deadlock_ids" : "deadlocks");
    for (const struct thread *first = snapshot->threads;
         first < snapshot->threads + snapshot->count; first++) {
        if (!first->starts_deadlock)
            continue;
        agent_write_cells(out, by_ids ? NULL : "\nDeadlock:\n", NULL);
        agent_begin_list(out, NULL);
        const struct thread *t = first;
        do {
            char id[ID_SIZE];
            struct agent_cell cell =
                by_ids ? AGENT_NUMBER(NULL, t->id) : AGENT_STRING(NULL, name_or_id(t, id));
            agent_write_cells(out, NULL, (struct agent_cell[]){cell, {0}});
            if (!by_ids && agent_format() == AGENT_TEXT)
                write_thread(out, t);
        } while ((t = t->owner) != first);
        agent_end(out);
    }
    agent_end(out);
}

static void write_group(struct agent_text *out, const struct thread *const *group, size_t count)
{
    const struct agent_stack *stack = group[0]->stack;
    size_t unnamed = 0;
    const struct agent_cell cells[] = {
        AGENT_STRING("state", stack->label),
        AGENT_NUMBER("#count", count),
        AGENT_FLAG("#plural", count != 1),
        {0},
    };
    agent_begin_row(out, NULL);
    agent_write_cells(out, "\n{#count} thread[{#plural}s] {state}\n", cells);
    agent_begin_list(out, "threads");
    for (size_t i = 0; i < count; i++) {
        if (i < NAMES_IN_TEXT || group[i]->held_count || agent_format() != AGENT_TEXT)
            write_thread(out, group[i]);
        else
            unnamed++;
    }
    agent_end(out);
    agent_write_cells(
        out, "[  and {#more} more\n]{stack}",
        (struct agent_cell[]){AGENT_NUMBER("#more", unnamed), AGENT_STACK(stack), {0}});
    agent_end(out);
}

static int by_group(const void *left, const void *right)
{
    const struct thread *a = *(const struct thread *const *)left,
                        *b = *(const struct thread *const *)right;
    int order = AGENT_DESCENDING(a->stack->values[MEMBERS], b->stack->values[MEMBERS]);
    order =
        order ? order : AGENT_DESCENDING(b->stack->values[FIRST_ID], a->stack->values[FIRST_ID]);
    return order ? order : AGENT_DESCENDING(b->id, a->id);
}

void write_snapshot(struct agent_text *out, const struct snapshot *snapshot)
{
    static const struct agent_measure measures[] = {{"threads", AGENT_SAMPLES}, {0}};
    struct agent_profile profile = {"Threads",      AGENT_SAMPLES,
                                    .lines = true,  .measures = measures,
                                    .tag = "state", .leaf_kind = AGENT_KIND_STATE};
    const struct thread **shown = agent_calloc(snapshot->count, sizeof(void *));
    size_t count = 0;
    if (!shown)
        return;
    for (const struct thread *t = snapshot->threads; t < snapshot->threads + snapshot->count; t++) {
        if (!t->is_shown || !agent_frames_pass(t->stack->frames, t->stack->depth))
            continue;
        shown[count++] = t;
        if (t->stack->values[MEMBERS]++ == 0)
            t->stack->values[FIRST_ID] = t->id;
        agent_draw_stack(&profile, NULL, t->stack, t->stack->label, (int64_t[]){1});
    }
    qsort(shown, count, sizeof(void *), by_group);
    if (snapshot->remark && agent_first_time(snapshot->remark))
        agent_warn("%s", snapshot->remark);

    const struct agent_cell cells[] = {
        AGENT_STRING("cause", agent_cause_name(snapshot->cause)),
        AGENT_NUMBER("threads", count),
        AGENT_STRING("remark", snapshot->remark),
        {0},
    };
    agent_begin_record(out, "report");
    agent_write_cells(out, "Threads: {threads}[; {remark}]\n", cells);
    write_deadlocks(out, snapshot, false);
    write_deadlocks(out, snapshot, true);
    agent_begin_list(out, "groups");
    for (size_t i = 0; i < count; i += shown[i]->stack->values[MEMBERS])
        write_group(out, &shown[i], shown[i]->stack->values[MEMBERS]);
    agent_end(out);
    agent_end(out);
    agent_write_profile(out, &profile);
    free(shown);
}
