/* The JVM posts field events for bytecode and JNI alone. */
#include <classfile_constants.h>
#include <string.h>

#include "unseen.h"

static bool mentions(const unsigned char *pool, jint size, const char *text)
{
    return memmem(pool, size, text, strlen(text)) != NULL;
}

void note_unseen_writes(jvmtiEnv *jvmti, struct agent_point *point, jclass declaring,
                        jint modifiers)
{
    jint count, size;
    unsigned char *pool;
    if (!AGENT_OK((*jvmti)->GetConstantPool(jvmti, declaring, &count, &size, &pool)))
        return;
    if (modifiers & JVM_ACC_VOLATILE &&
        (mentions(pool, size, "java/lang/invoke/VarHandle") ||
         mentions(pool, size, "misc/Unsafe") || mentions(pool, size, "FieldUpdater")))
        agent_point_misses(point, "any access through a VarHandle, a field updater or Unsafe, "
                                  "which this class uses");
    if (mentions(pool, size, "groovy/lang/MetaClass"))
        agent_point_misses(point, "any access that Groovy makes by reflection, as it does from a "
                                  "closure to a field without a setter");
    agent_release(jvmti, pool);
}
