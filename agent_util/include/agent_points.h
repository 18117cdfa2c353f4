/* Points: the classes, or places in classes, that a user names in an option. A name may stand for
 * no class yet, or for several, one in each loader that defines it. In a typed name '.' and '/' are
 * the same, and either may stand for the '$' of a nested class. A '-' may stand for the '_' that
 * Clojure makes of it.
 *
 * Between init and finish any thread may call these. */
#ifndef AGENT_POINTS_H
#define AGENT_POINTS_H

#include <jvmti.h>

#include "agent_stack_table.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The forms that a list's items may have. */
enum {
    AGENT_POINT_CLASS = 1,  /* CLASS; goes with no other */
    AGENT_POINT_MEMBER = 2, /* CLASS.MEMBER, which takes in Scala's and Kotlin's companions */
    AGENT_POINT_LINE = 4,   /* CLASS:LINE, which takes in the classes nested in CLASS */
};

/* Its texts are in modified UTF-8, with '.' between the parts of a class's name. */
struct agent_point {
    char *name; /* the whole item */
    char *class_name;
    const char *member; /* or NULL */
    int32_t line;       /* or 0 */
    struct agent_point *next;
    struct agent_point_state *private_state;
};

/* Where a point was found in one class. Lasts until agent_points_finish. */
struct agent_site {
    jweak klass;
    jfieldID field;
    jmethodID method;
    jlocation location;
    char type; /* the first letter of a field's descriptor */
    const struct agent_site *next;
};

/* Reads the value of a list option into a chain. On bad input it logs the cause, with the option's
 * name, and leaves the chain empty. */
bool agent_points_init(struct agent_point **points, const char *option, const char *list,
                       int forms);
/* Leaves the chain empty. jni may be NULL if no site was added. */
void agent_points_finish(struct agent_point **points, JNIEnv *jni);

/* What follows in a class's name after the part that was typed, or NULL if it starts otherwise. */
const char *agent_after_typed_name(const char *typed, const char *name);
/* Is the point to be looked for in the class of this name? */
bool agent_point_names(const struct agent_point *point, const char *class_name);

/* Runs in a local frame of its own. It may be called twice for one class, and on two threads. */
typedef void agent_point_found(JNIEnv *jni, struct agent_point *point, jclass klass);
/* Calls `found`, which may be NULL, for each point that names the class. False if none does. */
bool agent_points_match(struct agent_point *points, jvmtiEnv *jvmti, JNIEnv *jni, jclass klass,
                        agent_point_found *found);
/* The same for every prepared class. Enable ClassPrepare first, so that none slips between the two.
 * False, and logged, if a point's class is there and lacks the member. */
bool agent_points_match_loaded(struct agent_point *points, jvmtiEnv *jvmti, JNIEnv *jni,
                               agent_point_found *found);

/* Keeps a copy of the site, with a weak reference in place of site.klass. */
bool agent_point_add_site(struct agent_point *point, JNIEnv *jni, struct agent_site site);
/* The newest first. Those of unloaded classes stay in the chain. */
const struct agent_site *agent_point_sites(const struct agent_point *point);

/* For `found`: the class has no such member. Unless another class has it, the user is told why,
 * once for each point. `nearest` may be NULL. */
void agent_point_lacks(struct agent_point *point, const char *what, const char *nearest);
/* A class has code at this other line. The nearest is kept for agent_points_explain. */
void agent_point_offer_line(struct agent_point *point, int32_t line);
/* Tells of each point that has no class, member or line so far, with the nearest that there is.
 * During a report this is an error of the report, and otherwise a warning. */
void agent_points_explain(struct agent_point *points, jvmtiEnv *jvmti, JNIEnv *jni);

/* Counts an event. True for a point's first `max`, which are to be shown. */
bool agent_point_count(struct agent_point *point, int64_t max);
/* The JVM hides some of the point's events. The report says "Not counted: " and `what`. */
void agent_point_misses(struct agent_point *point, const char *what);
/* The JVM may hide any of them. The report gives the reason in place of a count. Both texts must
 * last, as string literals do. */
void agent_point_decline(struct agent_point *point, const char *reason);
/* Adds an object as its class and identity hash, even a String. For one whose constructor may not
 * have run: JDK 8 crashes if it is asked for the length of such a String. `key` is for JSON. */
void agent_write_identity(struct agent_text *out, const char *key, jvmtiEnv *jvmti, JNIEnv *jni,
                          jobject object);
/* Adds this thread's name and stack to the record of an event. In text the name ends a line. */
void agent_write_thread_here(struct agent_text *out, jvmtiEnv *jvmti, JNIEnv *jni, jthread thread,
                             jint depth);
/* Adds a report of each point's count, and of how many of these `max` left out. A point that was
 * not found gets no count. */
void agent_points_report(struct agent_text *out, const struct agent_point *points,
                         const char *cause, const char *events, int64_t max);

#ifdef __cplusplus
}
#endif

#endif
