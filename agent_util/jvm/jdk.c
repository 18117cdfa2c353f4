#include <string.h>

#include "jvm/internal.h"

int agent_java_version(jvmtiEnv *jvmti)
{
    jint version = 0;
    AGENT_OK((*jvmti)->GetVersionNumber(jvmti, &version));
    int major = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
    return major < 9 ? 8 : major; /* JVMTI has had the JDK's number since 9 */
}

jvmtiError agent_set_callbacks(jvmtiEnv *jvmti, const jvmtiEventCallbacks *callbacks,
                               jvmtiEventThreadStart virtual_start, jvmtiEventThreadEnd virtual_end)
{
    /* The struct is one function pointer for each event, in the order of their numbers. An older
     * JVM copies only those that it knows. */
    enum {
        START = AGENT_EVENT_VIRTUAL_THREAD_START - JVMTI_MIN_EVENT_TYPE_VAL
    };
    union {
        jvmtiEventCallbacks named;
        jvmtiEventThreadStart numbered[START + 2];
    } all = {.named = *callbacks};
    all.numbered[START] = virtual_start;
    all.numbered[START + 1] = virtual_end;
    return (*jvmti)->SetEventCallbacks(jvmti, &all.named, sizeof all);
}

static jvmtiExtensionFunction find_extension(jvmtiEnv *jvmti, const char *id)
{
    jint count;
    jvmtiExtensionFunctionInfo *all;
    jvmtiExtensionFunction found = NULL;
    if (!AGENT_OK((*jvmti)->GetExtensionFunctions(jvmti, &count, &all)))
        return NULL;
    for (jvmtiExtensionFunctionInfo *info = all; info < all + count; info++) {
        if (strcmp(info->id, id) == 0)
            found = info->func;
        for (jint i = 0; i < info->param_count; i++)
            agent_release(jvmti, info->params[i].name);
        void *parts[] = {info->id, info->short_description, info->params, info->errors};
        for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
            agent_release(jvmti, parts[i]);
    }
    agent_release(jvmti, all);
    return found;
}

jthread agent_mounted_thread(jvmtiEnv *jvmti, jthread carrier)
{
    static _Atomic jvmtiExtensionFunction get_virtual_thread;
    static _Atomic bool has_looked;
    if (!has_looked) {
        get_virtual_thread = find_extension(jvmti, "com.sun.hotspot.functions.GetVirtualThread");
        has_looked = true;
    }
    jvmtiExtensionFunction get = get_virtual_thread;
    jthread mounted = NULL;
    return get && get(jvmti, carrier, &mounted) == JVMTI_ERROR_NONE ? mounted : NULL;
}
