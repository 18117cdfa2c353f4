/* The JVM posts field events for bytecode and JNI alone. */
#ifndef UNSEEN_H
#define UNSEEN_H

#include "agent.h"

/* If the class that declares a field shows signs of writing it in another way, the point's report
 * will say that such writes are not counted. */
void note_unseen_writes(jvmtiEnv *jvmti, struct agent_point *point, jclass declaring,
                        jint modifiers);

#endif
