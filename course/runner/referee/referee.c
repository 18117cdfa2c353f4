/* The referee: an agent that holds an answer to the course's rules for the C library and
 * agent_util. The rules of JVMTI are jvmtiCheck's. */
#include <stdatomic.h>
#include <stdio.h>

#include "referee.h"

/* Only the first finding is printed: the others often follow from it. */
bool referee_demand(bool condition, const char *finding)
{
    static atomic_flag has_reported = ATOMIC_FLAG_INIT;
    if (!condition && !atomic_flag_test_and_set(&has_reported))
        printf("REFEREE: %s\n", finding);
    return condition;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    setvbuf(stdout, NULL, _IONBF, 0); /* as on a terminal, a program sees a line at once */
    return JNI_OK;
}

/* The JVM calls this after every agent's VMDeath. */
JNIEXPORT void JNICALL Agent_OnUnload(JavaVM *vm)
{
    blocks_inspect();
    fputs("REFEREE: done\n", stdout);
}
