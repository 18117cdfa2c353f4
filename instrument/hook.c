/* Defines the hook class, and introduces it to class loaders. */
#include <stdio.h>
#include <stdlib.h>

#include "hook.h"

enum loader_tag {
    NOT_ASKED,
    SEES_HOOK,
    REFUSES_HOOK
};

jvmtiEnv *instrument_env;
int instrument_java_version;

/* Set before any event is enabled, and then never changed. */
static char hook_name[128];
static jclass hook, vm_error;
static jmethodID find_from;

/* Hooks are written with today's names. These are the older ones, and the JDK that ended each. */
static const struct {
    int before;
    struct classfile_rename rename;
} older_names[] = {
    {9, {"jdk/internal/misc/Unsafe", "sun/misc/Unsafe"}},
    {9, {"Ljdk/internal/misc/Unsafe;", "Lsun/misc/Unsafe;"}},
    {9, {"()Ljdk/internal/misc/Unsafe;", "()Lsun/misc/Unsafe;"}},
    {9, {"compareAndSetLong", "compareAndSwapLong"}},
    {9, {"Ljdk/internal/vm/annotation/ForceInline;", "Ljava/lang/invoke/ForceInline;"}},
    {9, {"Ljdk/internal/vm/annotation/DontInline;", "Ljava/lang/invoke/DontInline;"}},
    {13, {"Ljdk/internal/vm/annotation/Hidden;", "Ljava/lang/invoke/LambdaForm$Hidden;"}},
    {19, {"currentCarrierThread", "currentThread"}},
};

enum {
    OLDER_NAMES = sizeof older_names / sizeof *older_names
};

const char *instrument_hook_name(void)
{
    return hook_name;
}

static bool get_environment(JNIEnv *jni)
{
    JavaVM *vm;
    if (!instrument_env &&
        ((*jni)->GetJavaVM(jni, &vm) != JNI_OK ||
         (*vm)->GetEnv(vm, (void **)&instrument_env, JVMTI_VERSION_1_2) != JNI_OK))
        return agent_fail("This JVM has no JVMTI 1.2");
    jvmtiEnv *jvmti = instrument_env;
    jvmtiCapabilities capabilities = {.can_tag_objects = 1, .can_retransform_classes = 1};
    instrument_java_version = agent_java_version(jvmti);
    return AGENT_OK((*jvmti)->AddCapabilities(jvmti, &capabilities));
}

static jclass define(JNIEnv *jni)
{
    snprintf(hook_name, sizeof hook_name, HOOK_PREFIX "%s", agent_name());
    struct classfile_rename renames[OLDER_NAMES + 2] = {{"java/lang/Hook", hook_name}};
    for (size_t i = 0, count = 1; i < OLDER_NAMES; i++) {
        if (instrument_java_version < older_names[i].before)
            renames[count++] = older_names[i].rename;
    }
    struct classfile_bytes bytes;
    if (!classfile_rename(instrument_hook_bytes, instrument_hook_size, renames, &bytes)) {
        agent_out_of_memory();
        return NULL;
    }
    /* Only the boot loader, NULL, may define a class in java.lang. */
    jclass klass =
        (*jni)->DefineClass(jni, hook_name, NULL, (jbyte *)bytes.data, (jsize)bytes.size);
    free(bytes.data);
    if (!agent_check_jni(jni, "define the hook class (is another copy of this agent loaded?)"))
        return NULL;
    return (*jni)->NewGlobalRef(jni, klass);
}

jclass instrument_define_hook(JNIEnv *jni)
{
    if (vm_error)
        return hook;
    if (!hook && get_environment(jni))
        hook = define(jni);
    if (!hook)
        return NULL;
    /* Looking up a method runs the class's static initialiser. */
    find_from = (*jni)->GetStaticMethodID(jni, hook, "findFrom",
                                          "(Ljava/lang/ClassLoader;)Ljava/lang/Class;");
    jclass error = find_from ? (*jni)->FindClass(jni, "java/lang/VirtualMachineError") : NULL;
    if (!agent_check_jni(jni, "initialise the hook class"))
        return NULL;
    vm_error = (*jni)->NewGlobalRef(jni, error);
    return vm_error ? hook : NULL;
}

static enum loader_tag ask(JNIEnv *jni, jobject loader)
{
    jobject found = (*jni)->CallStaticObjectMethod(jni, hook, find_from, loader);
    if (!(*jni)->ExceptionCheck(jni)) {
        (*jni)->DeleteLocalRef(jni, found);
        return SEES_HOOK;
    }
    jthrowable thrown = (*jni)->ExceptionOccurred(jni);
    (*jni)->ExceptionClear(jni);
    /* A full stack or heap is no answer from the loader. */
    bool passing = (*jni)->IsInstanceOf(jni, thrown, vm_error);
    (*jni)->DeleteLocalRef(jni, thrown);
    return passing ? NOT_ASKED : REFUSES_HOOK;
}

bool instrument_loader_sees_hook(JNIEnv *jni, jobject loader)
{
    jvmtiEnv *jvmti = instrument_env;
    jlong tag = SEES_HOOK;
    if (loader && AGENT_OK((*jvmti)->GetTag(jvmti, loader, &tag)) && tag == NOT_ASKED) {
        /* Tagged first, in case the loader defines a class in order to answer. */
        AGENT_OK((*jvmti)->SetTag(jvmti, loader, SEES_HOOK));
        tag = ask(jni, loader);
        AGENT_OK((*jvmti)->SetTag(jvmti, loader, tag));
    }
    return tag != REFUSES_HOOK;
}
