/* The referee: an agent that stands between the JVM and an answer, to see what JVMTI allocates.
 *
 * A JavaVM and a jvmtiEnv are each a pointer to a table of functions. The referee points the JavaVM
 * at a copy of its table with another GetEnv, which does the same to each new environment. */
#include <stdatomic.h>
#include <stdio.h>

#include "referee.h"

struct watched_environment {
    struct jvmtiInterface_1_ functions; /* first, so that the environment points to this struct */
    jvmtiEventClassFileLoadHook answers_hook;
};

/* The JVM's own functions, which are the same for every environment. */
static const struct JNIInvokeInterface_ *real_vm;
static const struct jvmtiInterface_1_ *_Atomic real;

/* Each wrapper below has the name of the function that it stands for, so __func__ names that. */
#define NOTE_ARRAY(items, count) blocks_add(JVMTI, __func__, items, (count) * sizeof(items)[0])
#define NOTE_TEXT(place) note_text(__func__, place)

/* The place is NULL for an optional result that the answer did not want. */
static void note_text(const char *function, char **place)
{
    if (place && *place)
        blocks_add(JVMTI, function, *place, strlen(*place) + 1);
}

/* Defines a wrapper: it calls the JVM, and if that succeeds, makes the notes. */
#define WRAP(function, parameters, arguments, notes)                                               \
    static jvmtiError JNICALL function parameters                                                  \
    {                                                                                              \
        jvmtiError error = real->function arguments;                                               \
        if (error == JVMTI_ERROR_NONE) {                                                           \
            notes;                                                                                 \
        }                                                                                          \
        return error;                                                                              \
    }

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-sizeof-expression): types are parameters here */
#define WRAP_ARRAY(function, Item) \
    WRAP(function, (jvmtiEnv *env, jint *count, Item **items), (env, count, items), \
         NOTE_ARRAY(*items, *count))
#define WRAP_ARRAY_OF(function, Subject, Item) \
    WRAP(function, (jvmtiEnv *env, Subject subject, jint *count, Item **items), \
         (env, subject, count, items), NOTE_ARRAY(*items, *count))
#define WRAP_TEXT_OF(function, Subject) \
    WRAP(function, (jvmtiEnv *env, Subject subject, char **text), (env, subject, text), \
         NOTE_TEXT(text))

WRAP_ARRAY(GetAllThreads, jthread)
WRAP_ARRAY(GetLoadedClasses, jclass)
WRAP_ARRAY_OF(GetBytecodes, jmethodID, unsigned char)
WRAP_ARRAY_OF(GetClassFields, jclass, jfieldID)
WRAP_ARRAY_OF(GetClassLoaderClasses, jobject, jclass)
WRAP_ARRAY_OF(GetClassMethods, jclass, jmethodID)
WRAP_ARRAY_OF(GetImplementedInterfaces, jclass, jclass)
WRAP_ARRAY_OF(GetLineNumberTable, jmethodID, jvmtiLineNumberEntry)
WRAP_ARRAY_OF(GetOwnedMonitorInfo, jthread, jobject)
WRAP_ARRAY_OF(GetOwnedMonitorStackDepthInfo, jthread, jvmtiMonitorStackDepthInfo)
WRAP_TEXT_OF(GetErrorName, jvmtiError)
WRAP_TEXT_OF(GetSourceFileName, jclass)
WRAP_TEXT_OF(GetSystemProperty, const char *)

WRAP(Allocate, (jvmtiEnv *env, jlong size, unsigned char **bytes), (env, size, bytes),
     NOTE_ARRAY(*bytes, size))
WRAP(GetClassSignature, (jvmtiEnv *env, jclass klass, char **signature, char **generic),
     (env, klass, signature, generic),
     NOTE_TEXT(signature); NOTE_TEXT(generic))
WRAP(GetMethodName, (jvmtiEnv *env, jmethodID method, char **name, char **type, char **generic),
     (env, method, name, type, generic),
     NOTE_TEXT(name); NOTE_TEXT(type); NOTE_TEXT(generic))
WRAP(GetFieldName,
     (jvmtiEnv *env, jclass klass, jfieldID field, char **name, char **type, char **generic),
     (env, klass, field, name, type, generic),
     NOTE_TEXT(name); NOTE_TEXT(type); NOTE_TEXT(generic))
WRAP(GetThreadInfo, (jvmtiEnv *env, jthread thread, jvmtiThreadInfo *info), (env, thread, info),
     NOTE_TEXT(&info->name))
WRAP(GetThreadGroupInfo, (jvmtiEnv *env, jthreadGroup group, jvmtiThreadGroupInfo *info),
     (env, group, info),
     NOTE_TEXT(&info->name))
WRAP(GetSystemProperties, (jvmtiEnv *env, jint *count, char ***names), (env, count, names),
     NOTE_ARRAY(*names, *count);
     for (jint i = 0; i < *count; i++)
         NOTE_TEXT(&(*names)[i]))
WRAP(GetLocalVariableTable,
     (jvmtiEnv *env, jmethodID method, jint *count, jvmtiLocalVariableEntry **table),
     (env, method, count, table),
     NOTE_ARRAY(*table, *count);
     for (jint i = 0; i < *count; i++) {
         NOTE_TEXT(&(*table)[i].name);
         NOTE_TEXT(&(*table)[i].signature);
         NOTE_TEXT(&(*table)[i].generic_signature);
     })
WRAP(GetAllStackTraces, (jvmtiEnv *env, jint depth, jvmtiStackInfo **stacks, jint *count),
     (env, depth, stacks, count),
     NOTE_ARRAY(*stacks, *count))
