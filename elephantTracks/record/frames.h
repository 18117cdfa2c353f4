/* A copy of each thread's stack, kept by the hooks for calls, exceptions and uses. */
#ifndef FRAMES_H
#define FRAMES_H

#include "recorder.h"

bool frames_register(JNIEnv *jni, jclass hook);

/* The rest are called under the lock. */

static inline struct frame *frames_top(const struct thread *thread)
{
    return thread->frames.count > 0 ? &thread->frames.items[thread->frames.count - 1] : NULL;
}

/* Opens a frame, with an M. */
void frames_push(struct thread *thread, uint32_t method, struct shadow *receiver,
                 const struct type *constructs);
/* Records the M and the E of a method that does nothing. */
void frames_pass(struct thread *thread, uint32_t method, struct shadow *receiver);
/* Closes the frames above the method's. False if it has none: it began before the trace did. */
bool frames_unwind_to(struct thread *thread, uint32_t method, struct shadow *exception);

/* The latest object that the top frame has made and not yet constructed, or NULL. */
struct shadow *frames_top_unborn(const struct thread *thread);
struct shadow *frames_take_unborn(struct thread *thread);

#endif
