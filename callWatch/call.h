/* One call, as Hook.java hands it over, and the record that is written of it. */
#ifndef CALL_H
#define CALL_H

#include "variables.h"

struct value {
    char type;
    jvalue value;
};

/* The hook passes a primitive as its bits, and anything else as an object. */
struct value value_of(char type, jlong bits, jobject object);

/* How a call has ended. */
struct ending {
    jobject self; /* `this`; for a static method it means nothing */
    bool threw;
    jlong bits;
    jobject object; /* the result, unless it is in `bits`; or the exception */
};

/* The value of THIS, RESULT or THROWN. A constructor's result is the new object. */
struct value late_value(const struct variables *variables, const struct ending *ending, int which);

struct call {
    jvmtiEnv *jvmti;
    JNIEnv *jni;
    const struct watch *watch;
    jobjectArray items; /* the hook's Object[] */
    const struct agent_values *values;
};

/* Writes the arguments, and the show= paths that start from one, as they are now. The text waits in
 * the Java heap, where it is freed even if the call never ends. NULL if there is no room. */
jbyteArray call_read_early(const struct call *call);
/* Emits the record, and returns whether the arguments had been read early. */
bool call_show(const struct call *call, struct ending ending, int64_t duration, jint depth);

#endif
