/* Walks the stack of a Java thread from a signal handler, wherever the thread stands. */
#ifndef WALK_H
#define WALK_H

#include <ucontext.h>

#include "agent.h"

/* A frame as AsyncGetCallTrace gives it. */
struct call_frame {
    jint bci;         /* -3 in a native method, and -1 at a method's entry */
    jmethodID method; /* NULL if the method has no jmethodID yet */
};

struct walk {
    struct call_frame *frames; /* the caller provides them, and says how many there is room for */
    jint room;

    jint count;
    uintptr_t address; /* of the instruction that was interrupted */
    bool lacks_top;    /* the code at that address is not among the frames */
    bool is_virtual;   /* the frames are a virtual thread's */
    bool is_whole;     /* no method, location or caller is missing */
};

/* Why this JVM's stacks cannot be walked so, or NULL if they can. */
const char *walk_obstacle(void);
void walk_start(JNIEnv *jni);

/* For the signal handler. */
void walk_stack(struct walk *walk, JNIEnv *jni, const ucontext_t *context);

/* A root is a method that has been the outermost of a whole stack. */
void walk_learn_root(jmethodID method);
bool walk_is_root(jmethodID method);
/* Copies the frames in JVMTI's form. */
void walk_copy_frames(const struct walk *walk, jvmtiFrameInfo *frames);

#endif
