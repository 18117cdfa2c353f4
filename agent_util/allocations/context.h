/* The calling context: the innermost frames of a thread's stack, known without a walk. */
#ifndef CONTEXT_H
#define CONTEXT_H

#include "instrument.h"

#define LAMBDA_MARK "$$Lambda" /* in a lambda class's name, follows the host class's name */
/* Multiply a number by this, and the top bits of the product are a hash of the number. */
#define SPREAD UINT64_C(0x9e3779b97f4a7c15)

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
/* A site normally stays in the thread's row until the next site overwrites it. This function takes
 * the site out at once. */
void context_use_up(JNIEnv *jni, jthread thread);

/* The next two functions read a context of `depth` sites. They return false if one of those sites
 * is not known. */

/* Reads the context of the current method's callers. `thread` is the current thread's id. */
bool context_of_callers(jlong thread, struct context *context, int depth);
/* Reads the context of the current thread, which is allocating. */
bool context_of_thread(JNIEnv *jni, jthread thread, struct context *context, int depth);

/* Does the context describe exactly these frames? The frames have original bcis. There are fewer
 * than `depth` frames only if the stack has no more. */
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
