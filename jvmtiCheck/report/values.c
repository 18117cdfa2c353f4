/* Arguments and results in words, for the trace. A name is asked of the JVM, in jvmtiCheck's own
 * environment. Where the JVM gives none, as in a GC callback, the value is shown as an address. */
#include <inttypes.h>
#include <stdlib.h>

#include "report/report.h"

enum {
    MOST_ITEMS = 3,
    MOST_CHARACTERS = 200
};

/* Writes "name=", and returns the text to which the value goes. */
static struct agent_text *begin(struct trace *trace, const char *name)
{
    struct agent_text *out = trace->has_returned ? &trace->results : &trace->arguments;
    if (out->size > 0 && out->bytes[out->size - 1] != '[')
        agent_appendf(out, ", ");
    if (name)
        agent_appendf(out, "%s=", name);
    return out;
}

void trace_words(struct trace *trace, const char *name, const char *words)
{
    agent_appendf(begin(trace, name), "%s", words);
}

void trace_number(struct trace *trace, const char *name, int64_t number)
{
    agent_appendf(begin(trace, name), "%" PRId64, number);
}

void trace_real(struct trace *trace, const char *name, double number)
{
    agent_appendf(begin(trace, name), "%g", number);
}

void trace_flag(struct trace *trace, const char *name, jboolean flag)
{
    trace_words(trace, name, flag ? "true" : "false");
}

void trace_pointer(struct trace *trace, const char *name, const void *pointer)
{
    if (pointer)
        agent_appendf(begin(trace, name), "0x%" PRIxPTR, (uintptr_t)pointer);
    else
        trace_words(trace, name, "NULL");
}

void trace_text(struct trace *trace, const char *name, const char *text)
{
    if (text)
        agent_appendf(begin(trace, name), "\"%.*s\"%s", MOST_CHARACTERS, text,
                      strlen(text) > MOST_CHARACTERS ? "..." : "");
    else
        trace_words(trace, name, "NULL");
}

/* The name as in source code, which the caller frees, or NULL. */
static char *class_name(jclass klass)
{
    char *signature;
    if ((*own_env)->GetClassSignature(own_env, klass, &signature, NULL) != JVMTI_ERROR_NONE)
        return NULL;
    char *name = agent_type_name(signature);
    agent_release(own_env, signature);
    return name;
}

void trace_class(struct trace *trace, const char *name, jclass klass)
{
    char *known = klass && trace->may_ask_jvm ? class_name(klass) : NULL;
    if (known)
        trace_words(trace, name, known);
    else
        trace_pointer(trace, name, klass);
    free(known);
}

void trace_object(struct trace *trace, const char *name, jobject object)
{
    /* JNI takes no bad reference, and JVMTI does: so GetObjectSize looks at the reference first. */
    JNIEnv *jni = object && trace->may_ask_jvm ? this_threads_jni() : NULL;
    jlong size;
    char *known = NULL;
    if (jni && (*own_env)->GetObjectSize(own_env, object, &size) == JVMTI_ERROR_NONE &&
        !(*jni)->ExceptionCheck(jni) && (*jni)->PushLocalFrame(jni, 2) == JNI_OK) {
        jobject strong = (*jni)->NewLocalRef(jni, object); /* a weak one may be cleared by now */
        known = strong ? class_name((*jni)->GetObjectClass(jni, strong)) : NULL;
        (*jni)->PopLocalFrame(jni, NULL);
    }
    if (known)
        agent_appendf(begin(trace, name), "<%s>", known);
    else
        trace_pointer(trace, name, object);
    free(known);
}

void trace_thread(struct trace *trace, const char *name, jthread thread)
{
    jvmtiThreadInfo info;
    if (!thread || !trace->may_ask_jvm ||
        (*own_env)->GetThreadInfo(own_env, thread, &info) != JVMTI_ERROR_NONE) {
        trace_object(trace, name, thread);
        return;
    }
    trace_text(trace, name, info.name);
    agent_release(own_env, info.name);
    JNIEnv *jni = this_threads_jni();
    (*jni)->DeleteLocalRef(jni, info.thread_group);
    (*jni)->DeleteLocalRef(jni, info.context_class_loader);
}

