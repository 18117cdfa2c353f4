/* A thread's tag is the address of its account. Each report asks the JVM which threads are alive,
 * so the agent need not hear of a thread's end, nor of a start that failed. The accounts stay until
 * the agent stops: a program starts its threads in few places. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "fields.h"
#include "ledger.h"
#include "threads.h"

/* HotSpot's size for a stack, without -Xss. */
#if defined(__aarch64__) && !defined(_WIN32)
#define USUAL_KILOBYTES 2040
#else
#define USUAL_KILOBYTES 1024
#endif

static jvmtiEnv *jvmti; /* only for the tags, which go when it is disposed of */
static int64_t default_size;

/* A number, which may have one of the units k, m and g. */
static int64_t parse_size(const char *text)
{
    static const char units[] = "kmg";
    char *end;
    int64_t number = strtoll(text, &end, 10);
    const char *unit = *end ? strchr(units, tolower((unsigned char)*end)) : NULL;
    return unit ? number << 10 * (unit - units + 1) : number;
}

/* The last flag that gives a size counts. */
static int64_t size_in_flags(const char *flags)
{
    static const char in_bytes[] = " -Xss", in_kilobytes[] = " -XX:ThreadStackSize=";
    int64_t size = 0;
    for (const char *at = flags; at; at = strchr(at + 1, ' ')) {
        if (agent_starts_with(at, in_bytes))
            size = parse_size(at + strlen(in_bytes));
        else if (agent_starts_with(at, in_kilobytes))
            size = 1024 * parse_size(at + strlen(in_kilobytes));
    }
    return size > 0 ? size : INT64_C(1024) * USUAL_KILOBYTES;
}

bool threads_init(JNIEnv *jni)
{
    jvmti = agent_tag_env(jni);
    if (!jvmti)
        return agent_fail("Cannot get a JVMTI environment for the threads' tags");
    default_size = size_in_flags(agent_jvm_flags(jvmti, jni));
    return true;
}

void threads_finish(void)
{
    if (jvmti)
        AGENT_OK((*jvmti)->DisposeEnvironment(jvmti));
    jvmti = NULL;
}

void thread_starting(jthread thread, struct agent_stack *account)
{
    AGENT_OK((*jvmti)->SetTag(jvmti, thread, (jlong)(intptr_t)account));
}

/* The size that was given to the Thread's constructor. From JDK 19 on that is in a holder. */
static int64_t stack_size(struct field_reader *fields, JNIEnv *jni, jthread thread)
{
    jobject holder = read_object(fields, thread, "holder");
    int64_t size = read_number(fields, holder ? holder : thread, "stackSize");
    (*jni)->DeleteLocalRef(jni, holder);
    return size > 0 ? size : default_size;
}

void add_threads(struct agent_table *reading, JNIEnv *jni)
{
    struct field_reader fields = {.jvmti = jvmti, .jni = jni};
    jint count;
    jthread *threads = agent_all_threads(jvmti, jni, &count);
    for (jint i = 0; i < count; i++) {
        jlong tag = 0;
        AGENT_OK((*jvmti)->GetTag(jvmti, threads[i], &tag));
        int64_t size = stack_size(&fields, jni, threads[i]);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): a tag is a number */
        struct agent_stack *account = agent_stack_share((struct agent_stack *)(intptr_t)tag);
        ledger_add_to_reading(reading, account ? account : ledger_older_account(THREAD_STACK, size),
                              (struct agent_amount){1, size});
    }
    agent_release(jvmti, threads);
    field_reader_finish(&fields);
}