WRAP(GetThreadListStackTraces,
     (jvmtiEnv *env, jint count, const jthread *threads, jint depth, jvmtiStackInfo **stacks),
     (env, count, threads, depth, stacks),
     NOTE_ARRAY(*stacks, count))
WRAP(GetObjectMonitorUsage, (jvmtiEnv *env, jobject object, jvmtiMonitorUsage *usage),
     (env, object, usage),
     NOTE_ARRAY(usage->waiters, usage->waiter_count);
     NOTE_ARRAY(usage->notify_waiters, usage->notify_waiter_count))
WRAP(GetObjectsWithTags,
     (jvmtiEnv *env, jint wanted_count, const jlong *wanted, jint *count, jobject **objects,
      jlong **tags),
     (env, wanted_count, wanted, count, objects, tags),
     if (objects)
         NOTE_ARRAY(*objects, *count);
     if (tags)
         NOTE_ARRAY(*tags, *count))
/* NOLINTEND(bugprone-macro-parentheses, bugprone-sizeof-expression) */
/* clang-format on */

static jvmtiError JNICALL Deallocate(jvmtiEnv *env, unsigned char *address)
{
    return blocks_release(JVMTI, address) ? real->Deallocate(env, address) : JVMTI_ERROR_NONE;
}

static void JNICALL on_class_file_load(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader,
                                       const char *name, jobject domain, jint size,
                                       const unsigned char *data, jint *new_size,
                                       unsigned char **new_data)
{
    const struct watched_environment *watched = (const struct watched_environment *)*env;
    watched->answers_hook(env, jni, redefined, loader, name, domain, size, data, new_size,
                          new_data);
    if (*new_data)
        blocks_give_to_jvm(*new_data);
}

static jvmtiError JNICALL SetEventCallbacks(jvmtiEnv *env, const jvmtiEventCallbacks *callbacks,
                                            jint size)
{
    if (!callbacks || size != sizeof *callbacks || !callbacks->ClassFileLoadHook)
        return real->SetEventCallbacks(env, callbacks, size);
    jvmtiEventCallbacks changed = *callbacks;
    ((struct watched_environment *)*env)->answers_hook = callbacks->ClassFileLoadHook;
    changed.ClassFileLoadHook = on_class_file_load;
    return real->SetEventCallbacks(env, &changed, size);
}

static void put_in_wrappers(struct jvmtiInterface_1_ *functions)
{
    functions->Allocate = Allocate;
    functions->Deallocate = Deallocate;
    functions->GetAllStackTraces = GetAllStackTraces;
    functions->GetAllThreads = GetAllThreads;
    functions->GetBytecodes = GetBytecodes;
    functions->GetClassFields = GetClassFields;
    functions->GetClassLoaderClasses = GetClassLoaderClasses;
    functions->GetClassMethods = GetClassMethods;
    functions->GetClassSignature = GetClassSignature;
    functions->GetErrorName = GetErrorName;
    functions->GetFieldName = GetFieldName;
    functions->GetImplementedInterfaces = GetImplementedInterfaces;
    functions->GetLineNumberTable = GetLineNumberTable;
    functions->GetLoadedClasses = GetLoadedClasses;
    functions->GetLocalVariableTable = GetLocalVariableTable;
    functions->GetMethodName = GetMethodName;
    functions->GetObjectMonitorUsage = GetObjectMonitorUsage;
    functions->GetObjectsWithTags = GetObjectsWithTags;
    functions->GetOwnedMonitorInfo = GetOwnedMonitorInfo;
    functions->GetOwnedMonitorStackDepthInfo = GetOwnedMonitorStackDepthInfo;
    functions->GetSourceFileName = GetSourceFileName;
    functions->GetSystemProperties = GetSystemProperties;
    functions->GetSystemProperty = GetSystemProperty;
    functions->GetThreadGroupInfo = GetThreadGroupInfo;
    functions->GetThreadInfo = GetThreadInfo;
    functions->GetThreadListStackTraces = GetThreadListStackTraces;
    functions->SetEventCallbacks = SetEventCallbacks;
}

static jint JNICALL GetEnv(JavaVM *vm, void **result, jint version)
{
    jint status = real_vm->GetEnv(vm, result, version);
    bool is_jvmti = (version & JVMTI_VERSION_MASK_INTERFACE_TYPE) == JVMTI_VERSION_INTERFACE_JVMTI;
    struct watched_environment *watched =
        status == JNI_OK && is_jvmti ? calloc(1, sizeof *watched) : NULL;
    if (watched) {
        jvmtiEnv *env = *result;
        real = *env;
        watched->functions = **env;
        put_in_wrappers(&watched->functions);
        *env = &watched->functions;
    }
    return status;
}

/* Only the first finding is printed: the others often follow from it. */
bool referee_demand(bool condition, const char *finding)
{
    static atomic_flag has_reported = ATOMIC_FLAG_INIT;
    if (!condition && !atomic_flag_test_and_set(&has_reported))
        printf("REFEREE: %s\n", finding);
    return condition;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    static struct JNIInvokeInterface_ functions;
    real_vm = *vm;
    functions = **vm;
    functions.GetEnv = GetEnv;
    *vm = &functions;
    setvbuf(stdout, NULL, _IONBF, 0); /* as on a terminal, a program sees a line at once */
    return JNI_OK;
}

/* The JVM calls this after every agent's VMDeath. */
JNIEXPORT void JNICALL Agent_OnUnload(JavaVM *vm)
{
    blocks_inspect();
    fputs("REFEREE: done\n", stdout);
}
