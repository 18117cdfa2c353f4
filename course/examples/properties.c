/* properties: lists the JVM's system properties, and changes one.
 *
 * JVMTI has only those that the JVM itself knows, and can change them only in the OnLoad phase. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include <jvmti.h>

static jvmtiEnv *jvmti;

static bool ok(jvmtiError error)
{
    if (error != JVMTI_ERROR_NONE)
        fprintf(stderr, "ERROR: JVMTI error %d\n", error);
    return error == JVMTI_ERROR_NONE;
}

static bool print_colours(void)
{
    jint count;
    char **names, *value;
    if (!ok((*jvmti)->GetSystemProperties(jvmti, &count, &names)))
        return false;
    for (jint i = 0; i < count; i++) {
        if (strstr(names[i], "colour") &&
            ok((*jvmti)->GetSystemProperty(jvmti, names[i], &value))) {
            printf("%s was %s\n", names[i], value);
            ok((*jvmti)->Deallocate(jvmti, (unsigned char *)value));
        }
        ok((*jvmti)->Deallocate(jvmti, (unsigned char *)names[i])); /* each name, then the list */
    }
    return ok((*jvmti)->Deallocate(jvmti, (unsigned char *)names));
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    bool ready = (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK &&
                 print_colours() && ok((*jvmti)->SetSystemProperty(jvmti, "colour", "green"));
    return ready ? JNI_OK : JNI_ERR;
}
