/* fieldWatch: who changes this field, from what to what?
 *
 * A watch is set on a field of one class, not on a name. So each class that has the given name gets
 * its own watch: the loaded classes at the start, and the others as they are prepared. unseen.c and
 * virtual.c deal with writes for which the JVM would post no event. */
#include <classfile_constants.h>
#include <stdlib.h>

#include "fields.h"
#include "unseen.h"
#include "watches.h"

static jvmtiEnv *jvmti;
/* Made before the events are enabled, and freed after the last callback. */
static struct agent_point *points;

static const char *field_list;
static bool reads;
static int64_t depth, max;
static struct agent_values values;

static const struct agent_option options[] = {
    {"field", NULL, "watch this field, as in com.acme.Order.total", .list = &field_list},
    {"reads", NULL, "show reads too", .flag = &reads},
    {"depth", "8", "show this many frames of a stack", .number = &depth, .max = AGENT_MAX_DEPTH},
    {"max", "100", "show this many events of each field, and count the rest", .number = &max},
    AGENT_PATH_OPTIONS(values),
    AGENT_VALUE_OPTIONS(values),
    {0},
};

static const jvmtiEvent events[] = {JVMTI_EVENT_FIELD_MODIFICATION, JVMTI_EVENT_FIELD_ACCESS,
                                    JVMTI_EVENT_CLASS_PREPARE, 0};

/* A read or a write that is about to happen. */
struct access {
    jthread thread;
    jmethodID method;
    jclass klass;
    jobject object; /* NULL if the field is static */
    jfieldID field;
    const jvalue *new_value; /* NULL for a read */
};

/* A read through JNI posts FieldAccess like any other read. So the thread is marked while the agent
 * reads values, and on_field_access ignores those events. NULL takes the mark away. */
static bool mark_own_reads(const void *mark)
{
    return AGENT_OK((*jvmti)->SetThreadLocalStorage(jvmti, NULL /* this thread */, mark));
}

static bool is_own_read(void)
{
    void *mark = NULL;
    return !AGENT_OK((*jvmti)->GetThreadLocalStorage(jvmti, NULL, &mark)) || mark;
}

static void show(JNIEnv *jni, const struct agent_point *point, const struct access *access,
                 const struct agent_locals *locals)
{
    struct agent_text out = {0};
    const struct agent_variable *old = &locals->variables[0];
    bool is_write = access->new_value != NULL;
    char type = (char)(old->is_hidden ? AGENT_HIDDEN : old->type);
    agent_begin_record(&out, is_write ? "write" : "read");
    agent_write_cells(&out, is_write ? "Write {field}" : "Read {field}",
                      (struct agent_cell[]){AGENT_STRING("field", point->name), {0}});
    if (access->object) {
        agent_write_cells(&out, " of ", NULL);
        agent_write_value(&out, "object", jvmti, jni, AGENT_IDENTITY,
                          (jvalue){.l = access->object});
    }
    agent_write_cells(&out, ": ", NULL);
    agent_write_value(&out, is_write ? "old" : "value", jvmti, jni, type, old->value);
    if (is_write) {
        agent_write_cells(&out, " -> ", NULL);
        agent_write_value(&out, "new", jvmti, jni, type, *access->new_value);
    }
    agent_write_thread_here(&out, jvmti, jni, access->thread, (jint)depth);
    agent_write_shown(&out, locals, &values, jvmti, jni);
    agent_end(&out);
    agent_emit(&out);
}

/* Counts the access if it passes when=. A read leaves the field as it is, so its `new` is its
 * `old`. */
