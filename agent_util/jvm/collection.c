/* Decides when a collection may be forced, and whether one took place.
 *
 * ForceGarbageCollection succeeds even when it does nothing. Before JDK 21, while a thread is in a
 * JNI critical region, the JVM skips the work, and may post the events all the same. So the
 * proof is a witness: an object that is garbage, and must be gone after the one pause. */
#include <stdatomic.h>

#include "agent_gc.h"
#include "jvm/internal.h"

#define PATIENCE INT64_C(3000000000)

enum {
    FEWEST_TRIES = 3
};

static atomic_uint pauses;

const char *agent_cause_name(enum agent_cause cause)
{
    static const char *const names[] = {"request", "period", "event", "stop", "exit"};
    return names[cause];
}

bool agent_can_run_java(JNIEnv *jni, enum agent_cause cause)
{
    jvmtiEnv *jvmti = agent_own_env;
    if (cause != AGENT_EXIT)
        return true;
    bool is_old_g1 = agent_java_version(jvmti) == 8 && agent_jvm_flag(jvmti, jni, "UseG1GC");
    return !is_old_g1 && !agent_concurrent_collector();
}

static void JNICALL on_pause(jvmtiEnv *jvmti)
{
    pauses++;
}

/* In an environment of its own, from the first collection on. */
static bool count_pauses(void)
{
    static struct agent_mutex lock = AGENT_MUTEX_INIT;
    static jvmtiEnv *jvmti;
    static bool is_counting;
    jvmtiCapabilities capabilities = {.can_generate_garbage_collection_events = 1};
    jvmtiEventCallbacks callbacks = {.GarbageCollectionFinish = on_pause};
    agent_lock(&lock);
    if (!jvmti && (*agent_vm)->GetEnv(agent_vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK)
        is_counting = agent_add_capabilities(jvmti, &capabilities) &&
                      AGENT_OK((*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks)) &&
                      agent_set_events(jvmti, JVMTI_ENABLE,
                                       (jvmtiEvent[]){JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, 0});
    agent_unlock(&lock);
    return is_counting;
}

/* NULL if the heap is full, which the JVM finds only after it has collected all that it can. */
static jweak new_witness(JNIEnv *jni)
{
    jobject object = (*jni)->NewBooleanArray(jni, 0);
    jweak witness = object ? (*jni)->NewWeakGlobalRef(jni, object) : NULL;
    (*jni)->ExceptionClear(jni);
    (*jni)->DeleteLocalRef(jni, object);
    return witness;
}

static bool never_collects(JNIEnv *jni)
{
    jvmtiEnv *jvmti = agent_own_env;
    return agent_jvm_flag(jvmti, jni, "UseEpsilonGC") ||
           (agent_jvm_flag(jvmti, jni, "UseShenandoahGC") &&
            agent_jvm_flag(jvmti, jni, "DisableExplicitGC"));
}

/* Judges the last try. A second pause may be a young collection, which takes the witness too. */
static bool is_over(struct agent_collection *collection, JNIEnv *jni)
{
    bool is_gone = !collection->witness || (*jni)->IsSameObject(jni, collection->witness, NULL);
    unsigned seen = pauses - collection->pauses;
    collection->done =
        seen > 0 && is_gone && (seen == 1 || !collection->witness || agent_concurrent_collector());
    if (collection->witness && is_gone) {
        (*jni)->DeleteWeakGlobalRef(jni, collection->witness);
        collection->witness = NULL;
    }
    return collection->done || (collection->tries == 1 && never_collects(jni)) ||
           (collection->tries >= FEWEST_TRIES && agent_now() > collection->limit);
}

bool agent_should_collect(struct agent_collection *collection, JNIEnv *jni, enum agent_cause cause)
{
    static const char declined[] = "the JVM declined to collect, so dead objects may count as live";
    if (collection->tries == 0) {
        /* ZGC and Shenandoah stop their threads before VMDeath, and would never answer. */
        if (cause == AGENT_EVENT || (cause == AGENT_EXIT && agent_concurrent_collector()) ||
            !count_pauses())
            return false;
        collection->limit = agent_now() + PATIENCE;
    } else if (is_over(collection, jni)) {
        if (collection->witness)
            (*jni)->DeleteWeakGlobalRef(jni, collection->witness);
        if (!collection->done && !collection->quiet && agent_first_time(declined))
            agent_warn(declined);
        return false;
    }
    if (!collection->witness && agent_java_version(agent_own_env) < 21)
        collection->witness = new_witness(jni);
    collection->tries++;
    collection->pauses = pauses;
    return true;
}

static bool collect(JNIEnv *jni, enum agent_cause cause, bool quiet)
{
    jvmtiEnv *jvmti = agent_own_env;
    struct agent_collection collection = {.quiet = quiet};
    while (agent_should_collect(&collection, jni, cause))
        AGENT_OK((*jvmti)->ForceGarbageCollection(jvmti));
    return collection.done;
}

bool agent_collect(JNIEnv *jni, enum agent_cause cause)
{
    return collect(jni, cause, false);
}

bool agent_force_collection(void)
{
    JNIEnv *jni;
    return (*agent_vm)->GetEnv(agent_vm, (void **)&jni, JNI_VERSION_1_8) == JNI_OK &&
           collect(jni, AGENT_REQUEST, true);
}
