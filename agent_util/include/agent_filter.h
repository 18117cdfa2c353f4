/* include= and exclude=. Exclude wins, and no include means everything.
 *
 * An item is matched against the start of package.Class.method, in which '/' and '.' are the
 * same and '*' is any run of characters. "*name", with no '.' or '/', is matched against the
 * start of the method's name alone. */
#ifndef AGENT_FILTER_H
#define AGENT_FILTER_H

#include "agent_text.h"

#ifdef __cplusplus
extern "C" {
#endif

struct agent_filter {
    const char *include; /* items separated by ';' or ','; NULL if there are none */
    const char *exclude;
    bool of_types; /* it is for agent_filter_class alone, with names as in source code: int[] */
    AGENT_ATOMIC(bool) * used; /* by offset in include: has the item there matched a method? */
};

/* The two rows of an option table that fill a filter. */
#define AGENT_FILTER_OPTIONS(filter)                                                               \
    {"include", NULL, "only methods that start so, as in com.acme.*Dao.find",                      \
     .list = &(filter).include},                                                                   \
    {                                                                                              \
        "exclude", NULL, "leave out methods that start so", .list = &(filter).exclude              \
    }

/* Between these two, the filter remembers which include items have matched. Optional. */
bool agent_filter_init(struct agent_filter *filter);
void agent_filter_finish(struct agent_filter *filter);

/* Any thread may ask these. */
bool agent_filter_is_empty(const struct agent_filter *filter);
bool agent_filter_method(const struct agent_filter *filter, const char *class_name,
                         const char *method);
/* False only if no method of the class can pass. */
bool agent_filter_class(const struct agent_filter *filter, const char *class_name);
/* For a name that is no method's, such as a thread's. An item is matched against its start. */
static inline bool agent_filter_name(const struct agent_filter *filter, const char *name)
{
    return agent_filter_method(filter, name, NULL);
}

#ifdef __cplusplus
}
#endif

#endif
