/* FindClass and GetFieldID would initialise a class, and so run Java code. The fields are therefore
 * looked up through JVMTI, among the classes that are loaded already. */
#include <stdlib.h>
#include <string.h>

#include "jdk_fields.h"

#define CONCURRENT "java/util/concurrent/"
#define QUEUED CONCURRENT "locks/AbstractQueuedSynchronizer"
#define LONG_QUEUED CONCURRENT "locks/AbstractQueuedLongSynchronizer"
#define MAP CONCURRENT "ConcurrentHashMap"
#define CONTAINERS "jdk/internal/vm/ThreadContainers"
#define FLOCK "jdk/internal/misc/ThreadFlock"

static const struct {
    const char *class_name, *name;
} wanted[JDK_FIELDS] = {
    [THREAD_BLOCKER] = {"java/lang/Thread", "parkBlocker"},
    [LOCK_OWNER] = {CONCURRENT "locks/AbstractOwnableSynchronizer", "exclusiveOwnerThread"},
    [CONDITION_LOCK] = {QUEUED "$ConditionObject", "this$0"},
    [QUEUE_TAIL] = {QUEUED, "tail"},
    [QUEUE_PREVIOUS] = {QUEUED "$Node", "prev"},
    [QUEUE_WAITER] = {QUEUED "$Node", "waiter"},
    [LONG_CONDITION_LOCK] = {LONG_QUEUED "$ConditionObject", "this$0"},
    [LONG_QUEUE_TAIL] = {LONG_QUEUED, "tail"},
    [LONG_QUEUE_PREVIOUS] = {LONG_QUEUED "$Node", "prev"},
    [LONG_QUEUE_WAITER] = {LONG_QUEUED "$Node", "waiter"},

    [VIRTUAL_THREAD_CONTINUATION] = {"java/lang/VirtualThread", "cont"},
    [ROOT_THREADS] = {CONTAINERS "$RootContainer$TrackingRootContainer", "VTHREADS"},
    [CONTAINER_REGISTRY] = {CONTAINERS, "CONTAINER_REGISTRY"},
    [REFERENT] = {"java/lang/ref/Reference", "referent"},
    [POOL_THREADS] = {"jdk/internal/vm/SharedThreadContainer", "virtualThreads"},
    [EXECUTOR_THREADS] = {CONCURRENT "ThreadPerTaskExecutor", "threads"},
    [THREAD_SCOPE] = {"java/lang/Thread", "headStackableScopes"},
    [SCOPE_PREVIOUS] = {"jdk/internal/vm/StackableScope", "previous"},
    [SCOPE_FLOCK] = {FLOCK "$ThreadContainerImpl", "flock"},
    [FLOCK_THREADS] = {FLOCK, "threads"},

    [SET_MAP] = {MAP "$CollectionView", "map"},
    [MAP_TABLE] = {MAP, "table"},
    [NODE_KEY] = {MAP "$Node", "key"},
    [NODE_NEXT] = {MAP "$Node", "next"},
    [NODE_NEW_TABLE] = {MAP "$ForwardingNode", "nextTable"},
    [NODE_TREE] = {MAP "$TreeBin", "first"},
};

/* The names before JDK 14, where those differ. */
static const char *const older_names[JDK_FIELDS] = {
    [QUEUE_WAITER] = "thread",
    [LONG_QUEUE_WAITER] = "thread",
};

/* Only a report touches this. The boot loader's classes are never unloaded, so a field that has
 * been found stays valid. */
static struct {
    jclass klass; /* a global reference */
    jfieldID id;
} found[JDK_FIELDS];

static bool is_named(const struct agent_field *candidate, const char *name)
{
    return name && strcmp(candidate->name, name) == 0;
}

static void find_in_class(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass, enum jdk_field field)
{
    jint count;
    struct agent_field *all = agent_class_fields(jvmti, klass, &count);
    for (const struct agent_field *at = all; count > 0 && !found[field].klass; at++, count--) {
        bool is_reference = *at->descriptor == 'L' || *at->descriptor == '[';
        if (is_reference &&
            (is_named(at, wanted[field].name) || is_named(at, older_names[field]))) {
            found[field].klass = (*jni)->NewGlobalRef(jni, klass);
            found[field].id = at->id;
        }
    }
    free(all);
}

void find_jdk_fields(jvmtiEnv *jvmti, JNIEnv *jni)
{
    jint count = 0;
    jclass *classes = NULL;
    if ((*jni)->PushLocalFrame(jni, 16) != JNI_OK)
        return;
    AGENT_OK((*jvmti)->GetClassLoaderClasses(jvmti, NULL /* the boot loader */, &count, &classes));
    agent_declare_references(jni, count);
    for (jint i = 0; i < count; i++) {
        char *name = agent_class_name(jvmti, classes[i]);
        for (enum jdk_field field = 0; name && field < JDK_FIELDS; field++) {
            if (!found[field].klass && strcmp(name, wanted[field].class_name) == 0)
                find_in_class(jvmti, jni, classes[i], field);
        }
        free(name);
    }
    agent_release(jvmti, classes);
    (*jni)->PopLocalFrame(jni, NULL);
}

jclass class_with(enum jdk_field field)
{
    return found[field].klass;
}

bool has_field(JNIEnv *jni, jobject object, enum jdk_field field)
{
    return object && found[field].klass && (*jni)->IsInstanceOf(jni, object, found[field].klass);
}

jobject read_field(JNIEnv *jni, jobject object, enum jdk_field field)
{
    return has_field(jni, object, field) ? (*jni)->GetObjectField(jni, object, found[field].id)
                                         : NULL;
}

jobject read_static_field(JNIEnv *jni, enum jdk_field field)
{
    jclass klass = found[field].klass;
    return klass ? (*jni)->GetStaticObjectField(jni, klass, found[field].id) : NULL;
}

jobject follow_field(JNIEnv *jni, jobject object, enum jdk_field field)
{
    jobject value = read_field(jni, object, field);
    (*jni)->DeleteLocalRef(jni, object);
    return value;
}
