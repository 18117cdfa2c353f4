/* An agent in the manner of the JDK 8 demos, as C and as C++. It knows only agent_util.h. */
#include "agent_util.h"

/* Those agents define these two themselves. */
static void enter_critical_section(jvmtiEnv *jvmti)
{
    stdout_message("[");
}

static void exit_critical_section(jvmtiEnv *jvmti)
{
    stdout_message("]\n");
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    jvmtiEnv *jvmti = NULL;
#ifdef __cplusplus
    vm->GetEnv((void **)&jvmti, JVMTI_VERSION_1);
#else
    (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1);
#endif
    char *token = (char *)allocate(jvmti, 32);
    enter_critical_section(jvmti);
    for (char *rest = options; (rest = get_token(rest, ",", token, 32));) {
        if (strcmp(token, "fail") == 0)
            check_jvmti_error(jvmti, JVMTI_ERROR_WRONG_PHASE, "asked to");
        stdout_message("%s:%d ", token, interested("p/Foo", "run", token, NULL));
    }
    exit_critical_section(jvmti);
    deallocate(jvmti, token);
    add_demo_jar_to_bootclasspath(jvmti, "classic");
    return JNI_OK;
}
