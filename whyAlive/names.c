/* Turns a link's kind and field index into words. */
#include <stdlib.h>
#include <string.h>

#include "fields.h"
#include "graph.h"

/* Only strings and the collections of a language's own library are folded away. Another class may
 * be a Map and still have fields that the user knows. */
static bool has_inner_links(const struct types *types, const char *name)
{
    return strcmp(name, "java.lang.String") == 0 || agent_starts_with(name, "scala.collection.") ||
           agent_starts_with(name, "java.lang.ThreadLocal$ThreadLocalMap") ||
           ((is_jdk_class(name) || agent_starts_with(name, "clojure.lang.")) &&
            is_of_collection(types, name));
}

static void name_field(struct agent_text *text, struct name *name, const struct types *types,
                       const struct field_list *fields, const struct link *link)
{
    static const char *const marks[] = {[BY_STATIC] = "",
                                        [SOFTLY] = " (soft)",
                                        [BY_FINALIZER] = " (finalizer)",
                                        [WEAKLY] = " (weak)"};
    const struct type *type = &types->all[link->key.type];
    bool is_static = link->key.kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD;
    const char *owner = type->name, *field = field_at(fields, (jint)link->key.index, &owner);
    agent_appendf(text, "%s%s.%s%s", is_static ? "static " : "", owner, field ? field : "?",
                  marks[link->rank]);
    if (field) {
        name->is_inner = !is_static && link->rank == BY_STATIC && has_inner_links(types, owner);
        name->can_hold = !name->is_inner;
        name->is_own = !name->is_inner && !is_jdk_class(owner) &&
                       (is_static || !is_of_collection(types, owner));
    }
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

static void describe(struct agent_text *text, struct name *name, const struct graph *graph,
                     JNIEnv *jni, const struct field_list *fields, const struct link *link)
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
    const struct link_key *key = &link->key;
    const struct type *type = &graph->types->all[key->type];
    switch (key->kind) {
    case PERMANENT_CLASS:
    case OTHER_CLASS:
        return;
    case CLASS_FIELD:
        name->can_hold = true;
        agent_appendf(text, "java.lang.Class.%s of %s", (const char *)key->of, type->name);
        return;
    case HIDDEN_FIELD:
        agent_appendf(text, "%s", type->hidden_field);
        return;
    case JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT:
        name->is_inner = true;
        agent_appendf(text, "[]");
        return;
    case JVMTI_HEAP_REFERENCE_STATIC_FIELD:
    case JVMTI_HEAP_REFERENCE_FIELD:
        name_field(text, name, graph->types, fields, link);
        return;
    }
    bool is_root = key->kind >= JVMTI_HEAP_REFERENCE_JNI_GLOBAL;
    name->can_hold = is_root && key->kind != JVMTI_HEAP_REFERENCE_SYSTEM_CLASS &&
                     key->kind != JVMTI_HEAP_REFERENCE_OTHER; /* no program can let go of those */
    agent_appendf(text, "%s%s", words[key->kind], is_root ? "" : type->name);
    if (key->of) {
        const struct agent_method *method =
            agent_method_of(graph->types->jvmti, jni, (jmethodID)key->of);
        agent_appendf(text, " in %s.%s", method->class_name, method->name);
    }
    if (key->kind == JVMTI_HEAP_REFERENCE_THREAD && key->index)
        name_thread(text, graph->walk.jvmti, jni, key->index);
}

static bool name_link(struct graph *graph, JNIEnv *jni, const struct field_list *fields,
                      struct link *link)
{
    if ((*jni)->PushLocalFrame(jni, 32) != JNI_OK)
        return agent_check_jni(jni, "name a field");
    struct agent_text text = {0};
    struct name name = {0};
    agent_append(&text, "", 0);
    describe(&text, &name, graph, jni, fields, link);
    if (!text.failed)
        link->name = agent_table_put(&graph->names, text.bytes, text.size, sizeof name);
    if (link->name) {
        name.text = agent_table_key(link->name);
        name.references = link->name->references + link->references;
        *link->name = name;
    }
    agent_text_finish(&text);
    (*jni)->PopLocalFrame(jni, NULL);
    return link->name != NULL;
}

/* Names the links from one class's objects, and from the class itself. */
static bool name_links_of(struct graph *graph, JNIEnv *jni, uint32_t type)
{
    const struct of_type *known = &graph->of_types[type];
    jweak weak = graph->types->all[type].klass;
    if ((*jni)->PushLocalFrame(jni, 32) != JNI_OK)
        return agent_check_jni(jni, "list a class's fields");
    jclass klass = weak ? (*jni)->NewLocalRef(jni, weak) : NULL;
    struct field_list fields = {0};
    bool ok = true;
    for (size_t i = FIRST_FIELD_PLACE; ok && i < known->link_room; i++) {
        if (known->links[i] && klass && !fields.declarers)
            fields = field_list_of(graph->types->jvmti, jni, klass);
        ok = !known->links[i] || name_link(graph, jni, &fields, &graph->links[known->links[i]]);
    }
    field_list_finish(&fields);
    (*jni)->PopLocalFrame(jni, NULL);
    return ok;
}

bool name_links(struct graph *graph, JNIEnv *jni)
{
    bool ok = true;
    for (uint32_t type = 0; ok && type < graph->types->count; type++)
        ok = name_links_of(graph, jni, type);
    for (size_t i = 1; ok && i < graph->link_count; i++)
        ok = graph->links[i].name || name_link(graph, jni, NULL, &graph->links[i]);
    return ok;
}