void trace_method(struct trace *trace, const char *name, jmethodID method)
{
    jclass klass;
    char *owner = NULL, *simple = NULL;
    if (method && trace->may_ask_jvm &&
        (*own_env)->GetMethodDeclaringClass(own_env, method, &klass) == JVMTI_ERROR_NONE) {
        owner = class_name(klass);
        (*own_env)->GetMethodName(own_env, method, &simple, NULL, NULL);
        JNIEnv *jni = this_threads_jni();
        (*jni)->DeleteLocalRef(jni, klass);
    }
    if (owner && simple)
        agent_appendf(begin(trace, name), "%s.%s", owner, simple);
    else
        trace_pointer(trace, name, method);
    free(owner);
    agent_release(own_env, simple);
}

/* The class is NULL where the field is not known to be one of that class's. */
void trace_field(struct trace *trace, const char *name, jclass klass, jfieldID field)
{
    char *known = NULL;
    if (klass && trace->may_ask_jvm)
        (*own_env)->GetFieldName(own_env, klass, field, &known, NULL, NULL);
    if (known)
        trace_words(trace, name, known);
    else
        trace_pointer(trace, name, field);
    agent_release(own_env, known);
}

void trace_frame(struct trace *trace, const char *name, jvmtiFrameInfo frame)
{
    trace_method(trace, name, frame.method);
}

void trace_thread_info(struct trace *trace, const char *name, jvmtiThreadInfo info)
{
    agent_appendf(begin(trace, name), "{name=\"%.*s\", priority=%d, is_daemon=%s}", MOST_CHARACTERS,
                  info.name ? info.name : "", (int)info.priority,
                  info.is_daemon ? "true" : "false");
}

void trace_mode(struct trace *trace, const char *name, jvmtiEventMode mode)
{
    if (mode == JVMTI_ENABLE || mode == JVMTI_DISABLE)
        trace_words(trace, name, mode == JVMTI_ENABLE ? "ENABLE" : "DISABLE");
    else
        trace_number(trace, name, mode);
}

void trace_phase(struct trace *trace, const char *name, jvmtiPhase phase)
{
    trace_words(trace, name, phase_name(phase));
}

void trace_event_type(struct trace *trace, const char *name, jvmtiEvent event)
{
    if (facts_of_event(event))
        trace_words(trace, name, facts_of_event(event)->name);
    else
        trace_number(trace, name, event);
}

void trace_capabilities(struct trace *trace, const char *name, jvmtiCapabilities capabilities)
{
    trace_array(trace, name, 0);
    for (int bit = 0; agent_capability_name(bit); bit++) {
        if (((const unsigned char *)&capabilities)[bit / 8] >> bit % 8 & 1)
            trace_words(trace, NULL, agent_capability_name(bit));
    }
    trace_array_end(trace, 0);
}

void trace_callbacks(struct trace *trace, const char *name, const jvmtiEventCallbacks *callbacks,
                     jint size)
{
    any_function given[EVENT_COUNT];
    copy_callbacks(given, callbacks, size);
    trace_array(trace, name, 0);
    for (int i = 0; i < EVENT_COUNT; i++) {
        if (given[i])
            trace_event_type(trace, NULL, FIRST_EVENT + i);
    }
    trace_array_end(trace, 0);
}

int trace_array(struct trace *trace, const char *name, int64_t count)
{
    trace_words(trace, name, "[");
    return count < MOST_ITEMS ? (int)count : MOST_ITEMS;
}

void trace_array_end(struct trace *trace, int64_t count)
{
    if (count > MOST_ITEMS)
        trace_words(trace, NULL, "...");
    agent_appendf(trace->has_returned ? &trace->results : &trace->arguments, "]");
}
