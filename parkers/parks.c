#include <stdlib.h>
#include <string.h>

#include "parks.h"

#define TIMES                                                                                      \
    " {parked_ns:10.3ms} ms {parks:8} parks, longest {longest_ns:.3ms} ms, {class}"                \
    "[ ({parked_now} parked now)]\n"

enum {
    PARKS, /* a stack's values */
    TIME,
    LONGEST
};

struct park {
    struct agent_stack *stack;
    int64_t since;
};

struct row {
    const struct agent_stack *stack;
    int64_t parks, time, longest, parked_now;
};

/* Guards what follows, and the stacks' values. Its holder never calls the JVM. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
static struct agent_table parks; /* by number */
static uintptr_t last_number, before_this_run;

uintptr_t park_begin(struct agent_stack *stack, uintptr_t latest)
{
    agent_lock(&lock);
    if (agent_table_find(&parks, &latest, sizeof latest)) {
        agent_unlock(&lock);
        agent_stack_release(stack);
        return latest;
    }
    uintptr_t number = ++last_number;
    struct park *park =
        stack ? agent_table_put(&parks, &number, sizeof number, sizeof *park) : NULL;
    if (park)
        *park = (struct park){stack, agent_now()};
    else
        agent_stack_release(stack);
    agent_unlock(&lock);
    return number;
}

void park_end(uintptr_t number)
{
    agent_lock(&lock);
    struct park *park = agent_table_find(&parks, &number, sizeof number);
    if (park) {
        int64_t length = agent_now() - park->since, longest = park->stack->values[LONGEST];
        agent_stack_count(park->stack, PARKS, 1);
        agent_stack_count(park->stack, TIME, length);
        agent_stack_count(park->stack, LONGEST, length > longest ? length - longest : 0);
        agent_stack_release(park->stack);
        agent_table_remove(&parks, park);
    }
    agent_unlock(&lock);
}

bool park_is_of_this_run(uintptr_t number)
{
    return number > before_this_run; /* which changes only between runs */
}

void parks_finish(void)
{
    agent_table_finish(&parks);
    before_this_run = last_number;
}

static void add_row(struct agent_table *rows, const void *key, size_t size, struct row more)
{
    struct row *row = agent_table_put(rows, key, size, sizeof *row);
    if (row)
        *row = (struct row){more.stack, row->parks + more.parks, row->time + more.time,
                            row->longest > more.longest ? row->longest : more.longest,
                            row->parked_now + more.parked_now};
}

static void add_stack(struct agent_table *rows, struct row row)
{
    if (row.parks)
        add_row(rows, &row.stack, sizeof(void *), row);
}

/* A park that has not ended counts up to now. Such a park may be a deadlock, and must not be
 * missed. */
void add_unfinished(struct agent_table *rows, const struct agent_stack *stack, int64_t since)
{
    int64_t length = agent_now() - since;
    add_stack(rows, (struct row){stack, 1, length, length, 1});
}

void add_parks(struct agent_table *rows, const struct agent_stack_table *stacks)
{
    agent_lock(&lock);
    for (struct agent_stack *s = NULL; (s = agent_stack_next(stacks, s));)
        add_stack(rows, (struct row){s, agent_stack_take(s, PARKS), agent_stack_take(s, TIME),
                                     agent_stack_take(s, LONGEST), 0});
    for (struct park *park = agent_table_first(&parks); park; park = agent_table_next(park)) {
        add_unfinished(rows, park->stack, park->since);
        if (agent_is_delta())
            park->since = agent_now();
    }
    agent_unlock(&lock);
}

static int by_time(const void *left, const void *right)
{
    const struct row *a = left, *b = right;
    return AGENT_DESCENDING(a->time, b->time);
}

/* A row with a rank of 0 is the sum for a class of blocker, and has no stack. */
static void write_row(struct agent_text *out, const struct row *row, int64_t rank, const char *type)
{
    const struct agent_cell cells[] = {
        AGENT_CLASS(type),
        AGENT_NUMBER("parks", row->parks),
        AGENT_NUMBER("parked_ns", row->time),
        AGENT_NUMBER("longest_ns", row->longest),
        AGENT_NUMBER("parked_now", row->parked_now),
        AGENT_IF(rank, AGENT_STACK(row->stack)),
        AGENT_NUMBER("#rank", rank),
        {0},
    };
    agent_write_row(out, rank ? "{#rank:2}:" TIMES "{stack}" : "   " TIMES, cells);
}

static void write_blockers(struct agent_text *out, const struct agent_table *rows)
{
    struct agent_table classes = {0};
    for (struct row *row = agent_table_first(rows); row; row = agent_table_next(row))
        add_row(&classes, row->stack->label, strlen(row->stack->label), *row);
    agent_table_sort(&classes, by_time);
    agent_write_cells(out,
                      agent_table_count(rows) ? "Blockers by time parked:\n"
                                              : "Blockers by time parked: none\n",
                      NULL);
    agent_begin_list(out, "blockers");
    for (struct row *row = agent_table_first(&classes); row; row = agent_table_next(row)) {
        char *type = agent_type_name(row->stack->label);
        write_row(out, row, 0, type);
        free(type);
    }
    agent_end(out);
    agent_table_finish(&classes);
}

/* A profile has every stack, whatever top= says. */
void write_rows(struct agent_text *out, struct agent_table *rows, int64_t top, bool quiet,
                enum agent_cause cause)
{
    static const struct agent_measure measures[] = {
        {"contentions", AGENT_SAMPLES}, {"delay", AGENT_NANOSECONDS}, {0}};
    struct agent_profile profile = {"Time parked",        AGENT_NANOSECONDS, .lines = true,
                                    .measures = measures, .drawn = 1,        .accrues = true};
    agent_begin_record(out, "report");
    agent_write_cells(out, NULL,
                      (struct agent_cell[]){AGENT_STRING("cause", agent_cause_name(cause)), {0}});
    if (!quiet)
        write_blockers(out, rows);

    int64_t rank = 0;
    agent_table_sort(rows, by_time);
    agent_write_cells(
        out, agent_table_count(rows) ? "Stacks by time parked:\n" : "Stacks by time parked: none\n",
        NULL);
    agent_begin_list(out, "top");
    for (struct row *row = agent_table_first(rows); row; row = agent_table_next(row)) {
        char *type = agent_type_name(row->stack->label);
        agent_draw_stack(&profile, NULL, row->stack, type, (int64_t[]){row->parks, row->time});
        if (++rank <= top)
            write_row(out, row, rank, type);
        free(type);
    }
    agent_end(out);
    agent_end(out);
    agent_write_profile(out, &profile);
}
