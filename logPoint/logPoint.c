/* logPoint: what are the variables at this line? Teaches breakpoints, line tables and local
 * variables.
 *
 * A breakpoint is only an event: the thread runs the callback and goes on. It is set at a bytecode
 * of one method, so a line is looked up in each class of the name, now and as they are prepared.
 * locals.c reads the variables. */
#include <classfile_constants.h>
#include <stdlib.h>

#include "locals.h"

static jvmtiEnv *jvmti;
/* Made before the events are enabled, and freed after the last callback. */
static struct agent_point *points;

static const char *place_list;
static int64_t depth, max;

static const struct agent_option options[] = {
    {"at", NULL, "log here, as in com.acme.Order:42 or com.acme.Order.pay", .list = &place_list},
    {"depth", "8", "show this many frames of a stack", .number = &depth, .max = AGENT_MAX_DEPTH},
    {"max", "100", "show this many hits of each place, and count the rest", .number = &max},
    {0},
};

enum {
    FORMS = AGENT_POINT_LINE | AGENT_POINT_MEMBER
};

static const jvmtiEvent events[] = {JVMTI_EVENT_BREAKPOINT, JVMTI_EVENT_CLASS_PREPARE, 0};

static void show(JNIEnv *jni, const struct agent_point *point, jthread thread, jmethodID method,
                 jlocation location)
{
    struct agent_text out = {0};
    bool is_json = agent_format() == AGENT_JSON;
    if (is_json) {
        agent_json_begin(&out, "hit");
        agent_json_text(&out, "at", point->name);
    } else {
        agent_appendf(&out, "Hit ");
        agent_append_name(&out, point->name, "");
    }
    agent_write_thread_here(&out, jvmti, jni, thread, (jint)depth);
    if (is_json)
        agent_json_open(&out, "locals", '{');
    if (!write_locals(&out, jvmti, jni, method, location) && agent_first_time(point))
        agent_warn("%s has no names for its variables, so only the arguments are shown: "
                   "compile it with -g",
                   point->name);
    if (is_json) {
        agent_json_close(&out, '}');
        agent_json_end(&out);
    }
    agent_emit(&out);
}

/* Comes before the instruction runs, on the thread that is about to run it. */
static void JNICALL on_breakpoint(jvmtiEnv *env, JNIEnv *jni, jthread thread, jmethodID method,
                                  jlocation location)
{
    if (!agent_enter())
        return;
    for (struct agent_point *point = points; point; point = point->next) {
        const struct agent_site *site = agent_point_sites(point);
        while (site && !(site->method == method && site->location == location))
            site = site->next;
        if (site && agent_point_count(point, max))
            show(jni, point, thread, method, location);
    }
    agent_leave();
}

static void set_breakpoint(JNIEnv *jni, struct agent_point *point, jmethodID method,
                           jlocation location)
{
    struct agent_site site = {.method = method, .location = location};
    if (!AGENT_OK((*jvmti)->GetMethodDeclaringClass(jvmti, method, &site.klass)))
        return;
    if (agent_point_add_site(point, jni, site)) {
        /* Two points can name one place, and a class can be found twice. */
        jvmtiError error = (*jvmti)->SetBreakpoint(jvmti, method, location);
        if (error != JVMTI_ERROR_DUPLICATE)
            agent_check(error, "SetBreakpoint");
    }
    (*jni)->DeleteLocalRef(jni, site.klass);
}

/* The JVM has cleared it already if the class was unloaded or redefined. */
static void clear_breakpoint(JNIEnv *jni, const struct agent_site *site)
{
    jclass klass = (*jni)->NewLocalRef(jni, site->klass);
    if (!klass)
        return;
    jvmtiError error = (*jvmti)->ClearBreakpoint(jvmti, site->method, site->location);
    if (error != JVMTI_ERROR_NOT_FOUND && error != JVMTI_ERROR_INVALID_LOCATION &&
        error != JVMTI_ERROR_INVALID_METHODID)
        agent_check(error, "ClearBreakpoint");
    (*jni)->DeleteLocalRef(jni, klass);
}

static bool has_modifier(jmethodID method, jint any_of)
{
    jint modifiers = 0;
    return AGENT_OK((*jvmti)->GetMethodModifiers(jvmti, method, &modifiers)) && modifiers & any_of;
}

/* A line can begin at several places. A lambda's body is a method of its own, a field's initialiser
 * is in every constructor, and a finally block is copied to every way out. */
