#include <stdlib.h>

#include "minst.h"

#define STRING "Ljava/lang/String;"

static jclass hook;

static void write_entry(const char *class_name, const char *method)
{
    struct agent_text out = {0};
    agent_write_record(
        &out, "entry", "Reached method entry: {class}.{method}()\n",
        (struct agent_cell[]){AGENT_CLASS(class_name), AGENT_STRING("method", method), {0}});
    agent_emit(&out);
}

static void JNICALL print(JNIEnv *jni, jclass klass, jstring class_name, jstring method)
{
    if (!agent_enter())
        return;
    char *class_text = agent_string(jni, class_name), *method_text = agent_string(jni, method);
    if (class_text && method_text)
        write_entry(class_text, method_text);
    free(class_text);
    free(method_text);
    agent_leave();
}

/* Calls a method of the hook that returns a complaint or null, and logs the complaint after the
 * context and its subject. */
static bool call(JNIEnv *jni, const char *name, const char *descriptor, const jvalue *arguments,
                 const char *context, const char *subject)
{
    jmethodID method = (*jni)->GetStaticMethodID(jni, hook, name, descriptor);
    jstring complaint = method ? (*jni)->CallStaticObjectMethodA(jni, hook, method, arguments) : 0;
    if (!agent_check_jni(jni, "call the hook class"))
        return false;
    char *text = agent_string(jni, complaint);
    if (text)
        agent_fail("%s%s: %s", context, subject, text);
    free(text);
    return !complaint;
}

/* Options are in UTF-8, and JNI takes modified UTF-8. */
static jstring new_string(JNIEnv *jni, const char *utf8)
{
    char *text = agent_modified_utf8(utf8);
    jstring string = text ? (*jni)->NewStringUTF(jni, text) : NULL;
    free(text);
    return string;
}

static bool use(JNIEnv *jni, const char *user_class, const char *class_path)
{
    jvalue arguments[3] = {{.l = NULL}, {.l = NULL}, {.l = NULL}};
    if (user_class)
        arguments[0].l = new_string(jni, user_class);
    if (arguments[0].l && class_path)
        arguments[1].l = new_string(jni, class_path);
    if (arguments[1].l)
        arguments[2].l = new_string(jni, agent_user_directory());
    return agent_check_jni(jni, "pass the hook's name") &&
           call(jni, "use", "(" STRING STRING STRING ")" STRING, arguments,
                "Cannot use hook=", user_class ? user_class : "");
}

bool bridge_start(JNIEnv *jni, jclass hook_class, const char *user_class, const char *class_path)
{
    hook = hook_class;
    JNINativeMethod natives[] = {{"print", "(" STRING STRING ")V", (void *)print},
                                 {"newName", "(I)" STRING, (void *)names_string}};
    return instrument_register_natives(jni, hook, natives, 2) && use(jni, user_class, class_path);
}

void bridge_check(JNIEnv *jni)
{
    call(jni, "takeFailure", "()" STRING, NULL, "The hook missed entries; it last threw", "");
}

void bridge_stop(JNIEnv *jni)
{
    if (hook)
        use(jni, NULL, NULL);
}
