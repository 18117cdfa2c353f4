/* Counts what is alive. What a walk of the heap finds beyond the recorded objects is unknown. */
#include <stdlib.h>
#include <string.h>

#include "tracking.h"

static const jlong REACHED = 1;

static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                                 jlong class_tag, jlong referrer_class_tag, jlong size, jlong *tag,
                                 jlong *referrer_tag, jint length, void *data)
{
    *tag = REACHED;
    return JVMTI_VISIT_OBJECTS;
}

/* A new environment, in which all that is reachable is tagged. Disposing of it drops the tags. */
static jvmtiEnv *tag_reachable(JNIEnv *jni)
{
    jvmtiEnv *jvmti = agent_tag_env(jni);
    jvmtiHeapCallbacks callbacks = {.heap_reference_callback = on_reference};
    if (!jvmti || AGENT_OK((*jvmti)->FollowReferences(jvmti, 0, NULL, NULL, &callbacks, NULL)))
        return jvmti;
    AGENT_OK((*jvmti)->DisposeEnvironment(jvmti));
    return NULL;
}

/* NULL for the fillers that a collector puts in the gaps between objects. */
static struct site *stackless_site(enum allocation_flavor flavor, jclass klass)
{
    char *type = agent_class_signature(tracking_env, klass);
    struct site *site = type && !agent_is_filler(type) ? sites_without_stack(flavor, type) : NULL;
    free(type);
    return site;
}

static void adopt(JNIEnv *jni, jobject object)
{
    jvmtiEnv *jvmti = tracking_env;
    jlong size;
    jclass klass = (*jni)->GetObjectClass(jni, object);
    struct site *site = stackless_site(ALLOCATION_EARLY, klass);
    /* For a Class, JDK 8's GetObjectSize gives the size of something else. Leave it unknown. */
    bool has_size =
        site && (tracking_java_version > 8 || strcmp(site->shown.type, "Ljava/lang/Class;") != 0);
    if (has_size && AGENT_OK((*jvmti)->GetObjectSize(jvmti, object, &size)))
        tracking_add(jni, site, object, size);
    (*jni)->DeleteLocalRef(jni, klass);
    (*jni)->DeleteLocalRef(jni, object);
}

void census_adopt_heap(JNIEnv *jni)
{
    jvmtiEnv *jvmti = tag_reachable(jni);
    if (!jvmti)
        return;
    jint count;
    jobject *objects;
    if (AGENT_OK((*jvmti)->GetObjectsWithTags(jvmti, 1, &REACHED, &count, &objects, NULL))) {
        agent_declare_references(jni, count);
        for (jint i = 0; i < count; i++)
            adopt(jni, objects[i]);
        agent_release(jvmti, objects);
    }
    AGENT_OK((*jvmti)->DisposeEnvironment(jvmti));
}

static bool was_reached(JNIEnv *jni, jweak object, struct site *site, void *context)
{
    jvmtiEnv *jvmti = context;
    jlong tag;
    return (*jvmti)->GetTag(jvmti, object, &tag) == JVMTI_ERROR_NONE && tag == REACHED;
}

/* Does to our references what a collection would have. The heap walks of ZGC and Shenandoah then
 * pass over the garbage, which they visit for as long as a weak reference holds it. */
static void forget_unreachable(JNIEnv *jni)
{
    jvmtiEnv *jvmti = tag_reachable(jni);
    if (jvmti) {
        live_visit(jni, was_reached, jvmti);
        AGENT_OK((*jvmti)->DisposeEnvironment(jvmti));
    }
}

struct by_class {
    struct allocation_amount *amounts; /* by the class's tag; 0 is that of a class too new */
    jint count;
};

static jint JNICALL on_object(jlong class_tag, jlong size, jlong *tag, jint length, void *data)
{
    struct by_class *heap = data;
    struct allocation_amount *amount = &heap->amounts[class_tag <= heap->count ? class_tag : 0];
    amount->objects++;
    amount->bytes += size;
    return 0;
}

static void add_live(struct site *site, int64_t parts, int64_t bytes)
{
    if (site) {
        site->live_parts += parts;
        site->live_bytes += bytes;
    }
}

/* Puts the whole heap into the unknown sites, one for each type. */
static void count_heap(JNIEnv *jni)
{
    jvmtiEnv *jvmti = tracking_env;
    struct by_class heap;
    jclass *classes = agent_loaded_classes(jvmti, jni, &heap.count);
    heap.amounts = agent_calloc(heap.count + 1, sizeof *heap.amounts);
    for (jint i = 0; i < heap.count; i++)
        AGENT_OK((*jvmti)->SetTag(jvmti, classes[i], i + 1));
    jvmtiHeapCallbacks callbacks = {.heap_iteration_callback = on_object};
    bool walked =
        heap.amounts && AGENT_OK((*jvmti)->IterateThroughHeap(jvmti, 0, NULL, &callbacks, &heap));
    for (jint i = 0; i < heap.count; i++) {
        if (walked && heap.amounts[i + 1].objects > 0)
            add_live(stackless_site(ALLOCATION_UNKNOWN, classes[i]),
                     heap.amounts[i + 1].objects * WHOLE, heap.amounts[i + 1].bytes);
        (*jni)->DeleteLocalRef(jni, classes[i]);
    }
    free(heap.amounts);
    agent_release(jvmti, classes);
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

static bool count_object(JNIEnv *jni, jweak object, struct site *site, void *context)
{
    jvmtiEnv *jvmti = tracking_env;
    jlong size;
    if ((*jvmti)->GetObjectSize(jvmti, object, &size) != JVMTI_ERROR_NONE)
        return false; /* collected a moment ago */
    double weight = tracking.weight ? tracking.weight(size) : 1;
    add_live(site, (int64_t)(weight * WHOLE), (int64_t)(weight * (double)size));
    return true;
}

static struct allocation_amount amount_of(int64_t parts, int64_t bytes)
{
    bool any = parts > 0 && bytes >= 0;
    return (struct allocation_amount){any ? (parts + WHOLE / 2) / WHOLE : 0, any ? bytes : 0};
}

static void publish(struct site *site)
{
    struct allocation_site *shown = &site->shown;
    struct allocation_amount live = amount_of(site->live_parts, site->live_bytes);
    int64_t usual = site->usual;
    shown->growth = (struct allocation_amount){live.objects - shown->live.objects,
                                               live.bytes - shown->live.bytes};
    shown->live = live;
    shown->allocated =
        shown->flavor == ALLOCATION_UNKNOWN
            ? live
            : amount_of(site->parts + usual * WHOLE, site->bytes + usual * site->size);
    site->live_parts = site->live_bytes = 0;
}

const struct allocation_site **allocations_census(JNIEnv *jni, bool collected, size_t *count)
{
    /* The cut and the walk come first and close together: the program is still allocating. */
    live_cut();
    if (!collected)
        forget_unreachable(jni);
    if (tracking_is_complete())
        count_heap(jni);
    live_visit(jni, count_object, NULL);
    if (tracking_is_complete())
        subtract_recorded();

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

struct visit {
    allocation_visitor *visitor;
    void *context;
};

static bool show_object(JNIEnv *jni, jweak object, struct site *site, void *context)
{
    struct visit *visit = context;
    visit->visitor(jni, object, &site->shown, visit->context);
    return true;
}

void allocations_visit(JNIEnv *jni, allocation_visitor *visitor, void *context)
{
    live_cut();
    live_visit(jni, show_object, &(struct visit){visitor, context});
}
