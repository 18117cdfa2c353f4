/* Names for methods and frames. */
#include <classfile_constants.h>
#include <stdlib.h>
#include <string.h>

#include "jvm/internal.h"

#define HOOK_PREFIX "Ljava/lang/JvmtiHook_"

enum {
    TEXTS = 5
};

static const struct agent_method unknown = {"Lunknown;", "unknown", "unknown", "()V", NULL, false};

/* Its holder never calls the JVM, so no thread can be suspended with it. */
static struct agent_mutex lock = AGENT_MUTEX_INIT;
static struct agent_table by_name; /* struct agent_method; guarded by lock */
static struct agent_table by_id;   /* the same for pointers. HotSpot never reuses a jmethodID */

static const char *after(const char *text)
{
    return text + strlen(text) + 1;
}

/* The method's texts, one after the other, are its key. */
static const struct agent_method *remember(jmethodID id, const char *const texts[TEXTS])
{
    struct agent_text key = {0};
    for (int i = 0; i < TEXTS; i++)
        agent_append(&key, texts[i], strlen(texts[i]) + 1);

    agent_lock(&lock);
    struct agent_method *method =
        key.failed ? NULL : agent_table_put(&by_name, key.bytes, key.size, sizeof *method);
    if (method && !method->name) {
        method->class_signature = agent_table_key(method);
        method->class_name = after(method->class_signature);
        method->name = after(method->class_name);
        method->descriptor = after(method->name);
        method->source = *after(method->descriptor) ? after(method->descriptor) : NULL;
        method->is_hook = agent_starts_with(key.bytes, HOOK_PREFIX);
    }
    const struct agent_method **known =
        agent_table_put(&by_id, &id, sizeof(jmethodID), sizeof(void *));
    if (known)
        *known = method;
    agent_unlock(&lock);
    agent_text_finish(&key);
    return method;
}

/* An agent need not have asked for files and lines, and then its frames go without. */
static jvmtiCapabilities capabilities_of(jvmtiEnv *jvmti)
{
    jvmtiCapabilities held = {0};
    if (jvmti)
        AGENT_OK((*jvmti)->GetCapabilities(jvmti, &held));
    return held;
}

static const struct agent_method *ask_jvm(jvmtiEnv *jvmti, JNIEnv *jni, jmethodID id)
{
    jclass klass;
    /* A frame of another thread may have returned by now, and its class been unloaded. */
    jvmtiError error = (*jvmti)->GetMethodDeclaringClass(jvmti, id, &klass);
    if (error == JVMTI_ERROR_INVALID_METHODID || !agent_check(error, "GetMethodDeclaringClass"))
        return NULL;
    char *signature = agent_class_signature(jvmti, klass);
    char *class_name = signature ? agent_type_name(signature) : NULL;
    if (signature)
        agent_trim_signature(signature);
    char *name = NULL, *descriptor = NULL, *source;
    if (!capabilities_of(jvmti).can_get_source_file_name ||
        (*jvmti)->GetSourceFileName(jvmti, klass, &source) != JVMTI_ERROR_NONE)
        source = NULL;
    (*jni)->DeleteLocalRef(jni, klass);

    const struct agent_method *method = NULL;
    if (class_name && AGENT_OK((*jvmti)->GetMethodName(jvmti, id, &name, &descriptor, NULL)))
        method = remember(
            id, (const char *[]){signature, class_name, name, descriptor, source ? source : ""});
    free(signature);
    free(class_name);
    agent_release(jvmti, name);
    agent_release(jvmti, descriptor);
    agent_release(jvmti, source);
    return method;
}

const struct agent_method *agent_method_of(jvmtiEnv *jvmti, JNIEnv *jni, jmethodID id)
{
    agent_lock(&lock);
    const struct agent_method **known = agent_table_find(&by_id, &id, sizeof(jmethodID));
    const struct agent_method *method = known ? *known : NULL;
    agent_unlock(&lock);
    if (!method && jvmti)
        method = ask_jvm(jvmti, jni, id);
    return method ? method : &unknown;
}

void agent_methods_finish(void)
{
    agent_lock(&lock);
    agent_table_finish(&by_id);
    agent_table_finish(&by_name);
    agent_unlock(&lock);
}

int32_t agent_line_at(const jvmtiLineNumberEntry *table, jint count, jlocation location)
{
    jvmtiLineNumberEntry best = {.start_location = -1};
    for (jint i = 0; i < count; i++) /* the table need not be in order */
        if (table[i].start_location <= location && table[i].start_location >= best.start_location)
            best = table[i];
    return best.line_number;
}

/* The table is not kept: it changes whenever some agent retransforms the class. Native methods,
 * and classes compiled without lines, have none. */
static int32_t line_of(jvmtiEnv *jvmti, const jvmtiFrameInfo *frame)
{
    jint count;
    jvmtiLineNumberEntry *table;
    if ((*jvmti)->GetLineNumberTable(jvmti, frame->method, &count, &table) != JVMTI_ERROR_NONE)
        return 0;
    int32_t line = agent_line_at(table, count, frame->location);
    agent_release(jvmti, table);
    return line;
}

size_t agent_name_frames(jvmtiEnv *jvmti, JNIEnv *jni, const jvmtiFrameInfo *raw, size_t count,
                         struct agent_frame *named)
{
    if (count == 0)
        return 0;
    size_t kept = 0;
    bool has_lines = capabilities_of(jvmti).can_get_line_numbers;
    for (const jvmtiFrameInfo *frame = raw; frame < raw + count; frame++) {
        const struct agent_method *method = agent_method_of(jvmti, jni, frame->method);
        if (!method->is_hook)
            named[kept++] = (struct agent_frame){method, (int32_t)frame->location,
                                                 has_lines ? line_of(jvmti, frame) : 0};
    }
    return kept;
}

void agent_mend_blocked_frame(jvmtiEnv *jvmti, jvmtiFrameInfo *frames, jint count)
{
    if (count == 0 || frames->location <= 0) /* a native method, or a synchronized one */
        return;
    if (!capabilities_of(jvmti).can_get_bytecodes &&
        !AGENT_OK((*jvmti)->AddCapabilities(jvmti, &(jvmtiCapabilities){.can_get_bytecodes = 1})))
        return;
    jint size;
    unsigned char *code;
    if ((*jvmti)->GetBytecodes(jvmti, frames->method, &size, &code) != JVMTI_ERROR_NONE)
        return;                      /* the thread has gone on, and the class has been unloaded */
    jlocation at = frames->location; /* a compiled frame is at monitorenter already */
    if (at < size && code[at] != JVM_OPC_monitorenter && code[at - 1] == JVM_OPC_monitorenter)
        frames->location--;
    agent_release(jvmti, code);
}
