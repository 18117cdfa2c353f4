/* Which exceptions are counted: the options class=, include=, exclude=, under= and notUnder=. */
#ifndef CHOICE_H
#define CHOICE_H

#include "agent.h"

bool choice_start(jvmtiEnv *jvmti, const char *class_list, struct agent_filter *filter);
/* Safe to call even if choice_start was never called. */
void choice_stop(JNIEnv *jni);

/* The signature of the exception's class, which the caller frees. NULL if class= leaves it out. */
char *choice_signature(JNIEnv *jni, jobject exception);
/* Does the stack of a first throw pass the other options? */
bool choice_passes(const struct agent_frame *frames, size_t count);

/* Call it before a report. Logs an error for each item of the options that matches nothing
 * loaded. */
void choice_check(JNIEnv *jni);

#endif
