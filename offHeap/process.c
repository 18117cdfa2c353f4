/* JVMTI has no function for these sizes, so the agent asks Runtime and the MemoryPoolMXBeans. */
#include <stdlib.h>
#include <string.h>

#include "process.h"

#define GIVES_USAGE "()Ljava/lang/management/MemoryUsage;"

enum {
    MOST_POOLS = 16 /* HotSpot has up to eight */
};

struct pool {
    jobject bean;
    enum {
        HEAP,
        METASPACE,
        CLASS_SPACE, /* a part of the metaspace */
        CODE_CACHE
    } area;
};

/* The objects are global references. */
static jobject runtime;
static struct pool pools[MOST_POOLS];
static int pool_count;
static bool uses_zgc, touches_whole_heap;

static void keep_pool(JNIEnv *jni, jobject bean)
{
    jstring text = agent_call(jni, NULL, bean, "getName", "()Ljava/lang/String;").l;
    char *name = agent_string(jni, text);
    if (name && pool_count < MOST_POOLS) {
        struct pool *pool = &pools[pool_count++];
        *pool = (struct pool){(*jni)->NewGlobalRef(jni, bean), HEAP};
        if (strcmp(name, "Metaspace") == 0)
            pool->area = METASPACE;
        else if (strcmp(name, "Compressed Class Space") == 0)
            pool->area = CLASS_SPACE;
        else if (agent_starts_with(name, "Code"))
            pool->area = CODE_CACHE;
    }
    (*jni)->DeleteLocalRef(jni, text);
    (*jni)->DeleteLocalRef(jni, bean);
    free(name);
}

void process_init(jvmtiEnv *jvmti, JNIEnv *jni)
{
    const char *flags = agent_jvm_flags(jvmti, jni);
    uses_zgc = flags && strstr(flags, "+UseZGC ");
    touches_whole_heap = flags && strstr(flags, "+AlwaysPreTouch ");
    runtime = (*jni)->NewGlobalRef(
        jni, agent_call(jni, "java/lang/Runtime", NULL, "getRuntime", "()Ljava/lang/Runtime;").l);

    /* A security manager may be the program's code, and the beans would call it. */
    jvalue manager = agent_call(jni, "java/lang/System", NULL, "getSecurityManager",
                                "()Ljava/lang/SecurityManager;");
    if (manager.l)
        return;
    jvalue list = agent_call(jni, "java/lang/management/ManagementFactory", NULL,
                             "getMemoryPoolMXBeans", "()Ljava/util/List;");
    jint count = agent_call(jni, NULL, list.l, "size", "()I").i;
    for (jint i = 0; i < count; i++)
        keep_pool(jni, agent_call(jni, NULL, list.l, "get", "(I)Ljava/lang/Object;", i).l);
}

void process_finish(JNIEnv *jni)
{
    while (pool_count > 0)
        (*jni)->DeleteGlobalRef(jni, pools[--pool_count].bean);
    (*jni)->DeleteGlobalRef(jni, runtime);
    runtime = NULL;
}

/* As in bean.getUsage().getCommitted(). */
static int64_t ask_pool(JNIEnv *jni, const struct pool *pool, const char *usage, const char *figure)
{
    jobject answer = agent_call(jni, NULL, pool->bean, usage, GIVES_USAGE).l;
    int64_t bytes = agent_call(jni, NULL, answer, figure, "()J").j;
    (*jni)->DeleteLocalRef(jni, answer);
    return bytes;
}

struct process process_now(JNIEnv *jni, enum agent_cause cause)
{
    struct process process = {.resident = resident_now()};
    process.is_heap_a_file = uses_zgc && process.resident.in_files > 0;
    process.heap_committed = agent_call(jni, NULL, runtime, "totalMemory", "()J").j;
    process.heap_used =
        process.heap_committed - agent_call(jni, NULL, runtime, "freeMemory", "()J").j;

    int64_t peaks = 0;
    for (int i = 0; i < pool_count && agent_can_run_java(jni, cause); i++) {
        if (pools[i].area == HEAP)
            peaks += ask_pool(jni, &pools[i], "getPeakUsage", "getUsed");
        else if (pools[i].area == METASPACE)
            process.metaspace += ask_pool(jni, &pools[i], "getUsage", "getCommitted");
        else if (pools[i].area == CODE_CACHE)
            process.code_cache += ask_pool(jni, &pools[i], "getUsage", "getCommitted");
    }
    /* A page becomes resident when it is first used, and stays so while it is committed. */
    process.heap_touched = peaks > process.heap_used ? peaks : process.heap_used;
    if (touches_whole_heap || process.heap_touched > process.heap_committed)
        process.heap_touched = process.heap_committed;
    return process;
}
