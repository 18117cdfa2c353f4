/* Sends loaded classes through ClassFileLoadHook again, with the least harm to the program. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "lifecycle/internal.h"
#include "private.h"

/* A class's tag: these flags, and above them the number of the last round that met it. */
enum {
    UNTOUCHED = 1, /* it was loaded before the start, and has got no probes */
    WAITING = 2,   /* it is to be retransformed when the program links it */
    OUTDATED = 4,  /* it may have probes that it should not keep */
    FLAGS = 7,
    ONE_ROUND = 8
};

enum {
    MILLISECOND = 1000 * 1000,
    PAUSE_GOAL = 250 * MILLISECOND,
    PROGRESS_PERIOD = 2000 * MILLISECOND,
    SMALLEST_BATCH = 10,
    LARGEST_BATCH = 500
};

/* One pass over the loaded classes. */
struct pass {
    const struct agent_filter *filter;
    const struct classfile_probes *probes; /* NULL to take them out */
    jlong round;
    bool is_second; /* a second pass: most of its classes got probes as they loaded */
};

static const char not_retransformed[] = "the JVM could not link or retransform it";
static const jvmtiEvent events[] = {JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, JVMTI_EVENT_CLASS_PREPARE, 0};
/* Some class is still WAITING after the stop, so the events stay enabled. */
static bool waits_after_stop;

static atomic_bool is_in_pass;
static bool is_everywhere; /* the last pass put probes in, had no filter, and came to its end */
static int dormant_kind;   /* 0 if there are no dormant probes */

static jlong tag_of(jclass klass)
{
    jvmtiEnv *jvmti = instrument_env;
    jlong tag;
    return AGENT_OK((*jvmti)->GetTag(jvmti, klass, &tag)) ? tag : 0;
}

static void set_flags(jclass klass, jlong flags)
{
    jvmtiEnv *jvmti = instrument_env;
    AGENT_OK((*jvmti)->SetTag(jvmti, klass, (tag_of(klass) & ~FLAGS) | flags));
}

static void skip(jclass klass, const struct classfile_probes *probes, const char *reason)
{
    char *name = agent_class_name(instrument_env, klass);
    if (probes)
        probes->skipped(probes->context, name, NULL, reason);
    else if (name)
        agent_warn("%s stays as it is: %s", name, reason);
    free(name);
}

/* One bad class fails a whole call, so halve the list until that class stands alone. */
static void retransform_batch(const jclass *classes, jint count,
                              const struct classfile_probes *probes)
{
    jvmtiError error = (*instrument_env)->RetransformClasses(instrument_env, count, classes);
    if (error == JVMTI_ERROR_NONE || error == JVMTI_ERROR_WRONG_PHASE)
        return;
    if (count > 1) {
        retransform_batch(classes, count / 2, probes);
        retransform_batch(classes + count / 2, count - count / 2, probes);
    } else {
        skip(classes[0], probes, not_retransformed);
    }
}

/* Each call stops the program. Before JDK 13 it does so for a walk over all classes for each class
 * in the call, so there the last call's time sets the size of the next. */
static jint next_batch(jint size, int64_t took)
{
    if (instrument_java_version >= 13 || took < PAUSE_GOAL / 2)
        return 2 * size < LARGEST_BATCH ? 2 * size : LARGEST_BATCH;
    jint fits = (jint)((int64_t)size * PAUSE_GOAL / took);
    return fits < SMALLEST_BATCH ? SMALLEST_BATCH : fits < LARGEST_BATCH ? fits : LARGEST_BATCH;
}

/* False if the user cancelled. Taking probes out cannot be cancelled. */
static bool retransform_in_batches(const jclass *classes, jint count, const struct pass *pass)
{
    jint size = agent_starting_up() ? count : SMALLEST_BATCH; /* no program to stop yet */
    int64_t last_told = agent_now();
    for (jint done = 0; done < count;) {
        if (pass->probes && agent_cancelled())
            return agent_fail("Cancelled after %d of %d classes", (int)done, (int)count);
        if (size > count - done)
            size = count - done;
        int64_t began = agent_now();
        retransform_batch(classes + done, size, pass->probes);
        int64_t took = agent_now() - began;
        done += size;
        size = next_batch(size, took);
        if (done < count) /* the program's turn */
            agent_sleep((took < PAUSE_GOAL ? took : PAUSE_GOAL) / 4);
        if (done < count && agent_now() - last_told > PROGRESS_PERIOD) {
            agent_warn("%s probes: %d of %d classes", pass->probes ? "adding" : "removing",
                       (int)done, (int)count);
            last_told = agent_now();
        }
    }
    return true;
}

/* On JDK 8 a lambda's class passes for modifiable. Its name ends with a slash and its hash code. */
static bool is_anonymous(jclass klass, const char *name)
{
    jvmtiEnv *jvmti = instrument_env;
    const char *last = strrchr(name, '/');
    long number = last && instrument_java_version == 8 ? atol(last + 1) : 0;
    jint hash;
    return number && AGENT_OK((*jvmti)->GetObjectHashCode(jvmti, klass, &hash)) && hash == number;
}

