/* Puts probes into the methods that a user names with at=CLASS.METHOD, and into no others.
 *
 * A name stands for each overload that the class has or inherits, and for each implementation of
 * those in a subclass or a lambda, in any loader, loaded now or later. Bridges and forwarders,
 * which compilers add, get no probes, so that each call of the program's is seen once. */
#ifndef WATCH_H
#define WATCH_H

#include "instrument.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    WATCH_MAX_POINTS = 64
};

/* One method that one point stands for. Classes of one name in several loaders share their watches.
 * A watch lasts until watch_stop. */
struct watch {
    int32_t id; /* for a probe to pass on; no later start gives out the same id */
    struct agent_point *point;
    const char *class_name; /* with slashes */
    const char *name, *descriptor;
    bool is_static;
    bool is_inherited; /* it also runs for objects of other classes: see watch_accepts */
    int captured;      /* in a lambda's body, the parameters that come before the interface's */
    AGENT_ATOMIC(void *) data; /* the agent's; watch_stop gives it to free */
    struct watch *next;        /* private */
};

/* The context that the probes get. A method has several watches if several points name it. */
struct watched_method {
    struct watch *watches[WATCH_MAX_POINTS];
    uint8_t count;
};

/* For the agent's `check`: reads the option at=. On bad input this logs the cause. */
bool watch_read_points(struct agent_point **points, const char *list);

/* For `start`, once the hook class is ready. The library sets `context`, `select` and `skipped`.
 * False if a point's class is loaded and lacks the method. */
bool watch_start(JNIEnv *jni, struct agent_point *points, const struct classfile_probes *probes);
/* For `stop`, even after a failed start: takes the probes out. */
void watch_stop(JNIEnv *jni);

/* A call that is running at a stop keeps its probes until it ends. Such a probe has an id below the
 * first one of the next start. */
int32_t watch_first_id(void);

/* These two are for the hook's native methods, between agent_enter and agent_leave. */

/* NULL for an id of an earlier start. The ids of one start have no gaps. */
struct watch *watch_of(int32_t id);
/* For an inherited method: is the receiver an object of the class that was named? */
bool watch_accepts(JNIEnv *jni, const struct watch *watch, jobject receiver);

#ifdef __cplusplus
}
#endif

#endif
