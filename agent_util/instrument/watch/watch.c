/* Retransforms the classes that have watched methods, and answers ClassFileLoadHook for those.
 *
 * A class that loads later is retransformed too, as it is prepared. When its bytes first come to
 * ClassFileLoadHook its supertypes may not be loaded yet, so it is too early to tell whether the
 * class implements a watched method. */
#include <stdlib.h>

#include "parts.h"

static const jvmtiEvent events[] = {JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, JVMTI_EVENT_CLASS_PREPARE, 0};
static const struct agent_filter any_method;

/* This environment is newer than instrument_env, and so gets a class's bytes after
 * instrument_mend_original has put the names of the parameters back. */
static jvmtiEnv *jvmti;
/* These are set before the events are enabled. */
static struct classfile_probes probes;
static struct agent_point *_Atomic points; /* NULL between runs */
static _Atomic bool has_changed_a_class;

static bool select_method(void *context, const struct classfile_method *method)
{
    struct watched_method *watched = context;
    watched->count = 0;
    for (struct watch *watch = watch_list_of(method->class_name); watch; watch = watch->next) {
        if (strcmp(watch->name, method->name) != 0 ||
            strcmp(watch->descriptor, method->descriptor) != 0 ||
            watch->is_static != !!(method->access & JVM_ACC_STATIC))
            continue;
        watched->watches[watched->count++] = watch;
        if (method->access & JVM_ACC_SYNCHRONIZED)
            agent_point_misses(watch->point, "the time that a synchronized method waits for its "
                                             "own lock: watch a caller to see that");
        if (instrument_is_intrinsic(method))
            agent_point_misses(watch->point, "calls for which the JVM runs code of its own in "
                                             "place of the method");
    }
    return watched->count > 0 && instrument_selects(&any_method, method);
}

static void note_skipped(void *context, const char *class_name,
                         const struct classfile_method *method, const char *reason)
{
    struct watch *watch = class_name ? watch_list_of(class_name) : NULL;
    for (; watch; watch = watch->next) {
        if (method && strcmp(watch->name, method->name) != 0)
            continue;
        agent_point_misses(watch->point, "calls of a method that can take no probes");
        if (agent_first_time(reason))
            agent_warn("%s.%s can take no probes: %s", class_name, watch->name, reason);
    }
}

static bool is_chosen(jclass klass)
{
    jlong tag;
    return AGENT_OK((*jvmti)->GetTag(jvmti, klass, &tag)) && tag != 0;
}

/* Also comes when another agent changes the class, which would otherwise lose its probes. */
static void JNICALL on_class_file_load(jvmtiEnv *env, JNIEnv *jni, jclass redefined, jobject loader,
                                       const char *name, jobject domain, jint size,
                                       const unsigned char *data, jint *new_size,
                                       unsigned char **new_data)
{
    if (!redefined || !name || !agent_enter())
        return;
    if (points && is_chosen(redefined) && watch_list_of(name)) {
        struct watched_method watched;
        struct classfile_probes with_context = probes;
        with_context.context = &watched;
        has_changed_a_class = true;
        instrument_rewrite(jni, &any_method, &with_context,
                           &(struct instrument_load){loader, name, size, data, new_size, new_data});
    }
    agent_leave();
}

/* The site is what watch_accepts tests a receiver against. */
static void check_named_class(JNIEnv *jni, struct agent_point *point, jclass klass)
{
    jint count;
    char *nearest;
    free(loaded_find_overloads(jvmti, jni, klass, point->member, &count, &nearest));
    if (count > 0)
        agent_point_add_site(point, jni, (struct agent_site){.klass = klass});
    else
        agent_point_lacks(point, "method", nearest);
    free(nearest);
}

static void finish_search(struct watch_search *search)
{
    for (size_t i = 0; i < search->count; i++)
        (*search->jni)->DeleteGlobalRef(search->jni, search->chosen[i]);
    free(search->chosen);
}

static void note_late_probes(jclass klass)
{
    char *name = agent_class_name(jvmti, klass);
    for (struct watch *watch = name ? watch_list_of(name) : NULL; watch; watch = watch->next)
        agent_point_misses(watch->point, "any calls that a new class made before it had its "
                                         "probes, which took over a second to go in");
    free(name);
}

