/* A class's tag is the address of its type. No other object is tagged. */
#include "types.h"

#include <stdlib.h>
#include <string.h>

#include "system/system.h"

/* A class's methods and sites get their ids while its bytes are rewritten, before there is a class
 * to tag. So its type waits here, until the JVM has defined it.
 *
 * A type waits under its loader and name. Bytes that came without a name, as a hidden class's do,
 * can share both with others, and wait under the thread that is defining them instead. */
static struct agent_table waiting;

static struct type **look_up(uintptr_t scope, const char *name, bool adds)
{
    struct agent_text key = {0};
    agent_append(&key, &scope, sizeof scope);
    agent_append(&key, name, strlen(name));
    struct type **type = key.failed ? NULL
                         : adds     ? agent_table_put(&waiting, key.bytes, key.size, sizeof(void *))
                                    : agent_table_find(&waiting, key.bytes, key.size);
    agent_text_finish(&key);
    return type;
}

/* The JVM adds a number to a hidden class's name, after a dot or, before JDK 15, a slash. */
static void drop_number(char *name)
{
    char *slash = strrchr(name, '/'), *dot = strchr(name, '.');
    if (dot)
        *dot = '\0';
    else if (slash && slash[1] >= '0' && slash[1] <= '9')
        *slash = '\0';
}

/* The type that waits for a new class, or NULL. */
static struct type *take_waiting(JNIEnv *jni, jclass klass)
{
    jobject loader;
    if (!AGENT_OK((*jvmti)->GetClassLoader(jvmti, klass, &loader)))
        return NULL;
    char *name = agent_class_name(jvmti, klass);
    struct type **place = name ? look_up(identity_hash(loader), name, false) : NULL;
    if (name && !place) {
        drop_number(name);
        place = look_up(system_thread_id(), name, false);
    }
    struct type *type = place ? *place : NULL;
    if (place)
        agent_table_remove(&waiting, place);
    free(name);
    (*jni)->DeleteLocalRef(jni, loader);
    return type;
}

/* A type that belongs to no class yet, or NULL. */
static struct type *types_new(void)
{
    struct type *type = agent_calloc(1, sizeof *type);
    if (type)
        type->id = type->members.class_id = names_new_class();
    return type;
}

struct type *types_expect(const struct instrument_load *load, const char *name)
{
    recorder_lock();
    uintptr_t scope = load->name ? (uintptr_t)identity_hash(load->loader) : system_thread_id();
    struct type **place = look_up(scope, name, true);
    if (place && !*place)
        *place = types_new();
    struct type *type = recorder_needs(place ? *place : NULL);
    recorder_unlock();
    return type;
}

static struct type *types_find(jclass klass)
{
    union {
        jlong tag;
        struct type *type;
    } found = {0};
    AGENT_OK((*jvmti)->GetTag(jvmti, klass, &found.tag));
    return found.type;
}

static void types_give(jclass klass, struct type *type)
{
    AGENT_OK((*jvmti)->SetTag(jvmti, klass, (jlong)(intptr_t)type));
}

struct type *types_given(jclass klass)
{
    recorder_lock();
    struct type *type = types_find(klass);
    if (!type)
        types_give(klass, type = recorder_needs(types_new()));
    recorder_unlock();
    return type;
}

bool type_extends(const struct type *type, const struct type *ancestor)
{
    while (type && type != ancestor)
        type = type->super;
    return type != NULL;
}

/* A signature has a dot before a hidden class's number, where Class.getName has a slash. */
static char *without_dot(char *name)
{
    char *dot = name ? strchr(name, '.') : NULL;
    if (dot)
        *dot = '/';
    return name;
}

static bool name_type(JNIEnv *jni, jclass klass, struct type *type)
{
    char *signature = without_dot(agent_class_signature(jvmti, klass));
    if (!signature)
        return false;
    struct agent_text descriptor = {0};
    names_append(&descriptor, signature);
    type->descriptor = recorder_needs(descriptor.failed ? NULL : descriptor.bytes);
    type->is_array = *signature == '[';
    type->holds_references = type->is_array && (signature[1] == 'L' || signature[1] == '[');
    type->klass = (*jni)->NewWeakGlobalRef(jni, klass);
    free(signature);
    return type->descriptor != NULL;
}

static void add_field(struct agent_text *out, struct names_class owner, struct type *type,
                      const struct agent_field *declared)
{
    const char *name = declared->name, *descriptor = declared->descriptor;
    uint32_t id = names_field(out, owner, name, descriptor, declared->is_static);
    bool is_reference = *descriptor == 'L' || *descriptor == '[';
    struct field *field = is_reference ? recorder_needs(malloc(sizeof *field)) : NULL;
    if (!field)
        return;
    bool is_collectors = strcmp(owner.name, "java/lang/ref/Reference") == 0 &&
                         (strcmp(name, "discovered") == 0 || strcmp(name, "pending") == 0);
    *field = (struct field){id, declared->id, name, descriptor, type, is_collectors, 0};
    struct fields *fields = declared->is_static ? &type->statics : &type->instance;
    fields->slots[fields->count++] = field;
}

