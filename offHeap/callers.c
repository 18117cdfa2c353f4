#include <stdatomic.h>

#include "callers.h"

enum role {
    PLUMBING,   /* says no more than the kind of memory does */
    LIBRARY,    /* says what the memory is for, but is not where a leak can be mended */
    NO_CLEANER, /* a library's frame too: where Netty allocates the bytes that it counts */
    PROGRAM,
    ROLES
};

static const struct agent_filter plumbing = {
    .include = "java.nio.DirectByteBuffer.;java.nio.ByteBuffer.allocateDirect;sun.misc.Unsafe.;"
               "sun.nio.ch.FileChannelImpl.map;sun.nio.ch.FileChannelImpl$;"
               "jdk.internal.foreign.;java.lang.foreign.;jdk.incubator.foreign.;"
               "java.util.zip.*.<init>;java.lang.Thread.start;java.lang.System$*.start;"
               "jdk.internal.vm.*ThreadContainer.start"};

/* Many programs have a copy of Netty under a package name of their own. */
static const struct agent_filter no_cleaner = {
    .include = "*.util.internal.PlatformDependent0.*allocateDirectNoCleaner"};
static const struct agent_filter libraries = {.include =
                                                  "java.;javax.;jdk.;sun.;com.sun.;kotlin.;scala.;"
                                                  "*netty.buffer.;*netty.util.internal."};

static enum role role_of(const struct agent_method *method)
{
    if (agent_filter_method(&plumbing, method->class_name, method->name))
        return PLUMBING;
    if (agent_filter_method(&no_cleaner, method->class_name, method->name))
        return NO_CLEANER;
    return agent_filter_method(&libraries, method->class_name, method->name) ? LIBRARY : PROGRAM;
}

/* Matching names takes longer than the allocation, so the answers are kept. A slot has a method's
 * id and role in one word, and needs no lock. HotSpot never reuses a jmethodID. */
static enum role role_by_id(jvmtiEnv *jvmti, JNIEnv *jni, jmethodID method)
{
    enum {
        SLOTS = 4093 /* a prime, since ids are multiples of eight */
    };
    static _Atomic uint64_t known[SLOTS];
    uint64_t id = (uintptr_t)method, word = known[id % SLOTS];
    if (word / ROLES != id) {
        word = id * ROLES + role_of(agent_method_of(jvmti, jni, method));
        known[id % SLOTS] = word;
    }
    return (enum role)(word % ROLES);
}

struct callers callers_in(jvmtiEnv *jvmti, JNIEnv *jni, const jvmtiFrameInfo *frames, jint count,
                          jint depth)
{
    jint searched = count < MOST_LIBRARY_FRAMES ? count : MOST_LIBRARY_FRAMES, first = 0;
    while (first + 1 < searched && role_by_id(jvmti, jni, frames[first].method) == PLUMBING)
        first++;
    jint line = first;
    while (line < searched && role_by_id(jvmti, jni, frames[line].method) != PROGRAM)
        line++;
    jint end = (line < searched ? line : first) + depth;
    return (struct callers){
        .frames = frames + first,
        .count = (end < count ? end : count) - first,
        .needed = (line < searched ? line + 1 : MOST_LIBRARY_FRAMES) + depth,
        .is_cut = (end < count),
        .is_netty_buffer = count > 0 && role_by_id(jvmti, jni, frames[first].method) == NO_CLEANER,
    };
}

const struct agent_frame *programs_line(const struct agent_stack *stack)
{
    for (size_t i = 0; i < stack->depth; i++) {
        if (role_of(stack->frames[i].method) == PROGRAM)
            return &stack->frames[i];
    }
    return stack->depth > 0 ? stack->frames : NULL;
}
