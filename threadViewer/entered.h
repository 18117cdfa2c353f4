/* Which monitors has a frame entered? The answer comes from the method's bytecode, and costs the
 * JVM no pause. It leaves out a monitor that native code entered through JNI. */
#ifndef ENTERED_H
#define ENTERED_H

#include "agent.h"

enum {
    ENTERED_SLOTS = 64,
    /* Stacks for this file are taken with at least so many frames. One that has as many may be cut.
     */
    ALL_FRAMES = 512
};

struct entered {
    bool is_known;     /* if false, the frame may hold any monitor */
    bool has_class;    /* the method is static and synchronized */
    bool has_receiver; /* the method is synchronized, and not static */
    uint64_t slots;    /* a bit for each local variable whose object a synchronized block locks */
};

/* `cache` starts as {0}, and the caller finishes it. */
struct entered entered_by_frame(struct agent_table *cache, jvmtiEnv *jvmti,
                                const jvmtiFrameInfo *frame);

/* False only if the thread certainly holds no monitor. */
bool may_hold_monitors(struct agent_table *cache, jvmtiEnv *jvmti, const jvmtiStackInfo *stack);

#endif
