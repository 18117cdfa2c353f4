/* Which time and which stacks a report covers. */
#include "agent_filter.h"
#include "agent_log.h"
#include "scope.h"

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

int64_t agent_delta(const void *key, int64_t total)
{
    struct agent_scope *scope = current;
    int64_t *before = scope->delta && total
                          ? agent_table_put(&scope->totals, &key, sizeof key, sizeof *before)
                          : NULL;
    if (!before)
        return total;
    int64_t gain = total - *before;
    *before = total;
    return gain > 0 ? gain : 0;
}

bool agent_filters_stacks(void)
{
    return current->under || current->not_under;
}

static bool has_frame(const char *items, const struct agent_frame *frames, size_t count)
{
    const struct agent_filter filter = {.include = items};
    for (size_t i = 0; i < count; i++) {
        if (agent_filter_method(&filter, frames[i].method->class_name, frames[i].method->name))
            return true;
    }
    return false;
}

bool agent_frames_pass(const struct agent_frame *frames, size_t count)
{
    struct agent_scope *scope = current;
    if (scope->under && !has_frame(scope->under, frames, count))
        return false;
    if (scope->under)
        scope->has_matched = true;
    return !scope->not_under || !has_frame(scope->not_under, frames, count);
}

void agent_scope_warn_unused(const struct agent_scope *scope)
{
    if (scope->under && !scope->has_matched)
        agent_warn("under=%s matched no frame of those that depth= keeps", scope->under);
}