static void add_fields(struct agent_text *out, jclass klass, struct names_class owner,
                       struct type *type)
{
    jint count;
    type->declared = recorder_needs(agent_class_fields(jvmti, klass, &count));
    struct fields inherited = type->super ? type->super->instance : (struct fields){0};
    type->instance.slots = recorder_needs(calloc(inherited.count + count + 1, sizeof(void *)));
    type->statics.slots = recorder_needs(calloc(count + 1, sizeof(void *)));
    if (type->instance.slots && type->statics.slots) {
        for (uint32_t i = 0; i < inherited.count; i++)
            type->instance.slots[type->instance.count++] = inherited.slots[i];
        for (jint i = 0; i < count; i++)
            add_field(out, owner, type, &type->declared[i]);
    }
}

static void add_interfaces(struct agent_text *out, JNIEnv *jni, jclass klass)
{
    jint count;
    jclass *interfaces;
    if (!AGENT_OK((*jvmti)->GetImplementedInterfaces(jvmti, klass, &count, &interfaces)))
        return;
    agent_declare_references(jni, count);
    for (jint i = 0; i < count; i++) {
        const struct type *interface = types_of(jni, interfaces[i]);
        if (interface)
            names_interface(out, interface->id);
        (*jni)->DeleteLocalRef(jni, interfaces[i]);
    }
    agent_release(jvmti, interfaces);
}

static void write_definition(JNIEnv *jni, jclass klass, struct type *type, bool with_fields)
{
    char *name = without_dot(agent_class_name(jvmti, klass));
    jboolean is_interface;
    if (name && AGENT_OK((*jvmti)->IsInterface(jvmti, klass, &is_interface))) {
        struct agent_text out = {0};
        struct names_class owner = {type->id, name};
        names_begin(&out, owner, is_interface, type->super ? type->super->id : 0);
        add_interfaces(&out, jni, klass);
        if (with_fields)
            add_fields(&out, klass, owner, type);
        names_end(&out, owner, &type->members);
    }
    free(name);
}

void types_redefine(JNIEnv *jni, jclass klass, struct type *type)
{
    write_definition(jni, klass, type, false);
}

/* A finalizer's referent is freed only after Java code has cleared it, like any other. */
static bool is_weak(const struct type *type)
{
    bool begins = strcmp(type->descriptor, "Ljava/lang/ref/SoftReference;") == 0 ||
                  strcmp(type->descriptor, "Ljava/lang/ref/WeakReference;") == 0 ||
                  strcmp(type->descriptor, "Ljava/lang/ref/PhantomReference;") == 0;
    return (begins || (type->super && type->super->is_weak)) && type->instance.count > 0 &&
           strcmp(type->instance.slots[0]->name, "referent") == 0;
}

static void define(JNIEnv *jni, jclass klass, struct type *type)
{
    jint status;
    if (!AGENT_OK((*jvmti)->GetClassStatus(jvmti, klass, &status)) ||
        !(status & JVMTI_CLASS_STATUS_PREPARED))
        return;
    type->is_defined = true;
    jclass super = (*jni)->GetSuperclass(jni, klass);
    if (super) {
        type->super = types_of(jni, super);
        (*jni)->DeleteLocalRef(jni, super);
    }
    write_definition(jni, klass, type, true);
    type->is_weak = is_weak(type);
    if (type->statics.count > 0 &&
        (type->roots = recorder_needs(shadow_add(&shadows, 0, type->statics.count)))) {
        type->roots->type = type;
        type->roots->handle = type->klass;
        type->roots->holds = 1;
    }
}

struct type *types_of(JNIEnv *jni, jclass klass)
{
    struct type *type = types_find(klass);
    if (!type) {
        type = take_waiting(jni, klass);
        if (!type)
            type = recorder_needs(types_new());
        types_give(klass, type);
    }
    if (!type || (!type->descriptor && !name_type(jni, klass, type)))
        return NULL;
    if (!type->is_defined && !type->is_array)
        define(jni, klass, type);
    return type;
}

struct type *types_of_object(JNIEnv *jni, jobject real)
{
    jclass klass = (*jni)->GetObjectClass(jni, real);
    if (!klass)
        return NULL;
    struct type *type = types_of(jni, klass);
    (*jni)->DeleteLocalRef(jni, klass);
    return type;
}
