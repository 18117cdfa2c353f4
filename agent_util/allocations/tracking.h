/* What the files of allocation tracking share with each other, and not with agents. */
#ifndef TRACKING_H
#define TRACKING_H

#include <stdatomic.h>

#include "allocations.h"
#include "instrument.h"

#define LAMBDA_MARK "$$Lambda" /* in a lambda class's name, follows the host class's name */
/* Multiply a number by this, and the top bits of the product are a hash of the number. */
#define SPREAD UINT64_C(0x9e3779b97f4a7c15)
#define LAMBDA_FACTORY "get$Lambda" /* on JDK 8 and 11, the method that allocates a lambda */

enum {
    /* Objects are counted in parts of 1/WHOLE, since a sample stands for a fractional number of
     * objects. */
    WHOLE = 1024,
    /* One object in this many gets a walk even in a trusted context. A prime falls in with no
     * rhythm of the program. */
    SPOT_CHECK = 2039
};

struct site {
    struct allocation_site shown; /* first, so that the two convert */
    bool is_of_jdk_type;          /* no loader has another class of that name */
    bool is_of_jvm_type;          /* an array, a String or a Class */
    /* The amounts ever allocated. An object of the same `size` as the site's first object adds only
     * to `usual`, which saves an atomic addition. Any other object adds to `parts` and `bytes`. */
    _Atomic int64_t usual, size, parts, bytes;
    _Atomic int32_t counter;        /* for what the hook counts, on top of those; 0 for none */
    int64_t live_parts, live_bytes; /* the census's running totals */
    int64_t memory;                 /* native bytes that the site takes */
    /* If sites are swept: the recorded objects that still refer to the site. */
    _Atomic int64_t holds;
};

/* state.c. The variables are set before any event is enabled. */

extern jvmtiEnv *tracking_env;
extern int tracking_java_version;
extern struct allocation_options tracking;

extern atomic_bool tracking_is_on; /* false while stopped or paused */

/* agent_enter, unless tracking is stopped or paused. */
bool tracking_enter(void);
/* Will every object be in some site? */
bool tracking_is_complete(void);
/* Are the live objects that were not seen being allocated to have sites too, with no stack? */
bool tracking_covers_heap(void);

/* context.c: the calling context, which is the innermost frames of a thread's stack, known without
 * a walk. */

enum {
    CONTEXT_DEPTH = 6
};

/* The numbers of three sites in each word, with the innermost in the low bits of `near`. */
struct context {
    uint64_t near, far;
};

/* Before any class is rewritten. The class is the hook's base. */
bool context_start(JNIEnv *jni, jclass base);
/* Notes that the current thread, `thread`, has no Java frames. */
void context_begin_thread(JNIEnv *jni, jthread thread);
/* For the next two functions. 0 for a thread that is still being constructed. */
jlong context_thread_id(JNIEnv *jni, jthread thread);
/* Reads `depth` sites of the current thread, after the `skipped` innermost ones. False if one of
 * those sites is not known. */
bool context_read(jlong thread, int skipped, int depth, struct context *context);
/* A site normally stays in its entry until the next site overwrites it. This function takes the
 * current thread's innermost site out at once. */
void context_use_up(jlong thread);

/* Does the context describe exactly these frames? The frames have original bcis. There are fewer
 * than `depth` frames only if the stack has no more. */
bool context_matches(struct context context, int depth, const struct agent_frame *frames,
                     size_t count);

/* Is the site at this level an invokedynamic? The innermost site has level 0. */
bool context_is_dynamic(struct context context, int level);
/* Is this one of the small methods of the JDK whose callers note no site for the call? */
bool context_is_quiet(const char *class_name, const char *name);

/* The probes' context: what is known of the method that is being rewritten. */
struct progress {
    bool wants_objects;
    bool has_entry;  /* in the calling context. Only then are the next two set */
    int share;       /* how many of its calls have room for a probe; the others are unknown */
    uint64_t method; /* a hash of its names */
    uint32_t code_size;
};

