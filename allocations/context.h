/* The calling context: the innermost frames of a thread's stack, known without a walk. */
#ifndef CONTEXT_H
#define CONTEXT_H

#include "instrument.h"

#define LAMBDA_MARK "$$Lambda" /* follows the name of the class that a lambda stands in */
#define SPREAD UINT64_C(0x9e3779b97f4a7c15) /* times this, a number's top bits are a hash of it */

enum {
    CONTEXT_DEPTH = 6
};

/* The numbers of three sites in each word, with the innermost in the low bits of `near`. */
struct context {
    uint64_t near, far;
};

/* Before any class is rewritten. The class is the hook's base. */
bool context_start(JNIEnv *jni, jclass base);
/* Tells that a thread, which is the current one, has no Java frames. */
void context_begin_thread(JNIEnv *jni, jthread thread);
/* The site stays in the thread's row until the next one. This takes it out. */
void context_use_up(JNIEnv *jni, jthread thread);

/* The next two keep `depth` sites. They are false if one of these is not known. */

/* Reads that of the current method's callers. `thread` is the current thread's id. */
bool context_of_callers(jlong thread, struct context *context, int depth);
/* Reads that of the current thread, which is allocating. */
bool context_of_thread(JNIEnv *jni, jthread thread, struct context *context, int depth);

/* Does it tell of just these frames? They have original bcis, and are fewer than the depth only if
 * the stack has no more. */
bool context_matches(struct context context, int depth, const struct agent_frame *frames,
                     size_t count);

enum context_probes {
    CONTEXT_NONE,
    CONTEXT_FRAME_ONLY, /* the method is too long for probes at its sites, so these are unknown */
    CONTEXT_SITES
};

/* The probes. The first is for on_entry, and its result says which of the others the method is to
 * have. `growth` is the most bytes that other probes add for each allocation. */
enum context_probes context_probe_entry(struct classfile_site *site, uint32_t growth);
void context_probe_site(struct classfile_site *site);
void context_probe_return(struct classfile_site *site);
void context_probe_throw(struct classfile_site *site);
void context_probe_handler(struct classfile_site *site);

#endif
