/* The native methods of Parts.java, which call agent_util's values and worker, and the files in
 * which three agents find members. There is no struct agent. */
#include <stdatomic.h>
#include <stdlib.h>

#include "../../fieldWatch/fields.h"
#include "../../whyAlive/fields.h"
#include "loaded.h"

static jvmtiEnv *jvmti;

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return JNI_ERR;
    return (*jvmti)->AddCapabilities(jvmti, &(jvmtiCapabilities){.can_tag_objects = 1});
}

static jstring to_java(JNIEnv *jni, struct agent_text *out)
{
    char *text = agent_modified_utf8(out->bytes ? out->bytes : "");
    jstring string = (*jni)->NewStringUTF(jni, text);
    free(text);
    agent_text_finish(out);
    return string;
}

static void add_member(struct agent_text *out, jclass klass, const char *name)
{
    char *class_name = agent_class_name(jvmti, klass);
    agent_appendf(out, "%s.%s", class_name, name);
    free(class_name);
}

static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                                 jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                                 jlong *referrer_tag, jint length, void *index)
{
    if (*tag && (kind == JVMTI_HEAP_REFERENCE_FIELD || kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD))
        *(jint *)index = info->field.index;
    return 0;
}

JNIEXPORT jint JNICALL Java_Parts_indexOf(JNIEnv *jni, jclass parts, jobject holder, jobject target)
{
    jint index = -1;
    jvmtiHeapCallbacks callbacks = {.heap_reference_callback = on_reference};
    AGENT_OK((*jvmti)->SetTag(jvmti, target, 1));
    AGENT_OK((*jvmti)->FollowReferences(jvmti, 0, NULL, holder, &callbacks, &index));
    AGENT_OK((*jvmti)->SetTag(jvmti, target, 0));
    return index;
}

JNIEXPORT jstring JNICALL Java_Parts_fieldAt(JNIEnv *jni, jclass parts, jclass klass, jint index)
{
    struct agent_text out = {0};
    struct field_list fields = field_list_of(jvmti, jni, klass);
    const char *owner, *name = field_at(&fields, index, &owner);
    if (name)
        agent_appendf(&out, "%s.%s", owner, name);
    field_list_finish(&fields);
    return to_java(jni, &out);
}

JNIEXPORT jstring JNICALL Java_Parts_find(JNIEnv *jni, jclass parts, jclass klass, jstring wanted,
                                          jboolean is_method)
{
    struct agent_text out = {0};
    char *typed = agent_string(jni, wanted), *nearest, *name;
    jint count;
    if (is_method) {
        jmethodID *methods = loaded_find_overloads(jvmti, jni, klass, typed, &count, &nearest);
        if (methods && AGENT_OK((*jvmti)->GetMethodDeclaringClass(jvmti, *methods, &klass)) &&
            AGENT_OK((*jvmti)->GetMethodName(jvmti, *methods, &name, NULL, NULL))) {
            agent_appendf(&out, "%d ", count);
            add_member(&out, klass, name);
            agent_release(jvmti, name);
        }
        free(methods);
    } else {
        jfieldID id = find_field(jvmti, jni, klass, typed, &nearest);
        if (id && AGENT_OK((*jvmti)->GetFieldDeclaringClass(jvmti, klass, id, &klass)) &&
            AGENT_OK((*jvmti)->GetFieldName(jvmti, klass, id, &name, NULL, NULL))) {
            add_member(&out, klass, name);
            agent_release(jvmti, name);
        }
    }
    if (nearest && out.size == 0)
        agent_appendf(&out, "%s?", nearest);
    free(nearest);
    free(typed);
    return to_java(jni, &out);
}

JNIEXPORT jstring JNICALL Java_Parts_show(JNIEnv *jni, jclass parts, jchar type, jlong bits,
                                          jobject object)
{
    struct agent_text out = {0};
    jvalue value = {.j = bits}; /* the smaller types too, on a little-endian machine */
    if (object)
        value.l = object;
    agent_output_open(NULL, AGENT_TEXT);
    agent_write_value(&out, NULL, jvmti, jni, (char)type, value);
    agent_append(&out, "\n", 1);
    agent_output_open(NULL, AGENT_JSON);
    agent_write_value(&out, NULL, jvmti, jni, (char)type, value);
    return to_java(jni, &out);
}

static struct agent_worker *sleeper;
static atomic_int naps;

static void nap_then_sleep(struct agent_worker *worker, JNIEnv *jni, void *argument)
{
    int64_t time = agent_now() + 20000000;
    naps += agent_worker_sleep_until(worker, time) && agent_now() >= time;
    naps += !agent_worker_sleep_until(worker, INT64_MAX) && agent_worker_cancelled(worker);
}

JNIEXPORT jthread JNICALL Java_Parts_startWorker(JNIEnv *jni, jclass parts)
{
    jthread thread = agent_new_thread(jni, "sleeper");
    sleeper = agent_worker_start(jvmti, thread, JVMTI_THREAD_NORM_PRIORITY, nap_then_sleep, NULL);
    return thread;
}

JNIEXPORT void JNICALL Java_Parts_cancelWorker(JNIEnv *jni, jclass parts)
{
    agent_worker_cancel(&sleeper);
}

JNIEXPORT jint JNICALL Java_Parts_naps(JNIEnv *jni, jclass parts)
{
    return naps;
}
