/* The flags that the JVM was started with: on the command line, in its files, and in
 * JAVA_TOOL_OPTIONS and its like. JVMTI does not tell them, so the JDK's own classes are asked. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "jvm/internal.h"

/* Each flag, with a space before it and after it. Reading them takes Java heap, which may be full
 * by the time they are needed, so they are read once and kept. */
static char *_Atomic known_flags;

static void add_string(struct agent_text *flags, JNIEnv *jni, jstring string)
{
    char *text = agent_string(jni, string);
    agent_appendf(flags, " %s ", text ? text : "");
    flags->failed |= string && !text;
    free(text);
    (*jni)->DeleteLocalRef(jni, string);
}

static void read_arguments(struct agent_text *flags, JNIEnv *jni)
{
    jobjectArray all = agent_call(jni, "jdk/internal/misc/VM", NULL, "getRuntimeArguments",
                                  "()[Ljava/lang/String;")
                           .l;
    flags->failed |= !all;
    for (jint i = 0; all && i < (*jni)->GetArrayLength(jni, all); i++) {
        size_t start = flags->size;
        add_string(flags, jni, (*jni)->GetObjectArrayElement(jni, all, i));
        for (size_t at = start + 1; !flags->failed && at + 1 < flags->size; at++) {
            if (flags->bytes[at] == ' ') /* -Dchild.options="-ea -XX:+UseZGC" is no flag */
                flags->bytes[at] = '_';
        }
    }
}

/* JDK 8 has them as two properties, and java.management would load hundreds of classes. */
static void read_properties(struct agent_text *flags, JNIEnv *jni)
{
    static const char *const keys[] = {"sun.jvm.flags", "sun.jvm.args"};
    jobject all = agent_call(jni, "sun/misc/VMSupport", NULL, "getAgentProperties",
                             "()Ljava/util/Properties;")
                      .l;
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        jstring key = (*jni)->NewStringUTF(jni, keys[i]);
        (*jni)->ExceptionClear(jni);
        flags->failed |= !all || !key;
        const char *descriptor = "(Ljava/lang/Object;)Ljava/lang/Object;";
        if (!flags->failed)
            add_string(flags, jni, agent_call(jni, NULL, all, "get", descriptor, key).l);
    }
}

const char *agent_jvm_flags(jvmtiEnv *jvmti, JNIEnv *jni)
{
    if (known_flags)
        return known_flags;
    struct agent_text flags = {0};
    agent_appendf(&flags, " ");
    if ((*jni)->PushLocalFrame(jni, 8) != JNI_OK) {
        (*jni)->ExceptionClear(jni);
        flags.failed = true;
    } else {
        if (agent_java_version(jvmti) > 8)
            read_arguments(&flags, jni);
        else
            read_properties(&flags, jni);
        (*jni)->PopLocalFrame(jni, NULL);
    }
    if (flags.failed || !atomic_compare_exchange_strong(&known_flags, &(char *){NULL}, flags.bytes))
        agent_text_finish(&flags);
    return known_flags;
}

bool agent_jvm_flag(JNIEnv *jni, const char *name)
{
    bool is_set = false; /* the last mention counts */
    const char *flags = agent_jvm_flags(agent_own_env, jni);
    for (const char *at = flags; at && *at; at = strchr(at, ' ') + 1) {
        const char *sign =
            agent_starts_with(at, "-XX:") ? at + 4 : at; /* a file of flags has none */
        if ((*sign == '+' || *sign == '-') && agent_starts_with(sign + 1, name) &&
            sign[1 + strlen(name)] == ' ')
            is_set = *sign == '+';
    }
    return is_set;
}

/* Neither collector is ever the default. If the flags cannot be read the answer is yes, because a
 * wrong no would hang the JVM's exit. */
bool agent_concurrent_collector(void)
{
    jvmtiEnv *jvmti = agent_own_env;
    JNIEnv *jni;
    return !jvmti || (*agent_vm)->GetEnv(agent_vm, (void **)&jni, JNI_VERSION_1_8) != JNI_OK ||
           !agent_jvm_flags(jvmti, jni) || agent_jvm_flag(jni, "UseZGC") ||
           agent_jvm_flag(jni, "UseShenandoahGC");
}
