/* callWatch: what goes into this method, and what comes out?
 *
 * A breakpoint needs a capability that the JVM grants only at start-up. A probe needs none, and the
 * JIT compiles it along with the method. With when=cents>100, probes.c turns a method into this:
 *
 *     int net(int cents) {
 *         Object call = Hook.begin(Hook.test(true, cents, id, 0, 1), id, 2); // null if it fails
 *         Hook.pass(this, call, 0); Hook.pass(cents, call, 1); Hook.enter(call);
 *         try { ...; Hook.returned(result, call); return result; }
 *         catch (Throwable thrown) { Hook.threw(thrown, call); throw thrown; }
 *     }
 *
 * This file has the hook's native methods, which test the conditions. call.c writes the record. */
#include "call.h"
#include "probes.h"

enum {
    MOST_EARLY_TEXTS = 100 /* in the Java heap at once, which a deep recursion would fill */
};

static jvmtiEnv *jvmti;
/* Made before the probes go in, and freed after the last callback. */
static struct agent_point *points;
static struct agent_values values;
static _Atomic int64_t matches; /* the calls that have passed every condition */
/* Does a call that passes the conditions on its arguments always end in `show`? If not, Hook.java
 * limits the early texts, by their rate. */
static bool is_decided_early;
static _Atomic int early_texts; /* that have not been shown yet */

static const char *method_list;
static int64_t slower, depth, max;

static const struct agent_option options[] = {
    {"at", NULL, "watch this method, as in com.acme.Order.pay", .list = &method_list},
    AGENT_PATH_OPTIONS(values),
    {"slower", NULL, "only calls that take this long", .nanos = &slower},
    AGENT_VALUE_OPTIONS(values),
    {"depth", "8", "show this many frames of a stack", .number = &depth, .max = AGENT_MAX_DEPTH},
    {"max", "100", "stop after this many calls", .number = &max, .min = 1},
    {0},
};

/* Begins a native method. NULL, with no agent_leave due, if the probe is left from an earlier run,
 * or if no more calls are wanted. */
static const struct watch *enter(jint id)
{
    if (!agent_enter())
        return NULL;
    const struct watch *watch = matches < max ? watch_of(id) : NULL;
    if (!watch)
        agent_leave();
    return watch;
}

/* Tests one condition on an argument, before the call has cost anything more. */
static jboolean JNICALL holds(JNIEnv *jni, jclass hook, jint id, jint number, jint index,
                              jlong bits, jobject object)
{
    const struct watch *watch = enter(id);
    if (!watch)
        return false;
    const struct variables *variables = watch->data;
    struct agent_path *condition = values.conditions;
    while (number-- > 0)
        condition = condition->next;
    struct value argument = value_of(variables->items[index].type, bits, object);
    bool is_true = agent_path_holds(condition, jvmti, jni, argument.type, argument.value);
    agent_leave();
    return is_true;
}

/* A call that has thrown has no result, and so fails each condition on its result. */
static jboolean JNICALL holds_late(JNIEnv *jni, jclass hook, jint id, jobject self, jboolean threw,
                                   jlong bits, jobject object)
{
    const struct watch *watch = enter(id);
    if (!watch)
        return false;
    bool is_true = true;
    for (struct agent_path *path = values.conditions; path && is_true; path = path->next) {
        int which = variables_find_late(path->variable);
        if (which == NO_VARIABLE)
            continue;
        struct value late =
            late_value(watch->data, &(struct ending){self, threw, bits, object}, which);
        is_true = !(which == RESULT && threw) &&
                  agent_path_holds(path, jvmti, jni, late.type, late.value);
    }
    agent_leave();
    return is_true;
}

static jboolean JNICALL accepts(JNIEnv *jni, jclass hook, jint id, jobject receiver)
{
    const struct watch *watch = enter(id);
    if (!watch)
        return false;
    bool is_accepted = watch_accepts(jni, watch, receiver);
    agent_leave();
    return is_accepted;
}

static void JNICALL lose(JNIEnv *jni, jclass hook, jint id)
{
    const struct watch *watch = enter(id);
    if (!watch)
        return;
    agent_point_misses(watch->point, "calls that began while the heap was full");
    agent_leave();
}

