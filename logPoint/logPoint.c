/* logPoint: what are the variables at this line?
 *
 * A breakpoint is only an event: the thread runs the callback and goes on. It is set at a bytecode
 * of one method, so a line is looked up in each class that has the given name: in the loaded
 * classes now, and in later ones as they are prepared. methods.c and places.c find the bytecodes,
 * and breakpoints.c keeps breakpoints at them. */
#include <stdlib.h>
#include <string.h>

#include "breakpoints.h"
#include "code.h"
#include "kotlin.h"

static jvmtiEnv *jvmti;
/* Made before the events are enabled, and freed after the last callback. */
static struct agent_point *points;
static uintptr_t starts; /* how often the agent has been started */

static const char *place_list;
static int64_t depth, max;
static struct agent_values values;

static const struct agent_option options[] = {
    {"at", NULL, "log here, as in com.acme.Order:42 or com.acme.Order.pay", .list = &place_list},
    {"depth", "8", "show this many frames of a stack", .number = &depth, .max = AGENT_MAX_DEPTH},
    {"max", "100", "show this many hits of each place, and count the rest", .number = &max},
    AGENT_PATH_OPTIONS(values),
    AGENT_VALUE_OPTIONS(values),
    {0},
};

static const jvmtiEvent events[] = {JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, JVMTI_EVENT_BREAKPOINT,
                                    JVMTI_EVENT_CLASS_PREPARE, 0};

static void show(JNIEnv *jni, const struct agent_point *point, jthread thread,
                 const struct agent_locals *locals)
{
    struct agent_text out = {0};
    agent_begin_record(&out, "hit");
    agent_write_cells(&out, "Hit {at}",
                      (struct agent_cell[]){AGENT_STRING("at", point->name), {0}});
    agent_write_thread_here(&out, jvmti, jni, thread, (jint)depth);
    agent_write_locals(&out, locals, jvmti, jni);
    agent_write_shown(&out, locals, &values, jvmti, jni);
    agent_end(&out);
    agent_emit(&out);
}

static void count_and_show(JNIEnv *jni, struct agent_point *point, jthread thread,
                           jvmtiFrameInfo frame)
{
    if (!values.conditions && point->count >= max) { /* no variable is needed */
        point->count++;
        return;
    }
    struct agent_locals locals;
    agent_locals_init(&locals, jvmti, jni, 0, frame);
    if (locals.lacks_names && agent_first_time(point))
        agent_warn("%s has no names for its variables, so only the arguments are shown: "
                   "compile it with -g",
                   point->name);
    if (agent_locals_pass(&locals, &values, jvmti, jni) && ++point->count <= max)
        show(jni, point, thread, &locals);
    agent_locals_finish(&locals);
}

/* Between a jump back to a method's start and the next instruction, the thread is marked in its
 * JVMTI storage. The mark differs for each start of the agent, since a stop can leave a thread
 * marked. */
static void *jump_mark(void)
{
    return (void *)starts; /* NOLINT(performance-no-int-to-ptr) */
}

static bool has_jumped_back(void)
{
    void *mark = NULL;
    return AGENT_OK((*jvmti)->GetThreadLocalStorage(jvmti, NULL, &mark)) && mark == jump_mark();
}

/* An inherited method also runs for objects of other classes than the one that was named. */
static bool is_for_receiver(JNIEnv *jni, const struct wish *wish)
{
    jobject self = NULL;
    jclass named = wish->receiver ? (*jni)->NewLocalRef(jni, wish->receiver) : NULL;
    bool is_it =
        !wish->receiver || (named && AGENT_OK((*jvmti)->GetLocalInstance(jvmti, NULL, 0, &self)) &&
                            (*jni)->IsInstanceOf(jni, self, named));
    (*jni)->DeleteLocalRef(jni, self);
    (*jni)->DeleteLocalRef(jni, named);
    return is_it;
}

/* Comes before the instruction runs, on the thread that is about to run it. */
static void JNICALL on_breakpoint(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method,
                                  jlocation location)
{
    if (!agent_enter())
        return;
    bool has_role[ROLES] = {false};
    const struct places *places = places_beside(jni, method);
    for (size_t i = 0; i < places->count; i++) {
        const struct place *place = &places->items[i];
        if (place->method != method || place->location != location)
            continue;
        has_role[place->role] = true;
        struct agent_point *point = place->wish->point;
        bool is_hit = (place->role == HIT || (place->role == LOOP_HEAD && !has_jumped_back())) &&
                      is_for_receiver(jni, place->wish);
        if (is_hit)
            count_and_show(jni, point, thread, (jvmtiFrameInfo){method, location});
    }
    if (has_role[LOOP_HEAD] || has_role[NO_JUMP] || has_role[JUMP_BACK])
        AGENT_OK(
            (*jvmti)->SetThreadLocalStorage(jvmti, NULL, has_role[JUMP_BACK] ? jump_mark() : NULL));
    if (has_role[RETURN])
        follow_changes(jni);
    agent_leave();
}

static void watch_named_class(JNIEnv *jni, struct agent_point *point, jclass klass)
{
    if (point->line)
        add_wish(jni, klass, (struct wish){.point = point});
    else
        watch_methods(jvmti, jni, point, klass);
}

/* A Java agent changes classes through these two methods. With a breakpoint at their ends, that
 * agent's thread sets the lost breakpoints again before it goes on. */
