/* How each hook begins and ends, and with that the threads and the batches. */
#ifndef HOOKS_H
#define HOOKS_H

#include "recorder.h"

/* Each registers the native methods of its file. The last also takes over the JNI functions that
 * store. */
bool hooks_register(JNIEnv *jni, jclass hook);
bool births_register(JNIEnv *jni, jclass hook);
bool stores_register(JNIEnv *jni, jclass hook);

/* Records the initial heap, and lets the hooks in. */
bool hooks_start(JNIEnv *jni);
/* Ends the trace. False if it is not whole. */
bool hooks_finish(JNIEnv *jni);

/* Takes the lock and returns the calling thread; or returns NULL, and the hook does nothing. */
struct thread *hook_begin(JNIEnv *jni, enum hook hook);
/* recorder_unlock, but first ends the batch if it is full. */
void hook_end(JNIEnv *jni);

/* This thread of the operating system may run another Thread from now on. */
void hooks_forget_thread(void);

#endif
