/* include= and exclude=. Exclude wins, and no include means everything.
 *
 * An item is matched against the start of package.Class.method, in which '/' and '.' are the
 * same and '*' is any run of characters. "*name", with no '.' or '/', is matched against the
 * start of the method's name alone. */
#ifndef AGENT_FILTER_H
#define AGENT_FILTER_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct agent_filter {
    const char *include; /* items separated by ';' or ','; NULL if there are none */
    const char *exclude;
#ifdef __cplusplus
    void *used;
#else
    _Atomic bool *used; /* by offset in include: has the item there matched a method? */
#endif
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

/* For a filter of classes and not of methods: `name` is as in source code. */
bool agent_filter_type(const struct agent_filter *filter, const char *name);

/* After agent_filter_init: the include items that have matched nothing so far. An item does not end
 * with a NUL. An agent calls agent_check_method_filter, which makes an error of each. */
typedef void agent_filter_visitor(const char *item, int length, void *context);
size_t agent_filter_count_unused(const struct agent_filter *filter);
void agent_filter_each_unused(const struct agent_filter *filter, agent_filter_visitor *visit,
                              void *context);

#ifdef __cplusplus
}
#endif

#endif
