/* Tells the program's own frames from those of the code that allocates on the program's behalf. */
#ifndef CALLERS_H
#define CALLERS_H

#include "agent.h"

enum {
    MOST_LIBRARY_FRAMES = 32 /* that are searched for the program's line */
};

/* The part of a stack that is worth keeping. */
struct callers {
    const jvmtiFrameInfo *frames;
    jint count;
    jint needed; /* the result holds if this many frames were asked for, or more */
    bool is_cut;
    bool is_netty_buffer; /* Netty has allocated this block for a buffer with no cleaner */
};

/* Drops the frames of the allocation itself, such as ByteBuffer.allocateDirect. Keeps the frames of
 * libraries down to the program's line, and `depth` frames from that line on. */
struct callers callers_in(jvmtiEnv *jvmti, JNIEnv *jni, const jvmtiFrameInfo *frames, jint count,
                          jint depth);

/* The program's innermost frame. If there is none, the first frame; and NULL for no frames. */
const struct agent_frame *programs_line(const struct agent_stack *stack);

#endif