static jbyteArray JNICALL read_early(JNIEnv *jni, jclass hook, jint id, jobjectArray items)
{
    const struct watch *watch = enter(id);
    if (!watch)
        return NULL;
    bool has_room = !is_decided_early || early_texts < MOST_EARLY_TEXTS;
    jbyteArray text =
        has_room ? call_read_early(&(struct call){jvmti, jni, watch, items, &values}) : NULL;
    early_texts += is_decided_early && text;
    agent_leave();
    return text;
}

/* Runs on the thread that has made the call, just before the call ends. */
static void JNICALL show(JNIEnv *jni, jclass hook, jint id, jobjectArray items, jlong took,
                         jboolean threw, jlong bits, jobject object)
{
    const struct watch *watch = enter(id);
    if (!watch)
        return;
    if (++matches <= max) {
        watch->point->count++;
        bool had_text = call_show(&(struct call){jvmti, jni, watch, items, &values},
                                  (struct ending){NULL, threw, bits, object}, took, (jint)depth);
        early_texts -= is_decided_early && had_text;
    }
    agent_leave();
}

static bool setup(JavaVM *vm)
{
    jvmtiCapabilities capabilities = {.can_get_source_file_name = 1, .can_get_line_numbers = 1};
    return agent_set_up_env(vm, &jvmti, &capabilities, NULL);
}

static bool check(void)
{
    return watch_read_points(&points, method_list) && agent_values_init(&values);
}

static bool start_hook(JNIEnv *jni)
{
    static const JNINativeMethod natives[] = {
        {"holds", "(IIIJLjava/lang/Object;)Z", holds},
        {"holdsLate", "(ILjava/lang/Object;ZJLjava/lang/Object;)Z", holds_late},
        {"accepts", "(ILjava/lang/Object;)Z", accepts},
        {"lose", "(I)V", lose},
        {"readEarly", "(I[Ljava/lang/Object;)[B", read_early},
        {"show", "(I[Ljava/lang/Object;JZJLjava/lang/Object;)V", show},
    };
    jclass hook = instrument_define_hook(jni);
    if (!hook || !instrument_register_natives(jni, hook, natives, sizeof natives / sizeof *natives))
        return false;
    jboolean has_late_conditions = false;
    for (const struct agent_path *path = values.conditions; path; path = path->next)
        has_late_conditions |= variables_find_late(path->variable) != NO_VARIABLE;
    is_decided_early = slower == 0 && !has_late_conditions;
    (*jni)->CallStaticVoidMethod(jni, hook, (*jni)->GetStaticMethodID(jni, hook, "start", "(JZ)V"),
                                 (jlong)slower, has_late_conditions);
    return agent_check_jni(jni, "start the hook");
}

/* A condition on a variable that no method has would keep the user waiting for ever. */
static bool start(JNIEnv *jni)
{
    matches = 0;
    early_texts = 0;
    return start_hook(jni) && watch_start(jni, points, probes_for(values.conditions)) &&
           (variables_check(values.conditions) || agent_fail("Cannot start with that when="));
}

/* Also the moment to tell of a mistyped variable in a class that has loaded since the start. */
static bool is_done(void)
{
    variables_check(values.conditions);
    variables_check(values.shown);
    return matches >= max;
}

static void report(JNIEnv *jni, enum agent_cause cause, struct agent_text *out)
{
    variables_check(values.conditions);
    variables_check(values.shown);
    agent_values_report(&values);
    agent_points_report(out, jni, points, cause, "calls", max);
}

static void stop(JNIEnv *jni)
{
    watch_stop(jni);
    agent_values_finish(&values, jni);
    agent_points_finish(&points, jni);
}

static const struct agent agent = {
    .name = "callWatch",
    .purpose = "shows the arguments, the result and the duration of a method's calls",
    .options = options,
    .formats = AGENT_JSON,
    .shows_values = true,
    .setup = setup,
    .check = check,
    .start = start,
    .report = report,
    .stop = stop,
    .is_done = is_done,
};

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *args, void *reserved)
{
    return agent_load(&agent, vm, args);
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *args, void *reserved)
{
    return agent_attach(&agent, vm, args);
}
