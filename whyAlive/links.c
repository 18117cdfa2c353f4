/* Turns a reference's kind and field index into words. */
#include <stdlib.h>
#include <string.h>

#include "graph.h"

/* The walk follows a Reference's referent like any other field, so only the field's name shows that
 * the reference is soft or weak. */
static enum rank rank_of_field(jvmtiEnv *jvmti, JNIEnv *jni, jclass klass, const char *owner,
                               const char *field)
{
    if (strcmp(owner, "java.lang.ref.Reference") != 0)
        return BY_STATIC;
    if (strcmp(field, "referent") != 0)
        return strcmp(field, "discovered") == 0 ? WEAKLY : BY_STATIC;
    if (types_extends(jvmti, jni, klass, "java/lang/ref/SoftReference"))
        return SOFTLY;
    return types_extends(jvmti, jni, klass, "java/lang/ref/FinalReference") ? BY_FINALIZER : WEAKLY;
}

static enum rank name_field(struct agent_text *text, jvmtiEnv *jvmti, JNIEnv *jni,
                            const struct type *type, jint index)
{
    static const char *const marks[] = {[BY_STATIC] = "",
                                        [SOFTLY] = " (soft)",
                                        [BY_FINALIZER] = " (finalizer)",
                                        [WEAKLY] = " (weak)"};
    jclass declaring, klass = type->klass ? (*jni)->NewLocalRef(jni, type->klass) : NULL;
    char *field = klass ? field_at(jvmti, jni, klass, index, &declaring) : NULL;
    char *signature = field ? agent_class_signature(jvmti, declaring) : NULL;
    char *owner = signature ? agent_type_name(signature) : NULL;
    enum rank rank = owner ? rank_of_field(jvmti, jni, klass, owner, field) : BY_STATIC;
    agent_appendf(text, "%s.%s%s", owner ? owner : type->name, field ? field : "?", marks[rank]);
    free(field);
    free(signature);
    free(owner);
    return rank;
}

static void name_thread(struct agent_text *text, jvmtiEnv *jvmti, JNIEnv *jni, jlong tag)
{
    jint count;
    jobject *found = NULL;
    if (AGENT_OK((*jvmti)->GetObjectsWithTags(jvmti, 1, &tag, &count, &found, NULL)) && count) {
        char *name = agent_thread_name(jvmti, jni, found[0]);
        agent_appendf(text, " \"%s\"", name ? name : "");
        free(name);
    }
    agent_release(jvmti, found);
}

static enum rank describe(struct agent_text *text, const struct graph *graph, JNIEnv *jni,
                          const struct type *type, const struct edge *edge)
{
    static const char *const words[] = {
        [JVMTI_HEAP_REFERENCE_CLASS] = "class of a ",
        [JVMTI_HEAP_REFERENCE_CLASS_LOADER] = "loader of ",
        [JVMTI_HEAP_REFERENCE_SIGNERS] = "signers of ",
        [JVMTI_HEAP_REFERENCE_PROTECTION_DOMAIN] = "protection domain of ",
        [JVMTI_HEAP_REFERENCE_INTERFACE] = "interface of ",
        [JVMTI_HEAP_REFERENCE_CONSTANT_POOL] = "constant of ",
        [JVMTI_HEAP_REFERENCE_SUPERCLASS] = "superclass of ",
        [JVMTI_HEAP_REFERENCE_JNI_GLOBAL] = "JNI global",
        [JVMTI_HEAP_REFERENCE_SYSTEM_CLASS] = "system class",
        [JVMTI_HEAP_REFERENCE_MONITOR] = "monitor",
        [JVMTI_HEAP_REFERENCE_STACK_LOCAL] = "local",
        [JVMTI_HEAP_REFERENCE_JNI_LOCAL] = "JNI local",
        [JVMTI_HEAP_REFERENCE_THREAD] = "thread",
        [JVMTI_HEAP_REFERENCE_OTHER] = "JVM root",
    };
    switch (edge->kind) {
    case ROOT_CLASS:
        return BY_STATIC;
    case NEW_REFERRER:
        agent_appendf(text, "(an object that changed during the walk)");
        return UNKNOWN;
    case CLASS_FIELD:
        agent_appendf(text, "java.lang.Class.%s of %s", edge->name, type->name);
        return type->is_root ? BY_OTHER_ROOT : BY_STATIC;
    case HIDDEN_FIELD:
        agent_appendf(text, "%s", type->hidden_field);
        return BY_STATIC;
    case JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT:
        agent_appendf(text, "[]");
        return BY_STATIC;
    case JVMTI_HEAP_REFERENCE_STATIC_FIELD:
        agent_appendf(text, "static ");
        return name_field(text, graph->jvmti, jni, type, (jint)edge->index);
    case JVMTI_HEAP_REFERENCE_FIELD:
        return name_field(text, graph->jvmti, jni, type, (jint)edge->index);
    }
    bool is_root = edge->kind >= JVMTI_HEAP_REFERENCE_JNI_GLOBAL;
    agent_appendf(text, "%s%s", words[edge->kind], is_root ? "" : type->name);
    if (edge->method) {
        const struct agent_method *method = agent_method_of(graph->jvmti, jni, edge->method);
        agent_appendf(text, " in %s.%s", method->class_name, method->name);
    }
    /* Name the thread only in a loader's chain: a loader has few chains, and the thread is the
     * culprit. Without the name, other chains group across the threads of a pool. */
    if (edge->kind == JVMTI_HEAP_REFERENCE_THREAD && graph->of_loaders)
        name_thread(text, graph->jvmti, jni, edge->to);
    return is_root || type->is_root ? BY_OTHER_ROOT : BY_STATIC;
}

struct link link_of(struct links *links, const struct graph *graph, JNIEnv *jni, uint32_t from,
                    const struct edge *edge)
{
    uint32_t type = from < graph->type_count ? from : graph->nodes[from].type;
    int64_t key[] = {type, edge->kind,
                     edge->kind == JVMTI_HEAP_REFERENCE_THREAD ? edge->to : edge->index};
    struct link *link = agent_table_put(&links->by_edge, key, sizeof key, sizeof *link);
    if (link && !link->text && (*jni)->PushLocalFrame(jni, 32) == JNI_OK) {
        struct agent_text text = {0};
        agent_append(&text, "", 0);
        link->rank = describe(&text, graph, jni, &graph->types[type], edge);
        void *shared =
            text.failed ? NULL : agent_table_put(&links->texts, text.bytes, text.size, 0);
        link->text = shared ? agent_table_key(shared) : NULL;
        agent_text_finish(&text);
        (*jni)->PopLocalFrame(jni, NULL);
    }
    return link && link->text ? *link : (struct link){"(out of memory)", UNKNOWN};
}
