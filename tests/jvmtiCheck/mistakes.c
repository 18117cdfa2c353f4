/* An agent that makes the mistake that its option names. A comment marks the line of each. The
 * cases whose names begin with "right" come close to a mistake, and are none. */
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <jvmti.h>

#ifndef _WIN32
#include <pthread.h>
#endif

#define CALL(function, ...) (*jvmti)->function(jvmti, __VA_ARGS__)
#define FREE(memory) CALL(Deallocate, (unsigned char *)(memory))

static char chosen[40];
static JavaVM *java;
static jvmtiEnv *jvmti;
static JNIEnv *main_jni;
static jrawMonitorID first, second, gate;
static jmethodID old_method;
static jfieldID old_field;
static jweak old_class;
static char *kept[20], *once;
static atomic_int workers, holders;

static bool is(const char *name)
{
    return strcmp(chosen, name) == 0;
}

static void say(const char *what, long long number)
{
    printf("%s %lld\n", what, number);
    fflush(stdout);
}

static void nest(jrawMonitorID outer, jrawMonitorID inner, bool meets_other)
{
    CALL(RawMonitorEnter, outer);
    for (holders += meets_other; meets_other && holders < 2;)
        continue;
    if (CALL(RawMonitorEnter, inner) == JVMTI_ERROR_NONE) /* orders deadlock */
        CALL(RawMonitorExit, inner);
    CALL(RawMonitorExit, outer);
}

static void JNICALL nest_backwards(jvmtiEnv *env, JNIEnv *jni, void *argument)
{
    say("same environment", env == jvmti && argument == &second);
    nest(second, first, true);
}

static void JNICALL hold_gate_for_long(jvmtiEnv *env, JNIEnv *jni, void *argument)
{
    CALL(RawMonitorEnter, gate);
    holders++;
    sleep(3);
    CALL(RawMonitorExit, gate);
}

static void start_thread(JNIEnv *jni, jvmtiStartFunction function)
{
    jclass klass = (*jni)->FindClass(jni, "java/lang/Thread");
    jthread thread =
        (*jni)->NewObject(jni, klass, (*jni)->GetMethodID(jni, klass, "<init>", "()V"));
    CALL(RunAgentThread, thread, function, &second, JVMTI_THREAD_NORM_PRIORITY);
}

static void misuse_memory(char *name)
{
    if (is("twice")) {
        FREE(name); /* first-free */
        FREE(name); /* twice */
    } else if (is("written")) {
        FREE(name); /* written */
        name[0] = 'x';
    } else if (is("foreign")) {
        FREE(name + 1); /* foreign */
        FREE(name);
    } else if (is("right-cache") || is("right-unload")) {
        kept[workers - 1] = name;
    } else if (is("free")) {
        free(name);
    } else if (!is("leak")) {
        FREE(name);
    }
}

static void JNICALL on_thread_start(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
    jvmtiThreadInfo info;
    if (CALL(GetThreadInfo, thread, &info) != JVMTI_ERROR_NONE) /* leak free */
        return;
    if (strcmp(info.name, "worker") != 0) {
        FREE(info.name);
        return;
    }
    workers++;
    misuse_memory(info.name);
    jlong tag;
    if (is("capability"))
        CALL(GetThreadCpuTime, thread, &tag); /* capability */
    if (is("holding") && workers == 20)
        CALL(RawMonitorEnter, first); /* holding */
    if (is("object-free"))
        CALL(SetTag, (*jni)->NewIntArray(jni, 1), 1);
}

static void JNICALL on_class_prepare(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass klass)
{
    char *text;
    if (CALL(GetClassSignature, klass, &text, NULL) != JVMTI_ERROR_NONE)
        return;
    bool is_plugin = strcmp(text, "LMistaken$Plugin;") == 0;
    FREE(text);
    if (!is_plugin)
        return;
    jint count, modifiers;
    jfieldID *fields;
    jmethodID *methods;
    if (old_method && is("method"))
        say("error", CALL(GetMethodModifiers, old_method, &modifiers)); /* method */
    jclass other = (*jni)->GetObjectClass(jni, thread);
    CALL(GetClassFields, other, &count, &fields); /* so that no ID of this class is made later */
    FREE(fields);
    if (old_method && is("field"))
        say("error", CALL(GetFieldModifiers, other, old_field, &modifiers)); /* field */
    if (old_method && is("weak"))
        CALL(GetFieldModifiers, old_class, old_field, &modifiers); /* weak */
    CALL(GetClassFields, klass, &count, &fields);
    CALL(GetClassMethods, klass, &count, &methods);
    old_field = fields[0];
    old_method = methods[0];
    old_class = (*jni)->NewWeakGlobalRef(jni, klass);
    FREE(fields);
    FREE(methods);
    jvmtiLocalVariableEntry *table = NULL;
    if (is("inner"))
        CALL(GetLocalVariableTable, old_method, &count, &table); /* inner */
    FREE(table);
}

