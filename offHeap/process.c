/* JVMTI has no function for these sizes, so the agent asks Runtime and the MemoryPoolMXBeans. */
#include <stdlib.h>
#include <string.h>

#include "process.h"

enum {
    MOST_POOLS = 8 /* metaspace, and the code cache in up to three parts */
};

struct pool {
    jobject bean;
    bool is_metaspace;
};

/* The objects are global references. */
static jobject runtime;
static struct pool pools[MOST_POOLS];
static int pool_count;
static bool uses_zgc;

/* The pool "Metaspace" includes the pool "Compressed Class Space". */
static void keep_if_wanted(JNIEnv *jni, jobject bean)
{
    jstring text = agent_call(jni, NULL, bean, "getName", "()Ljava/lang/String;").l;
    char *name = agent_string(jni, text);
    bool is_metaspace = name && strcmp(name, "Metaspace") == 0;
    if ((is_metaspace || (name && strncmp(name, "Code", 4) == 0)) && pool_count < MOST_POOLS)
        pools[pool_count++] = (struct pool){(*jni)->NewGlobalRef(jni, bean), is_metaspace};
    (*jni)->DeleteLocalRef(jni, text);
    free(name);
}

void process_init(jvmtiEnv *jvmti, JNIEnv *jni)
{
    const char *flags = agent_jvm_flags(jvmti, jni);
    uses_zgc = flags && strstr(flags, "+UseZGC ");
    runtime = (*jni)->NewGlobalRef(
        jni, agent_call(jni, "java/lang/Runtime", NULL, "getRuntime", "()Ljava/lang/Runtime;").l);

    /* A security manager may be the program's code, and the beans would call it. */
    if (agent_call(jni, "java/lang/System", NULL, "getSecurityManager",
                   "()Ljava/lang/SecurityManager;")
            .l)
        return;
    jobject list = agent_call(jni, "java/lang/management/ManagementFactory", NULL,
                              "getMemoryPoolMXBeans", "()Ljava/util/List;")
                       .l;
    jint count = agent_call(jni, NULL, list, "size", "()I").i;
    for (jint i = 0; i < count; i++)
        keep_if_wanted(jni, agent_call(jni, NULL, list, "get", "(I)Ljava/lang/Object;", i).l);
}

void process_finish(JNIEnv *jni)
{
    while (pool_count > 0)
        (*jni)->DeleteGlobalRef(jni, pools[--pool_count].bean);
    (*jni)->DeleteGlobalRef(jni, runtime);
    runtime = NULL;
}

static int64_t committed_in(JNIEnv *jni, jobject bean)
{
    jobject usage =
        agent_call(jni, NULL, bean, "getUsage", "()Ljava/lang/management/MemoryUsage;").l;
    return agent_call(jni, NULL, usage, "getCommitted", "()J").j;
}

struct process process_now(JNIEnv *jni, enum agent_cause cause)
{
    struct process process = {.resident = resident_now()};
    process.is_heap_a_file = uses_zgc && process.resident.in_files > 0;
    process.heap_committed = agent_call(jni, NULL, runtime, "totalMemory", "()J").j;
    process.heap_used =
        process.heap_committed - agent_call(jni, NULL, runtime, "freeMemory", "()J").j;
    for (int i = 0; i < pool_count && agent_can_run_java(jni, cause); i++) {
        int64_t *sum = pools[i].is_metaspace ? &process.metaspace : &process.code_cache;
        *sum += committed_in(jni, pools[i].bean);
    }
    return process;
}