static void examine(JNIEnv *jni, struct agent_point *point, const struct access *access, char type)
{
    jvalue before = agent_get_field(jni, access->klass, access->object, access->field, type);
    jvalue after = access->new_value ? *access->new_value : before;
    bool is_hidden = agent_hides(point->member);
    bool is_unfinished = strcmp(agent_method_of(jvmti, jni, access->method)->name, "<init>") == 0;
    struct agent_variable variables[] = {
        {"old", before, type, .is_hidden = is_hidden},
        {"new", after, type, .is_hidden = is_hidden},
        {"value", after, type, .is_hidden = is_hidden},
        {"this", {.l = access->object}, .type = is_unfinished ? AGENT_IDENTITY : 'L'},
    };
    const struct agent_locals locals = {variables, .count = access->object ? 4 : 3};
    if (agent_locals_pass(&locals, &values, jvmti, jni) && ++point->count <= max)
        show(jni, point, access, &locals);
}

static void count_and_show(JNIEnv *jni, const struct watch *watch, const struct access *access)
{
    struct agent_point *point = watch->point;
    if (!values.conditions && point->count >= max) { /* no value is needed */
        point->count++;
    } else if ((*jni)->PushLocalFrame(jni, 16) == JNI_OK) {
        if (mark_own_reads(access))
            examine(jni, point, access, watch->type);
        mark_own_reads(NULL);
        (*jni)->PopLocalFrame(jni, NULL);
    }
}

/* A jfieldID means something only with its class: in HotSpot the id of an instance field is just
 * the field's offset. So the watches are looked for in the object's class, and in its superclasses
 * up to the one that declares the field. */
static void handle(JNIEnv *jni, const struct access *access)
{
    jclass klass = access->object ? (*jni)->GetObjectClass(jni, access->object) : access->klass;
    while (klass) {
        bool is_declared = false;
        for (const struct watch *w = watches_of(jvmti, klass); w; w = w->next_in_class) {
            if (w->field != access->field)
                continue;
            is_declared |= w->is_declared;
            if (w->point)
                count_and_show(jni, w, access);
        }
        if (is_declared || !access->object)
            return;
        jclass super = (*jni)->GetSuperclass(jni, klass);
        (*jni)->DeleteLocalRef(jni, klass);
        klass = super;
    }
}

/* Comes before the write, so the field still holds the old value. */
static void JNICALL on_field_modification(jvmtiEnv *env, JNIEnv *jni, jthread thread,
                                          jmethodID method, jlocation location, jclass klass,
                                          jobject object, jfieldID field, char type,
                                          jvalue new_value)
{
    if (!agent_enter())
        return;
    handle(jni, &(struct access){thread, method, klass, object, field, &new_value});
    agent_leave();
}

static void JNICALL on_field_access(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method,
                                    jlocation location, jclass klass, jobject object,
                                    jfieldID field)
{
    if (!agent_enter())
        return;
    if (!is_own_read())
        handle(jni, &(struct access){thread, method, klass, object, field, NULL});
    agent_leave();
}

/* A watch that is already set, or already cleared, is no error: two field= options can name one
 * field, and a class can be found twice. */
static bool is_done(jvmtiError error, const char *call)
{
    return error == JVMTI_ERROR_DUPLICATE || error == JVMTI_ERROR_NOT_FOUND ||
           agent_check(error, call);
}

/* An inherited field is watched in the class that declares it. The class that was named gets the
 * point, so that only objects of that class are shown. */
static bool remember(JNIEnv *jni, struct watch watch, jclass named, jclass declaring)
{
    struct watch in_declaring = {.field = watch.field, .is_declared = true};
    watch.is_declared = (*jni)->IsSameObject(jni, named, declaring);
    if (!watch.is_declared && !add_watch(jvmti, jni, declaring, in_declaring))
        return false;
    return is_named_above(jvmti, jni, watch.point, named, declaring) ||
           add_watch(jvmti, jni, named, watch);
}