static void JNICALL on_class_file(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader,
                                  const char *name, jobject domain, jint size,
                                  const unsigned char *data, jint *new_size,
                                  unsigned char **new_data)
{ /* class-data */
    static unsigned char buffer[10000];
    if (is("class-data") && name && strcmp(name, "Mistaken$Plugin") == 0) {
        *new_data = memcpy(buffer, data, size);
        *new_size = size;
    }
}

static void JNICALL on_gc_finish(jvmtiEnv *env)
{
    jint count;
    JNIEnv *jni;
    if (is("gc-jvmti"))
        CALL(GetFrameCount, NULL, &count); /* gc-jvmti */
    if (is("gc-jni"))
        (*main_jni)->FindClass(main_jni, "Mistaken"); /* gc-jni */
    if (is("gc-attach"))
        (*java)->AttachCurrentThread(java, (void **)&jni, NULL); /* gc-attach */
    if (CALL(RawMonitorEnter, gate) == JVMTI_ERROR_NONE)         /* gc-lock */
        CALL(RawMonitorExit, gate);
}

static void JNICALL on_object_free(jvmtiEnv *env, jlong tag)
{
    jint count;
    CALL(GetAvailableProcessors, &count); /* object-free */
}

static jint JNICALL on_object(jlong class_tag, jlong size, jlong *tag, jint length, void *jni)
{
    (*(JNIEnv *)jni)->NewStringUTF(jni, "text"); /* heap-jni */
    return JVMTI_VISIT_ABORT;
}

static jvmtiIterationControl JNICALL on_instance(jlong class_tag, jlong size, jlong *tag, void *sum)
{
    ++*(long long *)sum;
    return JVMTI_ITERATION_CONTINUE;
}

static jvmtiIterationControl JNICALL on_root(jvmtiHeapRootKind kind, jlong class_tag, jlong size,
                                             jlong *tag, void *sum)
{
    return on_instance(class_tag, size, tag, sum);
}

static jvmtiIterationControl JNICALL on_reference(jvmtiObjectReferenceKind kind, jlong class_tag,
                                                  jlong size, jlong *tag, jlong referrer,
                                                  jint index, void *sum)
{
    *(long long *)sum += kind == JVMTI_REFERENCE_ARRAY_ELEMENT ? index : 0;
    return JVMTI_ITERATION_IGNORE;
}

/* The heap functions of JVMTI 1.0, which no other agent here uses. */
static void walk_the_old_way(JNIEnv *jni)
{
    jclass klass = (*jni)->FindClass(jni, "Mistaken");
    jobject array = (*jni)->NewObjectArray(jni, 5, klass, (*jni)->AllocObject(jni, klass));
    long long instances = 0, tagged = 0, indexes = 0, roots = 0;
    CALL(SetTag, array, 1);
    CALL(IterateOverInstancesOfClass, klass, JVMTI_HEAP_OBJECT_EITHER, on_instance, &instances);
    CALL(IterateOverHeap, JVMTI_HEAP_OBJECT_TAGGED, on_instance, &tagged);
    CALL(IterateOverObjectsReachableFromObject, array, on_reference, &indexes);
    CALL(IterateOverReachableObjects, on_root, NULL, NULL, &roots);
    printf("walks %lld %lld %lld %d\n", instances, tagged, indexes, roots > 100);
}

static void ask_for_inherited_fields(JNIEnv *jni)
{
    jclass list = (*jni)->FindClass(jni, "java/util/ArrayList");
    jclass stream = (*jni)->FindClass(jni, "java/io/ObjectOutputStream");
    jint of_class = 0, of_interface = 0;
    CALL(GetFieldModifiers, list, (*jni)->GetFieldID(jni, list, "modCount", "I"), &of_class);
    CALL(GetFieldModifiers, stream, (*jni)->GetStaticFieldID(jni, stream, "TC_NULL", "B"),
         &of_interface);
    jclass thrown = (*jni)->FindClass(jni, "java/lang/Throwable"); /* JDK 8 hides this field */
    jfieldID hidden = (*jni)->GetFieldID(jni, thrown, "backtrace", "Ljava/lang/Object;");
    CALL(GetFieldModifiers, thrown, hidden, &(jint){0});
    printf("modifiers %d %d\n", (int)of_class, (int)of_interface);
}

#ifndef _WIN32
static void *run_unattached(void *unused)
{
    jint count;
    CALL(GetFrameCount, NULL, &count); /* thread */
    return NULL;
}
#endif

