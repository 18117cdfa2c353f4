/* Which time and which stacks a report covers. */
#include "profile/internal.h"

static struct agent_scope everything;
static struct agent_scope *_Atomic current = &everything;

void agent_scope_use(struct agent_scope *scope)
{
    current = scope ? scope : &everything;
}

bool agent_is_delta(void)
{
    return current->delta;
}

int64_t agent_report_since(void)
{
    return current->since;
}

const char *agent_typed_options(void)
{
    return current->options;
}

bool agent_is_under(const struct agent_method *method)
{
    struct agent_filter under = {.include = current->stacks.include};
    return under.include && agent_filter_method(&under, method->class_name, method->name);
}

bool agent_filters_stacks(void)
{
    return !agent_filter_is_empty(&current->stacks);
}

static bool has_frame(struct agent_filter filter, const struct agent_frame *frames, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (agent_filter_method(&filter, frames[i].method->class_name, frames[i].method->name))
            return true;
    }
    return false;
}

bool agent_frames_pass(const struct agent_frame *frames, size_t count)
{
    struct agent_scope *scope = current;
    struct agent_filter under = {.include = scope->stacks.include, .used = scope->stacks.used};
    struct agent_filter not_under = {.include = scope->stacks.exclude};
    if (under.include && !has_frame(under, frames, count))
        return false;
    if (under.include)
        scope->has_matched = true;
    return !not_under.include || !has_frame(not_under, frames, count);
}