static void set_at_line(JNIEnv *jni, struct agent_point *point, jclass klass)
{
    jint count, size;
    jmethodID *methods;
    if (!AGENT_OK((*jvmti)->GetClassMethods(jvmti, klass, &count, &methods)))
        return;
    for (jint i = 0; i < count; i++) {
        jvmtiLineNumberEntry *table;
        if (has_modifier(methods[i], JVM_ACC_BRIDGE) ||
            (*jvmti)->GetLineNumberTable(jvmti, methods[i], &size, &table) != JVMTI_ERROR_NONE)
            continue;
        for (jint k = 0; k < size; k++) {
            if (table[k].line_number == point->line)
                set_breakpoint(jni, point, methods[i], table[k].start_location);
            else
                agent_point_offer_line(point, table[k].line_number);
        }
        agent_release(jvmti, table);
    }
    agent_release(jvmti, methods);
}

/* In every overload. A bridge only calls another of them, which would make two hits of one call. */
static void set_at_method(JNIEnv *jni, struct agent_point *point, jclass klass)
{
    jint count, bridges = 0, set = 0;
    char *nearest;
    jmethodID *methods = agent_find_methods(jvmti, jni, klass, point->member, &count, &nearest);
    for (jint i = 0; i < count; i++)
        bridges += has_modifier(methods[i], JVM_ACC_BRIDGE);
    jint unfit = JVM_ACC_ABSTRACT | JVM_ACC_NATIVE | (bridges < count ? JVM_ACC_BRIDGE : 0);
    for (jint i = 0; i < count; i++) {
        jlocation first, last;
        if (!has_modifier(methods[i], unfit) &&
            AGENT_OK((*jvmti)->GetMethodLocation(jvmti, methods[i], &first, &last))) {
            set_breakpoint(jni, point, methods[i], first);
            set++;
        }
    }
    if (!set)
        agent_point_lacks(point, count ? "bytecode in its abstract or native method" : "method",
                          nearest);
    free(methods);
    free(nearest);
}

static void set_breakpoints(JNIEnv *jni, struct agent_point *point, jclass klass)
{
    if (point->line)
        set_at_line(jni, point, klass);
    else
        set_at_method(jni, point, klass);
}

/* The class has its methods now, and none has run: not even the static initialiser. */
static void JNICALL on_class_prepare(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass klass)
{
    if (!agent_enter())
        return;
    agent_points_match(points, jvmti, jni, klass, set_breakpoints);
    agent_leave();
}

/* HotSpot grants the first two capabilities only at start-up, and breakpoints to one environment.
 * Hence the option standby, and no debugger beside this agent. */
static bool setup(JavaVM *vm)
{
    if (!jvmti && (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return agent_fail("This JVM has no JVMTI 1.2");
    jvmtiCapabilities capabilities = {
        .can_generate_breakpoint_events = 1,
        .can_access_local_variables = 1,
        .can_get_source_file_name = 1,
        .can_get_line_numbers = 1,
    };
    jvmtiEventCallbacks callbacks = {
        .Breakpoint = on_breakpoint,
        .ClassPrepare = on_class_prepare,
    };
    return agent_add_capabilities(jvmti, &capabilities) &&
           AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks));
}

static bool check(void)
{
    struct agent_point *trial;
    bool ok = agent_points_init(&trial, "at", place_list, FORMS) &&
              (trial || agent_fail("Name a place, as in at=com.acme.Order:42"));
    agent_points_finish(&trial, NULL);
    return ok;
}

static bool start(JNIEnv *jni)
{
    bool ok = agent_points_init(&points, "at", place_list, FORMS) &&
              agent_set_events(jvmti, JVMTI_ENABLE, events) &&
              agent_points_match_loaded(points, jvmti, jni, set_breakpoints);
    if (ok && !agent_starting_up())
        agent_points_explain(points, jvmti, jni);
    return ok;
}

static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    if (cause != AGENT_PERIOD)
        agent_points_explain(points, jvmti, jni);
    agent_points_report(out, points, agent_cause_name(cause), "hits", max);
}

/* Disabling the event is not enough: a method with a breakpoint is never compiled. */
static void stop(JNIEnv *jni)
{
    agent_set_events(jvmti, JVMTI_DISABLE, events);
    for (const struct agent_point *point = points; point; point = point->next) {
        for (const struct agent_site *site = agent_point_sites(point); site; site = site->next)
            clear_breakpoint(jni, site);
    }
    agent_points_finish(&points, jni);
    agent_methods_finish();
}

static const struct agent agent = {
    .name = "logPoint",
    .purpose = "shows the variables each time a line is reached",
    .options = options,
    .formats = AGENT_JSON,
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