static void watch(JNIEnv *jni, struct agent_point *point, jclass klass)
{
    jclass declaring;
    jint modifiers;
    char *nearest, *descriptor = NULL;
    jfieldID field = find_field(jvmti, jni, klass, point->member, &nearest);
    if (!field) {
        agent_point_lacks(point, "field", nearest);
    } else if (AGENT_OK((*jvmti)->GetFieldDeclaringClass(jvmti, klass, field, &declaring)) &&
               AGENT_OK((*jvmti)->GetFieldModifiers(jvmti, declaring, field, &modifiers)) &&
               AGENT_OK((*jvmti)->GetFieldName(jvmti, declaring, field, NULL, &descriptor, NULL))) {
        if (!point->sites) /* one site tells the report that the field was found */
            agent_point_add_site(point, jni, (struct agent_site){.klass = klass});
        note_unseen_writes(jvmti, point, declaring, modifiers);
        if (remember(jni, (struct watch){point, field, .type = descriptor[0]},
                     modifiers & JVM_ACC_STATIC ? declaring : klass, declaring) &&
            is_done((*jvmti)->SetFieldModificationWatch(jvmti, declaring, field), "watch writes") &&
            reads)
            is_done((*jvmti)->SetFieldAccessWatch(jvmti, declaring, field), "watch reads");
    }
    agent_release(jvmti, descriptor);
    free(nearest);
}

static void unwatch(jclass declaring, jfieldID field)
{
    is_done((*jvmti)->ClearFieldModificationWatch(jvmti, declaring, field), "unwatch");
    is_done((*jvmti)->ClearFieldAccessWatch(jvmti, declaring, field), "unwatch");
}

/* The class has its fields now, and none of its code has run: not even the static initialiser. */
static void JNICALL on_class_prepare(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass klass)
{
    if (!agent_enter())
        return;
    agent_points_match(points, jvmti, jni, klass, watch);
    agent_leave();
}

/* HotSpot grants these two capabilities only at start-up, and to one environment. So both are
 * taken, whatever the options: after standby, a later attach may ask for reads. The other
 * capabilities can wait until `start`. */
static bool setup(JavaVM *vm)
{
    jvmtiCapabilities capabilities = {
        .can_generate_field_modification_events = 1,
        .can_generate_field_access_events = 1,
    };
    jvmtiEventCallbacks callbacks = {
        .FieldModification = on_field_modification,
        .FieldAccess = on_field_access,
        .ClassPrepare = on_class_prepare,
    };
    if (agent_set_up_env(vm, &jvmti, &capabilities, &callbacks))
        return true;
    agent_warn("callWatch needs no flag, and shows a method's values: callWatch at=CLASS.METHOD");
    return false;
}

static bool check(void)
{
    return agent_points_init(&points, "field", field_list, AGENT_POINT_MEMBER) &&
           (points || agent_fail("Name a field, as in field=com.acme.Order.total")) &&
           agent_values_init(&values);
}

/* While a field event is enabled, HotSpot runs every thread in the interpreter. */
static bool start(JNIEnv *jni)
{
    jvmtiCapabilities capabilities = {
        .can_get_source_file_name = 1,
        .can_get_line_numbers = 1,
        .can_get_constant_pool = 1,
        .can_tag_objects = 1,
    };
    return agent_add_capabilities(jvmti, &capabilities) &&
           (agent_starting_up() || follow_virtual_threads(jvmti)) &&
           agent_set_events(jvmti, JVMTI_ENABLE, events) &&
           agent_points_match_loaded(points, jvmti, jni, watch);
}

static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    agent_values_report(&values);
    agent_points_report(out, jni, points, cause, reads ? "reads and writes" : "writes", max);
}

static void stop(JNIEnv *jni)
{
    agent_set_events(jvmti, JVMTI_DISABLE, events);
    leave_virtual_threads(jvmti);
    finish_watches(jvmti, jni, unwatch);
    agent_points_finish(&points, jni);
    agent_values_finish(&values, jni);
}

static const struct agent agent = {
    .name = "fieldWatch",
    .purpose = "shows who changes a field, from what to what",
    .options = options,
    .formats = AGENT_JSON,
    .shows_values = true,
    .setup = setup,
    .check = check,
    .start = start,
    .report = report,
    .stop = stop,
};

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    return agent_load(&agent, vm, args);
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *args, void *reserved)
{
    return agent_attach(&agent, vm, args);
}