bool instrument_is_modifiable(jclass klass, const char *name)
{
    jvmtiEnv *jvmti = instrument_env;
    jboolean modifiable;
    return !is_anonymous(klass, name) &&
           AGENT_OK((*jvmti)->IsModifiableClass(jvmti, klass, &modifiable)) && modifiable &&
           !(instrument_status(klass) & JVMTI_CLASS_STATUS_ERROR);
}

/* Is the class to be retransformed now? Any questions to the class's loader are asked here, and not
 * from within RetransformClasses, which holds locks and is tried again after a failure. */
static bool is_due(JNIEnv *jni, jclass klass, jobject loader, const struct pass *pass)
{
    const struct classfile_probes *probes = pass->probes;
    jlong flags = tag_of(klass) & FLAGS;
    if (!probes && (flags & UNTOUCHED)) {
        set_flags(klass, 0);
        return false;
    }
    flags = probes && !pass->is_second && !(flags & OUTDATED) ? UNTOUCHED : OUTDATED;
    set_flags(klass, flags);
    if (!loader)
        return !instrument_archiving;
    /* Retransforming links a class, and linking asks its loader for others. That may be the loader
     * of an application that has been stopped. So leave the linking to the program. */
    if (!(instrument_status(klass) & JVMTI_CLASS_STATUS_PREPARED) &&
        !instrument_is_built_in(jni, loader)) {
        agent_set_events(instrument_env, JVMTI_ENABLE, events);
        set_flags(klass, flags | WAITING);
        waits_after_stop |= !probes;
        if (!(instrument_status(klass) & JVMTI_CLASS_STATUS_PREPARED)) /* not linked meanwhile */
            return false;
    }
    const char *reason = probes ? instrument_ask_loader(jni, loader) : NULL;
    if (!reason && !instrument_link(jni, klass))
        reason = not_retransformed;
    if (reason && probes)
        skip(klass, probes, reason);
    return !reason;
}

static bool choose(JNIEnv *jni, jclass klass, const struct pass *pass)
{
    jvmtiEnv *jvmti = instrument_env;
    char *name = agent_class_name(jvmti, klass);
    jobject loader = NULL;
    bool chosen = name && instrument_selects_class(pass->filter, name) &&
                  instrument_is_modifiable(klass, name) &&
                  AGENT_OK((*jvmti)->GetClassLoader(jvmti, klass, &loader)) &&
                  is_due(jni, klass, loader, pass);
    (*jni)->DeleteLocalRef(jni, loader);
    free(name);
    return chosen;
}

/* Retransforms the classes that this round has not met yet. The references are global: up to
 * JDK 11, -Xcheck:jni charges local ones to other agents' hooks. */
static bool retransform_new(JNIEnv *jni, const struct pass *pass)
{
    static const char side_effects[] =
        "in the classes that change, breakpoints are cleared, and calls that are running now may "
        "show no file and line in stack traces";
    jvmtiEnv *jvmti = instrument_env;
    (*jni)->PushLocalFrame(jni, 16); /* for a reference to each class */
    if (!agent_check_jni(jni, "make local references"))
        return false;
    jint count, chosen = 0;
    jclass *classes = agent_loaded_classes(jvmti, jni, &count);
    for (jint i = 0; i < count; i++) {
        jlong tag = tag_of(classes[i]);
        if ((tag & ~FLAGS) == pass->round ||
            !AGENT_OK((*jvmti)->SetTag(jvmti, classes[i], pass->round | (tag & FLAGS))) ||
            !choose(jni, classes[i], pass))
            continue;
        classes[chosen] = (*jni)->NewGlobalRef(jni, classes[i]);
        if (classes[chosen])
            chosen++;
        else
            agent_out_of_memory();
    }
    (*jni)->PopLocalFrame(jni, NULL);
    if (chosen > 0 && !agent_starting_up() && agent_first_time(side_effects))
        agent_warn(side_effects);
    bool ok = classes && retransform_in_batches(classes, chosen, pass);
    while (chosen > 0)
        (*jni)->DeleteGlobalRef(jni, classes[--chosen]);
    agent_release(jvmti, classes);
    return ok;
}

/* Comes after the agent's own callback, whoever has asked for the retransformation. */
static void JNICALL on_class_file_load(jvmtiEnv *jvmti, JNIEnv *jni, jclass redefined,
                                       jobject loader, const char *name, jobject domain, jint size,
                                       const unsigned char *data, jint *new_size,
                                       unsigned char **new_data)
{
    static atomic_bool has_changed_boot_class;
    struct instrument_load load = {loader, name, size, data, new_size, new_data};
    /* If a class loads in the middle of a retransformation, its event can have `redefined` set to
     * the class that is being retransformed. So compare the names. */
    char *redefined_name = redefined && name ? agent_class_name(jvmti, redefined) : NULL;
    if (redefined_name && strcmp(redefined_name, name) == 0) {
        /* Outside this agent's own pass, the class may lose its dormant probes. It then counts as a
         * class that no round has met. */
        jlong tag = is_in_pass ? tag_of(redefined) & ~FLAGS : 0;
        AGENT_OK((*jvmti)->SetTag(jvmti, redefined, tag));
        instrument_mend_original(jni, redefined, &load);
        if (!loader)
            has_changed_boot_class = true;
    } else if (!loader && has_changed_boot_class && instrument_java_version >= 24) {
        /* A class in the shared archive has its calls resolved beforehand, to the methods as they
         * were with no probes. Any answer makes the JVM read the class anew. */
        instrument_answer(&load, data, size);
    }
    free(redefined_name);
}

