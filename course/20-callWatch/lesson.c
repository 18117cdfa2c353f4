/* callWatch: prints the arguments and the result of each call of one method. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent_jvm.h"
#include "agent_options.h"
#include "agent_sections.h"
#include "classfile.h"

static jvmtiEnv *jvmti; /* a global, because a native method gets no jvmtiEnv */
static const char *method_name, *field_name;

static const struct agent_option options[] = {
    {"method", "total", "the name of the method to watch", .text = &method_name},
    {"field", "quantity", "the name of an int field to show", .text = &field_name},
    {0},
};

static bool select_method(void *context, const struct classfile_method *method)
{
    return strcmp(method->name, method_name) == 0;
}

/* Writes a call of Hook.show for the value that is on top of the operand stack. */
static void call_show(struct classfile_site *site, char kind, const char *name)
{
    classfile_push_string(site, name ? name : "?");
    if (kind == 'I')
        classfile_call(site, "Hook", "show", "(ILjava/lang/String;)V");
    else
        classfile_call(site, "Hook", "show", "(Ljava/lang/Object;Ljava/lang/String;)V");
}

static void probe_entry(void *context, struct classfile_site *site)
{
    char kinds[CLASSFILE_MAX_VALUES];
    classfile_arguments(site, kinds);
    for (size_t i = 0; kinds[i]; i++) {
        if (kinds[i] == 'I' || kinds[i] == 'L') {
            classfile_push_argument(site, i);
            call_show(site, kinds[i], classfile_argument_name(site, i));
        }
    }
}

static void probe_return(void *context, struct classfile_site *site)
{
    char type = strchr(site->method->descriptor, ')')[1];
    if (!strchr("VJFD", type)) {
        classfile_push_result(site);
        call_show(site, strchr("ZBCSI", type) ? 'I' : 'L', "result");
    }
}

static void JNICALL on_class_file_load(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader,
                                       const char *name, jobject domain, jint size,
                                       const unsigned char *data, jint *new_size,
                                       unsigned char **new_data)
{
    if (!loader || !name || !agent_enter())
        return;
    struct classfile_probes probes = {
        .select = select_method, .on_entry = probe_entry, .on_return = probe_return};
    struct classfile_bytes out;
    if (classfile_rewrite(data, (size_t)size, &probes, &out)) {
        if (AGENT_OK((*jvmti)->Allocate(jvmti, (jlong)out.size, new_data))) {
            memcpy(*new_data, out.data, out.size);
            *new_size = (jint)out.size;
        }
        free(out.data);
    }
    agent_leave();
}

static void describe_field(JNIEnv *jni, jobject object, char *out, size_t size)
{
    jclass klass = (*jni)->GetObjectClass(jni, object);
    jfieldID field = (*jni)->GetFieldID(jni, klass, field_name, "I");
    (*jni)->ExceptionClear(jni); /* NoSuchFieldError, if the class has no such field */
    if (field)
        snprintf(out, size, " with %s = %d", field_name,
                 (int)(*jni)->GetIntField(jni, object, field));
}

JNIEXPORT void JNICALL Java_Hook_print(JNIEnv *jni, jclass hook, jstring string, jobject object)
{
    if (!agent_enter())
        return;
    char field[200] = "";
    if (object)
        describe_field(jni, object, field, sizeof field);
    const char *text = (*jni)->GetStringUTFChars(jni, string, NULL);
    if (text) {
        printf("%s%s\n", text, field);
        fflush(stdout);
        (*jni)->ReleaseStringUTFChars(jni, string, text);
    }
    (*jni)->ExceptionClear(jni); /* the program must not get the agent's OutOfMemoryError */
    agent_leave();
}

static bool enable(jvmtiEvent event)
{
    return AGENT_OK((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL));
}

static void JNICALL on_vm_init(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
    agent_sections_open();
    enable(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK);
}

static void JNICALL on_vm_death(jvmtiEnv *env, JNIEnv *jni)
{
    agent_sections_close();
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    if (!agent_init(vm, "callWatch") || !agent_read_options(options, args) ||
        (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return JNI_ERR;

    jvmtiEventCallbacks callbacks = {
        .VMInit = on_vm_init, .ClassFileLoadHook = on_class_file_load, .VMDeath = on_vm_death};
    bool ready = AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
                 enable(JVMTI_EVENT_VM_INIT) && enable(JVMTI_EVENT_VM_DEATH);
    return ready ? JNI_OK : JNI_ERR;
}
