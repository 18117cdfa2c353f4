/* Tells a thread that waits for work from one that waits for a lock or a result. */
#ifndef IDLE_H
#define IDLE_H

#include "agent.h"

enum {
    IDLE_DEPTH = 16 /* only this many of the innermost frames matter */
};

/* Is this the stack of a pool's worker, or of a library's service thread, that waits for work? */
bool frames_are_idle(const struct agent_frame *frames, size_t count);
/* The same for frames that have no names yet. Any thread may ask. The answers are remembered until
 * idle_finish. */
bool is_idle(jvmtiEnv *jvmti, JNIEnv *jni, const jvmtiFrameInfo *frames, jint count);
void idle_finish(void);

#endif
