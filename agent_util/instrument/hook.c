/* Defines the hook class, and introduces it to class loaders. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "output/internal.h"
#include "private.h"

enum loader_tag {
    NOT_ASKED,
    SEES_HOOK,
    REFUSES_HOOK
};

jvmtiEnv *instrument_env;
int instrument_java_version;
bool instrument_archiving, instrument_allows_huge_methods;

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

#define OLDER_NAMES (sizeof older_names / sizeof *older_names)

const char *instrument_hook_name(void)
{
    return hook_name;
}

bool instrument_is_hook(const char *class_name)
{
    return agent_starts_with(class_name, HOOK_PREFIX);
}

static bool get_environment(JNIEnv *jni)
{
    if (!instrument_env && !(instrument_env = agent_tag_env(jni)))
        return false;
    instrument_java_version = agent_java_version(instrument_env);
    return agent_add_capabilities(instrument_env,
                                  &(jvmtiCapabilities){.can_retransform_classes = 1});
}

static void read_flags(JNIEnv *jni)
{
    const char *flags = agent_jvm_flags(instrument_env, jni);
    if (!flags)
        return;
    instrument_allows_huge_methods |= strstr(flags, "-XX:-DontCompileHugeMethods") != NULL;
    instrument_archiving =
        strstr(flags, "-XX:AOTMode=record") || strstr(flags, "-XX:AOTCacheOutput");
    if (instrument_archiving)
        agent_warn("the JVM is recording an AOT cache, so the JDK's core classes get no probes, "
                   "and the classes that do are left out of the cache");
}

static jclass define_class(JNIEnv *jni, const char *name, const unsigned char *data, size_t size,
                           const struct classfile_rename *renames)
{
    struct classfile_bytes bytes;
    if (!classfile_rename(data, size, renames, &bytes)) {
        agent_out_of_memory();
        return NULL;
    }
    /* Only the boot loader, NULL, may define a class in java.lang. The name is given so that other
     * agents see it in ClassFileLoadHook, and leave the class alone. */
    jclass klass = (*jni)->DefineClass(jni, name, NULL, (jbyte *)bytes.data, (jsize)bytes.size);
    free(bytes.data);
    return klass;
}

static jclass define_as(JNIEnv *jni, const char *suffix)
{
    char base_name[sizeof hook_name + 8];
    snprintf(hook_name, sizeof hook_name, HOOK_PREFIX "%s%s", agent_name, suffix);
    snprintf(base_name, sizeof base_name, "%s_base", hook_name);
    struct classfile_rename renames[OLDER_NAMES + 3] = {{"java/lang/Hook", hook_name},
                                                        {"java/lang/HookBase", base_name}};
    for (size_t i = 0, count = 2; i < OLDER_NAMES; i++) {
        if (instrument_java_version < older_names[i].before)
            renames[count++] = older_names[i].rename;
    }
    if (instrument_base_size &&
        !define_class(jni, base_name, instrument_base_bytes, instrument_base_size, renames))
        return NULL;
    return define_class(jni, hook_name, instrument_hook_bytes, instrument_hook_size, renames);
}

/* A second copy of the agent's library finds the name taken. */
static jclass define(JNIEnv *jni)
{
    jclass klass = define_as(jni, "");
    if (!klass) {
        (*jni)->ExceptionClear(jni);
        klass = define_as(jni, "_copy");
    }
    return agent_check_jni(jni, "define the hook class (are two copies of this agent loaded?)")
               ? (*jni)->NewGlobalRef(jni, klass)
               : NULL;
}

jclass instrument_define_hook(JNIEnv *jni)
{
    if (vm_error)
        return hook;
    if (!hook && get_environment(jni)) {
        read_flags(jni);
        hook = define(jni);
    }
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

void instrument_renew_hook(void)
{
    if (hook && !instrument_archiving)
        AGENT_OK((*instrument_env)->RetransformClasses(instrument_env, 1, &hook));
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

bool instrument_is_built_in(JNIEnv *jni, jobject loader)
{
    static const struct agent_filter built_in = {
        .include = "sun.misc.Launcher$;jdk.internal.loader.ClassLoaders$"};
    jclass klass = (*jni)->GetObjectClass(jni, loader);
    char *name = agent_class_name(instrument_env, klass);
    bool is = name && agent_filter_class(&built_in, name);
    free(name);
    (*jni)->DeleteLocalRef(jni, klass);
    return is;
}

/* While a loader is asked, its tag is the asking thread's JNIEnv. Another thread that needs the
 * answer meanwhile asks too, since waiting could deadlock on the loader's own locks. */
const char *instrument_ask_loader(JNIEnv *jni, jobject loader)
{
    jvmtiEnv *jvmti = instrument_env;
    jlong tag, asking = (jlong)(intptr_t)jni;
    if (!loader || !AGENT_OK((*jvmti)->GetTag(jvmti, loader, &tag)))
        return NULL;
    if (tag == asking)
        return instrument_is_built_in(jni, loader)
                   ? NULL
                   : "its loader defined it while being asked for the agent's hook class";
    if (tag != SEES_HOOK && tag != REFUSES_HOOK) {
        AGENT_OK((*jvmti)->SetTag(jvmti, loader, asking));
        tag = ask(jni, loader);
        AGENT_OK((*jvmti)->SetTag(jvmti, loader, tag));
    }
    return tag == REFUSES_HOOK ? "its loader hides the agent's hook class" : NULL;
}
