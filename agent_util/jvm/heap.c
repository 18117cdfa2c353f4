/* Counts reachable objects with FollowReferences, and tags almost none of them.
 *
 * FollowReferences calls back for each reference, so it tells of one object many times. A tag could
 * mark the objects that have been counted, but costs many times more than the walk. Instead an
 * object is counted at its one reference to its own class. That callback has the size of the class
 * and not of the object, so this works for the objects that have their class's usual size. Any
 * other is counted when it is first met, and tagged. */
#include <stdlib.h>
#include <string.h>

#include "jvm/internal.h"

enum {
    UNTAGGED = 0,
    NO_FIELD = -1,
    LEAD_OF_USUAL_SIZE = 32
};

struct type {
    struct agent_amount amount;
    bool is_primitive_array;
    bool is_class_counted; /* the Class object itself */
    jint weak_field;       /* the index of Reference.referent, if that does not hold its object */
    jlong usual_size;      /* 0 until it is known, and then it never changes */
    jlong candidate_size;
    int candidate_lead;
};

struct walk {
    jvmtiEnv *jvmti;
    bool tags_all;
    struct type *types; /* by the class's tag; the first is for classes that have none */
    struct type *of_classes;
    jobject *roots; /* global references */
    size_t root_count, root_capacity;
};

static struct type *type_of(struct walk *walk, jlong class_tag)
{
    return &walk->types[class_tag > 0 ? class_tag : 0];
}

static void count_object(struct type *type, jlong size)
{
    type->amount.objects++;
    type->amount.bytes += size;
}

/* Instances have one size, and so have most of the arrays in a program's many small collections. */
static void vote_for_size(struct type *type, jlong size)
{
    if (type->candidate_lead == 0)
        type->candidate_size = size;
    type->candidate_lead += size == type->candidate_size ? 1 : -1;
    if (type->candidate_lead == LEAD_OF_USUAL_SIZE)
        type->usual_size = size;
}

static void meet_object(struct walk *walk, struct type *type, jlong size, jlong *tag)
{
    if (*tag == UNTAGGED && walk->tags_all) {
        *tag = AGENT_REACHED;
    } else if (*tag > 0 && !walk->types[*tag].is_class_counted) {
        walk->types[*tag].is_class_counted = true;
        count_object(type, size);
    } else if (*tag == UNTAGGED && size != type->usual_size && !type->is_primitive_array) {
        *tag = AGENT_REACHED;
        count_object(type, size);
        /* A Class object has no reference to its own class, so each has to be counted here. */
        if (!type->usual_size && type != walk->of_classes)
            vote_for_size(type, size);
    }
}

/* These two run while the JVM stands still, so they may call no JNI and almost no JVMTI. */
static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                                 jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                                 jlong *referrer_tag, jint length, void *data)
{
    struct walk *walk = data;
    struct type *referrer = type_of(walk, referrer_class_tag);
    if (kind == JVMTI_HEAP_REFERENCE_FIELD && info->field.index == referrer->weak_field)
        return 0; /* not this way */
    if (kind == JVMTI_HEAP_REFERENCE_CLASS && *referrer_tag == UNTAGGED &&
        !referrer->is_primitive_array)
        count_object(referrer, referrer->usual_size);
    meet_object(walk, type_of(walk, class_tag), size, tag);
    return JVMTI_VISIT_OBJECTS;
}

/* Comes once for each array. */
static jint JNICALL on_primitive_array(jlong class_tag, jlong size, jlong *tag, jint length,
                                       jvmtiPrimitiveType element, const void *elements, void *data)
{
    count_object(type_of(data, class_tag), size);
    return 0;
}

static void add_root(struct walk *walk, JNIEnv *jni, jobject object)
{
    if (object &&
        agent_grow(&walk->roots, &walk->root_capacity, walk->root_count + 1, sizeof(jobject)))
        walk->roots[walk->root_count++] = (*jni)->NewGlobalRef(jni, object);
}

/* FollowReferences does not look into the fields of a Class object, which hold the data of
 * reflection and of every ClassValue. Global references lead the walk there. */
static void add_class_roots(struct walk *walk, JNIEnv *jni, jclass of_classes,
                            const jclass *classes, jint count)
{
    jint field_count;
    struct agent_field *fields = agent_class_fields(walk->jvmti, of_classes, &field_count);
    for (jint i = 0; i < count; i++) {
        add_root(walk, jni, classes[i]);
        for (const struct agent_field *field = fields; field < fields + field_count; field++) {
            if (field->is_static || !strchr("L[", *field->descriptor))
                continue;
            jobject value = (*jni)->GetObjectField(jni, classes[i], field->id);
            add_root(walk, jni, value);
            (*jni)->DeleteLocalRef(jni, value);
        }
    }
    free(fields);
}

