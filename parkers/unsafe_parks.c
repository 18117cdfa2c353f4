#include <stdlib.h>
#include <string.h>

#include "unsafe_parks.h"

static const struct agent_filter classes = {
    .include = "java.util.concurrent.locks.StampedLock.;java.util.concurrent.Exchanger."};

bool unsafe_parks_has(const char *class_name)
{
    return agent_filter_class(&classes, class_name);
}

static bool is_park(const struct classfile_site *site)
{
    return site->member.class_name && strcmp(site->member.class_name, "sun/misc/Unsafe") == 0 &&
           strcmp(site->member.name, "park") == 0;
}

/* The blocker is passed as null: the caller has put it into the thread's field already. */
static void probe_before(void *context, struct classfile_site *site)
{
    if (!is_park(site))
        return;
    classfile_push_object(site);
    classfile_call(site, instrument_hook_name(), "parking", "(Ljava/lang/Object;)V");
}

static void probe_after(void *context, struct classfile_site *site)
{
    if (is_park(site))
        classfile_call(site, instrument_hook_name(), "parked", "()V");
}

static void warn_skipped(void *context, const char *class_name,
                         const struct classfile_method *method, const char *reason)
{
    agent_fail("Cannot see the parks of %s: %s", class_name ? class_name : "a class", reason);
}

void unsafe_parks_rewrite(JNIEnv *jni, const struct instrument_load *load)
{
    static const struct classfile_probes probes = {
        .before_invoke = probe_before, .after_invoke = probe_after, .skipped = warn_skipped};
    if (unsafe_parks_has(load->name))
        instrument_rewrite(jni, &classes, &probes, load);
}

/* FindClass would initialise a class that the program may never use. */
bool unsafe_parks_retransform(jvmtiEnv *jvmti, JNIEnv *jni)
{
    jint count = 0;
    jclass *all = agent_java_version(jvmti) == 8 ? agent_loaded_classes(jvmti, jni, &count) : NULL;
    bool ok = true;
    for (jint i = 0; i < count && ok; i++) {
        char *name = agent_class_name(jvmti, all[i]);
        if (name && unsafe_parks_has(name))
            ok = AGENT_OK((*jvmti)->RetransformClasses(jvmti, 1, &all[i]));
        free(name);
    }
    agent_release(jvmti, all);
    return ok;
}