/* No code of the class has run yet. */
static void JNICALL on_class_prepare(jvmtiEnv *env, JNIEnv *jni, jthread thread, jclass klass)
{
    if (!agent_enter())
        return;
    agent_declare_references(jni, 0); /* JDK 8's -Xcheck:jni counts other agents' too */
    struct watch_search search = {jvmti, jni, .points = points};
    agent_points_match(search.points, jvmti, jni, klass, check_named_class);
    watch_choose(&search, klass);
    for (size_t i = 0; i < search.count; i++) {
        if (!watch_probe_and_wait(jni, search.chosen[i]))
            note_late_probes(search.chosen[i]);
    }
    finish_search(&search);
    agent_leave();
}

/* Calls the function for each prepared class, and keeps no local reference. */
static void search_loaded(struct watch_search *search,
                          void (*visit)(struct watch_search *search, jclass klass))
{
    JNIEnv *jni = search->jni;
    if ((*jni)->PushLocalFrame(jni, 16) != JNI_OK)
        return;
    jint count;
    jclass *classes = agent_loaded_classes(jvmti, jni, &count);
    for (jint i = 0; i < count; i++) {
        if (instrument_status(classes[i]) & JVMTI_CLASS_STATUS_PREPARED)
            visit(search, classes[i]);
    }
    agent_release(jvmti, classes);
    (*jni)->PopLocalFrame(jni, NULL);
}

bool watch_read_points(struct agent_point **chain, const char *list)
{
    size_t items = 1;
    for (const char *at = list; at && (at = strchr(at, ';')); at++)
        items++;
    if (items > WATCH_MAX_POINTS)
        return agent_fail("Option at takes at most %d methods", WATCH_MAX_POINTS);
    return agent_points_init(chain, "at", list, AGENT_POINT_METHOD) &&
           (*chain || agent_fail("Name a method, as in at=com.acme.Order.pay"));
}

static bool set_up(JNIEnv *jni)
{
    jvmtiCapabilities capabilities = {
        .can_retransform_classes = 1,
        .can_get_bytecodes = 1,
        .can_get_constant_pool = 1,
        .can_get_line_numbers = 1,
        .can_get_source_file_name = 1,
    };
    jvmtiEventCallbacks callbacks = {
        .ClassFileLoadHook = on_class_file_load,
        .ClassPrepare = on_class_prepare,
    };
    return (jvmti || (jvmti = agent_tag_env(jni))) &&
           agent_set_up_env(NULL, &jvmti, &capabilities, &callbacks);
}

bool watch_start(JNIEnv *jni, struct agent_point *named, const struct classfile_probes *wanted)
{
    if (!set_up(jni) || !instrument_mend_originals(true))
        return false;
    probes = *wanted;
    probes.select = select_method;
    probes.skipped = note_skipped;
    points = named;
    has_changed_a_class = false;
    /* The event comes first, so that no class slips between the event and the search. */
    if (!watch_prober_start(jni, &probes) || !agent_set_events(jvmti, JVMTI_ENABLE, events))
        return false;
    struct watch_search search = {jvmti, jni, .points = named};
    search_loaded(&search, watch_choose);
    bool ok = agent_points_match_loaded(named, jvmti, jni, check_named_class) &&
              instrument_retransform_list(jni, search.chosen, search.count, &probes);
    finish_search(&search);
    return ok;
}

static void choose_for_removal(struct watch_search *search, jclass klass)
{
    if (is_chosen(klass) && AGENT_OK((*jvmti)->SetTag(jvmti, klass, 0)))
        watch_keep(search, klass);
}

/* With the event off, retransforming brings the original bytecode back. */
void watch_stop(JNIEnv *jni)
{
    if (!points)
        return;
    points = NULL;
    agent_set_events(jvmti, JVMTI_DISABLE, events);
    watch_prober_stop(jni);
    struct watch_search search = {.jvmti = jvmti, .jni = jni};
    search_loaded(&search, choose_for_removal);
    if (has_changed_a_class) /* a start that fails on a mistyped name has changed none */
        instrument_retransform_list(jni, search.chosen, search.count, NULL);
    finish_search(&search);
    instrument_mend_originals(false);
    watch_forget_all();
}