static void misuse_monitors(JNIEnv *jni)
{
    if (is("right-gate") || is("gc-lock"))
        CALL(RawMonitorEnter, gate);
    if (is("gc-lock"))
        (*jvmti)->ForceGarbageCollection(jvmti);
    if (is("right-slow"))
        start_thread(jni, hold_gate_for_long);
    while (is("right-slow") && holders == 0)
        continue;
    if (is("orders") || is("right-gate")) {
        nest(first, second, false);
        nest(second, first, false);
    }
    if (is("right-gate") || is("gc-lock"))
        CALL(RawMonitorExit, gate);
    if (is("deadlock")) {
        start_thread(jni, nest_backwards);
        nest(first, second, true);
    }
}

static void enable(jvmtiEvent event)
{
    CALL(SetEventNotificationMode, JVMTI_ENABLE, event, NULL); /* enable */
}

static void JNICALL on_vm_init(jvmtiEnv *env, JNIEnv *jni, jthread thread)
{
    main_jni = jni;
    enable(JVMTI_EVENT_THREAD_START);
    enable(JVMTI_EVENT_CLASS_PREPARE);
    enable(JVMTI_EVENT_CLASS_FILE_LOAD_HOOK);
    enable(JVMTI_EVENT_GARBAGE_COLLECTION_FINISH);
    if (is("object-free"))
        enable(JVMTI_EVENT_OBJECT_FREE);
    if (is("event-capability"))
        enable(JVMTI_EVENT_METHOD_ENTRY);
    if (is("no-callback") || is("right-disabled"))
        enable(JVMTI_EVENT_THREAD_END);
    if (is("right-disabled"))
        CALL(SetEventNotificationMode, JVMTI_DISABLE, JVMTI_EVENT_THREAD_END, NULL);
    if (is("right-cleared"))
        CALL(SetEventCallbacks, NULL, 0);
    if (is("replaced")) {
        jvmtiEventCallbacks fewer = {.ThreadStart = on_thread_start,
                                     .ClassPrepare = on_class_prepare,
                                     .ClassFileLoadHook = on_class_file};
        CALL(SetEventCallbacks, &fewer, sizeof fewer);
    }
    if (is("heap-jni"))
        CALL(IterateThroughHeap, 0, NULL,
             &(jvmtiHeapCallbacks){.heap_iteration_callback = on_object}, jni);
    if (is("right-walks"))
        walk_the_old_way(jni);
    if (is("right-inherited"))
        ask_for_inherited_fields(jni);
    misuse_monitors(jni);
#ifndef _WIN32
    pthread_t other;
    if (is("thread") && pthread_create(&other, NULL, run_unattached, NULL) == 0)
        pthread_join(other, NULL);
#endif
}

static void use_a_disposed_environment(void)
{
    jvmtiEnv *other;
    jint version;
    (*java)->GetEnv(java, (void **)&other, JVMTI_VERSION_1_2);
    (*other)->DisposeEnvironment(other);
    say("error", (*other)->GetVersionNumber(other, &version)); /* disposed */
}

static jint set_up(JavaVM *vm, const char *args, bool is_attach)
{
    snprintf(chosen, sizeof chosen, "%s", args ? args : "");
    java = vm;
    jvmtiCapabilities capabilities = {.can_tag_objects = 1,
                                      .can_access_local_variables = !is_attach,
                                      .can_generate_object_free_events = 1,
                                      .can_generate_garbage_collection_events = 1};
    jvmtiEventCallbacks callbacks = {.VMInit = on_vm_init,
                                     .ThreadStart = on_thread_start,
                                     .ClassPrepare = on_class_prepare,
                                     .ClassFileLoadHook = on_class_file,
                                     .ObjectFree = on_object_free,
                                     .GarbageCollectionFinish = on_gc_finish};
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK ||
        CALL(AddCapabilities, &capabilities) || CALL(CreateRawMonitor, "first", &first) ||
        CALL(CreateRawMonitor, "second", &second) || CALL(CreateRawMonitor, "gate", &gate) ||
        CALL(SetEventCallbacks, &callbacks, sizeof callbacks))
        return JNI_ERR;
    enable(JVMTI_EVENT_VM_INIT);
    jint count;
    jclass *classes;
    if (is("phase") || is("crash"))
        CALL(GetLoadedClasses, &count, &classes); /* phase crash */
    if (is("crash"))
        _Exit(9);
    if (is("disposed"))
        use_a_disposed_environment();
    if (is("right-once"))
        CALL(GetSystemProperty, "java.home", &once); /* right-once */
    return JNI_OK;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    return set_up(vm, args, false);
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *args, void *reserved)
{
    return set_up(vm, args, true);
}

JNIEXPORT void JNICALL Agent_OnUnload(JavaVM *vm)
{
    for (int i = 0; i < 20 && is("right-unload"); i++)
        FREE(kept[i]);
    if (is("dead"))
        CALL(DestroyRawMonitor, first); /* dead */
}
