/* That LockSupport.park called Unsafe.park tells nobody anything. So the caller that a report shows
 * is the nearest one outside the JDK, together with the method that it called. */
#include "callers.h"

#define LEAST_SHARE 0.01 /* of the report's time */

enum {
    MOST_CALLERS = 3
};

struct call {
    const struct agent_method *caller;
    const struct agent_method *through; /* NULL if the caller called the method itself */
};

/* The class of a lambda only passes a call on. */
static const struct agent_filter jdk = {.include =
                                            "java.;javax.;jdk.;sun.;com.sun.crypto.;*$$Lambda*."};
static const struct agent_filter parking = {
    .include = "java.util.concurrent.locks.;java.util.concurrent.ForkJoinPool.*managedBlock"};

/* An overload or a bridge method has its callee's name, and would tell as little as recursion. */
static bool have_same_name(const struct agent_method *a, const struct agent_method *b)
{
    return strcmp(a->name, b->name) == 0 && strcmp(a->class_name, b->class_name) == 0;
}

/* The index of the nearest frame of another method that the list does not have, or 0. */
static size_t nearest_outside(const struct agent_stack *stack, const struct agent_filter *list)
{
    for (size_t i = 1; i < stack->depth; i++) {
        const struct agent_method *method = stack->frames[i].method;
        if (!have_same_name(method, stack->frames[0].method) &&
            !agent_filter_method(list, method->class_name, method->name))
            return i;
    }
    return 0;
}

void callers_add(struct agent_table *callers, const struct agent_stack *stack, int64_t nanos)
{
    size_t at = nearest_outside(stack, &jdk);
    at = at ? at : nearest_outside(stack, &parking);
    if (at == 0)
        return;
    struct call call = {stack->frames[at].method, stack->frames[at - 1].method};
    if (have_same_name(call.through, stack->frames[0].method))
        call.through = NULL;
    int64_t *time = agent_table_put(callers, &call, sizeof call, sizeof *time);
    if (time)
        *time += nanos;
}

static int by_time(const void *left, const void *right)
{
    return AGENT_DESCENDING(*(const int64_t *)left, *(const int64_t *)right);
}

static void write_call(struct agent_text *out, struct call call, int64_t nanos, int64_t all_nanos)
{
    struct agent_text through = {0};
    if (call.through)
        agent_appendf(&through, "%s.%s", call.through->class_name, call.through->name);
    const struct agent_cell cells[] = {
        AGENT_NUMBER("time_ns", nanos),
        AGENT_CLASS(call.caller->class_name),
        AGENT_STRING("method", call.caller->name),
        AGENT_STRING("through", through.bytes),
        AGENT_REAL("#share", 100 * (double)nanos / (double)all_nanos),
        {0},
    };
    agent_write_row(out,
                    "                            {#share:5.1}% from {class}.{method}"
                    "[, through {through}]\n",
                    cells);
    agent_text_finish(&through);
}

void callers_write(struct agent_text *out, struct agent_table *callers, int64_t all_nanos)
{
    agent_table_sort(callers, by_time);
    agent_begin_list(out, "callers");
    int left = MOST_CALLERS;
    for (const int64_t *time = agent_table_first(callers);
         time && left-- > 0 && (double)*time > LEAST_SHARE * (double)all_nanos;
         time = agent_table_next(time)) {
        struct call call;
        memcpy(&call, agent_table_key(time), sizeof call);
        write_call(out, call, *time, all_nanos);
    }
    agent_end(out);
}
