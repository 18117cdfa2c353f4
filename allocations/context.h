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
bool context_cut(struct context *context, int depth);
/* Reads that of the current thread, which is allocating. */
bool context_of_thread(JNIEnv *jni, jthread thread, struct context *context, int depth);

/* Does it tell of just these frames? They have original bcis, and are fewer than the depth only if
 * the stack has no more. */
bool context_matches(struct context context, int depth, const struct agent_frame *frames,
                     size_t count);

/* The probes. The first is for on_entry, and its result says whether the method can have the
 * others. `growth` is the most bytes that other probes add for each allocation. */
bool context_probe_entry(struct classfile_site *site, uint32_t growth);
void context_probe_site(struct classfile_site *site);
void context_probe_return(struct classfile_site *site);
void context_probe_throw(struct classfile_site *site);
/* Pushes `near` and `far` for the method's callers. */
void context_push_callers(struct classfile_site *site);

#endif