/* Is the thread linking classes for another agent's redefinition? That holds a lock on them, for
 * which JDK 8 and 11 would let the same thread wait for ever. */
static bool is_redefining(jvmtiEnv *jvmti)
{
    jmethodID method;
    jlocation location;
    char *name;
    if (instrument_java_version >= 17)
        return false;
    if ((*jvmti)->GetFrameLocation(jvmti, NULL, 0, &method, &location) != JVMTI_ERROR_NONE ||
        !AGENT_OK((*jvmti)->GetMethodName(jvmti, method, &name, NULL, NULL)))
        return true; /* a native agent's thread has no frames */
    bool is = strcmp(name, "retransformClasses0") == 0 || strcmp(name, "redefineClasses0") == 0;
    agent_release(jvmti, name);
    return is;
}

/* No code of the class has run yet, and none can until this returns. */
static void JNICALL on_class_prepare(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass klass)
{
    jlong tag;
    if ((*jvmti)->GetTag(jvmti, klass, &tag) != JVMTI_ERROR_NONE || !(tag & WAITING))
        return;
    if (is_redefining(jvmti))
        skip(klass, NULL, "it was linked where it cannot be retransformed");
    else
        retransform_batch(&klass, 1, NULL);
}

bool instrument_mend_originals(bool is_wanted)
{
    jvmtiEnv *jvmti = instrument_env;
    jvmtiEventCallbacks callbacks = {
        .ClassFileLoadHook = on_class_file_load,
        .ClassPrepare = on_class_prepare,
    };
    if (!is_wanted)
        return agent_set_events(jvmti, JVMTI_DISABLE, events);
    return jvmti && AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
           agent_set_events(jvmti, JVMTI_ENABLE,
                            (jvmtiEvent[]){JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, 0});
}

bool instrument_retransform(JNIEnv *jni, const struct agent_filter *filter,
                            const struct classfile_probes *probes)
{
    static jlong round;
    /* If dormant probes wake, the last round goes on, so that only the newer classes are
     * retransformed. */
    bool wakes = probes && dormant_kind;
    if (!wakes)
        round += ONE_ROUND;
    dormant_kind = 0;
    is_everywhere = false;
    if (!instrument_mend_originals(true))
        return false;
    /* A class that another thread had half defined when the event was switched is not in the first
     * list. At start-up there is no such thread. */
    struct pass first = {filter, probes, round, wakes};
    struct pass second = {filter, probes, round, true};
    is_in_pass = true;
    bool ok =
        retransform_new(jni, &first) && (agent_starting_up() || retransform_new(jni, &second));
    is_in_pass = false;
    is_everywhere = ok && probes && agent_filter_is_empty(filter);
    if (!probes && !waits_after_stop)
        instrument_mend_originals(false);
    return ok;
}

bool instrument_can_take_probes(JNIEnv *jni, jclass klass, const struct classfile_probes *probes)
{
    jvmtiEnv *jvmti = instrument_env;
    jobject loader = NULL;
    char *name = agent_class_name(jvmti, klass);
    const char *reason = "the JVM depends on that class as it is";
    if (name && instrument_selects_class(&(struct agent_filter){0}, name) &&
        AGENT_OK((*jvmti)->GetClassLoader(jvmti, klass, &loader)) &&
        (loader || !instrument_archiving))
        reason = probes ? instrument_ask_loader(jni, loader) : NULL;
    if (reason && probes)
        skip(klass, probes, reason);
    (*jni)->DeleteLocalRef(jni, loader);
    free(name);
    return !reason;
}

bool instrument_retransform_list(JNIEnv *jni, jclass *classes, size_t count,
                                 const struct classfile_probes *probes)
{
    jint able = 0;
    for (size_t i = 0; i < count; i++) {
        jclass klass = classes[i];
        if (instrument_can_take_probes(jni, klass, probes)) {
            classes[i] = classes[able];
            classes[able++] = klass;
        }
    }
    return retransform_in_batches(classes, able, &(struct pass){.probes = probes});
}

void instrument_retransform_one(jclass klass, const struct classfile_probes *probes)
{
    retransform_batch(&klass, 1, probes);
}

bool instrument_leave_dormant(int kind)
{
    if (is_everywhere)
        dormant_kind = kind;
    return is_everywhere;
}

bool instrument_wake(JNIEnv *jni, int kind)
{
    if (dormant_kind && dormant_kind != kind)
        instrument_retransform(jni, &(struct agent_filter){0}, NULL);
    return dormant_kind != 0;
}
