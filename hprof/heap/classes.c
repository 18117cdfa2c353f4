#include <stdlib.h>
#include <string.h>

#include "dump.h"
#include "output/output.h"

struct klass *classes_find(const struct agent_table *classes, uint32_t place)
{
    return agent_table_find(classes, &place, sizeof place);
}

/* A class that is not linked lists no fields or interfaces. It has no instances or statics. */
static void add_fields(struct dump *dump, jclass handle, struct klass *klass)
{
    jint count;
    klass->declared = agent_class_fields(jvmti, handle, &count);
    klass->fields = agent_calloc(count, sizeof *klass->fields);
    if (!klass->declared || !klass->fields) {
        dump->walk.failure = "a class's fields cannot be read";
        return;
    }
    for (const struct agent_field *at = klass->declared; at < klass->declared + count; at++) {
        char type = (char)(at->descriptor[0] == '[' ? 'L' : at->descriptor[0]);
        klass->fields[klass->field_count++] =
            (struct field){at->name, type, (char)value_size(type), .is_static = at->is_static};
        klass->instance_size += at->is_static ? 0 : value_size(type);
    }
    klass->interface_fields = agent_interface_field_count(jvmti, dump->jni, handle);
}

static void add_names(struct dump *dump, jclass handle, struct klass *klass)
{
    char *signature = agent_class_signature(jvmti, handle);
    klass->name = signature ? agent_type_name(signature) : NULL;
    if (!klass->name)
        dump->walk.failure = "a class cannot be named";
    else if (signature[0] == '[')
        klass->element = (char)(signature[1] == '[' ? 'L' : signature[1]);
    free(signature);

    jobject loader;
    if (AGENT_OK((*jvmti)->GetClassLoader(jvmti, handle, &loader)) && loader) {
        const struct object *object = walk_find(&dump->walk, loader);
        klass->loader = object && object->words ? object->id : 0;
    }
}

static struct klass *add_class(struct dump *dump, uint32_t place, const struct klass *super)
{
    struct klass *klass = agent_table_put(&dump->classes, &place, sizeof place, sizeof *klass);
    if (!klass) {
        dump->walk.failure = "out of native memory";
        return NULL;
    }
    const struct object *object = &dump->walk.objects[place];
    *klass =
        (struct klass){.place = place, .id = object->id, .trace = object->trace, .super = super};
    if (super) {
        klass->first_slot = super->first_slot + super->field_count;
        klass->instance_size = super->instance_size;
    }
    return klass;
}

/* Also takes in superclasses that the walk passed by. */
static struct klass *describe(struct dump *dump, jclass handle)
{
    JNIEnv *jni = dump->jni;
    struct object *object = walk_mark(&dump->walk, handle, 0);
    if (!object)
        return NULL;
    uint32_t place = object - dump->walk.objects;
    struct klass *klass = classes_find(&dump->classes, place);
    if (klass || (*jni)->PushLocalFrame(jni, 8) != JNI_OK)
        return klass;
    jlong size;
    if (!object->words && AGENT_OK((*jvmti)->GetObjectSize(jvmti, handle, &size)))
        object->words = size / WORD_SIZE;

    jclass super = (*jni)->GetSuperclass(jni, handle);
    klass = add_class(dump, place, super ? describe(dump, super) : NULL);
    if (klass) {
        add_names(dump, handle, klass);
        add_fields(dump, handle, klass);
    }
    (*jni)->PopLocalFrame(jni, NULL);
    return klass;
}

/* The class-data archive brings instances of JDK classes that are not linked yet. Listing a
 * class's fields links it without initialising it; this native method does so and caches nothing.
 */
