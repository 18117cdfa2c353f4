/* A type waits under its loader and name. Bytes that came without a name, as a hidden class's do,
 * can share both with others, and wait under the thread that is defining them instead. */
#include "expected.h"

#include <stdlib.h>
#include <string.h>

#include "system/system.h"

static struct agent_table waiting;

static struct type **look_up(uintptr_t scope, const char *name, bool adds)
{
    struct agent_text key = {0};
    agent_append(&key, &scope, sizeof scope);
    agent_append(&key, name, strlen(name));
    struct type **type = key.failed ? NULL
                         : adds     ? agent_table_put(&waiting, key.bytes, key.size, sizeof(void *))
                                    : agent_table_find(&waiting, key.bytes, key.size);
    agent_text_finish(&key);
    return type;
}

struct type **expected_place(const struct instrument_load *load, const char *name)
{
    return look_up(load->name ? (uintptr_t)identity_hash(load->loader) : system_thread_id(), name,
                   true);
}

/* The JVM adds a number to a hidden class's name, after a dot or, before JDK 15, a slash. */
static void drop_number(char *name)
{
    char *slash = strrchr(name, '/'), *dot = strchr(name, '.');
    if (dot)
        *dot = '\0';
    else if (slash && slash[1] >= '0' && slash[1] <= '9')
        *slash = '\0';
}

struct type *expected_take(JNIEnv *jni, jclass klass)
{
    jobject loader;
    if (!AGENT_OK((*jvmti)->GetClassLoader(jvmti, klass, &loader)))
        return NULL;
    char *name = agent_class_name(jvmti, klass);
    struct type **place = name ? look_up(identity_hash(loader), name, false) : NULL;
    if (name && !place) {
        drop_number(name);
        place = look_up(system_thread_id(), name, false);
    }
    struct type *type = place ? *place : NULL;
    if (place)
        agent_table_remove(&waiting, place);
    free(name);
    (*jni)->DeleteLocalRef(jni, loader);
    return type;
}