static void watch_instrumentation(JNIEnv *jni, jclass klass)
{
    static const char *const names[] = {"retransformClasses", "redefineClasses"};
    for (int i = 0; i < 2; i++) {
        jint count;
        jmethodID *methods = loaded_find_overloads(jvmti, jni, klass, names[i], &count, NULL);
        if (count > 0)
            add_wish(jni, klass, (struct wish){.method = methods[0]});
        free(methods);
    }
}

/* A point's code can be in a class that the point does not name: Kotlin copies an inline function
 * to its callers, and the Clojure function shop/pay is the class shop$pay. */
static void watch_any_class(JNIEnv *jni, jclass klass)
{
    struct source_map map;
    char *name = agent_class_name(jvmti, klass);
    if (!name)
        return;
    source_map_init(&map, jvmti, klass);
    for (struct agent_point *point = points; point; point = point->next) {
        if (has_code_from(&map, point))
            add_wish(jni, klass, (struct wish){.point = point});
        if (point->member &&
            agent_point_names(&(struct agent_point){.class_name = point->name}, name))
            watch_clojure_function(jvmti, jni, point, klass);
    }
    if (strcmp(name, "sun/instrument/InstrumentationImpl") == 0)
        watch_instrumentation(jni, klass);
    source_map_finish(&map, jvmti);
    free(name);
}

/* The class has its methods now, and none has run: not even the static initialiser. */
static void JNICALL on_class_prepare(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass klass)
{
    if (!agent_enter())
        return;
    watch_any_class(jni, klass);
    agent_points_match(points, jvmti, jni, klass, watch_named_class);
    agent_leave();
}

static bool watch_loaded_classes(JNIEnv *jni)
{
    jint count, status;
    jclass *classes = agent_loaded_classes(jvmti, jni, &count);
    for (jint i = 0; i < count; i++) {
        if (AGENT_OK((*jvmti)->GetClassStatus(jvmti, classes[i], &status)) &&
            status & JVMTI_CLASS_STATUS_PREPARED)
            watch_any_class(jni, classes[i]);
        (*jni)->DeleteLocalRef(jni, classes[i]);
    }
    agent_release(jvmti, classes);
    return agent_points_match_loaded(points, jvmti, jni, watch_named_class);
}

/* Changes nothing. This event is the only sign that some agent is about to change a class. */
static void JNICALL on_class_file_load(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader,
                                       const char *name, jobject domain, jint size,
                                       const unsigned char *data, jint *new_size,
                                       unsigned char **new_data)
{
    if (!redefined || !agent_enter())
        return;
    /* Before JDK 20, -Xcheck:jni adds the changing agent's references to those of this callback. */
    agent_declare_references(jni, 0);
    /* If a class loads in the middle of a redefinition, its event can have `redefined` set to the
     * class that is being redefined. So compare the names. */
    char *redefined_name = agent_class_name(jvmti, redefined);
    if (!name || !redefined_name || strcmp(name, redefined_name) == 0)
        expect_change(jni, redefined);
    free(redefined_name);
    agent_leave();
}

/* HotSpot grants the first two capabilities only at start-up, which is why an attach needs the
 * option standby. It grants breakpoints to only one environment, so no debugger can run beside this
 * agent. HotSpot keeps a class's source map only if the third capability is held before the class
 * loads. The other capabilities can wait until `start`. */
static bool setup(JavaVM *vm)
{
    jvmtiCapabilities capabilities = {
        .can_generate_breakpoint_events = 1,
        .can_access_local_variables = 1,
        .can_get_source_debug_extension = 1,
    };
    jvmtiEventCallbacks callbacks = {
        .Breakpoint = on_breakpoint,
        .ClassPrepare = on_class_prepare,
        .ClassFileLoadHook = on_class_file_load,
    };
    if (agent_set_up_env(vm, &jvmti, &capabilities, &callbacks))
        return true;
    agent_warn("callWatch needs no flag, and shows a method's values: callWatch at=CLASS.METHOD");
    return false;
}

static bool check(void)
{
    return agent_points_init(&points, "at", place_list, AGENT_POINT_LINE | AGENT_POINT_MEMBER) &&
           (points || agent_fail("Name a place, as in at=com.acme.Order:42")) &&
           agent_values_init(&values);
}

static bool start(JNIEnv *jni)
{
    jvmtiCapabilities capabilities = {
        .can_get_source_file_name = 1,
        .can_get_line_numbers = 1,
        .can_get_bytecodes = 1,
        .can_get_constant_pool = 1,
        .can_tag_objects = 1,
        .can_retransform_classes = 1, /* to be told of the retransformations of others */
    };
    starts++;
    return agent_add_capabilities(jvmti, &capabilities) && breakpoints_init(jvmti, jni) &&
           agent_set_events(jvmti, JVMTI_ENABLE, events) && watch_loaded_classes(jni);
}

static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    follow_changes(jni);
    agent_values_report(&values);
    agent_points_report(out, jni, points, cause, "hits", max);
}

/* Disabling the event is not enough: a method with a breakpoint is never compiled. */
static void stop(JNIEnv *jni)
{
    agent_set_events(jvmti, JVMTI_DISABLE, events);
    breakpoints_finish(jni);
    agent_points_finish(&points, jni);
    agent_values_finish(&values, jni);
}

static const struct agent agent = {
    .name = "logPoint",
    .purpose = "shows the variables each time a line is reached",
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