static void link_class(JNIEnv *jni, jclass handle)
{
    jint status;
    if (!AGENT_OK((*jvmti)->GetClassStatus(jvmti, handle, &status)) ||
        (status & (JVMTI_CLASS_STATUS_PREPARED | JVMTI_CLASS_STATUS_ARRAY)))
        return;
    jclass class_class = (*jni)->GetObjectClass(jni, handle);
    jmethodID list = (*jni)->GetMethodID(jni, class_class, "getDeclaredFields0",
                                         "(Z)[Ljava/lang/reflect/Field;");
    jobject fields = list ? (*jni)->CallObjectMethod(jni, handle, list, JNI_TRUE) : NULL;
    if (AGENT_OK((*jvmti)->GetClassStatus(jvmti, handle, &status)) &&
        (status & JVMTI_CLASS_STATUS_PREPARED))
        (*jni)->ExceptionClear(jni); /* a full heap has no room for the list, which is not needed */
    agent_check_jni(jni, "link a class, whose instances are dumped without fields");
    (*jni)->DeleteLocalRef(jni, fields);
    (*jni)->DeleteLocalRef(jni, class_class);
}

static void describe_loaded(struct dump *dump)
{
    jint count, reached = 0;
    jclass *handles = agent_loaded_classes(jvmti, dump->jni, &count);
    if (!handles)
        dump->walk.failure = "the classes cannot be listed";
    for (jint i = 0; handles && i < count; i++) {
        const struct object *object = walk_find(&dump->walk, handles[i]);
        if (object && object->has_instances)
            link_class(dump->jni, handles[i]);
        if (object && object->words)
            handles[reached++] = handles[i];
    }
    for (jint i = 0; i < reached; i++)
        describe(dump, handles[i]);
    agent_release(jvmti, handles);
}

/* A class can be unloaded just after the walk. Its instances still need one. */
static void describe_unloaded(struct dump *dump)
{
    const struct klass *object_class = agent_table_first(&dump->classes);
    while (object_class && strcmp(object_class->name, "java.lang.Object") != 0)
        object_class = agent_table_next(object_class);
    for (uint32_t place = 0; place < dump->walk.object_count; place++) {
        if (!dump->walk.objects[place].has_instances || classes_find(&dump->classes, place))
            continue;
        struct klass *klass = add_class(dump, place, object_class);
        if (klass && !(klass->name = agent_strdup("<unloaded class>")))
            dump->walk.failure = "out of native memory";
    }
}

static int by_class(const void *a, const void *b)
{
    const struct fact *one = a, *other = b;
    return one->klass != other->klass ? AGENT_DESCENDING(other->klass, one->klass)
                                      : AGENT_DESCENDING(other->index, one->index);
}

static void add_fact(struct klass *klass, const struct fact *fact)
{
    if (klass->fact_count++ == 0)
        klass->facts = fact;
    uint32_t own = fact->index - klass->interface_fields - klass->first_slot;
    if (fact->kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD && own < klass->field_count)
        klass->fields[own].value = fact->value;
    else if (fact->kind == JVMTI_HEAP_REFERENCE_SIGNERS)
        klass->signers = fact->value;
    else if (fact->kind == JVMTI_HEAP_REFERENCE_PROTECTION_DOMAIN)
        klass->domain = fact->value;
}

void classes_describe(struct dump *dump)
{
    JNIEnv *jni = dump->jni;
    struct walk *walk = &dump->walk;
    if ((*jni)->PushLocalFrame(jni, 16) == JNI_OK) {
        describe_loaded(dump);
        (*jni)->PopLocalFrame(jni, NULL);
    }
    if (!agent_check_jni(jni, "describe the classes"))
        walk->failure = "the classes cannot be described";
    if (walk->failure)
        return;
    describe_unloaded(dump);
    qsort(walk->facts, walk->fact_count, sizeof *walk->facts, by_class);
    for (size_t i = 0; i < walk->fact_count; i++) {
        struct klass *klass = classes_find(&dump->classes, walk->facts[i].klass);
        if (klass)
            add_fact(klass, &walk->facts[i]);
    }
}

void classes_finish(struct agent_table *classes)
{
    for (struct klass *klass = agent_table_first(classes); klass; klass = agent_table_next(klass)) {
        free(klass->fields);
        free(klass->declared);
        free(klass->name);
    }
    agent_table_finish(classes);
}
