/* What the bytecode around a throw or a handler says of the exception. Any thread may ask. */
#ifndef CODE_H
#define CODE_H

#include "agent.h"

/* Where the object that is thrown comes from. */
enum source {
    MADE,   /* throw new X(), or the JVM or native code has made the object for this throw */
    KEPT,   /* a static field, a field of `this`, or the JVM's stock of OutOfMemoryErrors */
    PASSED, /* anything else: a variable, a call's result, a field of another object */
};

/* The signature is that of the exception's class. */
enum source code_source(jvmtiEnv *jvmti, jvmtiFrameInfo place, const char *signature);
/* Does the handler never look at its exception, and so cannot pass it on? */
bool code_drops_exception(jvmtiEnv *jvmti, jvmtiFrameInfo handler);

/* The answers are remembered until this is called. */
void code_forget(void);

#endif
