/* When may a collection be forced, and did one take place? */
#ifndef AGENT_GC_H
#define AGENT_GC_H

#include <jvmti.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Why a report is wanted. */
enum agent_cause {
    AGENT_REQUEST, /* SIGQUIT, JVMTI.data_dump, or an attach */
    AGENT_PERIOD,
    AGENT_EVENT, /* the agent called agent_report */
    AGENT_STOP,  /* the last report: duration= is over, or the user said stop */
    AGENT_EXIT,  /* the last report: the JVM is in VMDeath */
};

const char *agent_cause_name(enum agent_cause cause);

/* May a report for this cause call Java code that makes objects or loads classes? Not at exit under
 * these collectors, whose threads have stopped by then:
 *   ZGC, Shenandoah   The program's daemons fill the heap, and an allocation then waits for ever.
 *   G1 on JDK 8       Loading classes can begin a concurrent cycle, for which the next pause waits.
 * The life cycle reads the JVM's flags for this at the start, since that takes Java code too. */
bool agent_can_run_java(JNIEnv *jni, enum agent_cause cause);

/* The judgement around ForceGarbageCollection. Start from {0}, and make the call for as long as
 * this is true: it is false where the call would hang, once a collection is proved, and after a few
 * seconds of tries. Not while holding a lock that VMDeath needs. */
struct agent_collection {
    bool quiet; /* do not warn if there was none */
    bool done;
    /* The rest is private. */
    unsigned tries, pauses;
    int64_t limit;
    jweak witness;
};
bool agent_should_collect(struct agent_collection *collection, JNIEnv *jni, enum agent_cause cause);

/* That loop, for an agent that is not about collections. */
bool agent_collect(JNIEnv *jni, enum agent_cause cause);
/* The same on request, with no warning. False if no collection took place, as under Epsilon, or
 * Shenandoah with -XX:+DisableExplicitGC. Not for VMDeath. */
bool agent_force_collection(void);

#ifdef __cplusplus
}
#endif

#endif
