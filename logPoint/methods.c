/* Which methods a name stands for, so that each call is one hit. */
#include "breakpoints.h"
#include "code.h"

enum kind {
    NO_CODE,
    BRIDGE,    /* calls another overload; to watch both would make two hits of one call */
    FORWARDER, /* like a bridge, but the method that it calls is in another class */
    REAL,
    KINDS
};

static enum kind kind_of(const struct loaded_method *method)
{
    if (method->code.left == 0)
        return NO_CODE;
    if (loaded_is_forwarder(method))
        return FORWARDER;
    return loaded_is_bridge(method) ? BRIDGE : REAL;
}

/* Watches the method if it is of the wanted kind. Returns its kind. */
static enum kind watch_if(jvmtiEnv *jvmti, JNIEnv *jni, struct agent_point *point, jclass named,
                          jmethodID id, enum kind wanted)
{
    jclass declaring;
    struct loaded_class code;
    enum kind kind = NO_CODE;
    if (!AGENT_OK((*jvmti)->GetMethodDeclaringClass(jvmti, id, &declaring)))
        return kind;
    loaded_class_init(&code, jvmti, declaring);
    for (jint i = 0; i < code.method_count; i++) {
        const struct loaded_method *method = &code.methods[i];
        if (method->id != id)
            continue;
        kind = kind_of(method);
        bool is_for_all =
            method->modifiers & JVM_ACC_STATIC || (*jni)->IsSameObject(jni, declaring, named);
        if (kind == wanted)
            add_wish(jni, declaring, (struct wish){point, id, is_for_all ? NULL : named, NULL});
    }
    loaded_class_finish(&code, jvmti);
    (*jni)->DeleteLocalRef(jni, declaring);
    return kind;
}

static void watch_overloads(jvmtiEnv *jvmti, JNIEnv *jni, struct agent_point *point, jclass klass,
                            const char *name)
{
    jint count, modifiers, natives = 0, kinds[KINDS] = {0};
    char *nearest;
    jmethodID *methods = loaded_find_overloads(jvmti, jni, klass, name, &count, &nearest);
    for (jint i = 0; i < count; i++) {
        kinds[watch_if(jvmti, jni, point, klass, methods[i], REAL)]++;
        natives += AGENT_OK((*jvmti)->GetMethodModifiers(jvmti, methods[i], &modifiers)) &&
                   modifiers & JVM_ACC_NATIVE;
    }
    for (jint i = 0; i < count && !kinds[REAL] && !kinds[FORWARDER]; i++)
        watch_if(jvmti, jni, point, klass, methods[i], BRIDGE);
    if (kinds[NO_CODE] == count)
        agent_point_lacks(point, count ? "bytecode in its abstract or native method" : "method",
                          count ? NULL : nearest);
    else if (natives)
        agent_point_misses(point, "calls of the overloads that are native");
    free(methods);
    free(nearest);
}

static bool has_method(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass, const char *name)
{
    jint count;
    free(loaded_find_overloads(jvmti, jni, klass, name, &count, NULL));
    return count > 0;
}

void watch_methods(jvmtiEnv *jvmti, JNIEnv *jni, struct agent_point *point, jclass klass)
{
    /* In a Clojure function `invoke` only calls `invokeStatic`, and callers may skip `invoke`. */
    bool is_front =
        strcmp(point->member, "invoke") == 0 && has_method(jvmti, jni, klass, "invokeStatic");
    watch_overloads(jvmti, jni, point, klass, is_front ? "invokeStatic" : point->member);
}

void watch_clojure_function(jvmtiEnv *jvmti, JNIEnv *jni, struct agent_point *point, jclass klass)
{
    if (has_method(jvmti, jni, klass, "invokeStatic"))
        watch_overloads(jvmti, jni, point, klass, "invokeStatic");
}
