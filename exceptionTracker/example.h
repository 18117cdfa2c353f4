/* What a row shows of one of its exceptions. The exception may be gone by the time of the report,
 * so its values are written down at once, in the format of the output. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include "agent.h"

/* Never changes once it is made, and lasts until its last user releases it. */
struct example {
    jint exception; /* its identity hash */
    struct agent_text message, frames;
    _Atomic int users;
};

/* `stack` is NULL, or this thread's present stack: the example then has the variables of its frames
 * too. NULL if memory ran out. */
struct example *example_create(jvmtiEnv *jvmti, JNIEnv *jni, jobject exception, jint hash,
                               const struct agent_stack *stack);

/* The rest accept NULL. */
struct example *example_share(struct example *example);
void example_release(struct example *example);
void write_message(struct agent_text *out, const struct example *example);
void write_frames(struct agent_text *out, const struct example *example);

#endif
