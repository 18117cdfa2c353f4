/* Which classes does a point name? */
#include "agent_points.h"
#include "options/internal.h"

/* What follows in a class's name after the part that was typed, or NULL if it starts otherwise. */
static const char *after_typed_name(const char *typed, const char *name)
{
    for (; *typed; typed++, name++) {
        bool is_separator = *typed == '.' && (*name == '/' || *name == '$');
        if (*typed != *name && !is_separator && !(*typed == '-' && *name == '_'))
            return NULL;
    }
    return name;
}

bool agent_point_names(const struct agent_point *point, const char *class_name)
{
    const char *rest = after_typed_name(point->class_name, class_name);
    if (!rest || !*rest)
        return rest != NULL;
    if (point->line) /* NAME__init has the top-level forms of a compiled Clojure namespace */
        return *rest == '$' || strcmp(rest, "__init") == 0;
    /* The constructor of a Scala or Kotlin object's class is not what the user means. */
    return point->member && *point->member != '<' && is_object_suffix(rest);
}