/* Reference.referent has another index in each subclass, after the fields of its interfaces. */
static void find_weak_fields(struct walk *walk, JNIEnv *jni, jclass weak, const jclass *classes,
                             jint count)
{
    jint field_count, place = 0;
    jclass reference = (*jni)->GetSuperclass(jni, weak);
    struct agent_field *fields = agent_class_fields(walk->jvmti, reference, &field_count);
    while (place < field_count && strcmp(fields[place].name, "referent") != 0)
        place++;
    for (jint i = 0; place < field_count && i < count; i++) {
        if ((*jni)->IsAssignableFrom(jni, classes[i], weak))
            walk->types[i + 1].weak_field =
                agent_interface_field_count(walk->jvmti, jni, classes[i]) + place;
    }
    free(fields);
    (*jni)->DeleteLocalRef(jni, reference);
}

/* Classes are recognised by name: FindClass may ask a loader, and so fails on a full heap. */
static bool describe_classes(struct walk *walk, JNIEnv *jni, const jclass *classes, jint count)
{
    jvmtiEnv *jvmti = walk->jvmti;
    for (jint i = 0; i <= count; i++)
        walk->types[i].weak_field = NO_FIELD;
    for (jint i = 0; i < count; i++) {
        struct type *type = &walk->types[i + 1];
        char *name = agent_class_name(jvmti, classes[i]);
        if (!name || !AGENT_OK((*jvmti)->SetTag(jvmti, classes[i], i + 1))) {
            free(name);
            return false;
        }
        type->is_primitive_array = name[0] == '[' && name[2] == '\0';
        if (strcmp(name, "java/lang/Class") == 0) {
            walk->of_classes = type;
            add_class_roots(walk, jni, classes[i], classes, count);
        } else if (strcmp(name, "java/lang/ref/WeakReference") == 0 ||
                   strcmp(name, "java/lang/ref/PhantomReference") == 0) {
            find_weak_fields(walk, jni, classes[i], classes, count);
        }
        free(name);
    }
    return true;
}

/* Gets the walk an environment, which the caller disposes of: that drops all its tags at once. */
static bool follow(struct walk *walk, JNIEnv *jni, const jclass *classes, jint count)
{
    static const jvmtiHeapCallbacks callbacks = {
        .heap_reference_callback = on_reference,
        .array_primitive_value_callback = on_primitive_array,
    };
    jvmtiEnv *jvmti = walk->jvmti = agent_tag_env(jni);
    if (!jvmti)
        return agent_fail("Cannot get a JVMTI environment for the walk of the heap");
    walk->types = agent_calloc(count + 1, sizeof *walk->types);
    bool ok = walk->types && describe_classes(walk, jni, classes, count) &&
              AGENT_OK((*jvmti)->FollowReferences(jvmti, 0, NULL, NULL, &callbacks, walk));
    for (size_t i = 0; i < walk->root_count; i++)
        (*jni)->DeleteGlobalRef(jni, walk->roots[i]);
    free(walk->roots);
    return ok;
}

bool agent_count_reachable(JNIEnv *jni, const jclass *classes, jint count,
                           struct agent_amount *amounts)
{
    struct walk walk = {0};
    bool ok = follow(&walk, jni, classes, count);
    for (jint i = 0; ok && i <= count; i++)
        amounts[i] = walk.types[i].amount;
    free(walk.types);
    if (walk.jvmti)
        AGENT_OK((*walk.jvmti)->DisposeEnvironment(walk.jvmti));
    return ok;
}

jvmtiEnv *agent_tag_reachable(JNIEnv *jni)
{
    jint count;
    jclass *classes = agent_loaded_classes(agent_own_env, jni, &count);
    struct walk walk = {.tags_all = true};
    bool ok = classes && follow(&walk, jni, classes, count);
    jvmtiEnv *jvmti = walk.jvmti;
    for (jint i = 0; classes && i < count; i++) {
        ok = ok && AGENT_OK((*jvmti)->SetTag(jvmti, classes[i], AGENT_REACHED));
        (*jni)->DeleteLocalRef(jni, classes[i]);
    }
    agent_release(agent_own_env, classes);
    free(walk.types);
    if (jvmti && !ok)
        AGENT_OK((*jvmti)->DisposeEnvironment(jvmti));
    return ok ? jvmti : NULL;
}
