/* Counts the live objects of each site. Objects that a walk of the heap finds, but that were never
 * recorded, go to the sites of the flavor ALLOCATION_UNKNOWN. */
#include <stdlib.h>
#include <string.h>

#include "jvm/internal.h"
#include "tracking.h"

enum {
    BATCHES = 16
};

typedef void tagged_visitor(JNIEnv *jni, jvmtiEnv *jvmti, jobject object, jint place);

static struct site *stackless_site(enum allocation_flavor flavor, jclass klass)
{
    char *type = agent_class_signature(tracking_env, klass);
    struct site *site = type ? sites_without_stack(flavor, type) : NULL;
    free(type);
    return site;
}

static void adopt(JNIEnv *jni, jvmtiEnv *jvmti, jobject object, jint place)
{
    jlong size;
    jclass klass = (*jni)->GetObjectClass(jni, object);
    struct site *site = stackless_site(ALLOCATION_EARLY, klass);
    /* For a Class object, JDK 8's GetObjectSize gives the size of something else. So a Class is not
     * recorded there, and counts as unknown. */
    bool has_size =
        site && (tracking_java_version > 8 || strcmp(site->shown.type, "Ljava/lang/Class;") != 0);
    if (has_size && AGENT_OK((*jvmti)->GetObjectSize(jvmti, object, &size)))
        live_count_and_add(jni, site, object, size);
    (*jni)->DeleteLocalRef(jni, klass);
}

/* The references last until the last object has been visited. */
static void visit_tagged(JNIEnv *jni, jvmtiEnv *jvmti, jlong tag, tagged_visitor *visit)
{
    jint count;
    jobject *objects;
    if ((*jni)->PushLocalFrame(jni, 1) != JNI_OK) {
        agent_check_jni(jni, "make local references");
        return;
    }
    if (AGENT_OK((*jvmti)->GetObjectsWithTags(jvmti, 1, &tag, &count, &objects, NULL))) {
        agent_declare_references(jni, count);
        for (jint i = 0; i < count; i++)
            visit(jni, jvmti, objects[i], i);
        agent_release(jvmti, objects);
    }
    (*jni)->PopLocalFrame(jni, NULL);
}

static void put_in_batch(JNIEnv *jni, jvmtiEnv *jvmti, jobject object, jint place)
{
    AGENT_OK((*jvmti)->SetTag(jvmti, object, 1 + place % BATCHES));
}

/* At each JNI call, -Xcheck:jni goes through all of the thread's local references. So the objects
 * are first split into batches, which takes no JNI, and then adopted a batch at a time. */
void census_adopt_heap(JNIEnv *jni)
{
    jvmtiEnv *jvmti = agent_tag_reachable(jni);
    if (!jvmti)
        return;
    visit_tagged(jni, jvmti, AGENT_REACHED, put_in_batch);
    for (jlong batch = 1; batch <= BATCHES; batch++)
        visit_tagged(jni, jvmti, batch, adopt);
    AGENT_OK((*jvmti)->DisposeEnvironment(jvmti));
}

static bool was_reached(JNIEnv *jni, jweak object, struct allocation_site *site, void *context)
{
    jvmtiEnv *jvmti = context;
    jlong tag;
    return (*jvmti)->GetTag(jvmti, object, &tag) == JVMTI_ERROR_NONE && tag == AGENT_REACHED;
}

/* Drops the agent's weak references to unreachable objects, as a collection would have done. */
static void forget_unreachable(JNIEnv *jni)
{
    jvmtiEnv *jvmti = agent_tag_reachable(jni);
    if (jvmti) {
        live_visit(jni, was_reached, jvmti);
        AGENT_OK((*jvmti)->DisposeEnvironment(jvmti));
    }
}

static void add_live(struct site *site, int64_t parts, int64_t bytes)
{
    if (site) {
        site->live_parts += parts;
        site->live_bytes += bytes;
    }
}

