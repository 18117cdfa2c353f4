/* An agent that a check loads beside an answer. It writes what the JVM says of the code of each
 * method named step1 to witness.txt: the address and size, and each pc's offset with its methods.
 */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <jvmti.h>

#include <jvmticmlr.h>

static void get_name(jvmtiEnv *jvmti, jmethodID method, char name[100])
{
    char *text = NULL;
    (*jvmti)->GetMethodName(jvmti, method, &text, NULL, NULL);
    snprintf(name, 100, "%s", text ? text : "?");
    (*jvmti)->Deallocate(jvmti, (unsigned char *)text);
}

static void JNICALL on_method_load(jvmtiEnv *jvmti, jmethodID method, jint size,
                                   const void *address, jint map_length,
                                   const jvmtiAddrLocationMap *map, const void *records)
{
    char name[100];
    get_name(jvmti, method, name);
    FILE *file = strcmp(name, "step1") == 0 ? fopen("witness.txt", "w") : NULL;
    if (!file)
        return;
    fprintf(file, "%llu %d\n", (unsigned long long)(uintptr_t)address, (int)size);
    const jvmtiCompiledMethodLoadInlineRecord *record = records; /* HotSpot has no other kind */
    for (const PCStackInfo *pc = record->pcinfo; pc < record->pcinfo + record->numpcs; pc++) {
        fprintf(file, "%d", (int)((const char *)pc->pc - (const char *)address));
        for (jint i = 0; i < pc->numstackframes; i++) {
            get_name(jvmti, pc->methods[i], name);
            fprintf(file, " %s", name);
        }
        fputc('\n', file);
    }
    fclose(file);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    jvmtiEnv *jvmti;
    jvmtiCapabilities capabilities = {.can_generate_compiled_method_load_events = 1};
    jvmtiEventCallbacks callbacks = {.CompiledMethodLoad = on_method_load};
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK ||
        (*jvmti)->AddCapabilities(jvmti, &capabilities) ||
        (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) ||
        (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_COMPILED_METHOD_LOAD,
                                           NULL))
        return JNI_ERR;
    return JNI_OK;
}
