/* Decides when a collection may be forced, and whether one took place.
 *
 * ForceGarbageCollection succeeds even when it does nothing. Before JDK 21, while a thread is in a
 * JNI critical region, the JVM skips the work, and may post the events all the same. So the
 * proof is a witness: an object that is garbage, and must be gone after the one pause. */
#include <stdatomic.h>

#include "jvm/internal.h"

#define PATIENCE INT64_C(3000000000)

enum {
    FEWEST_TRIES = 3
};

static atomic_uint pauses;
void (*_Atomic agent_collection_listener)(void);

void agent_note_collection(void)
{
    void (*listener)(void) = agent_collection_listener;
    if (listener)
        listener();
}

const char *agent_cause_name(enum agent_cause cause)
{
    static const char *const names[] = {"request", "period", "event", "stop", "exit"};
    return names[cause];
}

bool agent_can_run_java(JNIEnv *jni, enum agent_cause cause)
{
    if (cause != AGENT_EXIT)
        return true;
    bool is_old_g1 = agent_java_version(agent_own_env) == 8 && agent_jvm_flag(jni, "UseG1GC");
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
    if (!jvmti)
        is_counting = agent_set_up_env(agent_vm, &jvmti, &capabilities, &callbacks) &&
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
    return agent_jvm_flag(jni, "UseEpsilonGC") ||
           (agent_jvm_flag(jni, "UseShenandoahGC") && agent_jvm_flag(jni, "DisableExplicitGC"));
}

/* Makes one try. A second pause may be a young collection, which takes the witness too. A witness
 * that survives serves for the next try. */
static bool try_collection(JNIEnv *jni, jweak *witness)
{
    jvmtiEnv *jvmti = agent_own_env;
    if (!*witness && agent_java_version(jvmti) < 21)
        *witness = new_witness(jni);
    unsigned before = pauses;
    agent_note_collection();
    AGENT_OK((*jvmti)->ForceGarbageCollection(jvmti));
    bool is_gone = !*witness || (*jni)->IsSameObject(jni, *witness, NULL);
    unsigned seen = pauses - before;
    bool is_proved =
        seen > 0 && is_gone && (seen == 1 || !*witness || agent_concurrent_collector());
    if (*witness && is_gone) {
        (*jni)->DeleteWeakGlobalRef(jni, *witness);
        *witness = NULL;
    }
    return is_proved;
}

bool agent_force_collection(JNIEnv *jni)
{
    if (!count_pauses())
        return false;
    int64_t limit = agent_now() + PATIENCE;
    jweak witness = NULL;
    bool is_done = try_collection(jni, &witness);
    for (int tries = 1;
         !is_done && !never_collects(jni) && (tries < FEWEST_TRIES || agent_now() <= limit);
         tries++)
        is_done = try_collection(jni, &witness);
    if (witness)
        (*jni)->DeleteWeakGlobalRef(jni, witness);
    return is_done;
}

bool agent_collect_for_report(JNIEnv *jni, enum agent_cause cause)
{
    /* ZGC and Shenandoah stop their threads before VMDeath, and would never answer. */
    bool would_hang = cause == AGENT_EXIT && agent_concurrent_collector();
    return cause != AGENT_EVENT && !would_hang && agent_force_collection(jni);
}
