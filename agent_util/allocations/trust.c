/* Decides from one real stack whether a calling context can stand in for later walks.
 *
 * The context has to name every frame, with one exception. String concatenation goes from an
 * invokedynamic through method handles, whose frames have no probes, to the JDK's method that makes
 * the result. Each invokedynamic has one fixed path to that method, so the context that names both
 * ends of the path has named the path too. */
#include <string.h>

#include "tracking.h"

/* The helper's other methods are called for each operand, and so by several paths. */
static bool makes_concatenation(const struct agent_method *method)
{
    return agent_starts_with(method->class_name, "java.lang.StringConcatHelper") &&
           (agent_starts_with(method->name, "new") || strcmp(method->name, "concat") == 0 ||
            strcmp(method->name, "simpleConcat") == 0);
}

static bool is_on_path(const struct agent_method *method)
{
    return agent_starts_with(method->class_name, "java.lang.invoke.") ||
           agent_starts_with(method->class_name, "java.lang.String$$StringConcat");
}

bool trust_context(struct context context, int depth, int own, struct agent_frame *frames,
                   size_t count)
{
    size_t kept = 0;
    count = count < (size_t)depth ? count : (size_t)depth;
    for (size_t i = 0; i < count; i++) {
        if (depth > 1 && context_is_quiet(frames[i].method->class_name, frames[i].method->name))
            return false;
        if (kept > 0 && makes_concatenation(frames[kept - 1].method) &&
            is_on_path(frames[i].method) && context_is_dynamic(context, (int)kept - own))
            depth--;
        else
            frames[kept++] = frames[i];
    }
    return context_matches(context, depth - own, frames + own, kept - own) &&
           !unseen_may_call(frames, kept, depth);
}