/* Puts all that is reachable into the unknown sites, one for each type. */
static void count_heap(JNIEnv *jni)
{
    jint count;
    jclass *classes = agent_loaded_classes(tracking_env, jni, &count);
    struct agent_amount *amounts = agent_calloc(count + 1, sizeof *amounts);
    bool walked = classes && amounts && agent_count_reachable(jni, classes, count, amounts);
    for (jint i = 0; classes && i < count; i++) {
        if (walked && amounts[i + 1].objects > 0)
            add_live(stackless_site(ALLOCATION_UNKNOWN, classes[i]), amounts[i + 1].objects * WHOLE,
                     amounts[i + 1].bytes);
        (*jni)->DeleteLocalRef(jni, classes[i]);
    }
    free(amounts);
    agent_release(tracking_env, classes);
}

/* Takes the recorded objects out of the unknown sites again. */
static void subtract_recorded(void)
{
    size_t count;
    struct site **all = sites_all(&count);
    for (size_t i = 0; all && i < count; i++)
        if (all[i]->shown.flavor != ALLOCATION_UNKNOWN && all[i]->live_parts > 0)
            add_live(sites_without_stack(ALLOCATION_UNKNOWN, all[i]->shown.type),
                     -all[i]->live_parts, -all[i]->live_bytes);
    free(all);
}

static bool count_object(JNIEnv *jni, jweak object, struct allocation_site *site, void *context)
{
    jvmtiEnv *jvmti = tracking_env;
    jlong size;
    if ((*jvmti)->GetObjectSize(jvmti, object, &size) != JVMTI_ERROR_NONE)
        return false; /* collected a moment ago */
    double weight = tracking.weight ? tracking.weight(size) : 1;
    add_live((struct site *)site, (int64_t)(weight * WHOLE), (int64_t)(weight * (double)size));
    return true;
}

static struct agent_amount amount_of(int64_t parts, int64_t bytes)
{
    bool any = parts > 0 && bytes >= 0;
    return (struct agent_amount){any ? (parts + WHOLE / 2) / WHOLE : 0, any ? bytes : 0};
}

static struct agent_amount allocated_at(const struct site *site)
{
    struct agent_amount hook = counters_sum(site);
    int64_t usual = site->usual;
    int64_t hook_bytes = *site->shown.type == '[' ? hook.bytes : hook.objects * site->size;
    return amount_of(site->parts + (usual + hook.objects) * WHOLE,
                     site->bytes + usual * site->size + hook_bytes);
}

static struct agent_amount minus(struct agent_amount now, struct agent_amount before)
{
    return (struct agent_amount){now.objects - before.objects, now.bytes - before.bytes};
}

static void publish(struct site *site)
{
    struct allocation_site *shown = &site->shown;
    struct agent_amount live = amount_of(site->live_parts, site->live_bytes);
    struct agent_amount all = shown->flavor == ALLOCATION_UNKNOWN ? live : allocated_at(site);
    struct agent_amount recent = minus(all, shown->allocated);
    shown->growth = minus(live, shown->live);
    shown->recent = recent.bytes > 0 ? recent : (struct agent_amount){0};
    shown->live = live;
    shown->allocated = all;
    site->live_parts = site->live_bytes = 0;
}

static void count_live(JNIEnv *jni, bool collected)
{
    if (!collected) {
        live_cut();
        forget_unreachable(jni);
    }
    if (tracking_covers_heap())
        count_heap(jni);
    live_visit(jni, count_object, NULL);
    if (tracking_covers_heap())
        subtract_recorded();
}

const struct allocation_site **allocations_census(JNIEnv *jni, bool collected, size_t *count)
{
    if (!tracking.counts_only)
        count_live(jni, collected);
    struct site **all = sites_all(count);
    const struct allocation_site **shown =
        all ? agent_calloc(*count, sizeof(struct allocation_site *)) : NULL;
    for (size_t i = 0; all && i < *count; i++) {
        publish(all[i]);
        if (shown)
            shown[i] = &all[i]->shown;
    }
    free(all);
    return shown;
}