/* The probes. The first is for on_entry, and notes in the progress whether the method is to have
 * the others. `growth` is the most bytes that the probes of the method's allocations add. */
void context_probe_entry(struct progress *progress, struct classfile_site *site, uint32_t growth);
classfile_probe context_probe_site, context_probe_return, context_probe_throw,
    context_probe_handler;

/* trust.c */

/* Will every later stack with this context have these `depth` frames? The context lacks the first
 * `own` of them. The frames have original bcis, and the function may reorder them. */
bool trust_context(struct context context, int depth, int own, struct agent_frame *frames,
                   size_t count);

/* sites.c */

bool sites_start(void);
void sites_stop(void);
/* A calling context, to be compared with the real stack. The context that a probe gives has only
 * the callers. */
struct guess {
    struct context context;
    bool is_right;
};
/* The site of what this thread is allocating; NULL if that is not tracked. `probe` is 0 in an
 * event. `type` is NULL if the probe knows it, and `guess` may be. */
struct site *sites_here(JNIEnv *jni, int32_t probe, const char *type, int depth,
                        struct guess *guess);
/* The same for an event whose stack has been taken. */
struct site *sites_at(JNIEnv *jni, const char *type, const jvmtiFrameInfo *frames, jint count);
struct site *sites_without_stack(enum allocation_flavor flavor, const char *type);
/* The caller frees the array. */
struct site **sites_all(size_t *count);
/* Is this the size of the site's first object? */
bool sites_is_usual(struct site *site, jlong size);
/* An object that was recorded at the site is gone. */
void sites_release(struct site *site);

/* shortcuts.c */

struct sighting {
    int32_t probe;   /* 0 in an event */
    jclass klass;    /* NULL if the probe knows it */
    jint class_hash; /* or 0. One probe may see very many classes, as that of all lambdas does */
    int depth;
    bool has_context;
    struct context context;
    bool wants_check; /* walk the stack, even if the context is trusted */
    bool is_settled;  /* a result: later objects like this one need no walk */
};

bool shortcuts_start(void);
void shortcuts_stop(JNIEnv *jni);
/* As sites_here, but it walks the stack only if it must. */
struct site *shortcuts_site(JNIEnv *jni, struct sighting *seen);

/* arrays.c */

/* An array's size is base + length * scale, rounded up to the JVM's alignment. */
struct array_layout {
    int32_t base, scale;
};

/* Before the next function. Returns the alignment. */
int32_t arrays_measure(JNIEnv *jni, jclass any);
/* The layout for an array's signature. All 0 unless the layout gives this size for this length. */
struct array_layout arrays_layout(const char *type, jsize length, jlong size);

/* counters.c: what the hook counts by itself. */

/* Before any class is rewritten. The class is the hook's base. */
bool counters_set_up(JNIEnv *jni, jclass base);
/* `depth` is that of the calling context, or 0. The probes of this start have numbers from
 * `first_probe` on. */
void counters_start(int depth, int32_t first_probe, int32_t alignment);
void counters_stop(void);
/* While off, the hook neither counts nor calls a native method. */
void counters_turn(bool is_on);
/* The hook then ignores each key that was added under another unseen_version. */
void counters_set_version(unsigned version);

/* Gives the current thread a row of counters, if it has none. `carrier` is the id of the platform
 * thread. */
void counters_take_row(jlong carrier);
/* Has the hook passed this thread's object on for a spot check? */
bool counters_check_is_due(void);

/* From now on the hook counts each `new` of this probe at this site. */
void counters_add_probe(int32_t probe, struct site *site);
struct site *counters_site_of_probe(int32_t probe);

/* What the hook is to do with each object that has some key. */
struct counting {
    struct site *site;          /* NULL if the object is not tracked */
    struct site *begun;         /* where its `new` was counted, to be taken back; or NULL */
    struct array_layout layout; /* all 0 for an instance, which has the site's usual size */
};
void counters_add_key(jlong key, const struct counting *how, unsigned version);
void counters_remove_key(jlong key);

