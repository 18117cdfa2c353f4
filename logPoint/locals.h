/* The variables of the frame that has met a breakpoint. */
#ifndef LOCALS_H
#define LOCALS_H

#include "agent.h"

/* Adds the variables in scope in this thread's top frame: a line for each, or members of a JSON
 * object. False if the method has no table of local variables; the function then adds only `this`
 * and the arguments. */
bool write_locals(struct agent_text *out, jvmtiEnv *jvmti, JNIEnv *jni, jmethodID method,
                  jlocation location);

#endif
