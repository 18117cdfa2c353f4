/* What the files of allocation tracking share with each other, and not with agents. */
#ifndef TRACKING_H
#define TRACKING_H

#include <stdatomic.h>

#include "allocations.h"
#include "instrument.h"

#define LAMBDA_MARK "$$Lambda"      /* follows the name of the class that a lambda stands in */
#define LAMBDA_FACTORY "get$Lambda" /* on JDK 8 and 11, the method that allocates a lambda */

enum {
    WHOLE = 1024 /* objects are counted in these parts, since a sample stands for a fraction more */
};

struct site {
    struct allocation_site shown; /* first, so that the two convert */
    _Atomic int64_t parts, bytes; /* ever allocated */
    /* More objects, which were counted at their `new`, and their size, or 0 until it is known. */
    _Atomic int64_t begun, size;
    int64_t live_parts, live_bytes; /* the census's running totals */
};

/* allocations.c. The variables are set before any event is enabled. */

extern jvmtiEnv *tracking_env;
extern int tracking_java_version;
extern struct allocation_options tracking;

/* agent_enter, unless tracking is stopped or paused. */
bool tracking_enter(void);
bool tracking_set_event(jvmtiEventMode mode, jvmtiEvent event);
/* Counts an object at its site, which may be NULL, and watches it from then on. */
void tracking_add(JNIEnv *jni, struct site *site, jobject object, jlong size);
/* Will every object be in some site? */
bool tracking_is_complete(void);

/* sites.c */

bool sites_start(void);
void sites_stop(void);
/* The site of what this thread is allocating; NULL if that is not tracked. `probe` is 0 in an
 * event. `type` is NULL if the probe knows it. At a depth of 1 a probe needs no stack walk. */
struct site *sites_here(JNIEnv *jni, int32_t probe, const char *type, int depth);
struct site *sites_without_stack(enum allocation_flavor flavor, const char *type);
/* The caller frees the array. */
struct site **sites_all(size_t *count);

/* live.c */

void live_add(JNIEnv *jni, jobject object, struct site *site);
/* Sets the objects added so far aside for live_visit, which sees no later ones. */
void live_cut(void);
/* Forgets the objects that were collected, and those for which `keep` returns false. */
void live_visit(JNIEnv *jni, bool (*keep)(JNIEnv *, jweak, struct site *, void *), void *context);

/* census.c */

/* Records all that is reachable as ALLOCATION_EARLY. */
void census_adopt_heap(JNIEnv *jni);

/* rewriting.c and probes.c */

/* An instruction that allocates, or a call whose result is new. */
struct probe {
    int32_t bci, line;
    char type[]; /* empty for a call */
};

/* How a probe finds what was allocated, from the object that it is given. */
enum probe_kind {
    PROBE_INSTANCE, /* its constructor has returned */
    PROBE_ARRAY,
    PROBE_NESTED, /* the arrays in it are new too */
    PROBE_RESULT, /* of a call, so of any type */
    PROBE_CLONE,  /* the same, if the clone method that ran was Object's */
};

bool probes_start(JNIEnv *jni);

void JNICALL rewriting_on_load(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader,
                               const char *name, jobject domain, jint size,
                               const unsigned char *data, jint *new_size, unsigned char **new_data);
/* True if the caller is to use, and free, out->data in place of a lambda's class file. */
bool rewriting_lambda(const uint8_t *data, size_t size, struct classfile_bytes *out);
bool rewriting_start(JNIEnv *jni);
void rewriting_stop(JNIEnv *jni);
/* NULL for a probe of an earlier start, in a call that has been running since. */
const struct probe *rewriting_probe(int32_t number);
int32_t rewriting_original_bci(const struct agent_frame *frame);
/* Does a probe in the caller record what this method allocates? */
bool rewriting_covers(const struct agent_method *method);

#endif
