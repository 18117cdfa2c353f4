/* Points: the classes, or places in classes, that a user names in an option. A name may stand for
 * no class yet, or for several, one in each loader that defines it. In a typed name '.' and '/' are
 * the same, and either may stand for the '$' of a nested class. A '-' may stand for the '_' that
 * Clojure makes of it.
 *
 * Between init and finish any thread may call these. */
#ifndef AGENT_POINTS_H
#define AGENT_POINTS_H

#include "agent_report.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The forms that a list's items may have. */
enum {
    AGENT_POINT_CLASS = 1,  /* CLASS; goes with no other */
    AGENT_POINT_MEMBER = 2, /* CLASS.MEMBER, which takes in Scala's and Kotlin's companions */
    AGENT_POINT_LINE = 4,   /* CLASS:LINE, which takes in the classes nested in CLASS */
    AGENT_POINT_METHOD = 8, /* CLASS.MEMBER, for an option that takes only methods */
};

enum {
    AGENT_POINT_GAPS = 8
};

/* Its texts are in modified UTF-8, with '.' between the parts of a class's name. */
struct agent_point {
    char *name; /* the whole item */
    char *class_name;
    const char *member; /* or NULL */
    int32_t line;       /* or 0 */
    struct agent_point *next;
    /* The newest first. A site may stay in the chain for a while after its class is unloaded. */
    AGENT_ATOMIC(const struct agent_site *) sites;

    /* The agent keeps these three for the report. */
    AGENT_ATOMIC(int64_t) count;         /* of events */
    AGENT_ATOMIC(int32_t) nearest_line;  /* with code, if `line` has none */
    AGENT_ATOMIC(const char *) declined; /* a string literal: why the point cannot be counted */

    /* The rest is private. */
    AGENT_ATOMIC(bool) has_class, has_told_lack;
    AGENT_ATOMIC(char *) lack; /* what to say of the first class that lacked the member */
    AGENT_ATOMIC(const char *) gaps[AGENT_POINT_GAPS];
    AGENT_ATOMIC(int64_t) adds_until_pruning;
};

/* Where a point was found in one class. Lasts until agent_points_finish. */
struct agent_site {
    jweak klass;
    jfieldID field;
    jmethodID method;
    jlocation location;
    char type; /* the first letter of a field's descriptor */
    AGENT_ATOMIC(const struct agent_site *) next;
    const struct agent_site *older; /* private: the chain with those of unloaded classes */
};

/* Reads the value of a list option into a chain, which starts as NULL. Any points that the chain
 * still has are freed, and must have no sites. On bad input this logs the cause, and leaves the
 * chain empty. */
bool agent_points_init(struct agent_point **points, const char *option, const char *list,
                       int forms);
/* Leaves the chain empty. jni may be NULL if no site was added. */
void agent_points_finish(struct agent_point **points, JNIEnv *jni);

/* Is the point to be looked for in the class of this name? */
bool agent_point_names(const struct agent_point *point, const char *class_name);

/* Runs in a local frame of its own. It may be called twice for one class, and on two threads. */
typedef void agent_point_found(JNIEnv *jni, struct agent_point *point, jclass klass);
/* Calls `found`, which may be NULL, for each point that names the class. False if none does. */
bool agent_points_match(struct agent_point *points, jvmtiEnv *jvmti, JNIEnv *jni, jclass klass,
                        agent_point_found *found);
/* The same for every prepared class. Enable ClassPrepare first, so that none slips between the two.
 * False, and logged, if a point's class is there and lacks the member. Unless the JVM is starting
 * up, it gives agent_report_error each point that is not found so far. */
bool agent_points_match_loaded(struct agent_point *points, jvmtiEnv *jvmti, JNIEnv *jni,
                               agent_point_found *found);

/* Keeps a copy of the site, with a weak reference in place of site.klass. */
bool agent_point_add_site(struct agent_point *point, JNIEnv *jni, struct agent_site site);

/* For `found`: the class has no such member. Unless another class has it, the user is told why,
 * once for each point. `nearest` may be NULL. */
void agent_point_lacks(struct agent_point *point, const char *what, const char *nearest);
/* The JVM hides some of the point's events. The report says "Not counted: " and `what`, which must
 * be a string literal. */
void agent_point_misses(struct agent_point *point, const char *what);
/* Copies what agent_point_misses was told, and returns how many texts those are. */
size_t agent_point_gaps(const struct agent_point *point, const char *gaps[AGENT_POINT_GAPS]);

/* Gives agent_report_error each point that is not found so far. */
void agent_points_explain(const struct agent_point *points, JNIEnv *jni);
/* Adds a report of each point's count, and of how many of these `max` left out. A point that has no
 * class, member or line so far is an error of the report, which names the nearest that there is. */
void agent_points_report(struct agent_text *out, JNIEnv *jni, const struct agent_point *points,
                         enum agent_cause cause, const char *events, int64_t max);

/* For the record of an event: adds the thread's name, which in text ends a line, and its stack.
 * `thread` is the current thread, and `depth` is at most AGENT_MAX_DEPTH. */
void agent_write_thread_here(struct agent_text *out, jvmtiEnv *jvmti, JNIEnv *jni, jthread thread,
                             jint depth);
/* The same with frames that the caller has fetched. More than `depth` of them mean a cut stack. */
void agent_write_thread_at(struct agent_text *out, jvmtiEnv *jvmti, JNIEnv *jni, jthread thread,
                           const jvmtiFrameInfo *raw, jint count, jint depth);

#ifdef __cplusplus
}
#endif

#endif
