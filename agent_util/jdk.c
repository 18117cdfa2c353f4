#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "agent.h"

int agent_java_version(jvmtiEnv *jvmti)
{
    jint version = 0;
    AGENT_OK((*jvmti)->GetVersionNumber(jvmti, &version));
    int major = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
    return major < 9 ? 8 : major; /* JVMTI has had the JDK's number since 9 */
}

bool agent_add_virtual_threads(jvmtiEnv *jvmti)
{
    union {
        struct {
            unsigned : 32, : 12, can_support_virtual_threads : 1;
        } newer;
        jvmtiCapabilities all;
    } capabilities = {.all = {0}};
    capabilities.newer.can_support_virtual_threads = 1;
    return agent_java_version(jvmti) >= 19 &&
           AGENT_OK((*jvmti)->AddCapabilities(jvmti, &capabilities.all));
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

static bool is_concurrent_worker(const char *path)
{
    char name[32] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return false; /* the thread has ended */
    bool read = fgets(name, sizeof name, file) != NULL;
    fclose(file);
    /* JDK 21 calls the workers of its older ZGC "XWorker". */
    return read && (strncmp(name, "ZWorker", 7) == 0 || strncmp(name, "XWorker#", 8) == 0 ||
                    strncmp(name, "Shenandoah GC", 13) == 0);
}

/* Neither JVMTI nor java.base tells which collector runs, but its worker threads have names. */
bool agent_concurrent_collector(void)
{
    glob_t threads;
    if (glob("/proc/self/task/*/comm", GLOB_NOSORT, NULL, &threads) != 0)
        return true; /* the answer on which no caller hangs */
    bool found = false;
    for (size_t i = 0; i < threads.gl_pathc && !found; i++)
        found = is_concurrent_worker(threads.gl_pathv[i]);
    globfree(&threads);
    return found;
}
