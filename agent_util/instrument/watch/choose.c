/* Which methods, in which classes, a point stands for. */
#include <stdlib.h>

#include "parts.h"

enum {
    MAX_BRIDGES = 8 /* in a row; only a malformed class has more */
};

/* A point, the class that it names, and that class or a subtype of it. */
struct question {
    struct watch_search *search;
    struct agent_point *point;
    jclass named, klass;
};

/* The method that runs for the class under this name and descriptor, or NULL. */
static jmethodID find_method(const struct watch_search *search, jclass klass, const char *name,
                             const char *descriptor)
{
    struct agent_text whole = {0};
    agent_appendf(&whole, "%s%s", name, descriptor);
    if (whole.failed)
        return NULL;
    jint count;
    jmethodID *methods =
        loaded_find_overloads(search->jvmti, search->jni, klass, whole.bytes, &count, NULL);
    jmethodID method = count > 0 ? methods[0] : NULL;
    free(methods);
    agent_text_finish(&whole);
    return method;
}

void watch_keep(struct watch_search *search, jclass klass)
{
    JNIEnv *jni = search->jni;
    if (!agent_grow(&search->chosen, &search->capacity, search->count + 1, sizeof(jclass)))
        return;
    search->chosen[search->count] = (*jni)->NewGlobalRef(jni, klass);
    search->count += search->chosen[search->count] != NULL;
}

static bool is_kept(const struct watch_search *search, jclass klass)
{
    JNIEnv *jni = search->jni;
    size_t rest = search->count;
    while (rest > 0 && !(*jni)->IsSameObject(jni, search->chosen[rest - 1], klass))
        rest--;
    return rest > 0;
}

/* These methods run while a virtual thread is half mounted on its carrier. On JDK 21 a thread that
 * calls JVMTI at that moment waits for itself. */
static const struct agent_filter mounting = {
    .include = "java.lang.VirtualThread;jdk.internal.vm.Continuation;java.lang.Thread.*Interrupt;"
               "java.lang.Thread.*Continuation;java.lang.Thread.setCurrentThread"};

static void add_watch(struct watch_search *search, jclass klass, struct watch watch)
{
    jvmtiEnv *jvmti = search->jvmti;
    if (instrument_java_version >= 19 &&
        agent_filter_method(&mounting, watch.class_name, watch.name)) {
        agent_point_misses(watch.point, "calls of the JDK's methods that switch virtual threads");
        return;
    }
    jlong tag, count = watch_register(watch);
    if (AGENT_OK((*jvmti)->GetTag(jvmti, klass, &tag)) && tag < count &&
        AGENT_OK((*jvmti)->SetTag(jvmti, klass, count)) && (tag == 0 || !is_kept(search, klass)))
        watch_keep(search, klass);
}

static int count_parameters(const char *descriptor)
{
    int count = 0;
    for (const char *type = descriptor + 1; *type && *type != ')'; type = cf_next_type(type))
        count++;
    return count;
}

/* A lambda's class is hidden, and no agent can change it. But its one method only calls the
 * lambda's body, which is a method of the class that made the lambda. */
static void watch_lambda(const struct question *question, const struct loaded_method *front)
{
    struct watch_search *search = question->search;
    jvmtiEnv *jvmti = search->jvmti;
    struct classfile_member body = watch_lambda_body(front);
    jclass host =
        *body.name ? instrument_class_beside(search->jni, question->klass, body.class_name) : NULL;
    jmethodID method = host ? find_method(search, host, body.name, body.descriptor) : NULL;
    jint modifiers;
    if (!method || !AGENT_OK((*jvmti)->GetMethodModifiers(jvmti, method, &modifiers))) {
        agent_point_misses(question->point, "calls of a method reference, such as Prices::net, or "
                                            "of another hidden class: name its method instead");
        return;
    }
    int captured = count_parameters(body.descriptor) - count_parameters(front->descriptor);
    add_watch(search, host,
              (struct watch){.point = question->point,
                             .class_name = body.class_name,
                             .name = body.name,
                             .descriptor = body.descriptor,
                             .is_static = modifiers & JVM_ACC_STATIC,
                             .captured = captured});
}

/* Does the method only call that of a supertype, which has a watch of its own? */
static bool passes_to_watched(const struct question *question, const struct loaded_method *method,
                              jclass declaring)
{
    JNIEnv *jni = question->search->jni;
    struct classfile_member target = watch_super_target(method);
    jclass super = *target.name ? instrument_class_beside(jni, declaring, target.class_name) : NULL;
    return super && (*jni)->IsAssignableFrom(jni, super, question->named);
}

/* An inline function marks its code with a variable, whose name is among the class's constants. */
static void note_kotlin(struct agent_point *point, const struct loaded_method *method)
{
    static const char marker[] = "$i$f$";
    const struct pool *pool = &method->owner->pool;
    for (uint32_t index = 1; index < pool->count; index++) {
        const char *text = cf_pool_text(pool, index);
        if (text && agent_starts_with(text, marker) &&
            strcmp(text + strlen(marker), method->name) == 0)
            agent_point_misses(point, "calls from Kotlin, which copies an inline function to them");
    }
    if (strstr(method->descriptor, "Lkotlin/coroutines/Continuation;)"))
        agent_point_misses(point, "the time for which a Kotlin function is suspended: each "
                                  "resumption counts as a new call, whose arguments are blank");
}