struct site *counters_site(int32_t counter);
/* What the hook has counted at a site. Only arrays add to the bytes. */
struct agent_amount counters_sum(const struct site *site);

/* places.c */

void places_keep(const struct classfile_method *method, uint32_t code_size,
                 const struct classfile_place *all, size_t count);
int32_t places_original_bci(const struct agent_frame *frame, jmethodID id);
bool places_has_probes(const struct agent_method *method, jmethodID id);
void places_forget(void);

/* unseen.c: the methods whose frames the calling context cannot see. */

void unseen_add_method(const char *name, const char *descriptor);
/* A whole class has no probes, and its methods are not known. */
void unseen_add_unknown(void);
bool unseen_add_loaded(JNIEnv *jni);
void JNICALL unseen_on_prepare(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass klass);
/* Could another stack, with one of those frames in it, have the same context as these frames? */
bool unseen_may_call(const struct agent_frame *frames, size_t count, int depth);
/* Changes whenever the answers do. */
unsigned unseen_version(void);
void unseen_forget(void);

/* live.c */

/* Counts an object at its site, which may be NULL. Unless `counts_only`, watches it from then on.
 */
void live_count_and_add(JNIEnv *jni, struct site *site, jobject object, jlong size);
void live_add(JNIEnv *jni, jobject object, struct site *site);
/* Sets the objects added so far aside for live_visit, which sees no later ones. Any thread
 * may call this, at any time. */
void live_cut(void);
/* allocations_visit, for the objects that are set aside. */
void live_visit(JNIEnv *jni, allocation_visitor *keep, void *context);
/* For GarbageCollectionFinish. */
void JNICALL live_on_pause(jvmtiEnv *env);

/* census.c */

/* Records all that is reachable as ALLOCATION_EARLY. */
void census_adopt_heap(JNIEnv *jni);

/* rewriting.c and probes.c */

/* An instruction that allocates, or a call whose result is new. */
struct probe {
    int32_t bci, line;
    char type[]; /* empty for a call */
};

enum {
    /* This and PROBE_KINDS are as in HookBase.java. */
    PROBE_HALF = 1 << 15 /* a probe passes its number as the quotient and the remainder by this */
};

/* How a probe finds what was allocated, from the object that it is given. */
enum probe_kind {
    PROBE_INSTANCE, /* its constructor has returned */
    PROBE_ARRAY,
    PROBE_NESTED, /* the arrays in it are new too */
    PROBE_RESULT, /* of a call, so of any type */
    PROBE_CLONE,  /* the same, if the clone method that ran was Object's */
    PROBE_KINDS   /* a probe passes its kind with the quotient: quotient * PROBE_KINDS + kind */
};

/* What the probes are for: either or both. */
enum purpose {
    FOR_OBJECTS = 1,
    FOR_CONTEXT = 2
};

/* Defines the hook class, and prepares it for probes with these purposes. */
bool probes_start(JNIEnv *jni, int purposes);

void JNICALL rewriting_on_load(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader,
                               const char *name, jobject domain, jint size,
                               const unsigned char *data, jint *new_size, unsigned char **new_data);
/* True if the caller is to use, and free, out->data in place of a lambda's class file. */
bool rewriting_lambda(const uint8_t *data, size_t size, struct classfile_bytes *out);
/* Before anything is recorded. Takes out dormant probes, unless they have these purposes. */
void rewriting_wake(JNIEnv *jni, int purposes);
bool rewriting_start(JNIEnv *jni, int purposes);
/* Has every method that can take them got the probes of the calling context? */
bool rewriting_has_context(void);
void rewriting_stop(JNIEnv *jni, bool leave_dormant);
/* NULL for a probe of an earlier start, in a call that has been running since. */
const struct probe *rewriting_probe(int32_t number);
/* The lowest number that a probe of this start has. */
int32_t rewriting_first_probe(void);
/* May a probe have recorded an object of this type that VMObjectAlloc reports in this method? */
bool rewriting_covers(const struct agent_method *method, const char *type);

#endif