static void take_method(const struct question *question, jmethodID id, int bridges);

static void take_code(const struct question *question, const struct loaded_method *method,
                      jclass declaring, int bridges)
{
    struct watch_search *search = question->search;
    JNIEnv *jni = search->jni;
    struct classfile_member target = watch_bridge_target(method);
    bool is_static = method->modifiers & JVM_ACC_STATIC;
    if (method->modifiers & JVM_ACC_NATIVE) {
        agent_point_misses(question->point, "calls of a native method");
    } else if (method->code.left == 0 || loaded_is_forwarder(method)) {
        return;
    } else if (!instrument_is_modifiable(declaring, method->owner->name)) {
        if (!*target.name)
            watch_lambda(question, method);
    } else if (*target.name) {
        take_method(question, find_method(search, question->klass, target.name, target.descriptor),
                    bridges + 1);
    } else if (!passes_to_watched(question, method, declaring)) {
        note_kotlin(question->point, method);
        bool is_for_all = is_static || (*jni)->IsAssignableFrom(jni, declaring, question->named);
        add_watch(search, declaring,
                  (struct watch){.point = question->point,
                                 .class_name = method->owner->name,
                                 .name = method->name,
                                 .descriptor = method->descriptor,
                                 .is_static = is_static,
                                 .is_inherited = !is_for_all});
    }
}

static void take_method(const struct question *question, jmethodID id, int bridges)
{
    jvmtiEnv *jvmti = question->search->jvmti;
    JNIEnv *jni = question->search->jni;
    jclass declaring;
    if (!id || bridges > MAX_BRIDGES || (*jni)->PushLocalFrame(jni, 16) != JNI_OK)
        return;
    if (AGENT_OK((*jvmti)->GetMethodDeclaringClass(jvmti, id, &declaring))) {
        struct loaded_class code;
        loaded_class_init(&code, jvmti, declaring);
        for (jint i = 0; i < code.method_count; i++) {
            if (code.methods[i].id == id)
                take_code(question, &code.methods[i], declaring, bridges);
        }
        loaded_class_finish(&code, jvmti);
    }
    (*jni)->PopLocalFrame(jni, NULL);
}

/* What runs in place of the named class's method for an object of the subtype. */
static jmethodID implementation_of(const struct question *question, jmethodID method)
{
    jvmtiEnv *jvmti = question->search->jvmti;
    jint modifiers;
    char *name, *descriptor;
    if (!AGENT_OK((*jvmti)->GetMethodModifiers(jvmti, method, &modifiers)) ||
        modifiers & (JVM_ACC_STATIC | JVM_ACC_PRIVATE) ||
        !AGENT_OK((*jvmti)->GetMethodName(jvmti, method, &name, &descriptor, NULL)))
        return NULL;
    jmethodID found = find_method(question->search, question->klass, name, descriptor);
    agent_release(jvmti, name);
    agent_release(jvmti, descriptor);
    return found;
}

/* Returns how many overloads the named class has. */
static jint take_overloads(const struct question *question, const char *name)
{
    const struct watch_search *search = question->search;
    jint count;
    jmethodID *methods =
        loaded_find_overloads(search->jvmti, search->jni, question->named, name, &count, NULL);
    bool is_subtype = question->klass != question->named;
    for (jint i = 0; i < count; i++)
        take_method(question, is_subtype ? implementation_of(question, methods[i]) : methods[i], 0);
    free(methods);
    return count;
}

/* The Clojure function shop/pay is the class shop$pay, whose callers may all go straight to the
 * method invokeStatic. */
static bool take_clojure_function(const struct question *question, const char *class_name)
{
    struct agent_point *point = question->point;
    bool is_whole_name =
        agent_point_names(&(struct agent_point){.class_name = point->name}, class_name);
    bool is_invoke = strcmp(point->member, "invoke") == 0 && agent_point_names(point, class_name);
    if (!(is_whole_name || is_invoke) || take_overloads(question, "invokeStatic") == 0)
        return false;
    agent_point_add_site(point, question->search->jni,
                         (struct agent_site){.klass = question->klass});
    return true;
}

void watch_choose(struct watch_search *search, jclass klass)
{
    JNIEnv *jni = search->jni;
    if ((*jni)->PushLocalFrame(jni, 16) != JNI_OK)
        return;
    struct agent_supertypes types = agent_supertypes_of(search->jvmti, jni, klass);
    for (size_t i = 0; i < types.count; i++) {
        char *name = agent_class_name(search->jvmti, types.all[i]);
        for (struct agent_point *point = search->points; name && point; point = point->next) {
            struct question question = {search, point, types.all[i], klass};
            bool is_subtype = i > 0, is_constructor = *point->member == '<';
            if (is_subtype ? is_constructor : take_clojure_function(&question, name))
                continue;
            if (agent_point_names(point, name))
                take_overloads(&question, point->member);
        }
        free(name);
    }
    free(types.all);
    (*jni)->PopLocalFrame(jni, NULL);
}
